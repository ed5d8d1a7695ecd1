"""True identity and junctions of reads, from their alignment to a reference."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.minimap_index import index_sequences
from nanoviewer.io.quality import ERROR_OF_CODE
from nanoviewer.io.reads import Read, read_records
from nanoviewer.scrub.network import FOREIGN_BASES, FOREIGN_ERROR

EQUAL_AND_DIFFERENT = 0x4000000  # minimap2's flag for = and X in place of M.
DELETION, EQUAL = 2, 7
# An alignment that ends this near a contig's end may have stopped for lack of reference.
CONTIG_MARGIN = 500
# Parts of a read whose distance in the reference is off by more than this come from two molecules.
JUMP_BASES = 5000
MIN_PART_BASES = 200


@dataclass(frozen=True)
class Truth:
    """By base: whether it matches, the alignment columns that it stands for, and whether the reference can tell.

    An unaligned base is one column and no match. `junctions` has a row of start and end for each.
    """

    matches: np.ndarray
    columns: np.ndarray
    is_aligned: np.ndarray
    is_known: np.ndarray
    junctions: np.ndarray

    def identity(self, edges: np.ndarray) -> np.ndarray:
        """Matches over columns between each pair of edges; NaN where any base is not known."""
        return self.identity_between(edges[:-1], edges[1:])

    def identity_between(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        identity = sum_between(self.matches, starts, ends) / np.maximum(sum_between(self.columns, starts, ends), 1)
        return np.where(sum_between(~self.is_known, starts, ends) > 0, np.nan, identity)

    def aligned(self, edges: np.ndarray) -> np.ndarray:
        """The share of bases that are aligned between each pair of edges."""
        return sum_between(self.is_aligned, edges[:-1], edges[1:]) / np.maximum(np.diff(edges), 1)

    def part(self, start: int, end: int) -> "Truth":
        inside = (self.junctions[:, 0] > start) & (self.junctions[:, 1] < end)
        return Truth._of([track[start:end] for track in self._tracks], self.junctions[inside] - start)

    def reversed(self) -> "Truth":
        return Truth._of([track[::-1] for track in self._tracks], len(self.matches) - self.junctions[::-1, ::-1])

    def joined(self, other: "Truth") -> "Truth":
        """The truth of a chimera of the two reads."""
        join = len(self.matches)
        junctions = np.concatenate([self.junctions, [[join, join]], other.junctions + join])
        return Truth._of([np.concatenate(pair) for pair in zip(self._tracks, other._tracks, strict=True)], junctions)

    @property
    def _tracks(self) -> list[np.ndarray]:
        return [self.matches, self.columns, self.is_aligned, self.is_known]

    @staticmethod
    def _of(tracks: list[np.ndarray], junctions: np.ndarray) -> "Truth":
        matches, columns, is_aligned, is_known = tracks
        return Truth(matches, columns, is_aligned, is_known, junctions)


def sum_between(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    return totals[ends] - totals[starts]


def runs_of(flags: np.ndarray) -> np.ndarray:
    """A row of start and end for each run of true flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


class Reference:
    """A genome or a draft assembly, indexed. It can be shared between threads."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        sequences = [contig.sequence for contig in read_records(path)]
        self.bases = sum(map(len, sequences))
        if not self.bases:
            raise DataError(f"{path}: holds no reference sequence")
        self._aligner = index_sequences(sequences, extra_flags=EQUAL_AND_DIFFERENT, n_threads=threads)

    def truth(self, read: Read) -> Truth | None:
        """None if no part of the read maps."""
        hits = [hit for hit in self._aligner.map(read.sequence) if hit.is_primary] if read.sequence else []
        if not hits:
            return None
        length = len(read.sequence)
        matches, columns = np.zeros(length, bool), np.ones(length, np.uint16)
        is_aligned, is_known = np.zeros(length, bool), np.ones(length, bool)
        for hit in sorted(hits, key=lambda hit: hit.mlen):  # Where two overlap, the longer is painted last.
            span = slice(hit.q_st, hit.q_en)
            matches[span], columns[span] = _walk_cigar(hit)
            is_aligned[span] = is_known[span] = True
            room_before, room_after = _room(hit)
            is_known[: hit.q_st] &= room_before >= CONTIG_MARGIN
            is_known[hit.q_en :] &= room_after >= CONTIG_MARGIN
        if read.quality:
            errors = ERROR_OF_CODE[np.frombuffer(read.quality.encode(), np.uint8)]
            for start, end in runs_of(~is_aligned):
                if end - start > FOREIGN_BASES and errors[start:end].mean() < FOREIGN_ERROR:
                    is_known[start:end] = False
        parts = sorted((hit for hit in hits if hit.q_en - hit.q_st >= MIN_PART_BASES), key=lambda hit: hit.q_st)
        junctions = [sorted((left.q_en, right.q_st)) for left, right in pairwise(parts) if _are_apart(left, right)]
        return Truth(matches, columns, is_aligned, is_known, np.array(junctions, np.int64).reshape(-1, 2))


def _walk_cigar(hit: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each aligned base's match and columns, in the read's direction. A deletion counts against the base before it."""
    sizes, operations = np.array(hit.cigar if hit.strand > 0 else hit.cigar[::-1]).T
    is_deletion = operations == DELETION
    read_sizes = sizes * ~is_deletion
    deleted = np.bincount(np.cumsum(read_sizes)[is_deletion] - 1, sizes[is_deletion], read_sizes.sum())
    return np.repeat(operations == EQUAL, read_sizes), np.minimum(1 + deleted, 0xFFFF)


def _room(hit: Any) -> tuple[int, int]:
    """How much of the contig lies before and after the hit, in the read's direction."""
    left, right = hit.r_st, hit.ctg_len - hit.r_en
    return (left, right) if hit.strand > 0 else (right, left)


def _are_apart(left: Any, right: Any) -> bool:
    if min(_room(left)[1], _room(right)[0]) < CONTIG_MARGIN:
        return False  # The read crosses a circle's origin, or leaves the contig.
    if left.ctg != right.ctg or left.strand != right.strand:
        return True
    reference_gap = _room(left)[1] - _room(right)[1] - (right.r_en - right.r_st)
    return bool(abs(reference_gap - (right.q_st - left.q_en)) > JUMP_BASES)
