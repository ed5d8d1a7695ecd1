"""For each window of a read, the partners to compare it with base by base, and where in them to look."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.pileup.banded import BAND_REACH, WINDOW_BASES
from nanoviewer.pileup.chains import (
    FIRST_COLUMN,
    FIRST_TARGET,
    HIT_CHAIN,
    HIT_COLUMN,
    HIT_TARGET,
    LAST_POSITION,
    LAST_TARGET,
    ROW,
    Chains,
)
from nanoviewer.pileup.kernels import int64, tight_loop

MAX_WITNESSES = 8
# A chain stops at its last exact k-mer, so the reads may well go on agreeing for this many windows.
WINDOWS_BEYOND_CHAIN = 2


class Witnesses(NamedTuple):
    """By window, then by witness: a chain's row, and the partner's base that faces the window's first."""

    counts: np.ndarray
    rows: np.ndarray
    facing: np.ndarray


class _Own(NamedTuple):
    rank: int
    length: int
    kmer: int
    all_lengths: np.ndarray


@tight_loop
def window_start(window: int, length: int) -> int:
    """The last window overlaps the one before it."""
    return min(window * WINDOW_BASES, length - WINDOW_BASES)


@njit(cache=True, nogil=True)
def choose_witnesses(chains: Chains, places: np.ndarray, own_rank: int, lengths: np.ndarray, kmer: int) -> Witnesses:
    """`lengths` are those of all reads, by rank."""
    windows = -(-lengths[own_rank] // WINDOW_BASES) * (lengths[own_rank] >= WINDOW_BASES)
    shape = windows, MAX_WITNESSES
    chosen = Witnesses(np.zeros(windows, np.int32), np.empty(shape, np.int32), np.empty(shape, np.int32))
    if windows:
        own = _Own(own_rank, lengths[own_rank], kmer, lengths)
        lead = WINDOW_BASES // 2 + kmer // 2  # A hit's position plus this, in windows, counts the middles before it.
        previous = np.full((len(chains.table), 2), windows, np.int32)
        crossings = np.empty((len(chains.hits) + 1, 2), np.int32)
        count = _find_crossings(chains, places, lead, previous, crossings)
        _choose_within(chains, crossings[:count], places, lead, own, chosen)
        _choose_beyond(chains, places, lead, own, chosen)
    return chosen


@tight_loop
def _find_crossings(chains: Chains, places: np.ndarray, lead: int, previous: np.ndarray, crossings: np.ndarray) -> int:
    """The pairs of consecutive hits in a chain that have a window's middle between them. No branch picks them."""
    count, hits = np.uint64(0), chains.hits
    for hit in range(len(hits)):
        chain, position = np.uint32(hits[hit, HIT_CHAIN]), places[np.uint32(hits[hit, HIT_COLUMN])] >> 1
        window = (position + lead) // WINDOW_BASES
        crossings[count, 0], crossings[count, 1] = previous[chain, 0], hit
        count += np.uint64(chains.accepted[chain] & (window > previous[chain, 1]))
        previous[chain, 0], previous[chain, 1] = hit, window
    return int64(count)


@tight_loop
def _choose_within(
    chains: Chains, crossings: np.ndarray, places: np.ndarray, lead: int, own: _Own, chosen: Witnesses
) -> None:
    """The first chains with a hit past a window's middle take its places. Those partners are accurate thereabouts."""
    hits, counts = chains.hits, chosen.counts
    for crossing in range(len(crossings)):
        earlier, later = np.uint32(crossings[crossing, 0]), np.uint32(crossings[crossing, 1])
        start, end = (
            places[np.uint32(hits[earlier, HIT_COLUMN])] >> 1,
            places[np.uint32(hits[later, HIT_COLUMN])] >> 1,
        )
        diagonal = hits[earlier, HIT_TARGET] - start
        drift = hits[later, HIT_TARGET] - end - diagonal
        is_jump = abs(drift) > 2 * BAND_REACH + (end - start) // 16
        row = chains.table[np.uint32(hits[later, HIT_CHAIN]), ROW]
        for window in range((start + lead) // WINDOW_BASES, (end + lead) // WINDOW_BASES):
            taken = counts[np.uint64(window)]
            if taken < MAX_WITNESSES:
                share = np.float32((window + 1) * WINDOW_BASES - lead - start) / np.float32(end - start)
                if is_jump:  # One long indel, at a place unknown: the witnesses try either side of it in turn.
                    share = np.float32(taken & 1 if 0.2 < share < 0.8 else share > 0.5)
                _admit(chosen, window, row, diagonal + int64(share * drift), own)


@tight_loop
def _choose_beyond(chains: Chains, places: np.ndarray, lead: int, own: _Own, chosen: Witnesses) -> None:
    table = chains.table
    for step in range(WINDOWS_BEYOND_CHAIN):
        for chain in range(len(table)):
            if chains.accepted[chain]:
                first, last = places[table[chain, FIRST_COLUMN]] >> 1, table[chain, LAST_POSITION]
                before, after = (first + lead) // WINDOW_BASES - 1 - step, (last + lead) // WINDOW_BASES + step
                if before >= 0:
                    _admit(chosen, before, table[chain, ROW], table[chain, FIRST_TARGET] - first, own)
                if after < len(chosen.counts):
                    _admit(chosen, after, table[chain, ROW], table[chain, LAST_TARGET] - last, own)


@njit(cache=True, nogil=True, inline="always")
def _admit(chosen: Witnesses, window: int, row: int, diagonal: int, own: _Own) -> None:
    at, partner, is_reversed = np.uint64(window), np.uint32(row >> 1), row & 1
    taken = chosen.counts[at]
    if taken < MAX_WITNESSES:
        target = window_start(window, own.length) + diagonal
        facing = target + is_reversed * (own.kmer - 1 - 2 * target)
        lowest = facing - is_reversed * (WINDOW_BASES - 1)
        chosen.rows[at, np.uint32(taken)], chosen.facing[at, np.uint32(taken)] = row, facing
        is_inside = (lowest >= -BAND_REACH) & (lowest + WINDOW_BASES <= own.all_lengths[partner] + BAND_REACH)
        chosen.counts[at] += is_inside & (partner != own.rank)
