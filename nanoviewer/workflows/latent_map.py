"""A simulator's latent space for some real reads, flattened to a plane."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.jobs import Job, Progress
from nanoviewer.signal.normalisation import mean_between, running_mean
from nanoviewer.simulate.comparison import compare
from nanoviewer.simulate.simulator import Simulator
from nanoviewer.simulate.traces import Trace
from nanoviewer.workflows.real_traces import collect_traces, first_read, simulator_for
from nanoviewer.workflows.signal_library import SignalLibrary

MOST_READS, MOST_POINTS = 60, 6_000
BASES_PER_READ = 2_000
GC_BASES = 9
FLANK_SAMPLES, MOST_SAMPLES_SHOWN = 8, 100


@dataclass(frozen=True)
class LatentMap:
    """Every array has a row for each point. `spans` holds its first and end sample in the trace numbered in `reads`.

    A sample is a signal file, or a folder of single-read files. `gc` is the share in the nine bases around a point.
    """

    traces: list[Trace]
    sample_names: list[str]
    points: np.ndarray
    reads: np.ndarray
    spans: np.ndarray
    bases: np.ndarray
    gc: np.ndarray
    residual_pa: np.ndarray
    samples: np.ndarray

    def signal_around(self, point: int) -> tuple[np.ndarray, np.ndarray]:
        """Sample numbers, counted from the point's first, and the current at each."""
        start, end = self.spans[point]
        signal_pa = self.traces[self.reads[point]].signal_pa
        shown = np.arange(max(start - FLANK_SAMPLES, 0), min(end + FLANK_SAMPLES, len(signal_pa)))[:MOST_SAMPLES_SHOWN]
        return shown - start, signal_pa[shown]


def map_latents(library: SignalLibrary, model: Path | None) -> Job[LatentMap]:
    """The first two principal components of the posterior means, for reads spread evenly through the files."""
    simulator = simulator_for(first_read(library), model, library.chemistry)

    def middle_of(read: SignalRead, alignment: SignalAlignment) -> Trace:
        simulator.pore.instrument.require(read)
        first = max(len(alignment.sequence) - BASES_PER_READ, 0) // 2
        return Trace.of(read, alignment.cut(first, first + BASES_PER_READ))

    names = library.read_ids[:: -(-len(library) // MOST_READS)]
    traces, _ = yield from collect_traces(library, names, middle_of, 2**62, None)
    rows = []
    for number, trace in enumerate(traces):
        yield Progress("Encoding reads", number, len(traces), "reads")
        rows.append((yield from _describe(simulator, trace)))
    reads = np.repeat(np.arange(len(traces)), [len(row[0]) for row in rows])
    kept = np.random.default_rng(0).permutation(len(reads))[:MOST_POINTS]
    latents, spans, bases, gc, residual_pa = (np.concatenate(column)[kept] for column in zip(*rows, strict=True))
    sample_names, samples = np.unique([_sample_of(library, trace.read_id) for trace in traces], return_inverse=True)
    return LatentMap(
        traces,
        sample_names.tolist(),
        _flatten(latents),
        reads[kept],
        spans,
        bases,
        gc,
        residual_pa,
        samples[reads[kept]],
    )


def _describe(simulator: Simulator, trace: Trace) -> Job[tuple[np.ndarray, ...]]:
    points, starts, ends = simulator.encode(trace)
    comparison = yield from compare(simulator, trace, {}, 1, 0)
    middles = np.searchsorted(trace.boundaries, (starts + ends) // 2, "right") - 1
    gc = running_mean((trace.bases == 1) | (trace.bases == 2), GC_BASES)[middles]
    residual_pa = mean_between(comparison.residual_pa.repeat(trace.dwells), starts, ends)
    return points, np.column_stack([starts, ends]), trace.bases[middles], gc, residual_pa


def _sample_of(library: SignalLibrary, read_id: str) -> str:
    file = library.file_of(read_id)
    return (file.path if len(file.read_ids) > 1 else file.path.parent).name


def _flatten(latents: np.ndarray) -> np.ndarray:
    centred = latents - latents.mean(0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    points = centred @ axes[:, -2:]
    return points / (points.std(0) + 1e-9)
