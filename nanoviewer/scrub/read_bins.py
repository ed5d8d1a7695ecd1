"""One read's bins, and the base within a bin where a cut's edge belongs."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.pileup.features import READ_HELD
from nanoviewer.pileup.kernels import int64

SNAP_BASES, ACCURATE_HELD_SHARE = 18, 0.55

Found = list[tuple[int, int, int]]  # A read's cuts so far: start, end and reason.


class ReadBins(NamedTuple):
    """One read."""

    starts: np.ndarray
    ends: np.ndarray
    beliefs: np.ndarray
    features: np.ndarray
    supported_starts: np.ndarray
    kmer: int


@njit(cache=True, nogil=True)
def bin_at(bins: ReadBins, position: int) -> int:
    return int64(np.searchsorted(bins.ends, position + 1))


@njit(cache=True, nogil=True)
def find_supported_starts(places: np.ndarray, supported: np.ndarray) -> np.ndarray:
    starts, count = np.empty(len(places) + 1, np.int32), 0
    for column in range(len(places)):
        starts[np.uint64(count)] = places[column] >> 1
        count += supported[column]
    return starts[:count]


@njit(cache=True, nogil=True)
def widest_gap(bins: ReadBins, low: int, high: int) -> tuple[int, int]:
    """No other read holds a k-mer that crosses a junction, so it lies in the widest gap between supported ones."""
    starts, kmer = bins.supported_starts, bins.kmer
    best_start, best_end = 0, -1
    for after in range(np.searchsorted(starts, low), np.searchsorted(starts, high) + 1):
        start = max(low, starts[after - 1] + kmer) if after else low
        end = min(high, starts[after]) if after < len(starts) else high
        if end - start > best_end - best_start:
            best_start, best_end = start, end
    if best_end < 0:
        best_start = best_end = (low + high) // 2
    return int64(best_start), int64(max(best_end, min(best_start + 1, bins.ends[-1])))


@njit(cache=True, nogil=True)
def supported_start(bins: ReadBins, index: int) -> int:
    """Where kept sequence begins, near the start of this bin: at a supported k-mer, if there is one."""
    if index == len(bins.starts):
        return int64(bins.ends[-1])
    edge = bins.starts[index]
    after = np.searchsorted(bins.supported_starts, edge - SNAP_BASES)
    is_near = after < len(bins.supported_starts) and bins.supported_starts[after] < edge + _snap_bases(bins)
    return int64(bins.supported_starts[after] if is_near else edge)


@njit(cache=True, nogil=True)
def supported_end(bins: ReadBins, index: int) -> int:
    """Where kept sequence ends, near the start of this bin."""
    edge = bins.starts[index]
    if index == 0:
        return int64(edge)
    before = np.searchsorted(bins.supported_starts, edge + SNAP_BASES - bins.kmer) - 1
    is_near = before >= 0 and bins.supported_starts[before] + bins.kmer > edge - _snap_bases(bins)
    return int64(bins.supported_starts[before] + bins.kmer if is_near else edge)


@njit(cache=True, nogil=True)
def _snap_bases(bins: ReadBins) -> int:
    """How far a cut may grow to meet a supported k-mer. In an accurate read, good sequence has one every few bases."""
    return 4 * SNAP_BASES if bins.features[0, READ_HELD] > ACCURATE_HELD_SHARE else SNAP_BASES
