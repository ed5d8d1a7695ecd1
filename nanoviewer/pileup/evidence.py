"""Everything that the index says about a batch of reads."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from nanoviewer.io.read_store import ReadBatch
from nanoviewer.pileup.adapters import find_adapters
from nanoviewer.pileup.chains import chain_read
from nanoviewer.pileup.features import (
    BINS_PER_SEGMENT,
    FEATURES,
    RUN_BARE,
    SEGMENT_COLUMNS,
    Columns,
    describe_bins,
    describe_repeats,
    describe_votes,
    has_quality,
)
from nanoviewer.pileup.index import Index, look_up
from nanoviewer.pileup.kernels import int64
from nanoviewer.pileup.minimizers import Minimizers, find_minimizers
from nanoviewer.pileup.packed import PackedReads
from nanoviewer.pileup.segments import base_edges, count_segments, split_columns
from nanoviewer.pileup.support import DEPTH, sum_support
from nanoviewer.pileup.votes import count_votes
from nanoviewer.pileup.witnesses import choose_witnesses


@dataclass(frozen=True)
class PileupSettings:
    """The defaults are MiniScrub's."""

    kmer: int = 15
    window: int = 5
    rows: int = 24
    segment_length: int = 48


class Evidence(NamedTuple):
    """Read i owns bins `bin_offsets[i]` to `bin_offsets[i + 1]`, four to a segment of 48 minimizers."""

    minimizers: Minimizers
    supported: np.ndarray  # By column.
    bin_offsets: np.ndarray
    bin_starts: np.ndarray
    bin_ends: np.ndarray
    bin_depth: np.ndarray
    features: np.ndarray
    lengths: np.ndarray
    neighbour_length: np.ndarray
    has_quality: np.ndarray
    adapters: np.ndarray  # Rows of read, start, end and strength.


def gather_evidence(
    batch: ReadBatch, ranks: np.ndarray, index: Index, packed: PackedReads, settings: PileupSettings, survey: np.ndarray
) -> Evidence:
    """`ranks` are those of the batch's own reads, and `survey` describes the whole run."""
    minimizers = find_minimizers(batch.bases, batch.offsets, settings.kmer, settings.window)
    evidence = _gather(batch, ranks, minimizers, index, packed, settings.kmer)
    evidence.features[:, RUN_BARE:] = survey
    return evidence


@njit(cache=True, nogil=True)
def _gather(
    batch: ReadBatch, ranks: np.ndarray, minimizers: Minimizers, index: Index, packed: PackedReads, kmer: int
) -> Evidence:
    reads, lengths, column_counts = len(ranks), np.diff(batch.offsets), np.diff(minimizers.offsets)
    bin_offsets = np.zeros(reads + 1, np.int64)
    for read in range(reads):
        segments = count_segments(column_counts[read], lengths[read], SEGMENT_COLUMNS)
        bin_offsets[read + 1] = bin_offsets[read] + BINS_PER_SEGMENT * segments
    bins = bin_offsets[-1]
    starts, ends, depth = np.empty(bins, np.int32), np.empty(bins, np.int32), np.empty(bins, np.float32)
    features, supported = np.zeros((bins, FEATURES), np.float32), np.empty(len(minimizers.keys), np.uint8)
    neighbour_length, with_quality = np.zeros(reads, np.float32), np.zeros(reads, np.bool_)
    adapters = [(0, 0, 0, 0)][:0]
    for read in range(reads):
        if lengths[read] == 0:
            continue
        own_columns = slice(minimizers.offsets[read], minimizers.offsets[read + 1])
        own_bases = slice(batch.offsets[read], batch.offsets[read + 1])
        own_bins = slice(bin_offsets[read], bin_offsets[read + 1])
        places, length, rank = minimizers.places[own_columns], lengths[read], int64(ranks[read])
        firsts = split_columns(len(places), length, SEGMENT_COLUMNS, BINS_PER_SEGMENT)
        edges = base_edges(firsts, places, length)
        matches = look_up(index, minimizers.keys[own_columns])
        chains = chain_read(places, matches, index.entries, rank, len(packed.lengths), length, kmer)
        support = sum_support(chains, places, _bin_of_column(firsts), edges, rank, packed.lengths, kmer)
        found = find_adapters(batch.bases[own_bases])
        columns, codes = Columns(places, firsts, edges, kmer), batch.qualities[own_bases]
        _copy(describe_bins(columns, support, codes, found, features[own_bins]), supported[own_columns])
        describe_repeats(firsts, matches, index.copies, chains.twins, features[own_bins])
        votes = count_votes(choose_witnesses(chains, places, rank, packed.lengths, kmer), packed, rank)
        describe_votes(edges, votes, codes, features[own_bins])
        _copy(edges[:-1], starts[own_bins])
        _copy(edges[1:], ends[own_bins])
        _copy(support.tracks[:, DEPTH], depth[own_bins])
        neighbour_length[read], with_quality[read] = support.neighbour_length, has_quality(codes)
        for start, end, strength in found:
            adapters.append((read, int64(start), int64(end), int64(strength)))
    table = np.empty((len(adapters), 4), np.int32)
    for row, adapter in enumerate(adapters):
        for field in range(4):
            table[row, field] = adapter[field]
    return Evidence(
        minimizers,
        supported,
        bin_offsets,
        starts,
        ends,
        depth,
        features,
        lengths,
        neighbour_length,
        with_quality,
        table,
    )


@njit(cache=True, nogil=True)
def _bin_of_column(firsts: np.ndarray) -> np.ndarray:
    bins = np.empty(firsts[-1], np.int32)
    for index in range(len(firsts) - 1):
        bins[firsts[index] : firsts[index + 1]] = index
    return bins


@njit(cache=True, nogil=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Slice assignment does the same, but takes seconds to compile."""
    for index in range(len(source)):
        target[index] = source[index]
