"""Minimizers: from every w consecutive k-mers, the one that comes first in a fixed random order."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.io.sequences import CODE_OF_BASE, NOT_A_BASE

# Two unrelated hashes: minimizers are low in the first, so only the second spreads them evenly over an index.
ORDER_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
KEY_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
ORDER_SALT = np.uint64(0x1B873593CC9E2D51)  # Without it, poly-A would win every window.
LOW_HALF = np.uint64(0xFFFFFFFF)
NO_KMER = np.uint64(0xFFFFFFFFFFFFFFFF)
ONE, TWO, THREE, HALF = map(np.uint64, (1, 2, 3, 32))


class Minimizers(NamedTuple):
    """Read i owns `offsets[i]` to `offsets[i + 1]`. A place is twice the position, plus one if reversed."""

    keys: np.ndarray
    places: np.ndarray
    offsets: np.ndarray


@njit(cache=True, nogil=True)
def find_minimizers(bases: np.ndarray, offsets: np.ndarray, kmer: int, window: int) -> Minimizers:
    """The minimizers of each read, the same on either strand. A k-mer with an unknown base is never one."""
    keys, places = np.empty(len(bases) + 1, np.uint32), np.empty(len(bases) + 1, np.int32)
    firsts = np.zeros(len(offsets), np.int64)
    longest = np.diff(offsets).max() if len(offsets) > 1 else 0
    kmers, order, lowest = np.empty(longest, np.uint64), np.empty(longest, np.uint64), np.empty(longest, np.uint64)
    count = 0
    for read in range(len(offsets) - 1):
        sequence = bases[offsets[read] : offsets[read + 1]]
        windows = len(sequence) - kmer - window + 2
        if windows > 0:
            _canonical_kmers(sequence, kmer, kmers)
            starting = kmers[kmer - 1 : len(sequence)]
            _lowest_of_windows(starting, window, order, lowest[:windows])
            count += _collect(starting, lowest[:windows], keys[count:], places[count:])
        firsts[read + 1] = count
    return Minimizers(keys[:count], places[:count], firsts)


@njit(cache=True, nogil=True)
def _canonical_kmers(sequence: np.ndarray, kmer: int, kmers: np.ndarray) -> None:
    """For the k-mer that ends at each base: the lower of its two strands, then a bit that says which."""
    mask, top = (ONE << np.uint64(2 * kmer)) - ONE, np.uint64(2 * kmer - 2)
    forward = backward = np.uint64(0)
    first_valid = kmer - 1
    for end in range(len(sequence)):
        code = np.uint64(CODE_OF_BASE[sequence[end]])
        if code == NOT_A_BASE:
            first_valid = end + kmer
        forward = (forward << TWO | code & THREE) & mask
        backward = backward >> TWO | (~code & THREE) << top
        kmers[end] = min(forward << ONE, backward << ONE | ONE) if end >= first_valid else NO_KMER


@njit(cache=True, nogil=True)
def _lowest_of_windows(kmers: np.ndarray, window: int, order: np.ndarray, lowest: np.ndarray) -> None:
    """The position rides in the low half of each hash, so that plain vector minima find it."""
    for position in range(len(kmers)):
        mixed = ((kmers[position] >> ONE) ^ ORDER_SALT) * ORDER_MULTIPLIER
        order[position] = NO_KMER if kmers[position] == NO_KMER else mixed & ~LOW_HALF | np.uint64(position)
    for start in range(len(lowest)):
        lowest[start] = order[start]
    for shift in range(1, window):
        shifted = order[shift:]
        for start in range(len(lowest)):
            lowest[start] = min(lowest[start], shifted[start])


@njit(cache=True, nogil=True)
def _collect(kmers: np.ndarray, lowest: np.ndarray, keys: np.ndarray, places: np.ndarray) -> int:
    count, previous = np.uint64(0), NO_KMER
    for start in range(len(lowest)):
        # Always written and only sometimes counted: a branch here could not be predicted.
        places[count] = lowest[start] & LOW_HALF
        count += np.uint64((lowest[start] != previous) & (lowest[start] != NO_KMER))
        previous = lowest[start]
    for column in range(np.int64(count)):
        chosen = kmers[np.uint32(places[column])]
        keys[column] = (chosen >> ONE) * KEY_MULTIPLIER >> HALF
        places[column] = 2 * places[column] + np.int32(chosen & ONE)
    return int(np.int64(count))
