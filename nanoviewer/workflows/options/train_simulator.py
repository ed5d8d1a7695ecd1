"""Options for training a signal simulator."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from nanoviewer.workflows.options.base import option
from nanoviewer.workflows.options.common import parse_count, resume_option, signal_option
from nanoviewer.workflows.options.signal_inputs import SimulatorOptions

ARCHITECTURES = ("samplewise", "vada", "vada-unconditional", "vada-regressor", "table")


@dataclass(frozen=True, kw_only=True)
class TrainSimulatorOptions(SimulatorOptions):
    """Train a signal simulator on real reads. Those that have no alignment are aligned first."""

    command: ClassVar[tuple[str, ...]] = ("train", "simulator")

    signal: tuple[Path, ...] = signal_option()
    output: Path = option("The model file to write", short="-o", metavar="MODEL", role="output")
    also: tuple[Path, ...] = option(
        "Other runs of the same chemistry, a file or folder each. They teach k-mers; their noise is not imitated",
        (),
        metavar="SIGNAL",
        role="input",
    )
    architecture: str = option(
        "samplewise is the default model; vada is the paper's, with its two ablations; table is the baseline",
        "samplewise",
        choices=ARCHITECTURES,
    )
    steps: int | None = option("Training steps (default: 10,000; 140,000 for vada)", None, metavar="N", minimum=1)
    batch_size: int = option("Bases in each step, or windows for vada", 512, metavar="N", minimum=2, maximum=2**20)
    learning_rate: float | None = option(
        "Adam's highest learning rate (default: 0.004; 0.001 for vada)", None, metavar="RATE", minimum=1e-9
    )
    max_samples: int = option(
        "Use at most about this many samples of each run", 50_000_000, metavar="N", parse=parse_count, minimum=1
    )
    resume: bool = resume_option()


class Trained(NamedTuple):
    """The job's result. It is here so that the window can receive it without loading torch."""

    model: Path
    notes: list[str]
