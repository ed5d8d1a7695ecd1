"""One read's basecalls with all that came with them, and the alignments to signal that they give."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pysam

from nanoviewer.io.bam_reads import as_sequenced
from nanoviewer.io.mapping import Mapping, Stretch, pair_bases, spread_over
from nanoviewer.io.modifications import ModificationCalls, parse_modifications
from nanoviewer.io.moves import move_boundaries
from nanoviewer.io.quality import PHRED_OFFSET
from nanoviewer.io.read_block import MAX_READ_BASES, MalformedError
from nanoviewer.io.reads import Read
from nanoviewer.io.sequences import plain_bases
from nanoviewer.io.signal_records import Modification, Placement, SignalAlignment, SignalRead
from nanoviewer.io.tags import Tags

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MAX_REFERENCE_SPAN = 2 * MAX_READ_BASES
_PARENT = re.compile(r"\s(?:pi:Z:|parent_read_id=)(\S+)")


def signal_id_of(name: str, comment: str = "") -> str:
    """The id under which a read's signal is stored: its parent's, or the UUID that starts its name."""
    if parent := _PARENT.search(comment):
        return parent[1]
    # A duplex read is named after two reads, and has no signal of its own.
    return start[0] if ";" not in name and (start := UUID.match(name)) else name


@dataclass(frozen=True)
class Basecall:
    """`read` is as it was sequenced. `hard_clips` count the bases that it has lost before and after that."""

    read: Read
    mapping: Mapping | None = None
    hard_clips: tuple[int, int] = (0, 0)

    @classmethod
    def from_record(cls, record: pysam.AlignedSegment, contig_lengths: dict[str, int]) -> "Basecall":
        name, bases, quality, tags = as_sequenced(record)
        sequence, order = bases.decode(), -1 if record.is_reverse else 1
        read = Read(name, sequence, quality.decode() or None, "".join(f"\t{tag}" for tag in tags))
        cigar = record.cigartuples
        if record.is_unmapped or not cigar:
            return cls(read)
        before, after = (size * (kind == pysam.CHARD_CLIP) for kind, size in (cigar[0], cigar[-1])[::order])
        contig, md = str(record.reference_name), Tags(read.comment).get("MD:Z")
        length = contig_lengths.get(contig, 0)
        if record.infer_query_length() != len(sequence) or (record.reference_length or 0) > _MAX_REFERENCE_SPAN:
            raise MalformedError("its CIGAR does not fit its sequence")
        place = record.reference_start, record.is_reverse, cigar
        mapping = Mapping(contig, length, *place, pair_bases(*place), record.mapping_quality, md)
        return cls(read, mapping._replace(bases=mapping.bases_from_md(sequence)), (before, after))

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.read.comment)

    def has_bases_of(self, other: "Basecall") -> bool:
        return np.array_equal(plain_bases(self.read.sequence), plain_bases(other.read.sequence))

    def is_rna(self, signal: SignalRead) -> bool:
        return signal.is_rna or ("U" in self.read.sequence and "T" not in self.read.sequence and not signal.chemistry)

    def from_moves(self, signal: SignalRead) -> SignalAlignment | None:
        boundaries = move_boundaries(self.tags, len(signal.counts))
        if boundaries is None:
            return None
        if len(boundaries) - 1 == len(self.read.sequence) + sum(self.hard_clips):
            before, after = self.hard_clips[:: -1 if self.is_rna(signal) else 1]
            boundaries = boundaries[before : len(boundaries) - after]
        return self.with_boundaries(signal, boundaries, "move").checked_against(signal)

    def with_boundaries(self, signal: SignalRead, boundaries: np.ndarray, source: str) -> SignalAlignment:
        """Every called base, in pore order."""
        is_rna = self.is_rna(signal)
        indexes = np.arange(len(self.read.sequence))[:: -1 if is_rna else 1]
        sequence = Stretch(0, self.read.sequence).bases_at(indexes)
        alignment = SignalAlignment(self.read.name, sequence, boundaries, is_rna=is_rna, source=source)
        return self.annotate(replace(alignment, read_positions=indexes, has_called_bases=True), signal)

    def annotate(self, alignment: SignalAlignment, signal: SignalRead) -> SignalAlignment:
        """Complete an alignment that has read positions or a placement: add the other, qualities and modifications."""
        placement, indexes = alignment.placement, alignment.read_positions
        if self.mapping:
            positions, paired = self.mapping.pairs
            where = self.mapping.contig, self.mapping.is_reverse
            if indexes is not None and not placement:
                placement = Placement(*where, _look_up(paired, positions, indexes))
            elif indexes is None and placement and placement[:2] == where:
                indexes = _look_up(positions, paired, placement.positions)
        parent_id = signal.read_id if signal.read_id != self.read.name else None
        alignment = replace(
            alignment, read_id=self.read.name, parent_id=parent_id, placement=placement, read_positions=indexes
        )
        if indexes is None:
            return alignment
        quality = None
        if self.read.quality:
            codes = np.frombuffer(self.read.quality.encode(), np.uint8)
            quality = np.where(indexes < 0, 0, codes[indexes] - PHRED_OFFSET).astype(np.uint8)
        return replace(alignment, quality=quality, modifications=self._modifications_at(indexes))

    def reference_bases(self) -> Stretch | None:
        """The reference under the read. With no MD tag or FASTA, the read's own bases stand in for it."""
        if not self.mapping or self.mapping.bases:
            return self.mapping.bases if self.mapping else None
        positions, paired = self.mapping.pairs
        return spread_over(
            positions, plain_bases(Stretch(0, self.read.sequence).bases_at(paired, self.mapping.is_reverse))
        )

    @cached_property
    def modification_calls(self) -> tuple[list[Modification], str | None]:
        """The calls by read position, and why there are none if the tags do not fit the read."""
        try:
            groups = parse_modifications(self.read.sequence, self.tags)
        except MalformedError as error:
            return [], f"modification calls are not shown: {error}"
        calls = [
            Modification(f"{group.base}{group.strand}{code}", group.positions, probabilities)
            for group in groups
            for code, probabilities in zip(group.codes, _probabilities(group), strict=True)
        ]
        return calls, None

    def _modifications_at(self, indexes: np.ndarray) -> tuple[Modification, ...]:
        moved = []
        for code, positions, probabilities in self.modification_calls[0]:
            bases = _look_up(indexes, np.arange(len(indexes)), positions)
            moved.append(Modification(code, bases[bases >= 0], probabilities[bases >= 0]))
        return tuple(moved)


class StoredTables(NamedTuple):
    """What a FAST5 holds beside its signal. `event_boundaries` are those that an old eventalign table counts."""

    basecall: Basecall | None = None
    called: SignalAlignment | None = None
    tombo: SignalAlignment | None = None
    event_boundaries: np.ndarray | None = None


def _probabilities(group: ModificationCalls) -> np.ndarray:
    """A row for each code. ML holds the 256th of the range 0 to 1 that a probability lies in."""
    if group.likelihoods is None:
        return np.ones((len(group.codes), len(group.positions)))
    return (group.likelihoods.T + 0.5) / 256


def _look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The value of each wanted key, or -1. A key of -1 matches nothing."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order = np.argsort(keys, kind="stable")
    found = order.take(np.searchsorted(keys[order], wanted), mode="clip")
    return np.where((keys[found] == wanted) & (wanted >= 0), values[found], -1)
