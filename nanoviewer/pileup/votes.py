"""What the witnesses say of each base of a read. An error of the read's own is one that they all dispute."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.pileup import banded
from nanoviewer.pileup.banded import LANES, WINDOW_BASES
from nanoviewer.pileup.kernels import add_where, tight_loop
from nanoviewer.pileup.packed import WORD_BASES, PackedReads, fetch_word, prefetch_word
from nanoviewer.pileup.witnesses import Witnesses, window_start

# A witness's vote, by how many more edits it needs than the window's best. One that needs far more is lost.
WEIGHT_OF_EXCESS = (1 / (1 + (np.arange(256) / 7) ** 3)).astype(np.float32)

WINDOWS_AHEAD = 8  # How early a witness's bases are asked for from memory.
WHOLE_VOTE = np.float32(240)  # Leaves room in a byte for rounding.

WEIGHT, LEAST_EDITS, MEAN_EDITS = range(3)


class Votes(NamedTuple):
    """By base, the shares of the vote for each of the aligner's findings. `windows` sums up each window's witnesses."""

    unmatched: np.ndarray
    before_gap: np.ndarray
    before_long_gap: np.ndarray
    windows: np.ndarray


@njit(cache=True, nogil=True)
def count_votes(witnesses: Witnesses, reads: PackedReads, own_rank: int) -> Votes:
    windows = reads.lengths[own_rank] // WINDOW_BASES + 1
    shares = np.zeros((3, windows * WINDOW_BASES), np.uint8)
    votes = Votes(shares[0], shares[1], shares[2], np.zeros((windows, 3), np.float32))
    bench, trace = banded.make_room()
    _count(witnesses, reads, own_rank, bench, trace, votes)
    return votes


@tight_loop
def _count(
    witnesses: Witnesses, reads: PackedReads, own_rank: int, bench: np.ndarray, trace: np.ndarray, votes: Votes
) -> None:
    counts, first = witnesses.counts, 0
    while first < len(counts):
        stop, lanes = first, 0
        while stop < len(counts) and lanes + counts[stop] <= LANES:
            _load(witnesses, stop, reads, own_rank, bench[lanes:])
            stop, lanes = stop + 1, lanes + counts[stop]
        if lanes:
            banded.align_lanes(bench, trace)
        lanes = 0
        for window in range(first, stop):
            if counts[window]:
                overlap = window * WINDOW_BASES - window_start(window, reads.lengths[own_rank])
                _tally(bench[lanes:], counts[window], window, np.uint64(overlap), votes)
            lanes += counts[window]
        first = stop


@tight_loop
def _load(witnesses: Witnesses, window: int, reads: PackedReads, own_rank: int, bench: np.ndarray) -> None:
    coming = window + WINDOWS_AHEAD
    if coming < len(witnesses.counts):
        for lane in range(witnesses.counts[coming]):
            row, facing = witnesses.rows[coming, lane], witnesses.facing[coming, lane]
            prefetch_word(reads, row >> 1, facing + (1 - 2 * (row & 1)) * WINDOW_BASES)
    start = window_start(window, reads.lengths[own_rank])
    for word in range(banded.WINDOW_WORDS):
        high, low = fetch_word(reads, own_rank, start + word * WORD_BASES, False)
        for lane in range(witnesses.counts[window]):
            bench[banded.OWN_HIGH + word * LANES + lane], bench[banded.OWN_LOW + word * LANES + lane] = high, low
    for lane in range(witnesses.counts[window]):
        row, facing = witnesses.rows[window, lane], witnesses.facing[window, lane]
        for word in range(banded.PARTNER_WORDS):
            ahead = word * WORD_BASES - banded.BAND_REACH
            lowest = facing - ahead - (WORD_BASES - 1) if row & 1 else facing + ahead
            high, low = fetch_word(reads, row >> 1, lowest, row & 1 == 1)
            bench[banded.PARTNER_HIGH + word * LANES + lane] = high
            bench[banded.PARTNER_LOW + word * LANES + lane] = low


@tight_loop
def _tally(bench: np.ndarray, lanes: int, window: int, overlap: int, votes: Votes) -> None:
    """The first `overlap` bases have had their vote in the window before."""
    edits = bench[banded.EDITS : banded.EDITS + lanes]
    least, total, weighted_edits = edits[0], np.float32(0), np.float32(0)
    for count in edits:
        least = min(least, count)
    for count in edits:
        total += WEIGHT_OF_EXCESS[count - least]
        weighted_edits += WEIGHT_OF_EXCESS[count - least] * np.float32(count)
    summary = votes.windows[window]
    summary[WEIGHT], summary[LEAST_EDITS], summary[MEAN_EDITS] = total, least, weighted_edits / total
    start = window * WINDOW_BASES
    for lane in range(lanes):
        share = np.uint8(WHOLE_VOTE * WEIGHT_OF_EXCESS[edits[lane] - least] / total + np.float32(0.5))
        add_where(votes.unmatched, start, banded.finding(bench, banded.UNMATCHED, lane) >> overlap, share)
        add_where(votes.before_gap, start, banded.finding(bench, banded.BEFORE_GAP, lane) >> overlap, share)
        add_where(votes.before_long_gap, start, banded.finding(bench, banded.BEFORE_LONG_GAP, lane) >> overlap, share)
