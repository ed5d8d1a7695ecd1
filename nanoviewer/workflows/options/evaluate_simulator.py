"""Options for scoring a signal simulator."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from nanoviewer.errors import UsageError
from nanoviewer.workflows.options.base import option
from nanoviewer.workflows.options.common import parse_count, signal_option
from nanoviewer.workflows.options.signal_inputs import ModelOptions


@dataclass(frozen=True, kw_only=True)
class EvaluateSimulatorOptions(ModelOptions):
    """Score a simulator against real reads, by making their twins."""

    command: ClassVar[tuple[str, ...]] = ("evaluate", "simulator")

    signal: tuple[Path, ...] = signal_option()
    report: Path | None = option("Write a report: .html, or .json", None, short="-o", metavar="FILE", role="output")
    json: bool = option("Print every figure as JSON", False)
    held_out: bool = option("Score only the tenth of the reads that training leaves out", False)
    draws: int = option("Twins of each read that the scores are averaged over", 4, metavar="N", minimum=2, maximum=32)
    max_samples: int = option(
        "Score at most about this many samples", 5_000_000, metavar="N", parse=parse_count, minimum=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.report and self.report.suffix.lower() not in (".html", ".htm", ".json"):
            raise UsageError(f"{self.report}: name the report .html or .json")
