"""Reads spooled to a folder, so that any of them can be fetched while memory stays small."""

import json
import os
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.output import atomic_output
from nanoviewer.io.paths import Paths
from nanoviewer.io.quality import mean_qualities
from nanoviewer.io.read_block import MAX_READ_BASES, ReadBlock, Source, to_text
from nanoviewer.io.read_files import find_read_files
from nanoviewer.io.read_stream import scan_sources
from nanoviewer.io.reads import Read, gather_blocks, split_headers
from nanoviewer.jobs import Job, Progress

FORMAT_VERSION = 1
MANIFEST = "store.json"  # Written last, so a folder that has one is complete.
COLUMNS = ("bases", "qualities", "names", "comments")


class ReadBatch(NamedTuple):
    """Read i is `offsets[i]` to `offsets[i + 1]`. Bases are ASCII; qualities are Phred+33, or 0 where absent."""

    bases: np.ndarray
    qualities: np.ndarray
    offsets: np.ndarray


class ReadStore:
    """A finished store. It can be shared between threads, and is pickled as its path."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)
        manifest = json.loads((self.folder / MANIFEST).read_text()) if self.exists(folder) else {}
        if manifest.get("version") != FORMAT_VERSION:
            raise DataError(f"{folder}: not a finished read store of this version")
        self.sources = [Source(**source) for source in manifest["sources"]]
        self.notes: list[str] = manifest["notes"]
        self.reads_without_qualities: int = manifest["reads_without_qualities"]
        self.offsets, self._name_offsets, self._comment_offsets = np.load(self.folder / "offsets.npy")
        self.lengths = np.diff(self.offsets)
        self._descriptors = {column: os.open(self.folder / column, os.O_RDONLY) for column in COLUMNS}
        for descriptor in self._descriptors.values():
            weakref.finalize(self, os.close, descriptor)

    @staticmethod
    def exists(folder: Path) -> bool:
        return Path(folder, MANIFEST).is_file()

    @classmethod
    def create(cls, paths: Paths, folder: Path) -> Job["ReadStore"]:
        """Spool files, folders or standard input into `folder`, which the caller owns and removes."""
        files = find_read_files(paths)
        sources = [Source(str(path)) for path in files.paths]
        with _Spool(folder) as spool:
            yield from scan_sources(sources, spool.add, MAX_READ_BASES)
            spool.finish(sources, [*files.notes, *filter(None, map(_skipped_note, sources))])
        return cls(folder)

    @classmethod
    def from_reads(cls, reads: Iterable[Read], folder: Path) -> "ReadStore":
        """A store of reads that were made or chosen in Python."""
        with _Spool(folder) as spool:
            for block in gather_blocks(reads):
                spool.add(block)
            spool.finish([], [])
        return cls(folder)

    def subset(self, reads: Sequence[int], folder: Path) -> Job["ReadStore"]:
        """A new store of these reads, whose numbers ascend."""
        counts = np.bincount(self.source_of(reads), minlength=len(self.sources)).tolist()
        sources = [replace(source, reads=count) for source, count in zip(self.sources, counts, strict=True) if count]
        done = 0
        with _Spool(folder) as spool:
            for block in gather_blocks(map(self.read, reads)):
                spool.add(block)
                done += len(block.headers)
                yield Progress("Gathering reads", done, len(reads), "reads")
            spool.finish(sources, [])
        return ReadStore(folder)

    def source_of(self, reads: Sequence[int]) -> np.ndarray:
        """For each read, the number of the file that it came from."""
        return np.searchsorted(np.cumsum([source.reads for source in self.sources]), reads, side="right")

    @property
    def sam_header(self) -> list[str]:
        return [line for source in self.sources for line in source.sam_header]

    def __len__(self) -> int:
        return len(self.lengths)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return ReadStore, (self.folder,)

    def name(self, index: int) -> str:
        return to_text(self._bytes("names", self._name_offsets, index, index + 1)[:-1])

    def names(self, start: int = 0, stop: int | None = None) -> list[str]:
        stop = len(self) if stop is None else stop
        return to_text(self._bytes("names", self._name_offsets, start, stop)).split("\n")[:-1]

    def read(self, index: int) -> Read:
        (header,), (sequence,), (quality,) = self.block(index, index + 1)
        name = self.name(index)
        return Read(name, sequence.decode(), quality.decode() or None, to_text(header)[len(name) :])

    def batch(self, start: int, stop: int) -> ReadBatch:
        """Reads `start` to `stop` as arrays, for kernels."""
        bases, offsets = self.bases(start, stop)
        return ReadBatch(
            bases, self._array("qualities", self.offsets[start], self.offsets[start] + len(bases)), offsets
        )

    def bases(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The bases and offsets of a batch, without the cost of its qualities."""
        offsets = self.offsets[start : stop + 1]
        return self._array("bases", offsets[0], offsets[-1]), offsets - offsets[0]

    def block(self, start: int, stop: int) -> ReadBlock:
        """Reads `start` to `stop` as bytes, for writers."""
        names = self._bytes("names", self._name_offsets, start, stop).split(b"\n")
        comments = self._bytes("comments", self._comment_offsets, start, stop).split(b"\n")
        bases, codes = (self._bytes(column, self.offsets, start, stop) for column in COLUMNS[:2])
        spans = list(pairwise((self.offsets[start : stop + 1] - self.offsets[start]).tolist()))
        return ReadBlock(
            list(map(bytes.__add__, names[:-1], comments)),
            [bases[low:high] for low, high in spans],
            [codes[low:high] if high > low and codes[low] else b"" for low, high in spans],
        )

    def ranges(self, size_bytes: int = 2**20) -> Iterator[tuple[int, int]]:
        """The start and stop of runs of reads that each hold about this many bases and header bytes."""
        used = self.offsets + self._name_offsets + self._comment_offsets
        edges = np.searchsorted(used, np.arange(0, used[-1], size_bytes))
        return pairwise(np.union1d(edges, [0, len(self)]).tolist())

    @cached_property
    def mean_quality(self) -> np.ndarray:
        """Each read's Phred score, from its mean error; NaN where it has none. The first use reads them all."""
        batches = (self.batch(start, stop) for start, stop in self.ranges())
        means = [mean_qualities(batch.qualities, batch.offsets) for batch in batches]
        return np.concatenate([np.empty(0, np.float32), *means])

    def _bytes(self, column: str, offsets: np.ndarray, start: int, stop: int) -> bytes:
        size = offsets[stop] - offsets[start]
        data = os.pread(self._descriptors[column], size, offsets[start])
        if len(data) != size:
            raise self._damaged()
        return data

    def _array(self, column: str, low: int, high: int) -> np.ndarray:
        values = np.empty(high - low, np.uint8)
        done = 0
        while done < len(values):  # One call reads 2 GB at most.
            if not (count := os.preadv(self._descriptors[column], [values[done:].data], low + done)):
                raise self._damaged()
            done += count
        return values

    def _damaged(self) -> DataError:
        return DataError(f"{self.folder}: the read store is damaged; delete it")


