"""Options for simulating signal."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from nanoviewer.chemistry import CHEMISTRIES
from nanoviewer.errors import UsageError
from nanoviewer.workflows.options.base import option
from nanoviewer.workflows.options.common import parse_count, scheduler_option
from nanoviewer.workflows.options.signal_inputs import ModelOptions

DEFAULT_READS = 1_000
SIGNAL_SUFFIXES = (".pod5", ".blow5")


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(ModelOptions):
    """Make raw signal from sequences, or twins of real reads. The true bases and boundaries are written beside it."""

    command: ClassVar[tuple[str, ...]] = ("simulate",)

    fasta: Path | None = option("The sequences to simulate", None, positional=True, metavar="FASTA", role="input")
    output: Path = option("Where to write: .pod5 or .blow5", short="-o", metavar="OUT", role="output")
    like: tuple[Path, ...] = option(
        "In place of a FASTA, real signal: each aligned read gets a twin with its id, bases and boundaries",
        (),
        metavar="SIGNAL",
        role="input",
    )
    chemistry: str | None = option(
        "The pore chemistry (default: that of the model or the real reads, or else r10.4.1)",
        None,
        choices=CHEMISTRIES,
    )
    coverage: float | None = option("Draw reads to this depth", None, metavar="N", minimum=1e-9, maximum=1e9)
    reads: int | None = option(
        f"Draw this many reads (default: {DEFAULT_READS:,})", None, metavar="N", parse=parse_count, minimum=1
    )
    whole: bool = option("Make one read of each sequence, from end to end", False)
    mean_length: int = option(
        "Mean read length, in bases", 8_000, metavar="N", parse=parse_count, minimum=1, maximum=10**6
    )
    length_spread: float = option(
        "The lengths' standard deviation over their mean; 0 makes them equal", 0.7, metavar="X", minimum=0, maximum=3
    )
    min_length: int = option(
        "The shortest read, in bases", 200, metavar="N", parse=parse_count, minimum=1, maximum=10**6
    )
    forward_only: bool = option("Read only the strand that the FASTA holds, as is always so for RNA", False)
    circular: bool = option("Treat every sequence as a circle (default: those whose header says circular)", False)
    scheduler: str | None = scheduler_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        amounts = sum(map(bool, (self.coverage, self.reads, self.whole)))
        if bool(self.fasta) == bool(self.like):
            raise UsageError("give either a FASTA file or --like with real signal")
        if amounts > 1:
            raise UsageError("give only one of --coverage, --reads and --whole")
        if self.like and amounts:
            raise UsageError("--like makes one twin of each read, so --coverage, --reads and --whole do not apply")
        if self.fasta and (self.alignment or self.basecalls or self.reference or self.levels):
            raise UsageError("--alignment, --basecalls, --reference and --levels apply only with --like")
        if self.output.suffix.lower() not in SIGNAL_SUFFIXES:
            raise UsageError(f"{self.output}: name the output .pod5 or .blow5")

    @property
    def truth_paths(self) -> tuple[Path, Path]:
        """The reads' sequences, and their alignments to the signal."""
        return self.output.with_suffix(".truth.fasta"), self.output.with_suffix(".truth.paf")

    def paths(self, role: Literal["input", "output"]) -> list[Path]:
        return super().paths(role) + (list(self.truth_paths) if role == "output" else [])
