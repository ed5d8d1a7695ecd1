"""Cuts of junk, at a read's ends and inside it."""

import numpy as np
from numba import njit

from nanoviewer.pileup.kernels import int64
from nanoviewer.scrub.caution import Caution
from nanoviewer.scrub.network import GOOD, JUNK
from nanoviewer.scrub.read_bins import Found, ReadBins, bin_at, supported_end, supported_start
from nanoviewer.scrub.spans import Reason

# An adapter's edge is exact, so a trim that goes only this little further is left out.
ADAPTER_SLACK_BASES = 20
JUNCTION_SLACK_BASES = 60


@njit(cache=True, nogil=True)
def find_junk(bins: ReadBins, caution: Caution, found: Found) -> None:
    """Cut each stretch whose expected junk outweighs what cutting it costs."""
    count = len(bins.starts)
    gains, split_gains = np.empty(count), np.empty(count)
    for index in range(count):
        size, junk = bins.ends[index] - bins.starts[index], bins.beliefs[index, JUNK]
        gains[index] = size * (junk - caution.good_base * bins.beliefs[index, GOOD] - caution.any_base)
        split_gains[index] = size * (junk - caution.poor_base * (1 - junk))
    low = _best_reach(gains, 0, count, 1, caution.trim)
    high = count - _best_reach(gains, count - 1, count - low, -1, caution.trim)
    # Once a read is cut at a junction, its new ends are trimmed as cheaply as its old ones.
    for start, end, _ in found:
        for index in range(bin_at(bins, start), bin_at(bins, end - 1) + 1):
            split_gains[index] = max(split_gains[index], 0.0) + 2 * caution.split * (gains[index] > 0)
    if low:
        _trim(0, supported_start(bins, low), found)
    if high < count:
        _trim(supported_end(bins, high), int64(bins.ends[-1]), found)
    index = low
    while index < high:
        reach = _best_reach(split_gains, index, high - index, 1, caution.split, True)
        if reach == 0:
            index += 1
            continue
        first = index - _best_reach(gains, index - 1, index - low, -1, 0.0)
        low = index + reach
        index = low = low + _best_reach(gains, low, high - low, 1, 0.0)
        found.append((supported_end(bins, first), supported_start(bins, low), Reason.JUNK.value))


@njit(cache=True, nogil=True)
def _trim(start: int, end: int, found: Found) -> None:
    for low, high, reason in found:
        if reason == Reason.ADAPTER.value and max(low - start, end - high) <= ADAPTER_SLACK_BASES:
            return
    # A junction needs sequence on both sides. One at the edge of the trim is just where the junk begins.
    for index in range(len(found) - 1, -1, -1):
        low, high, reason = found[index]
        if reason == Reason.CHIMERIC_JUNCTION.value and max(low - end, start - high) < JUNCTION_SLACK_BASES:
            start, end = min(start, low), max(end, high)
            found.pop(index)
    found.append((start, end, Reason.UNSUPPORTED_END.value))


@njit(cache=True, nogil=True)
def _best_reach(gains: np.ndarray, first: int, room: int, step: int, cost: float, inside: bool = False) -> int:
    """How many bins from `first` give the largest total, if that exceeds the cost."""
    # Going on past this much loss would cut more than splitting twice does.
    patience = cost if inside else 150.0
    total = peak = 0.0
    reach = 0
    for taken in range(room):
        total += gains[first + step * taken]
        if total > peak:
            peak, reach = total, taken + 1
        if total < peak - patience or (inside and total <= 0):
            break
    return reach if peak > cost else 0
