"""One read's signal and bases as plain data, for the window and for files alike."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nanoviewer.errors import UsageError
from nanoviewer.figures.envelope import Envelope
from nanoviewer.signal.base_values import BaseValues
from nanoviewer.signal.normalisation import Scaling, median_scaling
from nanoviewer.signal.regions import Region
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.simulate.sequences import IUPAC

# The room that a base needs before each of these is drawn.
LEVEL_PIXELS, BAND_PIXELS, LETTER_PIXELS = 2, 3, 8


@dataclass(frozen=True)
class View:
    """How a read is drawn. Along time, x counts samples. `by_base` makes each base one unit wide, in pore order."""

    by_base: bool = False
    normalised: bool = False

    @property
    def y_label(self) -> str:
        return "Level" if self.normalised else "Current (pA)"


class Frame(NamedTuple):
    """What is in view. `edges` bound the bases of `letters` and `expected`, which are empty when zoomed far out."""

    x: np.ndarray
    y: np.ndarray
    edges: np.ndarray
    letters: str
    expected: np.ndarray
    modified_x: np.ndarray
    modified_probability: np.ndarray


class SquiggleFigure:
    """Making one takes time in proportion to the read. After that, a frame costs the same anywhere."""

    def __init__(self, squiggle: Squiggle) -> None:
        self.squiggle = squiggle
        read, alignment = squiggle.read, squiggle.alignment
        self.envelope = Envelope(read.counts)
        self.values = BaseValues.measure(read, alignment, squiggle.model) if alignment else None
        self.window = squiggle.window
        if alignment:
            ends = alignment.boundaries[[0, -1]]
            self.window = min(self.window[0], int(ends[0])), max(self.window[1], int(ends[1]))
        counts = read.counts[slice(*self.window)]
        shift, scale = median_scaling(counts)
        own = Scaling((shift + read.offset) * read.scale, scale * read.scale)
        self.scaling = self.values.scaling if self.values else own
        self._count_range = (int(counts.min()), int(counts.max())) if len(counts) else (0, 1)
        self.base_count = len(alignment.sequence) if alignment else 0
        self.is_turned = bool(alignment and alignment.is_rna)  # RNA passes 3' first, and is drawn 5' to 3'.
        self._boundaries = alignment.boundaries.astype(float) if alignment else np.zeros(1)
        self._indexes = np.arange(self.base_count + 1.0)
        self.read_length = len(squiggle.basecall.read.sequence) if squiggle.basecall else self.base_count
        self.read_edges = self._read_edges()
        self._read_edges_as_floats = self.read_edges.astype(float)
        likeliest = np.zeros(self.base_count)
        for _, bases, probabilities in alignment.modifications if alignment else ():
            np.maximum.at(likeliest, bases, probabilities)
        self._modified_bases = np.flatnonzero(likeliest)
        self._modified_probability = likeliest[self._modified_bases]

    @property
    def caption(self) -> str:
        squiggle, alignment = self.squiggle, self.squiggle.alignment
        read = squiggle.read
        parts = [read.chemistry or "chemistry not known", f"{self.window[1] - self.window[0]:,} samples"]
        if alignment:
            target = "reference" if alignment.is_on_reference else "called"
            parts.append(f"{self.base_count:,} {target} bases")
            score = alignment.fit_score
            parts.append(f"{alignment.source} table" if score is None else f"fit score {score:.3f}")
        return ", ".join(parts)

    @property
    def warning(self) -> str | None:
        """Why the bases, or the modification calls, are not shown."""
        squiggle = self.squiggle
        if squiggle.problem:
            return f"No bases are shown: {squiggle.problem}"
        problem = squiggle.basecall and squiggle.basecall.modification_calls[1]
        return f"This read's {problem}" if problem else None

    def limits(self, view: View) -> tuple[float, float]:
        return (
            (0, self.base_count)
            if self._is_by_base(view)
            else (self.window[0], max(self.window[1], self.window[0] + 1))
        )

    def y_limits(self, view: View) -> tuple[float, float]:
        """Those of the whole read."""
        low, high = self.to_y(np.array(self._count_range), view)
        return float(low), float(high)

    def to_y(self, counts: np.ndarray, view: View) -> np.ndarray:
        current = self.squiggle.read.to_pa(counts)
        return self.scaling.to_levels(current) if view.normalised else current

    def to_samples(self, x: np.ndarray, view: View) -> np.ndarray:
        return np.interp(x, self._indexes, self._boundaries) if self._is_by_base(view) else np.asarray(x, float)

    def from_samples(self, samples: np.ndarray, view: View) -> np.ndarray:
        return np.interp(samples, self._boundaries, self._indexes) if self._is_by_base(view) else samples

    def to_bases(self, x: np.ndarray, view: View) -> np.ndarray:
        """Places in pore order, where base i covers i to i + 1."""
        return np.clip(x, 0, self.base_count) if view.by_base else np.interp(x, self._boundaries, self._indexes)

    def from_bases(self, bases: np.ndarray, view: View) -> np.ndarray:
        return np.asarray(bases, float) if view.by_base else np.interp(bases, self._indexes, self._boundaries)

    def to_read(self, x: np.ndarray, view: View) -> np.ndarray:
        """Places along the read as it was basecalled, 5' to 3'."""
        bases = self.to_bases(x, view)
        return np.interp(
            self.base_count - bases if self.is_turned else bases, self._indexes, self._read_edges_as_floats
        )

    def from_read(self, places: np.ndarray, view: View) -> np.ndarray:
        bases = np.interp(places, self._read_edges_as_floats, self._indexes)
        return self.from_bases(self.base_count - bases if self.is_turned else bases, view)

    def bases_between(self, start: float, end: float, view: View) -> tuple[int, int]:
        first, last = self.to_bases(np.array([start, end]), view)
        return int(first), int(np.ceil(last))

    def frame(self, start: float, end: float, pixels: int, view: View) -> Frame:
        first_sample, end_sample = self.to_samples(np.array([start, end]), view)
        samples, counts = self.envelope.points(first_sample, end_sample, pixels)
        first, last = self.bases_between(start, end, view)
        marks = slice(*np.searchsorted(self._modified_bases, [first, last]))
        modified, probability = self._modified_bases[marks], self._modified_probability[marks]
        if len(modified) > pixels:  # Keep the likeliest of each pixel's worth.
            groups = np.linspace(0, len(modified), pixels, endpoint=False).astype(int)
            modified, probability = modified[groups], np.maximum.reduceat(probability, groups)
        edges, letters, expected = np.zeros(0), "", np.zeros(0)
        if self.values and 0 < (last - first) * LEVEL_PIXELS <= pixels:
            edges, letters = self.from_bases(np.arange(first, last + 1), view), self.values.letters(first, last)
            if self.values.expected is not None:
                expected = self.values.expected[first:last]
                expected = expected if view.normalised else self.scaling.to_current(expected)
        x, y = self.from_samples(samples, view), self.to_y(counts, view)
        return Frame(x, y, edges, letters, expected, self.from_bases(modified + 0.5, view), probability)

    def describe(self, x: float, view: View) -> str:
        """What lies at one x: the sample, and the base that holds it."""
        read, values = self.squiggle.read, self.values
        sample = int(np.floor(self.to_samples(np.array(x), view)))
        if not 0 <= sample < len(read.counts):
            return ""
        current = read.to_pa(read.counts[sample])
        text = f"sample {sample:,} ({sample / read.sample_rate_hz:.4f} s): {current:.1f} pA"
        base = int(np.searchsorted(self._boundaries, sample, "right")) - 1
        if not values or not 0 <= base < self.base_count or sample >= values.alignment.ends[base]:
            return text
        return f"{self.describe_base(base)}  |  {text}"

    def describe_base(self, base: int) -> str:
        assert self.values, "only an aligned read has bases"
        values, alignment = self.values, self.values.alignment
        parts = [f"{values.letters(base, base + 1)} in {values.kmer(base)}"]
        read_position = base if alignment.read_positions is None else alignment.read_positions[base]
        parts.append(f"base {read_position:,}" if read_position >= 0 else "not called")
        if (placement := alignment.placement) and placement.positions[base] >= 0:
            parts.append(f"{placement.contig}:{placement.positions[base]:,} ({'-' if placement.is_reverse else '+'})")
        if dwell := int(alignment.ends[base] - alignment.starts[base]):
            parts.append(f"mean {values.mean_pa[base]:.1f} pA")
        if values.expected is not None and np.isfinite(values.expected[base]):
            parts.append(f"expected {self.scaling.to_current(values.expected[base]):.1f}")
        parts.append(f"dwell {dwell:,} ({1000 * dwell / self.squiggle.read.sample_rate_hz:.1f} ms)")
        if alignment.quality is not None and read_position >= 0:
            parts.append(f"Q{alignment.quality[base]}")
        parts += [f"{code} {probability:.0%}" for code, probability in values.modifications_at(base).items()]
        return ", ".join(parts)

    def find_motif(self, motif: str) -> list[tuple[int, int]]:
        """The bases of each match, from the 5' end on. The motif is written 5' to 3', and may hold IUPAC codes."""
        if not is_motif(motif):
            raise UsageError(f"{motif!r} is not a sequence of bases")
        sequence = self.values.alignment.sequence[:: -1 if self.is_turned else 1] if self.values else ""
        pattern = "".join(f"[{IUPAC[letter]}]" for letter in motif.upper())
        starts = (match.start() for match in re.finditer(f"(?={pattern})", sequence))
        firsts = (len(sequence) - len(motif) - start if self.is_turned else start for start in starts)
        return [(first, first + len(motif)) for first in firsts]

    def find_region(self, region: Region) -> tuple[int, int] | None:
        """The bases that lie in a region of the reference."""
        placement = self.values and self.values.alignment.placement
        if not placement or placement.contig != region.contig:
            return None
        inside = np.flatnonzero(region.holds(placement.positions))
        return (int(inside[0]), int(inside[-1]) + 1) if len(inside) else None

    def _is_by_base(self, view: View) -> bool:
        return view.by_base and bool(self.base_count)

    def _read_edges(self) -> np.ndarray:
        """Where each base starts along the basecall, 5' to 3'. A base that was not called has no width."""
        positions = self.values.alignment.read_positions if self.values else None
        if positions is None or not (positions >= 0).any():
            return np.linspace(0, self.read_length, self.base_count + 1).astype(np.int64)
        positions = positions[:: -1 if self.is_turned else 1]
        end = positions.max() + 1
        self.read_length = max(self.read_length, int(end))
        return np.minimum.accumulate(np.append(np.where(positions < 0, end, positions), end)[::-1])[::-1]


def is_motif(text: str) -> bool:
    return bool(text) and set(text.upper()) <= set(IUPAC)