def _skipped_note(source: Source) -> str:
    skipped = ", ".join(f"{count:,} {kind}" for kind, count in source.skipped.items())
    return skipped and f"{source.path}: used the primary records, and skipped {skipped}"


class _Spool(ExitStack):
    """Appends reads to a store's files."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / MANIFEST).unlink(missing_ok=True)
        self.push(self._name_the_folder)
        self._files = [self.enter_context((self._folder / column).open("wb")) for column in COLUMNS]
        self._lengths = [array("q", [0]) for _ in range(3)]
        self._without_qualities = 0

    def add(self, block: ReadBlock) -> None:
        names, comments = split_headers(block.headers)
        pairs = zip(block.sequences, block.qualities, strict=True)
        qualities = block.qualities if all(block.qualities) else [codes or bytes(len(bases)) for bases, codes in pairs]
        self._without_qualities += block.qualities.count(b"") - block.sequences.count(b"")
        columns = block.sequences, qualities, [*names, b""], [*comments, b""]
        for file, separator, values in zip(self._files, (b"", b"", b"\n", b"\n"), columns, strict=True):
            file.write(separator.join(values))
        for lengths, values in zip(self._lengths, (block.sequences, names, comments), strict=True):
            lengths.extend(map(len, values))

    def finish(self, sources: list[Source], notes: list[str]) -> None:
        for file in self._files:
            file.flush()
        offsets = np.cumsum(self._lengths, axis=1)
        offsets[1:] += np.arange(offsets.shape[1])  # Each name and comment ends with a line feed.
        np.save(self._folder / "offsets.npy", offsets)
        manifest = {"version": FORMAT_VERSION, "sources": list(map(asdict, sources)), "notes": notes}
        manifest["reads_without_qualities"] = self._without_qualities
        with atomic_output(self._folder / MANIFEST) as partial:
            partial.write_text(json.dumps(manifest))

    def _name_the_folder(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, OSError) and error.strerror:
            raise DataError(f"{self._folder}: {error.strerror}; NANOVIEWER_CACHE moves this working folder") from error
