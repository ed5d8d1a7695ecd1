"""Real reads, as the jobs with a simulator take them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from nanoviewer.errors import DataError, UsageError
from nanoviewer.io.output import check_outputs
from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.jobs import Job, Progress
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.simulate.models import is_shipped, load_simulator
from nanoviewer.simulate.simulator import Simulator
from nanoviewer.simulate.traces import Trace
from nanoviewer.workflows.aligned_reads import Tally, each_aligned
from nanoviewer.workflows.options.signal_inputs import SimulatorOptions
from nanoviewer.workflows.signal_library import SignalLibrary, opening_library


def opening_real_signal(paths: Iterable[Path], options: SimulatorOptions) -> Job[SignalLibrary]:
    everything = [*paths, *options.alignment, *options.basecalls]
    library = yield from opening_library(everything, options.reference, options.chemistry, options.levels)
    try:
        # The files of a folder are inputs too.
        check_outputs(options.paths("output"), library.paths)
    except UsageError:
        library.close()
        raise
    return library


def first_read(library: SignalLibrary) -> SignalRead:
    """The first read that is not damaged. It sets the chemistry and the rate that the others must have."""
    problem = DataError("the signal files hold no reads")
    for read_id in library.signal.read_ids:
        try:
            return library.signal.read(read_id)
        except DataError as error:
            problem = error
    raise problem


def with_chemistry(read: SignalRead, chosen: str | None) -> SignalRead:
    """A simulator needs a chemistry: the chosen one, or else the one that the read's file names."""
    if not (chemistry := chosen or read.chemistry):
        raise UsageError(f"read {read.read_id}: its file does not name a known chemistry; choose one (--chemistry)")
    return replace(read, chemistry=chemistry)


def simulator_for(read: SignalRead, model: Path | None, chemistry: str | None = None, device: str = "cpu") -> Simulator:
    """The model, or else the shipped one, if it fits the read."""
    read = with_chemistry(read, chemistry)
    simulator = load_simulator(model, read.chemistry if is_shipped(model) else None, device)
    simulator.pore.instrument.require(read)
    return simulator


def collect_traces(
    library: SignalLibrary,
    names: Sequence[str],
    make_trace: Callable[[SignalRead, SignalAlignment], Trace],
    max_samples: int,
    threads: int | None,
) -> Job[tuple[list[Trace], list[str]]]:
    """The traces in the order of their ids, and notes on what was left out."""

    def finish(squiggle: Squiggle, alignment: SignalAlignment) -> Trace:
        return make_trace(squiggle.read, alignment)

    traces, samples, tally, notes = [], 0, Tally(), list(library.signal.problems)
    with closing(each_aligned(library, names, finish, tally, mode="best", threads=threads)) as made:
        for trace in made:
            yield Progress("Reading and aligning", tally.total, len(names), "reads")
            if trace and len(trace.signal_pa) > 1:
                traces.append(trace)
                samples += len(trace.signal_pa)
            if samples >= max_samples and tally.total < len(names):
                notes.append(f"used the first {tally.total:,} of {len(names):,} reads (--max-samples)")
                break
    tally.require_reads()
    if not traces:
        raise DataError("no aligned signal is left to use")
    return sorted(traces, key=lambda trace: trace.read_id), notes + tally.lines()
