"""A reference's sequences, and the mapping of basecalls to them."""

import threading
from dataclasses import replace
from pathlib import Path

import mappy
import numpy as np
from pysam import CSOFT_CLIP

from nanoviewer.errors import DataError
from nanoviewer.io.basecalls import Basecall
from nanoviewer.io.mapping import Mapping, Stretch, pair_bases
from nanoviewer.io.minimap_index import index_sequences
from nanoviewer.io.reads import read_records
from nanoviewer.io.sequences import plain_bases

# A mapping that agrees with the FASTA at fewer of its paired bases was made against another reference.
_MIN_AGREEMENT = 0.7


class ReferenceMapper:
    """minimap2's index is built only when a read first needs it. Threads may share this."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sequences = {record.name: record.sequence for record in read_records(path)}
        if not any(self.sequences.values()):
            raise DataError(f"{path}: holds no sequence")
        self._names = list(self.sequences)
        self._aligner: mappy.Aligner | None = None
        self._lock = threading.Lock()

    def bases(self, contig: str) -> Stretch | None:
        return Stretch(0, self.sequences[contig]) if contig in self.sequences else None

    def mapped(self, basecall: Basecall) -> Basecall:
        """The read with its place on this reference: the one that it came with if that holds, or else a new one."""
        mapping = basecall.mapping if self._holds(basecall) else self._map(basecall.read.sequence)
        return replace(basecall, mapping=mapping and mapping._replace(bases=self.bases(mapping.contig)))

    def _holds(self, basecall: Basecall) -> bool:
        mapping = basecall.mapping
        if not mapping or len(self.sequences.get(mapping.contig, "")) != mapping.contig_length:
            return False
        positions, indexes = mapping.pairs
        expected = Stretch(0, self.sequences[mapping.contig]).bases_at(positions[indexes >= 0], mapping.is_reverse)
        called = plain_bases(basecall.read.sequence).take(indexes[indexes >= 0], mode="clip")
        return int(np.count_nonzero(plain_bases(expected) == called)) > _MIN_AGREEMENT * len(called)

    def _map(self, sequence: str) -> Mapping | None:
        hits = self._indexed().map(plain_bases(sequence).tobytes().decode(), MD=True)
        hit = next((hit for hit in hits if hit.is_primary), None)
        if not hit:
            return None
        before, after = (hit.q_st, len(sequence) - hit.q_en)[:: hit.strand]
        cigar = [(kind, size) for size, kind in [(before, CSOFT_CLIP), *hit.cigar, (after, CSOFT_CLIP)] if size]
        place = hit.r_st, hit.strand < 0, cigar
        return Mapping(self._names[int(hit.ctg)], hit.ctg_len, *place, pair_bases(*place), hit.mapq, hit.MD)

    def _indexed(self) -> mappy.Aligner:
        with self._lock:
            if not self._aligner:
                self._aligner = index_sequences(self.sequences.values(), best_n=1)
            return self._aligner
