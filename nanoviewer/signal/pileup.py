"""The signal of many reads over one stretch of a reference, and where two samples differ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nanoviewer.io.sequences import plain_bases
from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.signal.base_values import BaseValues
from nanoviewer.signal.levels import LevelModel
from nanoviewer.signal.normalisation import Scaling, running_mean
from nanoviewer.signal.regions import Region

Measure = Literal["level", "residual", "dwell"]
MIN_KS_READS = 3
KS_TRACK_BASES = 5  # A base bends the current at several positions, so the track averages this many.


@dataclass(frozen=True, eq=False)
class PileupRow:
    """One read. `values` hold a number for each position of the region, NaN where it has no samples.

    `samples` are its levels in pore order. Those of position i run from `starts[i]` for its dwell.
    """

    read_id: str
    is_reverse: bool
    runs_backwards: bool
    letters: np.ndarray
    values: dict[Measure, np.ndarray]
    read_positions: np.ndarray
    starts: np.ndarray
    samples: np.ndarray
    scaling: Scaling

    @classmethod
    def of(cls, read: SignalRead, alignment: SignalAlignment, model: LevelModel | None, region: Region) -> "PileupRow":
        assert alignment.placement, "a pileup takes alignments to a reference"
        measured = BaseValues.measure(read, alignment, model)
        _, is_reverse, positions = alignment.placement
        inside = np.flatnonzero(region.holds(positions))
        filled = inside[alignment.dwells[inside] > 0]

        def by_position(values: np.ndarray, blank: float, bases: np.ndarray = filled) -> np.ndarray:
            spread = np.full(region.end - region.start, blank, values.dtype)
            spread[positions[bases] - region.start] = values[bases]
            return spread

        first, end = (alignment.starts[filled[0]], alignment.ends[filled[-1]]) if len(filled) else (0, 0)
        values: dict[Measure, np.ndarray] = {
            "level": measured.levels,
            "residual": measured.residuals_pa / measured.scaling.scale,
            "dwell": alignment.dwells,
        }
        read_positions = alignment.read_positions
        return cls(
            alignment.read_id,
            is_reverse,
            is_reverse != alignment.is_rna,
            by_position(plain_bases(alignment.sequence), ord("N"), inside),
            {name: by_position(each.astype(np.float32), np.nan) for name, each in values.items()},
            by_position((positions * 0 - 1 if read_positions is None else read_positions).astype(np.int32), -1),
            by_position((alignment.starts - first).astype(np.int32), 0),
            measured.scaling.to_levels(read.to_pa(read.counts[first:end])).astype(np.float16),
            measured.scaling,
        )

    def trace(self, first: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        """The samples over columns `first` to `end`, and their x, with each base one unit wide."""
        dwells = np.nan_to_num(self.values["dwell"][first:end]).astype(np.int64)
        columns = np.repeat(np.arange(len(dwells)), dwells)
        steps = np.arange(len(columns)) - (np.cumsum(dwells) - dwells)[columns]
        x = first + columns + (steps + 0.5) / dwells[columns]
        offsets = dwells[columns] - 1 - steps if self.runs_backwards else steps
        return x, self.samples[self.starts[first:end][columns] + offsets].astype(np.float32)


@dataclass(frozen=True, eq=False)
class Stack:
    """The reads of one sample on one strand."""

    sample: str
    rows: list[PileupRow]
    width: int

    @cached_property
    def images(self) -> dict[Measure, np.ndarray]:
        """Reads by positions."""
        measures: tuple[Measure, ...] = ("level", "residual", "dwell")
        return {name: np.reshape([row.values[name] for row in self.rows], (-1, self.width)) for name in measures}

    @cached_property
    def depth(self) -> np.ndarray:
        return np.isfinite(self.images["level"]).sum(axis=0)

    @cached_property
    def median_level(self) -> np.ndarray:
        medians = np.full(self.width, np.nan)
        if self.depth.any():
            medians[self.depth > 0] = np.nanmedian(self.images["level"][:, self.depth > 0], axis=0)
        return medians


@dataclass(frozen=True, eq=False)
class StrandPileup:
    """One strand, with a stack for each sample. Its current says nothing of the other strand's."""

    strand: str
    stacks: list[Stack]
    is_rna: bool

    @cached_property
    def scaling(self) -> Scaling:
        """That of a typical read."""
        return Scaling(*np.median([row.scaling for stack in self.stacks for row in stack.rows], axis=0))

    @cached_property
    def letters(self) -> str:
        """This strand's base at each position, by the vote of its reads."""
        letters = np.array([row.letters for stack in self.stacks for row in stack.rows])
        votes = [(letters == code).sum(axis=0) for code in b"\0ACGT"]
        return np.frombuffer(b"NACGU" if self.is_rna else b"NACGT", np.uint8)[np.argmax(votes, 0)].tobytes().decode()

    @cached_property
    def ks(self) -> np.ndarray | None:
        """The KS distance between the two samples' levels at each position, or None for one sample."""
        return ks_by_column(*(stack.images["level"] for stack in self.stacks)) if len(self.stacks) == 2 else None

    @cached_property
    def ks_track(self) -> np.ndarray | None:
        """`ks`, averaged over a few positions."""
        if self.ks is None:
            return None
        return np.where(np.isfinite(self.ks), running_mean(self.ks, KS_TRACK_BASES), np.nan)


@dataclass(frozen=True, eq=False)
class SignalPileup:
    """Only strands that have reads are there. `notes` say what was left out."""

    region: Region
    strands: list[StrandPileup]
    notes: list[str]

    def image_of(self, measure: Measure) -> np.ndarray:
        """Every read by positions."""
        return np.concatenate([stack.images[measure] for strand in self.strands for stack in strand.stacks])

    @classmethod
    def of(cls, region: Region, samples: list[tuple[str, list[PileupRow]]], notes: list[str]) -> "SignalPileup":
        strands = []
        for strand in "+-":
            stacks = [
                Stack(name, [row for row in rows if row.is_reverse == (strand == "-")], region.end - region.start)
                for name, rows in samples
            ]
            if first := next((row for stack in stacks for row in stack.rows), None):
                strands.append(StrandPileup(strand, stacks, first.runs_backwards != first.is_reverse))
        return cls(region, strands, notes)


def ks_by_column(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The two-sample Kolmogorov-Smirnov statistic of each column, ignoring NaN. It is NaN with too few values."""
    counts = np.isfinite(first).sum(axis=0), np.isfinite(second).sum(axis=0)
    both = np.concatenate([first, second])
    weights = np.concatenate([np.isfinite(first) * counts[1], np.isfinite(second) * -counts[0]])
    order = np.argsort(both, axis=0)
    gaps = np.abs(np.take_along_axis(weights, order, 0).cumsum(axis=0))
    is_tied = np.diff(np.take_along_axis(both, order, 0), axis=0) == 0
    widest = np.where(is_tied, 0, gaps[:-1]).max(axis=0, initial=0)
    return widest / np.where(np.minimum(*counts) >= MIN_KS_READS, counts[0] * counts[1], np.nan)
