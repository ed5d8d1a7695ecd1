"""A read's mapping to a reference, and the base-by-base pairing that follows from it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pysam import CDEL, CDIFF, CEQUAL, CINS, CMATCH, CREF_SKIP, CSOFT_CLIP

from nanoviewer.io.sequences import COMPLEMENT, plain_bases

_MD = re.compile(r"(?:[0-9]{1,9}+(?![0-9])|[A-Za-z^])++")
_COMPLEMENTS = np.frombuffer(COMPLEMENT, np.uint8)
_OPERATIONS = np.arange(16)
_IS_PAIRED = np.isin(_OPERATIONS, [CMATCH, CEQUAL, CDIFF])
_IS_IN_EXON = _IS_PAIRED | (_OPERATIONS == CDEL)
_USES_REFERENCE = _IS_IN_EXON | (_OPERATIONS == CREF_SKIP)
_USES_READ = _IS_PAIRED | np.isin(_OPERATIONS, [CINS, CSOFT_CLIP])


class Stretch(NamedTuple):
    """Known bases of a contig or of a read, from position `start` on, on the forward strand."""

    start: int
    sequence: str

    def bases_at(self, positions: np.ndarray, is_reverse: bool = False) -> str:
        """The bases of one strand at these positions, with N outside the stretch."""
        if not len(positions):
            return ""
        low, high = max(int(positions.min()) - self.start, 0), max(int(positions.max()) - self.start + 1, 0)
        letters = plain_bases(f"N{self.sequence[low:high]}N").take(positions - self.start - low + 1, mode="clip")
        return (_COMPLEMENTS[letters] if is_reverse else letters).tobytes().decode()


class Mapping(NamedTuple):
    """`pairs` are from `pair_bases`. `bases` are the reference's, if an MD tag or a FASTA gave them."""

    contig: str
    contig_length: int
    start: int
    is_reverse: bool
    cigar: Sequence[tuple[int, int]]
    pairs: tuple[np.ndarray, np.ndarray]
    quality: int
    md: str | None
    bases: Stretch | None = None

    def bases_from_md(self, read_sequence: str) -> Stretch | None:
        """None if there is no MD tag, or it contradicts the CIGAR. pysam's own version crashes on such tags."""
        if not self.md or not _MD.fullmatch(self.md):
            return None
        parts = re.split("([0-9]+)", self.md.replace("^", ""))
        matches, differing = list(map(int, parts[1::2])), "".join(parts[::2])
        positions, indexes = (each[:: -1 if self.is_reverse else 1] for each in self.pairs)
        if sum(matches) + len(differing) != len(positions):
            return None
        letters = plain_bases(Stretch(0, read_sequence).bases_at(indexes, self.is_reverse)).copy()
        matches_before = np.repeat(np.cumsum([0, *matches]), list(map(len, parts[::2])))
        letters[matches_before + np.arange(len(differing))] = plain_bases(differing)
        return spread_over(positions, letters)


def pair_bases(start: int, is_reverse: bool, cigar: Sequence[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    """Each reference position outside introns, and the index of the read's base there or -1.

    Both run along the read as it was sequenced.
    """
    operations, lengths = np.array(cigar, np.int64).reshape(-1, 2).T
    on_reference, on_read = lengths * _USES_REFERENCE[operations], lengths * _USES_READ[operations]
    counts = lengths * _IS_IN_EXON[operations]
    owner = np.repeat(np.arange(len(counts)), counts)
    steps = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    positions = start + (np.cumsum(on_reference) - on_reference)[owner] + steps
    indexes = (np.cumsum(on_read) - on_read)[owner] + steps
    if is_reverse:
        indexes = on_read.sum() - 1 - indexes
    indexes[~_IS_PAIRED[operations][owner]] = -1
    order = -1 if is_reverse else 1
    return positions[::order], indexes[::order]


def spread_over(positions: np.ndarray, letters: np.ndarray) -> Stretch:
    """The stretch that holds these letters at these positions, and N between them."""
    if not len(positions):
        return Stretch(0, "")
    start = int(positions.min())
    bases = np.full(positions.max() + 1 - start, ord("N"), np.uint8)
    bases[positions - start] = letters
    return Stretch(start, bases.tobytes().decode())
