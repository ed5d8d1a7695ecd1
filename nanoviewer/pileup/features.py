"""The pileup as numbers: what the network sees of each bin of 12 minimizers."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from nanoviewer.io.quality import ERROR_OF_CODE, PHRED_OFFSET
from nanoviewer.pileup import support as track
from nanoviewer.pileup import votes as vote
from nanoviewer.pileup.adapters import CERTAIN_AT_END, END, START, STRENGTH
from nanoviewer.pileup.banded import WINDOW_BASES
from nanoviewer.pileup.index import MAX_COPIES, Matches
from nanoviewer.pileup.kernels import int64, tight_loop

SEGMENT_COLUMNS, BINS_PER_SEGMENT = 48, 4
# Qualities count only up to here, since basecallers differ most in how far beyond it they go.
MAX_PHRED = 40
ERROR_SCALE = 2**16
# A base's error and its Phred score in one integer, so that one running total serves for both.
PACKED_QUALITY = (np.nan_to_num(ERROR_OF_CODE) * ERROR_SCALE).astype(np.int64) << 24 | np.clip(
    np.arange(256) - PHRED_OFFSET, 0, MAX_PHRED
)
ERROR_OR_ZERO = np.nan_to_num(ERROR_OF_CODE).astype(np.float32)
SMALL_LOGS = np.log1p(np.arange(256, dtype=np.float32)) / 2

# Columns of the feature table. Counts are logarithms; everything is scaled to about 0 to 1.
# The tracks of `support` come first, under their own numbers.
BIN_BASES, FROM_START, FROM_END, ADAPTER, PHRED_LOGIT, MEAN_PHRED = range(track.TRACKS, track.TRACKS + 6)
HELD, HOLDER_SHARE, TYPICAL_HOLDERS, REPEATED, TANDEM = range(MEAN_PHRED + 1, MEAN_PHRED + 6)
# Three columns for each of three standards of support: the bases that no supported k-mer covers, the breaks
# between supported k-mers, and the errors that the qualities expect in the uncovered bases.
COVER = TANDEM + 1
WITNESSED, WITNESSES, LEAST_EDITS, MEAN_EDITS = range(COVER + 9, COVER + 13)
# The votes against the bases, then those for a gap after them: their mean, their mean square, and the majorities.
UNMATCHED, BEFORE_GAP, BEFORE_LONG_GAP, DOUBTED = MEAN_EDITS + 1, MEAN_EDITS + 4, MEAN_EDITS + 7, MEAN_EDITS + 8
READ_HAS_QUALITY, READ_PHRED_LOGIT, READ_DEPTH, READ_PEAK_DEPTH, READ_HELD, READ_SHARE, KMER = range(
    DOUBTED + 1, DOUBTED + 8
)
RUN_BARE, RUN_THIN, RUN_DEPTH = range(KMER + 1, KMER + 4)
RUN_FEATURES, FEATURES = 3, RUN_DEPTH + 1
LOGIT_SCALE = 4.0


class Columns(NamedTuple):
    """One read's minimizers, with the first of each bin, and the bins' edges in bases."""

    places: np.ndarray
    firsts: np.ndarray
    edges: np.ndarray
    kmer: int


@njit(cache=True, nogil=True)
def has_quality(codes: np.ndarray) -> bool:
    """One value throughout is a placeholder, as PacBio Sequel and converters from FASTA write."""
    for code in codes:  # noqa: SIM110 (numba has no generator expressions)
        if code != codes[0]:
            return True
    return False


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def describe_bins(
    columns: Columns, support: track.Support, codes: np.ndarray, adapters: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """Fill the zeroed `out` with all but the repeat and run features. Returns which columns are well supported."""
    edges, bins = columns.edges, len(columns.edges) - 1
    totals = np.zeros(len(codes) + 1, np.int64)
    with_quality = has_quality(codes)
    if with_quality:
        running = 0
        for base in range(len(codes)):
            running += PACKED_QUALITY[codes[base]]
            totals[base + 1] = running
    standards, read_held, read_share = _describe_holders(columns, support, out)
    _describe_cover(columns, standards, totals, out)
    read_logit, read_depth = 0.0, np.log1p(support.tracks[:, track.DEPTH].mean()) / 2
    peak_depth = _log(support.tracks[:, track.LONG_DEPTH].max())
    for index in range(bins):
        row, tracks = out[index], support.tracks[index]
        start, end = edges[index], edges[index + 1]
        size, depth = max(end - start, 1), max(tracks[track.DEPTH], 1)
        for each in range(track.TRACKS):
            row[each] = _log(tracks[each])
        row[track.IN_LONG_GAP] = min(tracks[track.IN_LONG_GAP] / depth, 1)
        row[track.DRIFT] = _squash(tracks[track.DRIFT] / depth)
        row[track.ABSOLUTE_DRIFT] = _squash(tracks[track.ABSOLUTE_DRIFT] / depth)
        partners = max(tracks[track.DEPTH] + tracks[track.RESUMED], 1)
        row[track.LOSSES], row[track.GAINS] = tracks[track.LOSSES] / partners, tracks[track.GAINS] / partners
        row[track.JUMP_SIZE] = tracks[track.JUMP_SIZE] / partners
        row[BIN_BASES] = _squash(size / track.BASES_PER_BIN - 1)
        row[FROM_START], row[FROM_END] = 100 / (100 + start), 100 / (100 + edges[-1] - end)
        if with_quality:
            packed = totals[end] - totals[start]
            error = min(max((packed >> 24) / (size * ERROR_SCALE), 1e-3), 0.9)
            row[PHRED_LOGIT] = np.log(np.float32((1 - error) / error)) / LOGIT_SCALE
            row[MEAN_PHRED] = min((packed & 0xFFFFFF) / size, MAX_PHRED) / 20
            read_logit += row[PHRED_LOGIT] / bins
    for index in range(bins):
        row = out[index]
        row[READ_HAS_QUALITY], row[READ_PHRED_LOGIT], row[KMER] = with_quality, read_logit, (columns.kmer - 15) / 4
        row[READ_DEPTH], row[READ_PEAK_DEPTH], row[READ_HELD], row[READ_SHARE] = (
            read_depth,
            peak_depth,
            read_held,
            read_share,
        )
    for adapter in adapters:
        for index in range(
            np.searchsorted(edges, adapter[START], side="right") - 1, np.searchsorted(edges, adapter[END])
        ):
            inside = min(edges[index + 1], adapter[END]) - max(edges[index], adapter[START])
            belief = min(adapter[STRENGTH] / CERTAIN_AT_END, 1.5) ** 2
            out[index, ADAPTER] = max(out[index, ADAPTER], belief * inside / max(edges[index + 1] - edges[index], 1))
    return standards >> 1 & 1


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _describe_holders(columns: Columns, support: track.Support, out: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Also gives each column a bit for each standard: held at all, as often as its neighbours, on both strands."""
    firsts, holders, bins = columns.firsts, support.holders, len(columns.firsts) - 1
    counts = holders[:, 0] + holders[:, 1]
    sums, squares = np.zeros(bins + 1), np.zeros(bins + 1)
    read_held = depth_total = 0.0
    for index in range(bins):
        total = square = held = 0
        for count in counts[firsts[index] : firsts[index + 1]]:
            total, square, held = total + count, square + int64(count) * count, held + (count > 0)
        sums[index + 1], squares[index + 1] = sums[index] + total, squares[index] + square
        size, depth = max(firsts[index + 1] - firsts[index], 1), support.tracks[index, track.DEPTH]
        out[index, HELD] = held / size
        out[index, HOLDER_SHARE] = np.sqrt(total / (size * max(depth, 1)))
        read_held += held / size * (depth > 0)
        depth_total += depth * size
    standards = np.empty(len(counts), np.uint8)
    for index in range(bins):
        # Weighted by the counts themselves, this is what a correct k-mer hereabouts gets.
        low, high = max(index - 2 * track.NEAR_BINS, 0), min(index + 2 * track.NEAR_BINS + 1, bins)
        typical = (squares[high] - squares[low]) / max(sums[high] - sums[low], 1)
        out[index, TYPICAL_HOLDERS] = np.sqrt(typical) / 3
        enough = 1 + int(0.3 * typical)
        for column in range(np.uint64(firsts[index]), np.uint64(firsts[index + 1])):
            both_strands = min(holders[column, 0], holders[column, 1]) > 0
            standards[column] = (counts[column] > 0) + 2 * (counts[column] >= enough) + 4 * both_strands
    covered_bins = max((support.tracks[:, track.DEPTH] > 0).sum(), 1)
    return standards, read_held / covered_bins, np.sqrt(sums[-1] / max(depth_total, 1))


