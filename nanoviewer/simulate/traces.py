"""What a simulator learns from and is judged against: the aligned part of a real read."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.signal.levels import LevelModel
from nanoviewer.signal.normalisation import mean_between
from nanoviewer.simulate.sequences import decode_bases, encode_bases

HELD_OUT_ONE_IN = 10
STALL_SAMPLES = 20  # A base that lasts longer counts no more for it.
DISTORTION_PENALTY = 100  # In bases. A short read says little about its distortion, and so is given little.
LARGEST_NOISE_STEP = 0.4  # Larger steps are changes of level that the alignment placed a little off.
SMALLEST_SCALE_PA = 1e-3  # A flat signal has no spread to divide by.


@dataclass(frozen=True)
class Trace:
    """Base i, coded 0 to 3, holds the next dwells[i] samples. Run 0 is the one that a model imitates."""

    read_id: str
    bases: np.ndarray
    dwells: np.ndarray
    signal_pa: np.ndarray
    run: int = 0

    @classmethod
    def of(cls, read: SignalRead, alignment: SignalAlignment, run: int = 0) -> "Trace":
        boundaries = alignment.boundaries
        bases = encode_bases(alignment.sequence, np.random.default_rng(0))
        signal_pa = read.signal_pa[boundaries[0] : boundaries[-1]].copy()
        return cls(alignment.read_id, bases, np.diff(boundaries).astype(np.int32), signal_pa, run)

    @property
    def boundaries(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.dwells)])

    def base_means(self, signal: np.ndarray) -> np.ndarray:
        """Of any signal with these dwells; NaN for a base with no samples."""
        boundaries = self.boundaries
        return mean_between(signal, boundaries[:-1], boundaries[1:])


@dataclass(frozen=True)
class Scaled:
    """A trace in a model's own units: signal_pa = shift_pa + scale_pa x signal. See `distort` for the rest."""

    trace: Trace
    shift_pa: float
    scale_pa: float
    distortion: tuple[float, ...] = (0.0, 0.0, 0.0)

    @classmethod
    def by_median(cls, trace: Trace) -> "Scaled":
        return cls(trace, *median_and_mad(trace.signal_pa))

    @classmethod
    def by_levels(cls, trace: Trace, levels: LevelModel) -> "Scaled":
        """Fitted to the bases' expected levels. Unlike the median, this does not depend on base composition."""
        expected = levels.expected(decode_bases(trace.bases))
        means_pa = np.nan_to_num(trace.base_means(trace.signal_pa))
        terms = np.vstack([np.ones_like(expected), expected, *_distortion_terms(expected)])
        weighted = terms * (np.minimum(trace.dwells, STALL_SAMPLES) / STALL_SAMPLES)
        penalties = np.diag([1e-9, 1e-9, *[DISTORTION_PENALTY] * 3])
        shift_pa, scale_pa, *bends_pa = np.linalg.solve(weighted @ terms.T + penalties, weighted @ means_pa).tolist()
        scale_pa = max(scale_pa, SMALLEST_SCALE_PA)
        return cls(trace, shift_pa, scale_pa, tuple(bend_pa / scale_pa for bend_pa in bends_pa))

    @cached_property
    def signal(self) -> np.ndarray:
        return (self.trace.signal_pa - self.shift_pa) / self.scale_pa

    @cached_property
    def noise_level(self) -> float:
        """The log of the typical step between two samples of one base. A unit is about 10%."""
        owners = np.repeat(np.arange(len(self.trace.dwells)), self.trace.dwells)
        steps = np.abs(np.diff(self.signal))[np.diff(owners) == 0].clip(max=LARGEST_NOISE_STEP)
        return 10 * float(np.log((steps.sum() + LARGEST_NOISE_STEP) / (len(steps) + 1)))


def distort(levels: np.ndarray, distortion: Sequence[float]) -> np.ndarray:
    """Pores differ in how much the base before and the base after bleed into a level, and in how levels bend."""
    return levels + sum(
        np.float32(size) * term for size, term in zip(distortion, _distortion_terms(levels), strict=True)
    )


def _distortion_terms(levels: np.ndarray) -> tuple[np.ndarray, ...]:
    return np.roll(levels, 1), np.roll(levels, -1), levels**2 - 1


def is_held_out(read_id: str) -> bool:
    """Decided by the id alone, so that training and evaluation agree whatever else they are given."""
    return zlib.crc32(read_id.encode()) % HELD_OUT_ONE_IN == 0


def median_and_mad(signal: np.ndarray) -> tuple[float, float]:
    median = float(np.median(signal))
    return median, max(float(np.median(np.abs(signal - median))), SMALLEST_SCALE_PA)


def normalise(signal: np.ndarray) -> np.ndarray:
    median, mad = median_and_mad(signal)
    return (signal - median) / mad


def draw_starts(lengths: Sequence[int], width: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Starts of windows in the concatenation of some reads. Each window lies within one read."""
    room = np.maximum(np.asarray(lengths) - width + 1, 0)
    ends = np.cumsum(room)
    drawn = rng.integers(ends[-1], size=count)
    read = np.searchsorted(ends, drawn, "right")
    return (np.cumsum(lengths) - lengths)[read] + drawn - (ends - room)[read]
