"""The options of `nanoviewer plot`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from nanoviewer.errors import UsageError
from nanoviewer.workflows.options.base import option
from nanoviewer.workflows.options.signal_inputs import PairingOptions

if TYPE_CHECKING:
    from nanoviewer.signal.squiggle import Mode

MAX_PILEUP_READS = 200
ALIGNMENT_MODES: dict[str, "Mode"] = {"given": "shown", "basecalls": "basecalls", "reference": "reference"}


@dataclass(frozen=True, kw_only=True)
class PlotOptions(PairingOptions):
    """Draw one read's signal, or the signal of all reads over a region. Positions count from 0, and ends are open."""

    command: ClassVar = ("plot",)

    files: tuple[Path, ...] = option(
        "Signal files with their basecalls or alignments, or folders", positional=True, metavar="FILE", role="input"
    )
    output: Path = option(
        "A figure (.svg, .png, .pdf), or its per-base values (.tsv)", short="-o", metavar="FIGURE", role="output"
    )
    read: str | None = option("The read to draw: its id, its parent's, or the start of either", None, metavar="ID")
    region: str | None = option(
        "The region to pile up; with --read, the part of that read to draw", None, metavar="CHR:START-END"
    )
    bases: str | None = option("With --read, the bases to draw (default: the whole read)", None, metavar="START-END")
    alignment: str = option(
        "With --read: the table that came with it, or a new alignment to its basecalls or its reference",
        "given",
        choices=tuple(ALIGNMENT_MODES),
    )
    axis: str = option("With --read: time, or one width for each base", "time", choices=("time", "base"))
    units: str = option(
        "Current in pA or as normalised levels; auto is pA for a read and levels for a region",
        "auto",
        choices=("auto", "pa", "normalised"),
    )
    compare: tuple[Path, ...] = option(
        "With --region: the files of a second sample, which adds the KS track", (), metavar="FILE", role="input"
    )
    image: str = option("With --region: what the image shows", "level", choices=("level", "residual", "dwell"))
    sites: Path | None = option("With --region: sites to mark", None, metavar="BED", role="input")
    max_reads: int = option("With --region: the most reads of each sample", MAX_PILEUP_READS, metavar="N", minimum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output.suffix.lower() not in (".svg", ".png", ".pdf", ".tsv"):
            raise UsageError(f"{self.output}: the name must end in .svg, .png, .pdf or .tsv")
        if not self.read and not self.region:
            raise UsageError("give --read or --region")
        if self.bases and (self.region or not self.read):
            raise UsageError("--bases goes with --read, and without --region")
        if self.read and (self.compare or self.sites):
            raise UsageError("--compare and --sites go with --region, and without --read")
