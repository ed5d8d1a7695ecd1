"""The options of `nanoviewer align`."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from nanoviewer.errors import UsageError
from nanoviewer.signal import MIN_FIT_SCORE
from nanoviewer.workflows.options.base import option
from nanoviewer.workflows.options.common import signal_option
from nanoviewer.workflows.options.signal_inputs import PairingOptions


@dataclass(frozen=True, kw_only=True)
class AlignOptions(PairingOptions):
    """Align raw signal to its basecalls or to a reference, and write the ss tag that f5c and squigualiser read."""

    command: ClassVar = ("align",)

    signal: tuple[Path, ...] = signal_option()
    output: Path = option("Where to write: .paf, .paf.gz or .bam", short="-o", metavar="OUT", role="output")
    basecalls: tuple[Path, ...] = option(
        "BAM, SAM, FASTQ or FASTA files, with or without moves (default: those in the FAST5 files or the folders)",
        (),
        metavar="FILE",
        role="input",
    )
    to: str = option(
        "What to align to; auto is the reference if one is named. Without a FASTA, the reference comes from MD tags",
        "auto",
        choices=("auto", "basecalls", "reference"),
    )
    min_fit: float = option(
        "Reject alignments with a lower fit score, from 0 to 1", MIN_FIT_SCORE, metavar="SCORE", minimum=0, maximum=1
    )
    fit_levels: Path | None = option(
        "Also fit a level model to the aligned reads, and write it here", None, metavar="MODEL", role="output"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.output.name.lower().endswith((".paf", ".paf.gz", ".bam")) and str(self.output) != "-":
            raise UsageError(f"{self.output}: name the output .paf, .paf.gz or .bam, or - for standard output")