@tight_loop
def _describe_cover(columns: Columns, standards: np.ndarray, totals: np.ndarray, out: np.ndarray) -> None:
    places, firsts, edges, kmer = columns
    for standard in range(3):
        covered_to = 0
        for index in range(len(edges) - 1):
            start, end = int64(edges[index]), int64(edges[index + 1])
            covered_to = max(covered_to, start)
            uncovered = breaks = packed = 0
            for column in range(np.uint64(firsts[index]), np.uint64(firsts[index + 1])):
                # An unsupported column is moved to position -kmer, where it changes nothing, to save a branch.
                position = ((places[column] >> 1) + kmer) * (standards[column] >> standard & 1) - kmer
                gap_end = max(position, covered_to)
                uncovered += gap_end - covered_to
                packed += totals[np.uint64(gap_end)] - totals[np.uint64(covered_to)]
                breaks += position >= covered_to - kmer // 3
                covered_to = max(covered_to, position + kmer)
            gap_start = min(covered_to, end)
            uncovered += end - gap_start
            packed += totals[end] - totals[gap_start]
            size, first = max(end - start, 1), COVER + 3 * standard
            out[index, first], out[index, first + 1] = uncovered / size, breaks / 2
            out[index, first + 2] = 4 * (packed >> 24) / (size * ERROR_SCALE)


