"""Signal files, basecalls, alignment tables and a reference, paired by read."""

import threading
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from nanoviewer.errors import DataError, UsageError
from nanoviewer.io.basecall_index import BasecallIndex, Extent
from nanoviewer.io.basecalls import UUID
from nanoviewer.io.file_kinds import file_kind, files_in, is_signal_file, plain_suffix
from nanoviewer.io.paths import Paths, as_paths
from nanoviewer.io.read_block import MalformedError
from nanoviewer.io.read_files import format_by_name
from nanoviewer.io.reads import read_records
from nanoviewer.io.reference_mapper import ReferenceMapper
from nanoviewer.io.signal_files import SignalFile, SignalFiles, opening_signal
from nanoviewer.io.signal_records import SignalRead
from nanoviewer.jobs import Job, Progress, run
from nanoviewer.signal import MIN_FIT_SCORE
from nanoviewer.signal.levels import LevelModel, read_levels, shipped_levels
from nanoviewer.signal.read_sources import ReadSources
from nanoviewer.signal.regions import Region
from nanoviewer.signal.squiggle import BAD_TAGS, Mode, NotAlignedError, Squiggle

_RECORDS_PER_STEP = 200
# A published RNA table may run either way. This many reads are aligned with each direction to find out.
_DIRECTION_READS = 12


class SignalLibrary:
    """Every read that has signal, by name. A split read is listed under its own id. Threads may share this.

    `chemistry`, where set, stands in for what the files say. `notes` tell the user what was left out.
    """

    def __init__(
        self, paths: list[Path], signal: SignalFiles, index: BasecallIndex, reference: ReferenceMapper | None
    ) -> None:
        self.paths = paths
        self.signal, self.index, self.reference = signal, index, reference
        self._sources = ReadSources(signal, index, reference)
        self.chemistry: str | None = None
        self.levels_path: Path | None = None
        self._levels: LevelModel | None = None
        self._rna_levels: LevelModel | None = None
        self._extents: dict[str, Extent | None] = {}
        self._lock = threading.Lock()
        self._names_of: dict[str, list[str]] = defaultdict(list)
        for name, signal_id in index.signal_id_of.items():
            self._names_of[signal_id].append(name)
        self.read_ids, self.sample_counts = signal.read_ids, signal.sample_counts
        self.base_counts = np.zeros(len(signal), np.int64)
        if self._names_of:
            names = [self.names_of(signal_id) for signal_id in signal.read_ids]
            self.read_ids = [name for group in names for name in group]
            self.sample_counts = np.repeat(signal.sample_counts, list(map(len, names)))
            listings = map(index.listings.get, self.read_ids)
            self.base_counts = np.array([each[0].length if each else 0 for each in listings], np.int64)

    def __len__(self) -> int:
        return len(self.read_ids)

    def __contains__(self, name: str) -> bool:
        return name in self.index.signal_id_of or name in self.signal

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.signal.close()
        self.index.close()

    @cached_property
    def notes(self) -> list[str]:
        counts = dict(self.index.left_out)
        counts["signal reads with a repeated id"] = self.signal.repeated_ids
        return [*self.signal.problems, *(f"left out {count:,} {what}" for what, count in counts.items() if count)]

    @property
    def contig_lengths(self) -> dict[str, int]:
        if not self.reference:
            return self.index.contig_lengths
        return {name: len(sequence) for name, sequence in self.reference.sequences.items()}

    def use_levels(self, path: Path) -> None:
        """Use this table or model in place of the shipped ones."""
        self._levels, self._rna_levels, self.levels_path = read_levels(path), None, path

    def names_of(self, signal_id: str) -> list[str]:
        """The reads that were called from one stored signal."""
        return self._names_of.get(signal_id) or [signal_id]

    def read_ids_in(self, paths: Container[Path] | None) -> list[str]:
        """The reads whose signal is in these files, or all reads for None."""
        if paths is None:
            return self.read_ids
        return [name for name in self.read_ids if self.file_of(name).path in paths]

    def find(self, text: str) -> list[str]:
        """The reads that an id names, be it their own or their parent's; or else those whose ids start so."""
        if text in self:
            return [text] if text in self.index.signal_id_of else self.names_of(text)
        return [name for name in self.read_ids if name.startswith(text) or self.signal_id_of(name).startswith(text)]

    def signal_id_of(self, name: str) -> str:
        return self.index.signal_id_of.get(name, name)

    def levels_for(self, read: SignalRead) -> LevelModel | None:
        """The levels that were given, or else the shipped ones for the read's chemistry."""
        model = self._levels
        if not model:
            return shipped_levels(read.chemistry) if read.chemistry else None
        if model.chemistry and read.chemistry and model.chemistry != read.chemistry:
            raise UsageError(f"the level model is for {model.chemistry}, but read {read.read_id} is {read.chemistry}")
        if model.chemistry or not read.is_rna:
            return model
        with self._lock:
            self._rna_levels = self._rna_levels or max(model, model.turned_round(), key=self._total_fit)
            return self._rna_levels

    def file_of(self, name: str) -> SignalFile:
        return self.signal.locate(self.signal_id_of(name))[0]

    def open(
        self, name: str, mode: Mode = "shown", region: Region | None = None, min_fit: float = MIN_FIT_SCORE
    ) -> Squiggle:
        """One read, by its own id or its parent's. Only signal that cannot be read raises `DataError`."""
        name = name if name in self.index.signal_id_of else self.names_of(name)[0]
        read = self._read(name)
        squiggle = Squiggle(name, read, (0, len(read.counts)))
        try:
            evidence = self._sources.evidence(name, read, self.levels_for(read), mode)
            squiggle = replace(squiggle, basecall=evidence.basecall, model=evidence.model)
            squiggle = replace(squiggle, window=evidence.window())
            return replace(squiggle, alignment=evidence.alignment(mode, region, min_fit))
        except (DataError, MalformedError) as error:
            kind = error.kind if isinstance(error, NotAlignedError) else BAD_TAGS
            return replace(squiggle, problem=str(error), problem_kind=kind)

    def extent_of(self, name: str) -> Extent | None:
        """Where a read lies on the reference. It is mapped now if no file says."""
        extent = next((each.extent for each in self.index.listings.get(name, ()) if each.extent), None)
        if extent and self.contig_lengths.get(extent.contig) == self.index.contig_lengths[extent.contig]:
            return extent
        if name not in self._extents:
            try:
                self._extents[name] = self._find_extent(name)
            except (DataError, MalformedError):
                self._extents[name] = None
        return self._extents[name]

    def _find_extent(self, name: str) -> Extent | None:
        is_in_fast5 = self.file_of(name).format == "FAST5"
        if not (is_in_fast5 or self.index.has_table(name) or (self.reference and name in self.index.listings)):
            return None
        evidence = self._sources.evidence(name, self._read(name), None, "best")
        if evidence.table and evidence.table.is_on_reference and (placement := evidence.table.placement):
            return Extent(placement.contig, int(placement.positions.min()), int(placement.positions.max()) + 1)
        mapping = evidence.basecall and evidence.basecall.mapping
        return Extent(mapping.contig, mapping.start, int(mapping.pairs[0].max()) + 1) if mapping else None

    def _read(self, name: str) -> SignalRead:
        read = self.signal.read(self.signal_id_of(name))
        return replace(read, chemistry=self.chemistry) if self.chemistry else read

    def _total_fit(self, model: LevelModel) -> float:
        total = 0.0
        for row in np.argsort(self.base_counts == 0, kind="stable")[:_DIRECTION_READS]:
            with suppress(DataError, MalformedError):
                evidence = self._sources.evidence(
                    self.read_ids[row], self._read(self.read_ids[row]), model, "basecalls"
                )
                total += evidence.alignment("basecalls", min_fit=0).fit_score or 0
        return total


