"""Chains, summed over the bins of a read: how many reads cover, span, stop at or drift over each."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.pileup.chains import (
    FIRST_COLUMN,
    FIRST_TARGET,
    HIT_CHAIN,
    HIT_COLUMN,
    HIT_TARGET,
    LAST_COLUMN,
    LAST_POSITION,
    LAST_TARGET,
    MATCHED,
    OLDER,
    ROW,
    Chains,
)
from nanoviewer.pileup.kernels import tight_loop

NEAR_BINS, FAR_BINS = 4, 14  # About 150 and 500 bases.
LONG_CHAIN_BASES = 700  # Longer than most dispersed repeats.
LONG_GAP_BASES = 200
# A partner that goes on for this long after its chain has stopped should have matched further.
OPEN_END_BASES = 150
MAX_EXPECTED_BASES = 1500
BASES_PER_BIN = 36
# Two reads that drift apart by this much, and by a sixteenth of the gap, differ by one long indel.
JUMP_BASES = 20
# A partner's next chain resumes the last if it jumps by no more than this. Few others lie between the two.
MAX_RESUMED_JUMP_BASES, MAX_CHAINS_BETWEEN = 5000, 8

(
    DEPTH,
    LONG_DEPTH,
    SPANS_NEAR,
    SPANS_FAR,
    EXPECTED_FROM_LEFT,
    EXPECTED_FROM_RIGHT,
    OPEN_ENDS,
    OPEN_STARTS,
    IN_LONG_GAP,
    DRIFT,
    ABSOLUTE_DRIFT,
    MIRRORED,
    FOLD,
    RESUMED,
    LOSSES,
    GAINS,
    JUMP_SIZE,
) = range(17)
TRACKS = 17


class Support(NamedTuple):
    """`tracks` is by bin. `holders` counts, for each column, the chained reads that hold it on each strand."""

    tracks: np.ndarray
    holders: np.ndarray
    neighbour_length: float


@njit(cache=True, nogil=True)
def sum_support(
    chains: Chains,
    places: np.ndarray,
    bin_of_column: np.ndarray,
    edges: np.ndarray,
    own_rank: int,
    lengths: np.ndarray,
    kmer: int,
) -> Support:
    """`lengths` are those of all reads, by rank."""
    bins, length = len(edges) - 1, edges[-1]
    steps = np.zeros((bins + 1, TRACKS), np.float32)  # Spans are added as a step up and a step down.
    counted = chains.accepted.copy()
    spanned = weighted_lengths = 0.0
    for chain in np.flatnonzero(chains.accepted):
        fields = chains.table[chain]
        first, last = bin_of_column[fields[FIRST_COLUMN]], bin_of_column[fields[LAST_COLUMN]]
        start, end = places[fields[FIRST_COLUMN]] >> 1, (places[fields[LAST_COLUMN]] >> 1) + kmer
        rank = fields[ROW] >> 1
        if rank == own_rank:
            _add_mirror(steps, fields, edges, start, first, last, kmer)
            counted[chain] = False
            continue
        partner_length = lengths[rank]
        origin = partner_length - kmer if fields[ROW] & 1 else 0
        before, after = origin + fields[FIRST_TARGET], partner_length - kmer - origin - fields[LAST_TARGET]
        _add(steps, DEPTH, first, last, 1)
        _add(steps, SPANS_NEAR, first + NEAR_BINS, last - NEAR_BINS, 1)
        _add(steps, SPANS_FAR, first + FAR_BINS, last - FAR_BINS, 1)
        if end - start >= min(LONG_CHAIN_BASES, 0.6 * min(length, partner_length)):
            _add(steps, LONG_DEPTH, first, last, 1)
        if before > OPEN_END_BASES:
            _add(steps, OPEN_STARTS, first, first, 1)
            expected = min(before, end - start, MAX_EXPECTED_BASES) // BASES_PER_BIN
            _add(steps, EXPECTED_FROM_RIGHT, first - expected, first - 1, 1)
        if after > OPEN_END_BASES:
            _add(steps, OPEN_ENDS, last, last, 1)
            expected = min(after, end - start, MAX_EXPECTED_BASES) // BASES_PER_BIN
            _add(steps, EXPECTED_FROM_LEFT, last + 1, last + expected, 1)
        _add_resumption(steps, chains, chain, places, bin_of_column)
        spanned += end - start
        weighted_lengths += float(end - start) * partner_length
    holders, previous = np.zeros((len(places), 2), np.uint8), np.full((len(counted), 2), -1, np.int32)
    _add_hits(chains, counted, places, bin_of_column, previous, holders, steps)
    for index in range(1, bins):
        for track in range(TRACKS):
            steps[index, track] += steps[index - 1, track]
    return Support(steps[:bins], holders, weighted_lengths / max(spanned, 1.0))


@tight_loop
def _add_hits(
    chains: Chains,
    counted: np.ndarray,
    places: np.ndarray,
    bin_of_column: np.ndarray,
    previous: np.ndarray,
    holders: np.ndarray,
    steps: np.ndarray,
) -> None:
    """`previous` keeps the column and the diagonal of each chain's last hit."""
    table, hits = chains.table, chains.hits
    for hit in range(len(hits)):
        chain, column = np.uint32(hits[hit, HIT_CHAIN]), np.uint32(hits[hit, HIT_COLUMN])
        if not counted[chain]:
            continue
        holders[column, np.uint32(table[chain, ROW] & 1)] += 1
        position = places[column] >> 1
        earlier, diagonal = previous[chain, 0], position - hits[hit, HIT_TARGET]
        drift = diagonal - previous[chain, 1]
        previous[chain, 0], previous[chain, 1] = column, diagonal
        if earlier >= 0 and ((drift != 0) | (column - earlier > LONG_GAP_BASES // 4)):
            first, last = bin_of_column[np.uint32(earlier)], bin_of_column[column]
            share = np.float32(drift) / np.float32(last - first + 1)
            _add(steps, DRIFT, first, last, share)
            _add(steps, ABSOLUTE_DRIFT, first, last, abs(share))
            _add(steps, IN_LONG_GAP, first, last, position - (places[np.uint32(earlier)] >> 1) > LONG_GAP_BASES)
            if abs(drift) > JUMP_BASES:
                _add_jump(steps, first, last, drift, position - (places[np.uint32(earlier)] >> 1))


@tight_loop
def _add_resumption(
    steps: np.ndarray, chains: Chains, chain: int, places: np.ndarray, bin_of_column: np.ndarray
) -> None:
    """A chain that carries on from an earlier one of its partner shows that the break between them is no junction."""
    later, older = chains.table[chain], chains.table[chain, OLDER]
    start = places[later[FIRST_COLUMN]] >> 1
    for _ in range(MAX_CHAINS_BETWEEN):
        if older < 0:
            return
        earlier = chains.table[older]
        gap = start - earlier[LAST_POSITION]
        drift = gap - (later[FIRST_TARGET] - earlier[LAST_TARGET])
        if chains.accepted[older] and gap > 0 and abs(drift) <= MAX_RESUMED_JUMP_BASES:
            first, last = bin_of_column[earlier[LAST_COLUMN]], bin_of_column[later[FIRST_COLUMN]]
            _add(steps, RESUMED, first, last, 1)
            _add_jump(steps, first, last, drift, gap)
            return
        older = earlier[OLDER]


@tight_loop
def _add_jump(steps: np.ndarray, first: int, last: int, drift: int, gap: int) -> None:
    if abs(drift) > JUMP_BASES + gap // 16:
        _add(steps, GAINS if drift > 0 else LOSSES, first, last, 1)
        _add(steps, JUMP_SIZE, first, last, np.log(np.float32(abs(drift) / JUMP_BASES)))


@njit(cache=True, nogil=True)
def _add_mirror(
    steps: np.ndarray, fields: np.ndarray, edges: np.ndarray, start: int, first: int, last: int, kmer: int
) -> None:
    """A chain on the read's own reverse strand marks both arms, and the fold midway between them."""
    inner, outer = kmer - fields[FIRST_TARGET], -fields[LAST_TARGET]
    low, high, centre = np.searchsorted(edges, np.array([outer, inner, (inner + start) // 2]), side="right") - 1
    _add(steps, MIRRORED, first, last, 1)
    _add(steps, MIRRORED, low, high, 1)
    # Arms that lie far apart are an inverted repeat. Noisy arms seem a little apart.
    nearness = 1 / (1 + (max(start - inner, 0) / 1000) ** 2)
    _add(steps, FOLD, centre - 1, centre + 1, nearness * fields[MATCHED] / kmer)


@tight_loop
def _add(steps: np.ndarray, track: int, first: int, last: int, amount: float) -> None:
    low, high = max(first, 0), min(last + 1, len(steps) - 1)
    if low < high:
        steps[np.uint64(low), track] += amount
        steps[np.uint64(high), track] -= amount
