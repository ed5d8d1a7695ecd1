"""What the open files know about one read: its basecalls, its mapping and any tables that tie it to the signal."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from nanoviewer.io.basecall_index import BasecallIndex
from nanoviewer.io.basecalls import Basecall, StoredTables
from nanoviewer.io.eventalign import run_from_eventalign
from nanoviewer.io.mapping import Stretch
from nanoviewer.io.read_block import MalformedError
from nanoviewer.io.reference_mapper import ReferenceMapper
from nanoviewer.io.signal_files import SignalFiles
from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.io.ss_tags import run_from_paf, run_from_sam
from nanoviewer.signal.levels import LevelModel
from nanoviewer.signal.squiggle import NO_BASECALLS, Evidence, Mode, NotAlignedError, centred

if TYPE_CHECKING:
    from nanoviewer.io.fast5_reader import Fast5File


@dataclass(frozen=True)
class ReadSources:
    signal: SignalFiles
    index: BasecallIndex
    reference: ReferenceMapper | None

    def evidence(self, name: str, read: SignalRead, model: LevelModel | None, mode: Mode) -> Evidence:
        stored = self._stored_tables(read)
        listed = self.index.basecall(name)
        basecall = listed or stored.basecall
        if basecall and self.reference and mode != "basecalls":
            basecall = self.reference.mapped(basecall)
        table = None
        if mode not in ("basecalls", "reference") or not basecall:
            table = self._table(name, read, basecall, listed, stored, model) or stored.tombo
        called = None
        if basecall and stored.basecall and stored.called and basecall.has_bases_of(stored.basecall):
            called = basecall.with_boundaries(read, stored.called.boundaries, stored.called.source)
        return Evidence(read, basecall, table, called, model)

    def _stored_tables(self, read: SignalRead) -> StoredTables:
        if self.signal.locate(read.read_id)[0].format != "FAST5":
            return StoredTables()
        from nanoviewer.io.fast5_tables import stored_tables  # h5py is slow to load.

        with self.signal.visiting(read.read_id) as (file, row):
            return stored_tables(cast("Fast5File", file).analyses(row), read)

    def _table(
        self,
        name: str,
        read: SignalRead,
        basecall: Basecall | None,
        listed: Basecall | None,
        stored: StoredTables,
        model: LevelModel | None,
    ) -> SignalAlignment | None:
        """The read's PAF row, eventalign rows or `ss` tag. `listed` has the mapping that they were made from."""
        if entry := self.index.table(name):
            if entry.format == "PAF":
                kmers = run_from_paf(entry.text, read, basecall)
            else:
                kmers = run_from_eventalign(entry.text, read, stored.event_boundaries)
        elif listed and listed.tags.get("ss:Z") is not None:
            kmers = run_from_sam(listed)
        else:
            return None
        bases = kmers.bases
        if listed and listed.mapping and listed.mapping.contig == kmers.contig:
            basecall = listed
        if kmers.contig:
            bases = bases or (self.reference.bases(kmers.contig) if self.reference else None)
            if basecall and basecall.mapping and basecall.mapping.contig == kmers.contig:
                bases = bases or basecall.reference_bases()
        elif basecall:
            called = Stretch(0, basecall.read.sequence)
            if bases and bases.bases_at(kmers.positions) != called.bases_at(kmers.positions):
                raise MalformedError("its ss tag was made from other basecalls than the ones given")
            bases = called
        if not bases:
            needed = f"the reference or a BAM file for {kmers.contig}" if kmers.contig else "the read's basecalls"
            raise NotAlignedError(NO_BASECALLS, f"its ss tag holds no bases; add {needed}")
        return centred(kmers, read, bases, basecall, model)
