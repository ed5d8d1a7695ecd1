"""A random but repeatable order of the reads.

Where a k-mer is too common to keep every copy, the index keeps those of the first reads in this order.
So the same reads are sampled along a whole locus, whatever the order of the input.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.io.sequences import CODE_OF_BASE
from nanoviewer.pileup.minimizers import HALF, KEY_MULTIPLIER, ORDER_MULTIPLIER


class Ranking(NamedTuple):
    """Exact duplicates share a rank, so they count once and do not vouch for each other."""

    rank_of_read: np.ndarray
    read_of_rank: np.ndarray
    offsets: np.ndarray  # Where each rank starts, with the reads laid end to end in rank order.
    rank_of_stride: np.ndarray  # The rank at every 2 ** stride_bits bases of that layout.
    stride_bits: int


def rank_reads(fingerprints: np.ndarray, lengths: np.ndarray) -> Ranking:
    _, read_of_rank, rank_of_read = np.unique(fingerprints, return_index=True, return_inverse=True)
    offsets = np.concatenate([[0], np.cumsum(lengths[read_of_rank])])
    stride_bits = int(offsets[-1] // (8 * len(offsets))).bit_length()
    strides = np.searchsorted(offsets, np.arange(0, offsets[-1] + 1, 1 << stride_bits), side="right") - 1
    return Ranking(rank_of_read.astype(np.int32), read_of_rank, offsets, strides.astype(np.int32), stride_bits)


@njit(cache=True, nogil=True)
def fingerprint_reads(bases: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A hash of each read's sequence, in which case and U for T make no difference."""
    fingerprints = np.empty(len(offsets) - 1, np.uint64)
    for read in range(len(fingerprints)):
        sequence = bases[offsets[read] : offsets[read + 1]]
        value = np.uint64(len(sequence))
        for start in range(0, len(sequence), 16):
            word = np.uint64(0)
            for base in sequence[start : start + 16]:
                word = word << np.uint64(4) | np.uint64(CODE_OF_BASE[base])
            value = (value ^ value >> HALF) * ORDER_MULTIPLIER + word
        fingerprints[read] = (value ^ value >> HALF) * KEY_MULTIPLIER
    return fingerprints
