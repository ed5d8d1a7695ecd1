"""Per-base current, and the scaling between a read's current and a model's levels."""

from typing import NamedTuple

import numpy as np

from nanoviewer.io.sequences import base_codes
from nanoviewer.io.signal_records import SignalAlignment

MAD_TO_SD = 1.4826
# Moves lag the dominant base by up to six bases, and a k-mer's first base leads it by up to eight.
MAX_LAG = 9
# More bases or samples than this do not improve an estimate for a whole read.
_ENOUGH_BASES, _ENOUGH_SAMPLES = 3000, 200_000


class Scaling(NamedTuple):
    """current = shift + scale * level"""

    shift: float
    scale: float

    def to_levels(self, current: np.ndarray) -> np.ndarray:
        return (current - self.shift) / self.scale

    def to_current(self, levels: np.ndarray) -> np.ndarray:
        return self.shift + self.scale * levels


def median_scaling(current: np.ndarray) -> Scaling:
    """From the median and the median absolute deviation, for a read with no expected levels."""
    if not len(current):
        return Scaling(0.0, 1.0)
    sample = current[:: len(current) // _ENOUGH_SAMPLES + 1]
    median = float(np.median(sample))
    return Scaling(median, MAD_TO_SD * float(np.median(np.abs(sample - median))) or 1.0)


def matched_scaling(current: np.ndarray, expected: np.ndarray) -> Scaling:
    """Give the levels the mean and spread of the per-base current. Unlike regression, noise cannot flatten it."""
    known = np.isfinite(current)
    current, expected = current[known], expected[known]
    if len(current) < 2 or not (spread := float(expected.std())):
        return median_scaling(current)
    scale = float(current.std()) / spread or 1.0
    return Scaling(float(current.mean() - scale * expected.mean()), scale)


def mean_between(signal: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The mean of each stretch of samples, or NaN for an empty one. The stretches are in order and do not overlap."""
    means, filled = np.full(len(starts), np.nan), ends > starts
    starts, ends = starts[filled], ends[filled]
    if len(starts):
        has_gaps = not np.array_equal(starts[1:], ends[:-1])
        cuts = np.column_stack([starts, ends]).ravel()[:-1] if has_gaps else starts
        # float32 holds the sum of a base's whole counts exactly, and that of a stall closely enough.
        sums = np.add.reduceat(signal[starts[0] : ends[-1]].astype(np.float32, copy=False), cuts - starts[0])
        means[filled] = sums[:: 1 + has_gaps] / (ends - starts)
    return means


def base_means(signal: np.ndarray, alignment: SignalAlignment) -> np.ndarray:
    return mean_between(signal, alignment.starts, alignment.ends)


def running_mean(values: np.ndarray, width: int) -> np.ndarray:
    """Of the values that are not NaN, among the `width` around each."""
    sums, counts = (
        np.convolve(each, np.ones(width))[width // 2 :][: len(values)]
        for each in (np.nan_to_num(values), np.isfinite(values))
    )
    return sums / np.where(counts, counts, np.nan)


def correlation(current: np.ndarray, expected: np.ndarray) -> float:
    """Pearson's r over the bases that hold samples, or 0 where it is not defined."""
    known = np.isfinite(current)
    if known.sum() < 3:
        return 0.0
    x, y = current[known] - current[known].mean(), expected[known] - expected[known].mean()
    return float(x @ y / (np.sqrt((x @ x) * (y @ y)) or np.inf))


def best_lag(current: np.ndarray, expected: np.ndarray) -> int:
    """The lag at which `current[i]` agrees best with `expected[i + lag]`."""
    current, expected = _centred(current[:_ENOUGH_BASES]), _centred(expected[:_ENOUGH_BASES])
    return int(np.correlate(np.pad(expected, MAX_LAG), current, "valid").argmax()) - MAX_LAG


def dominant_lag(current: np.ndarray, sequence: str) -> int:
    """As `best_lag`, with no model: the lag at which one base alone explains most of the current."""
    current, codes = _centred(current[:_ENOUGH_BASES]), base_codes(sequence[:_ENOUGH_BASES])
    sums = [np.correlate(np.pad(codes == base, MAX_LAG), current, "valid") for base in range(4)]
    return int(np.square(sums).sum(axis=0).argmax()) - MAX_LAG


def _centred(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values)
    return np.where(known, values - values[known].sum() / max(known.sum(), 1), 0)
