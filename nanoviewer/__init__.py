"""View, scrub and simulate nanopore data. Names are imported on first use, so importing the package is instant."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_EXPORTS = {
    "nanoviewer.errors": ("DataError", "NanoviewerError", "UsageError"),
    "nanoviewer.jobs": ("Progress", "run"),
    "nanoviewer.io.reads": ("Read", "read_records"),
    "nanoviewer.io.read_writer": ("write_reads",),
    "nanoviewer.simulate.genome": ("random_genome",),
    "nanoviewer.simulate.reads": ("ReadProfile", "simulate_reads"),
    "nanoviewer.workflows.sample_data": ("make_sample_data",),
    "nanoviewer.io.signal_records": ("SignalAlignment", "SignalRead"),
    "nanoviewer.io.signal_files": ("open_signal",),
    "nanoviewer.workflows.signal_library": ("open_library",),
    "nanoviewer.workflows.aligned_reads": ("AlignedReads",),
    "nanoviewer.workflows.options.align": ("AlignOptions",),
    "nanoviewer.workflows.align": ("align",),
    "nanoviewer.workflows.options.plot": ("PlotOptions",),
    "nanoviewer.workflows.plot": ("plot",),
    "nanoviewer.workflows.options.info": ("InfoOptions",),
    "nanoviewer.workflows.info": ("info",),
    "nanoviewer.workflows.options.score": ("CutOptions", "ScoreOptions"),
    "nanoviewer.workflows.score": ("score_reads",),
    "nanoviewer.workflows.options.scrub": ("ScrubOptions",),
    "nanoviewer.workflows.scrub": ("export_scrubbed", "scrub_reads"),
    "nanoviewer.workflows.options.train_scrubber": ("TrainScrubberOptions",),
    "nanoviewer.workflows.train_scrubber": ("train_scrubber",),
    "nanoviewer.workflows.options.evaluate_scrubber": ("EvaluateScrubberOptions",),
    "nanoviewer.workflows.evaluate_scrubber": ("evaluate_scrubber",),
    "nanoviewer.simulate.models": ("load_simulator",),
    "nanoviewer.simulate.sequences": ("encode_bases",),
    "nanoviewer.workflows.options.simulate": ("SimulateOptions",),
    "nanoviewer.workflows.simulate": ("simulate_signal",),
    "nanoviewer.workflows.options.train_simulator": ("TrainSimulatorOptions",),
    "nanoviewer.workflows.train_simulator": ("train_simulator",),
    "nanoviewer.workflows.options.evaluate_simulator": ("EvaluateSimulatorOptions",),
    "nanoviewer.workflows.evaluate_simulator": ("evaluate_simulator",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
