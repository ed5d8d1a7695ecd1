"""What was measured at each base of an aligned read, beside what the level model expects."""

from dataclasses import dataclass

import numpy as np

from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.signal.levels import LevelModel
from nanoviewer.signal.normalisation import Scaling, base_means, best_lag, matched_scaling, median_scaling

_KMER_WITHOUT_MODEL = (5, 2)  # Its length, and the place of the base itself.


@dataclass(frozen=True)
class BaseValues:
    """Arrays in pore order. `expected` is in levels, which `scaling` turns into this read's pA.

    The k-mer in the pore at base i is the one that base i + `lag` dominates. Only moves have a lag.
    """

    alignment: SignalAlignment
    mean_pa: np.ndarray
    expected: np.ndarray | None
    scaling: Scaling
    lag: int
    kmer_length: int
    kmer_centre: int

    @classmethod
    def measure(cls, read: SignalRead, alignment: SignalAlignment, model: LevelModel | None) -> "BaseValues":
        mean_pa = read.to_pa(base_means(read.counts, alignment))
        if not model:
            scaling = median_scaling(mean_pa[np.isfinite(mean_pa)])
            return cls(alignment, mean_pa, None, scaling, 0, *_KMER_WITHOUT_MODEL)
        expected = model.expected(alignment.sequence)
        lag = best_lag(mean_pa, expected) if alignment.is_from_basecaller else 0
        expected = np.pad(expected, abs(lag), constant_values=np.nan)[abs(lag) + lag :][: len(expected)]
        known = np.isfinite(expected)
        return cls(
            alignment, mean_pa, expected, matched_scaling(mean_pa[known], expected[known]), lag, model.k, model.centre
        )

    @property
    def levels(self) -> np.ndarray:
        return self.scaling.to_levels(self.mean_pa)

    @property
    def residuals_pa(self) -> np.ndarray:
        """Measured less expected current; NaN where either is missing."""
        if self.expected is None:
            return np.full(len(self.mean_pa), np.nan)
        return self.mean_pa - self.scaling.to_current(self.expected)

    def letters(self, first: int, end: int) -> str:
        """Bases as they are shown: with U for RNA, and N beyond the ends."""
        sequence = self.alignment.sequence
        inside = sequence[max(first, 0) : max(end, 0)]
        letters = ("N" * min(-first, end - first) + inside).ljust(end - first, "N")
        return letters.replace("T", "U") if self.alignment.is_rna else letters

    def kmer(self, base: int) -> str:
        """The k-mer in the pore, written 5' to 3'."""
        first = base + self.lag - self.kmer_centre
        return self.letters(first, first + self.kmer_length)[:: -1 if self.alignment.is_rna else 1]

    def modifications_at(self, base: int) -> dict[str, float]:
        return {
            code: float(probability)
            for code, bases, probabilities in self.alignment.modifications
            for probability in probabilities[bases == base]
        }
