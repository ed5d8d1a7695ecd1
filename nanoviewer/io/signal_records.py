"""The record types of raw signal and of its alignment to bases, whatever file they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nanoviewer.chemistry import is_rna
from nanoviewer.errors import DataError

# Five hours at 5 kHz. The longest reads reported hold about half as many.
MAX_SAMPLES = 100_000_000


@dataclass(frozen=True)
class SignalRead:
    """One read as the sequencer stored it. `chemistry` is None where the file does not say."""

    read_id: str
    counts: np.ndarray
    offset: float
    scale: float
    sample_rate_hz: float
    chemistry: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def signal_pa(self) -> np.ndarray:
        return (self.counts.astype(np.float32) + np.float32(self.offset)) * np.float32(self.scale)

    @property
    def is_rna(self) -> bool:
        return is_rna(self.chemistry) if self.chemistry else self.metadata.get("experiment_type") == "rna"

    def to_pa(self, counts: np.ndarray) -> np.ndarray:
        """Some of this read's counts, or means of them, in double precision."""
        return (counts + float(self.offset)) * self.scale


class Placement(NamedTuple):
    """Where a run of bases lies on a reference: a 0-based position for each base, or -1 for one that has none."""

    contig: str
    is_reverse: bool
    positions: np.ndarray


class Modification(NamedTuple):
    """Calls of one kind, such as `C+m`: the indexes of the bases that were judged, and their probabilities."""

    code: str
    bases: np.ndarray
    probabilities: np.ndarray


@dataclass(frozen=True)
class SignalAlignment:
    """Bases in the order that they passed the pore. Base i holds samples boundaries[i] to boundaries[i + 1].

    The sequence is upper case with T for U, and for RNA it runs 3' to 5'. Every per-base array follows it.
    Boundaries count from the start of the whole stored signal, which for a split read is `parent_id`'s.
    A base may hold no samples. Its last `skipped[i]` samples belong to no base.
    `read_positions` gives each base's index in the basecall as FASTQ holds it, or -1 for one that was not called.
    With `has_called_bases` the sequence is the basecall's. Without, it is the reference's if there is a placement.
    """

    read_id: str
    sequence: str
    boundaries: np.ndarray
    parent_id: str | None = None
    is_rna: bool = False
    source: str = ""
    placement: Placement | None = None
    quality: np.ndarray | None = None
    modifications: tuple[Modification, ...] = ()
    skipped: np.ndarray | None = None
    fit_score: float | None = None
    read_positions: np.ndarray | None = None
    has_called_bases: bool = False

    @property
    def is_from_basecaller(self) -> bool:
        """Such a table is rough, and a few bases out of step with the current."""
        return self.source in ("move", "Albacore")

    @property
    def is_on_reference(self) -> bool:
        return self.placement is not None and not self.has_called_bases

    @property
    def starts(self) -> np.ndarray:
        return self.boundaries[:-1]

    @property
    def ends(self) -> np.ndarray:
        return self.boundaries[1:] if self.skipped is None else self.boundaries[1:] - self.skipped

    @property
    def dwells(self) -> np.ndarray:
        return self.ends - self.starts

    def cut(self, first: int, end: int) -> "SignalAlignment":
        """The alignment of bases `first` to `end` alone."""
        part = slice(first, end)
        modifications = []
        for code, bases, probabilities in self.modifications:
            inside = (bases >= first) & (bases < end)
            modifications.append(Modification(code, bases[inside] - first, probabilities[inside]))
        return replace(
            self,
            sequence=self.sequence[part],
            boundaries=self.boundaries[first : end + 1],
            placement=self.placement and self.placement._replace(positions=self.placement.positions[part]),
            quality=None if self.quality is None else self.quality[part],
            modifications=tuple(modifications),
            skipped=None if self.skipped is None else self.skipped[part],
            read_positions=None if self.read_positions is None else self.read_positions[part],
        )

    def checked_against(self, read: SignalRead) -> "SignalAlignment":
        """This alignment, if it fits its sequence and its signal. Nothing is ever stretched to fit."""
        if len(self.boundaries) != len(self.sequence) + 1:
            raise DataError(
                f"its {self.source} table holds {len(self.boundaries) - 1} bases, but its sequence {len(self.sequence)}"
            )
        if not self.sequence or self.boundaries[0] < 0 or (self.dwells < 0).any():
            raise DataError(f"its {self.source} table is empty or runs backwards")
        if self.boundaries[-1] > len(read.counts):
            raise DataError(
                f"its {self.source} table ends at sample {self.boundaries[-1]}, but its signal at {len(read.counts)}"
            )
        return self
