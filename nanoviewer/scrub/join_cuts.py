"""Cuts where two molecules, or a molecule and an adapter, were joined."""

import numpy as np
from numba import njit

from nanoviewer.pileup.adapters import CERTAIN_AT_END, CERTAIN_INSIDE
from nanoviewer.pileup.features import SMALL_LOGS
from nanoviewer.pileup.kernels import int64
from nanoviewer.pileup.support import FOLD, SPANS_NEAR
from nanoviewer.scrub.caution import Caution
from nanoviewer.scrub.network import JUNCTION
from nanoviewer.scrub.read_bins import Found, ReadBins, bin_at, widest_gap
from nanoviewer.scrub.spans import Reason

# A fold needs this many k-mers' worth of bases matched between its arms.
FOLD_EVIDENCE = SMALL_LOGS[3]
FOLD_REACH_BINS = 8
# Sequence that looks like an adapter is genomic where this many reads span it.
SPANNED = SMALL_LOGS[3]


@njit(cache=True, nogil=True)
def find_junctions(bins: ReadBins, adapters: np.ndarray, has_overlaps: bool, caution: Caution) -> Found:
    found = [(0, 0, 0)][:0]
    belief, count = bins.beliefs[:, JUNCTION], len(bins.starts)
    index = 0
    while index < count:
        if belief[index] < caution.junction:
            index += 1
            continue
        first = last = index
        while first > 0 and belief[first - 1] > caution.junction / 2:
            first -= 1
        while last + 1 < count and belief[last + 1] > caution.junction / 2:
            last += 1
        index = last + 1
        is_fold = bins.features[max(first - FOLD_REACH_BINS, 0) : last + FOLD_REACH_BINS, FOLD].max() >= FOLD_EVIDENCE
        if is_fold or has_overlaps:
            start, end = widest_gap(bins, bins.starts[first], bins.ends[last])
            reason = Reason.FOLD_BACK.value if is_fold else Reason.CHIMERIC_JUNCTION.value
            for adapter in adapters:
                if (
                    not is_fold
                    and adapter[1] < bins.ends[last]
                    and adapter[2] > bins.starts[first]
                    and adapter[3] >= CERTAIN_AT_END
                ):
                    start, end, reason = min(start, adapter[1]), max(end, adapter[2]), Reason.ADAPTER.value
            found.append((start, end, reason))
    return found


@njit(cache=True, nogil=True)
def find_adapter_cuts(bins: ReadBins, adapters: np.ndarray, found: Found) -> None:
    for _, start, end, strength in adapters:
        at_end = start == 0 or end == bins.ends[-1]
        is_spanned = bins.features[bin_at(bins, (start + end) // 2), SPANS_NEAR] >= SPANNED
        if strength >= (CERTAIN_AT_END if at_end else CERTAIN_INSIDE) and not is_spanned:
            found.append((int64(start), int64(end), Reason.ADAPTER.value))
