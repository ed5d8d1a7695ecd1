"""Options for training an identity model."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from nanoviewer.workflows.options.base import option
from nanoviewer.workflows.options.common import parse_count, resume_option, seed_option
from nanoviewer.workflows.options.score import PileupOptions


@dataclass(frozen=True, kw_only=True)
class TrainScrubberOptions(PileupOptions):
    """Train an identity model on reads and their reference, or on a draft assembly of them."""

    command: ClassVar[tuple[str, ...]] = ("train", "scrubber")

    reference: Path = option("The reference genome or draft assembly, as FASTA", metavar="FASTA", role="input")
    output: Path = option("The model file to write", short="-o", metavar="MODEL", role="output")
    architecture: str = option(
        "fast is the default model's network; vgg16 is MiniScrub's, and needs TensorFlow",
        "fast",
        choices=("fast", "vgg16"),
    )
    fine_tune: bool = option("Start from the shipped model, or from --model, and not from scratch", False)
    model: Path | None = option("The model to fine-tune", None, metavar="MODEL", role="input")
    steps: int | None = option(
        "Training steps (default: 4,000; 1,000 to fine-tune; five epochs for vgg16)", None, metavar="N", minimum=1
    )
    learning_rate: float | None = option(
        "Adam's learning rate (default: 0.006; 0.001 to fine-tune; 0.0001 for vgg16)",
        None,
        metavar="RATE",
        minimum=1e-9,
    )
    max_bases: int = option(
        "Label at most this many bases; the other reads still serve as evidence",
        30_000_000,
        metavar="N",
        parse=parse_count,
        minimum=1000,
    )
    resume: bool = resume_option()
    seed: int = seed_option()