def open_library(
    paths: Paths, reference: str | Path | None = None, chemistry: str | None = None, levels: str | Path | None = None
) -> SignalLibrary:
    """Pair signal files with basecalls, alignment tables and a reference. Folders are searched for all of these."""
    return run(opening_library(paths, reference, chemistry, levels))


def opening_library(
    paths: Paths, reference: str | Path | None = None, chemistry: str | None = None, levels: str | Path | None = None
) -> Job[SignalLibrary]:
    """`open_library` as a job. A FASTA file among the paths is the reference unless it names reads."""
    named = as_paths(paths)
    files = files_in(named, _is_of_use)
    signal = yield from opening_signal([file for file in files if is_signal_file(file)] or named)
    index = BasecallIndex(signal)
    try:
        for file in (file for file in files if not is_signal_file(file)):
            if format_by_name(file) == "FASTA" and not _names_reads(file, signal):
                reference = reference or file
                continue
            for done, _ in enumerate(index.add(file)):
                if done % _RECORDS_PER_STEP == 0:
                    yield Progress(f"Reading {file.name}", done, None, "records")
        library = SignalLibrary(files, signal, index, ReferenceMapper(Path(reference)) if reference else None)
        if levels:
            library.use_levels(Path(levels))
    except BaseException:
        index.close()
        raise
    library.chemistry = chemistry
    return library


def _is_of_use(path: Path) -> bool:
    """Of a folder's tables, only those are read whose name says what they are."""
    is_table = file_kind(path) == "alignment" and (plain_suffix(path) != ".tsv" or "eventalign" in path.name.lower())
    return is_table or is_signal_file(path) or format_by_name(path) is not None


def _names_reads(fasta: Path, signal: SignalFiles) -> bool:
    first = next(read_records(fasta), None)
    return first is None or first.name in signal or bool(UUID.match(first.name))