@tight_loop
def describe_repeats(
    firsts: np.ndarray, matches: Matches, copies: np.ndarray, twins: np.ndarray, out: np.ndarray
) -> None:
    """How far the index thinned each bin's minimizers, and how many recur close by in the read itself."""
    for index in range(len(firsts) - 1):
        thinned, tandem = np.float32(0), 0
        for column in range(firsts[index], firsts[index + 1]):
            at = np.uint64(column)
            if matches.size[at] == MAX_COPIES:
                thinned += SMALL_LOGS[min(copies[matches.bucket[at]] // MAX_COPIES, 255)]
            tandem += (twins[at] >= 0) & (column - twins[at] < SEGMENT_COLUMNS)
        size = max(firsts[index + 1] - firsts[index], 1)
        out[index, REPEATED], out[index, TANDEM] = thinned / size, tandem / size


@tight_loop
def describe_votes(edges: np.ndarray, votes: vote.Votes, codes: np.ndarray, out: np.ndarray) -> None:
    with_quality, per_vote = has_quality(codes), np.float32(1 / vote.WHOLE_VOTE)
    for index in range(len(edges) - 1):
        row, start, end = out[index], int64(edges[index]), int64(edges[index + 1])
        per_base = np.float32(1) / np.float32(max(end - start, 1))
        for window in range(start // WINDOW_BASES, -(-end // WINDOW_BASES)):
            share = (min(end, (window + 1) * WINDOW_BASES) - max(start, window * WINDOW_BASES)) * per_base
            summary = votes.windows[window]
            row[WITNESSED] += share * (summary[vote.WEIGHT] > 0)
            row[WITNESSES] += share * np.sqrt(summary[vote.WEIGHT]) / 2
            row[LEAST_EDITS] += share * summary[vote.LEAST_EDITS] / 16
            row[MEAN_EDITS] += share * summary[vote.MEAN_EDITS] / 16
        if row[WITNESSED] == 0:
            continue
        wrong = wrong_squares = wrong_bases = gaps = gap_squares = gapped_bases = long_gaps = doubted = np.float32(0)
        for base in range(np.uint64(start), np.uint64(end)):
            against, gap = np.float32(votes.unmatched[base]) * per_vote, np.float32(votes.before_gap[base]) * per_vote
            wrong, wrong_squares = wrong + against, wrong_squares + against * against
            gaps, gap_squares = gaps + gap, gap_squares + gap * gap
            wrong_bases += np.float32(against > np.float32(0.55))
            gapped_bases += np.float32(gap > np.float32(0.45))
            long_gaps += (np.float32(votes.before_long_gap[base]) * per_vote) ** 2
            doubted += (against + gap) * ERROR_OR_ZERO[codes[base]]
        for offset, total in enumerate((wrong, wrong_squares, wrong_bases)):
            row[UNMATCHED + offset] = 4 * total * per_base
        for offset, total in enumerate((gaps, gap_squares, gapped_bases)):
            row[BEFORE_GAP + offset] = 8 * total * per_base
        row[BEFORE_LONG_GAP], row[DOUBTED] = 16 * long_gaps * per_base, 16 * doubted * per_base * with_quality


@njit(cache=True, nogil=True)
def expected_error(phred_logit: Any) -> Any:
    """The error rate that the qualities give, for one bin or for many."""
    return 1 / (1 + np.exp(LOGIT_SCALE * phred_logit))


@tight_loop
def count_of(feature: float) -> float:
    return np.expm1(2 * feature)


@njit(cache=True, nogil=True)
def _log(count: float) -> float:
    return SMALL_LOGS[np.uint8(min(max(count + 0.5, 0), 255))]


@njit(cache=True, nogil=True)
def _squash(value: float) -> float:
    return 4 * value / (4 + abs(value))
