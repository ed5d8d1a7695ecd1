"""Reads at two bits a base, so that any stretch of any read, on either strand, is a few loads away."""

from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.io.sequences import CODE_OF_BASE
from nanoviewer.pileup.kernels import int64, prefetch, reverse_bits, tight_loop, uint32

WORD_BASES = 32
# Blank words on both sides of each read, so that a stretch may hang over its ends and meet no other read.
MARGIN_WORDS = 2


class PackedReads(NamedTuple):
    """A word holds the high bits of 32 bases in its high half, and their low bits in its low. An unknown base is A."""

    words: np.ndarray
    first_words: np.ndarray  # By rank, as are the lengths.
    lengths: np.ndarray


@njit(cache=True, nogil=True)
def word_offsets(lengths: np.ndarray) -> np.ndarray:
    """Where each read's words begin, margin included, and then their total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    for read in range(len(lengths)):
        offsets[read + 1] = offsets[read] + -(-lengths[read] // WORD_BASES) + 2 * MARGIN_WORDS
    return offsets


@njit(cache=True, nogil=True)
def pack_reads(bases: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    firsts = word_offsets(np.diff(offsets))
    words = np.zeros(firsts[-1], np.uint64)
    for read in range(len(offsets) - 1):
        _pack(bases[offsets[read] : offsets[read + 1]], words[firsts[read] + MARGIN_WORDS :])
    return words


@tight_loop
def _pack(sequence: np.ndarray, words: np.ndarray) -> None:
    for start in range(0, len(sequence), WORD_BASES):
        word = 0
        for bit, base in enumerate(sequence[start : start + WORD_BASES]):
            code = CODE_OF_BASE[base]
            word |= ((code & 2) << 31 | code & 1) << bit
        words[start // WORD_BASES] = word


@tight_loop
def prefetch_word(reads: PackedReads, rank: int, start: int) -> None:
    prefetch(reads.words, _word_at(reads, rank, start))


@tight_loop
def _word_at(reads: PackedReads, rank: int, base: int) -> int:
    return int64(reads.first_words[np.uint32(rank)] + MARGIN_WORDS + (base >> 5))


@tight_loop
def fetch_word(reads: PackedReads, rank: int, start: int, is_reversed: bool) -> tuple[int, int]:
    """The high and the low bits of 32 bases from `start`, or those of their reverse complement."""
    at, shift = np.uint64(_word_at(reads, rank, start)), np.uint64(start & 31)
    here, after, half = reads.words[at], reads.words[at + np.uint64(1)], np.uint64(32)
    high = uint32((after >> half << half | here >> half) >> shift)
    low = uint32((after << half | here << half >> half) >> shift)
    return (uint32(~reverse_bits(high)), uint32(~reverse_bits(low))) if is_reversed else (high, low)
