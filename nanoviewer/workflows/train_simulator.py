"""Training a signal simulator on real reads."""

import zlib

import torch

from nanoviewer.devices import choose_device
from nanoviewer.errors import UsageError
from nanoviewer.io.model_file import write_model
from nanoviewer.io.output import check_outputs
from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.jobs import Job
from nanoviewer.signal.squiggle import missing_levels_advice
from nanoviewer.simulate.fitting import TrainingPlan, fit_simulator
from nanoviewer.simulate.models import to_file
from nanoviewer.simulate.pore import Instrument
from nanoviewer.simulate.traces import Trace
from nanoviewer.training import Checkpoint, checkpoint_path
from nanoviewer.workflows.options.train_simulator import Trained, TrainSimulatorOptions
from nanoviewer.workflows.real_traces import collect_traces, first_read, opening_real_signal, with_chemistry
from nanoviewer.workflows.signal_library import SignalLibrary


def train_simulator(options: TrainSimulatorOptions) -> Job[Trained]:
    check_outputs([options.output, checkpoint_path(options.output)], options.paths("input"))
    device = choose_device(options.device)
    with (yield from opening_real_signal(options.signal, options)) as library:
        read = with_chemistry(first_read(library), options.chemistry)
        instrument = Instrument.of(read)
        if not (levels := library.levels_for(read)):
            raise UsageError(f"read {read.read_id}: {missing_levels_advice(read)}")
        traces, notes = yield from _collect(library, instrument, 0, options)
    for run, path in enumerate(options.also, 1):
        with (yield from opening_real_signal([path], options)) as library:
            more_traces, more_notes = yield from _collect(library, instrument, run, options)
        traces += more_traces
        notes += [f"{path}: {note}" for note in more_notes]
    settings = {
        name: getattr(options, name) for name in ("architecture", "steps", "learning_rate", "batch_size", "seed")
    }
    reads = zlib.crc32(repr([(trace.read_id, trace.run, len(trace.signal_pa)) for trace in traces]).encode())
    checkpoint = Checkpoint(checkpoint_path(options.output), settings | {"reads": reads}, options.resume)
    # The networks are so small that one thread is the quickest, and then no result depends on their number.
    torch.set_num_threads(1)
    plan = TrainingPlan(checkpoint=checkpoint, device=device, **settings)
    simulator = yield from fit_simulator(traces, instrument, levels, plan)
    write_model(options.output, to_file(simulator))
    checkpoint.path.unlink(missing_ok=True)
    return Trained(options.output, notes)


def _collect(
    library: SignalLibrary, instrument: Instrument, run: int, options: TrainSimulatorOptions
) -> Job[tuple[list[Trace], list[str]]]:
    def make_trace(read: SignalRead, alignment: SignalAlignment) -> Trace:
        # A run that only teaches k-mers may have another rate.
        if not run or read.chemistry != instrument.chemistry:
            instrument.require(read, "the first read is")
        return Trace.of(read, alignment, run)

    return collect_traces(library, library.read_ids, make_trace, options.max_samples, options.threads)
