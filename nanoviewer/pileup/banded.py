"""Many small alignments at once: Myers' bit-parallel edit distance in a diagonal band, with a traceback.

Each lane aligns 64 bases of a read, whole, to the best-fitting part of 96 bases of a partner. The loops over lanes
have no branches and fixed strides, so that they compile to vector instructions.
"""

import numpy as np
from numba import njit

from nanoviewer.pileup.kernels import int64, leading_zeros, shift_pair, tight_loop, uint32
from nanoviewer.pileup.packed import WORD_BASES

LANES = 64
WINDOW_WORDS, PARTNER_WORDS = 2, 3
WINDOW_BASES = WINDOW_WORDS * WORD_BASES
BAND_REACH = WORD_BASES // 2  # The partner's bases start this far before the window is expected in them.

# A bench is rows of `LANES` words, end to end; these are their starts. The caller fills the first four groups.
OWN_HIGH, OWN_LOW = 0, WINDOW_WORDS * LANES
PARTNER_HIGH, PARTNER_LOW = OWN_LOW + WINDOW_WORDS * LANES, OWN_LOW + (WINDOW_WORDS + PARTNER_WORDS) * LANES
# A bit for each base of the window: it matches nothing; the partner has a base more after it; or several more.
UNMATCHED, BEFORE_GAP, BEFORE_LONG_GAP = (PARTNER_LOW + (PARTNER_WORDS + n * WINDOW_WORDS) * LANES for n in range(3))
EDITS, _RISES, _FALLS, _SCORE, _DEPTH = (BEFORE_LONG_GAP + (WINDOW_WORDS + n) * LANES for n in range(5))
BENCH_WORDS, TRACE_WORDS = _DEPTH + LANES, 2 * WINDOW_BASES * LANES


@njit(cache=True, nogil=True)
def make_room() -> tuple[np.ndarray, np.ndarray]:
    """A bench and a trace. They start on a cache line, since a vector that straddles two takes twice as long."""
    words = np.empty(BENCH_WORDS + TRACE_WORDS + 16, np.uint32)
    first = 16 - int64(words.ctypes.data) // 4 % 16
    return words[first : first + BENCH_WORDS], words[first + BENCH_WORDS :]


@tight_loop
def align_lanes(bench: np.ndarray, trace: np.ndarray) -> None:
    for index in range(UNMATCHED, BENCH_WORDS):
        bench[index] = 0
    for bit in range(WORD_BASES):
        _advance(bench, trace[2 * LANES * bit :], 0, bit)
    for bit in range(WORD_BASES):
        _advance(bench, trace[2 * LANES * (WORD_BASES + bit) :], LANES, bit)
    _find_ends(bench)
    for bit in range(WORD_BASES - 1, -1, -1):
        _retreat(bench, trace[2 * LANES * (WORD_BASES + bit) :], LANES)
    for bit in range(WORD_BASES - 1, -1, -1):
        _retreat(bench, trace[2 * LANES * bit :], 0)


@tight_loop
def finding(bench: np.ndarray, kind: int, lane: int) -> np.uint64:
    """A lane's 64 bits of `UNMATCHED`, `BEFORE_GAP` or `BEFORE_LONG_GAP`."""
    at = np.uint64(kind + lane)
    return np.uint64(bench[at + np.uint64(LANES)]) << np.uint64(WORD_BASES) | np.uint64(bench[at])


@tight_loop
def _advance(bench: np.ndarray, trace: np.ndarray, word: int, bit: int) -> None:
    """One base of the window. For each cell, two bits say whether a match, a change or an insertion leads to it."""
    shift, own = uint32(bit), uint32(1 << bit)
    for lane in range(LANES):
        at = word + lane
        high = shift_pair(bench[PARTNER_HIGH + LANES + at], bench[PARTNER_HIGH + at], shift)
        low = shift_pair(bench[PARTNER_LOW + LANES + at], bench[PARTNER_LOW + at], shift)
        high = uint32(~high) if uint32(bench[OWN_HIGH + at] & own) else high
        low = uint32(~low) if uint32(bench[OWN_LOW + at] & own) else low
        equal, rises, falls = uint32(~(high | low)), bench[_RISES + lane], bench[_FALLS + lane]
        level = uint32(uint32((equal & rises) + rises) ^ rises | equal | falls)
        rises_across = uint32(falls | ~(rises | level))
        bench[_FALLS + lane] = level >> 1 & rises_across
        bench[_RISES + lane] = rises & level | ~(level >> 1 | rises_across)
        trace[lane], trace[LANES + lane] = equal | ~level, equal | level & rises_across


@tight_loop
def _find_ends(bench: np.ndarray) -> None:
    """The cheapest cell of the last column, as its depth below the band's top bit."""
    for lane in range(LANES):
        # The cost, with the depth in its low bits, so that one minimum finds both.
        bench[_SCORE + lane] = bench[_DEPTH + lane] = WORD_BASES * WORD_BASES
    for depth in range(1, WORD_BASES):
        bit = uint32(1 << 31 - depth)
        for lane in range(LANES):
            fall, rise = uint32(bench[_FALLS + lane] & bit) != 0, uint32(bench[_RISES + lane] & bit) != 0
            bench[_SCORE + lane] += WORD_BASES * fall - WORD_BASES * rise + 1
            bench[_DEPTH + lane] = min(bench[_DEPTH + lane], bench[_SCORE + lane])
    for lane in range(LANES):
        bench[_DEPTH + lane] %= WORD_BASES


@tight_loop
def _retreat(bench: np.ndarray, trace: np.ndarray, word: int) -> None:
    for lane in range(LANES):
        at, diagonal, across, depth = word + lane, trace[lane], trace[LANES + lane], bench[_DEPTH + lane]
        skipped = leading_zeros(uint32((diagonal | across) << (depth & 31)))
        depth = uint32(depth + skipped & 31)
        unmatched, inserted = uint32(~(diagonal & across) << depth) >> 31, uint32(~diagonal << depth) >> 31
        bench[_DEPTH + lane] = depth - inserted
        bench[EDITS + lane] += unmatched + skipped
        bench[UNMATCHED + at] = bench[UNMATCHED + at] << 1 | unmatched
        bench[BEFORE_GAP + at] = bench[BEFORE_GAP + at] << 1 | (skipped > 0)
        bench[BEFORE_LONG_GAP + at] = bench[BEFORE_LONG_GAP + at] << 1 | (skipped > 1)
