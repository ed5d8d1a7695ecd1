"""The prices that cuts are weighed with."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.pileup.features import READ_HAS_QUALITY, RUN_THIN
from nanoviewer.pileup.support import LONG_DEPTH
from nanoviewer.pileup.survey import THIN
from nanoviewer.scrub.network import GOOD, JUNK
from nanoviewer.scrub.read_bins import ReadBins

USUAL_JUNK_RATIO, MAX_RUN_FACTOR = 0.03, 9
USUAL_THIN_SHARE, THIN_CARE = 0.2, 40
# Without qualities, more good sequence looks like junk. This brings the loss back to about the usual.
NO_QUALITY_FACTOR = 1.5


class Caution(NamedTuple):
    """What each mistake costs, against 1 for a base of junk that is kept."""

    good_base: float = 0.2  # A good base that is cut.
    any_base: float = 0.02  # Any base that is cut, so that doubt alone removes nothing.
    trim: float = 3.0  # Touching a read's end at all.
    split: float = 110.0  # Splitting a read at junk.
    poor_base: float = 0.5  # A base that is not junk, among those that would justify a split.
    junction: float = 0.4  # The belief at which a junction is cut.

    @classmethod
    def for_run(cls, beliefs: np.ndarray) -> "Caution":
        """The more junk a run has for each good base, the more each good base is worth."""
        usual, totals = cls(), beliefs.sum(axis=0, dtype=np.float64)
        factor = np.clip(totals[JUNK] / (USUAL_JUNK_RATIO * max(totals[GOOD], 1)), 1, MAX_RUN_FACTOR)
        return usual._replace(good_base=float(factor * usual.good_base))


@njit(cache=True, nogil=True)
def caution_for(bins: ReadBins, usual: Caution) -> Caution:
    """Where the run or this read's own locus is thin, every base and join is needed, and beliefs rest on little."""
    good = thin = 0
    for index in range(len(bins.starts)):
        if bins.beliefs[index, GOOD] > 0.5:
            good += 1
            thin += bins.features[index, LONG_DEPTH] <= THIN
    thin_share = max(thin / max(good, 1), bins.features[0, RUN_THIN])
    care = 1 + THIN_CARE * max(thin_share - USUAL_THIN_SHARE, 0) ** 2
    junction = 1 - (1 - usual.junction) / care**0.75
    good_base = care * usual.good_base * (1 if bins.features[0, READ_HAS_QUALITY] else NO_QUALITY_FACTOR)
    return Caution(good_base, usual.any_base, usual.trim, care * usual.split, care * usual.poor_base, junction)
