"""The index of a read store, in files, so that a block of reads loads only the buckets that it needs.

Each batch of reads gives one run of partitioned words. Each shard sorts some partitions of all the runs.
A finished file is never made again, so a killed job resumes, and any machine that sees the folder can help.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
from numba import njit

from nanoviewer.errors import DataError
from nanoviewer.io.array_file import array_writer, map_arrays, write_arrays
from nanoviewer.io.read_store import ReadBatch, ReadStore
from nanoviewer.jobs import Job, OrderedMap, Progress, map_in_order, map_with_progress
from nanoviewer.pileup.evidence import PileupSettings
from nanoviewer.pileup.index import (
    KEY_BITS,
    MAX_INDEXED_BASES,
    PARTITIONS,
    Buckets,
    Index,
    make_index,
    partition,
    sort_partition,
)
from nanoviewer.pileup.kernels import tight_loop
from nanoviewer.pileup.minimizers import Minimizers, find_minimizers
from nanoviewer.pileup.packed import PackedReads, pack_reads, word_offsets
from nanoviewer.pileup.ranking import Ranking, fingerprint_reads, rank_reads

# Batches depend on the input alone, so that the output is the same for any threads, memory or cluster.
BATCHES, MIN_BATCH_BASES, MAX_BATCH_BASES = 48, 2**18, 2**23
SHARD_BASES = 2**22
# Buckets, then their first entries.
SHARD_TYPES = (*(array.dtype for array in Buckets.empty(0, 0)), np.dtype(np.int64))
BYTES_PER_BUCKET, BYTES_PER_ENTRY = 19, 8  # In memory, while the index is being made.

Batch = tuple[int, int]


@dataclass(frozen=True)
class DiskIndex:
    store: ReadStore
    folder: Path
    settings: PileupSettings

    def __reduce__(self) -> tuple:
        return _reopen, (self.store.folder, self.folder, self.settings)

    @cached_property
    def batches(self) -> list[Batch]:
        size = np.clip(self.store.offsets[-1] // BATCHES, MIN_BATCH_BASES, MAX_BATCH_BASES)
        return list(self.store.ranges(int(size)))

    @cached_property
    def shards(self) -> list[range]:
        size = PARTITIONS >> min(int(self.store.offsets[-1] // SHARD_BASES).bit_length(), 8)
        return [range(first, first + size) for first in range(0, PARTITIONS, size)]

    @cached_property
    def ranking(self) -> Ranking:
        (fingerprints,) = map_arrays(self.folder / "fingerprints", [np.uint64])
        return rank_reads(fingerprints, self.store.lengths)

    @cached_property
    def packed(self) -> PackedReads:
        (words,) = map_arrays(self.folder / "packed", [np.uint64])
        reads, lengths = self.ranking.read_of_rank, self.store.lengths
        return PackedReads(words, word_offsets(lengths)[reads], lengths[reads])

    def build(self, execute: OrderedMap) -> Job[None]:
        if self.store.offsets[-1] >= MAX_INDEXED_BASES:
            raise DataError(f"the reads hold more than the limit of {MAX_INDEXED_BASES // 10**9} Gbp")
        self.folder.mkdir(exist_ok=True)
        if not (self.folder / "fingerprints").exists():
            parts = yield from map_with_progress("Ranking reads", execute, self._fingerprint, self.batches)
            write_arrays(self.folder / "fingerprints", [np.concatenate([np.empty(0, np.uint64), *parts])])
        if not (self.folder / "packed").exists():
            yield from self._write_packed(execute)
        if shards := [shard for shard in self.shards if not self._shard_path(shard).exists()]:
            batches = [batch for batch in self.batches if not self._run_path(batch).exists()]
            yield from map_with_progress("Finding minimizers", execute, self._write_run, batches)
            yield from map_with_progress("Indexing", execute, self._write_shard, shards)
        yield from map_with_progress("Tidying", execute, self._delete_run, self.batches)

    def minimizers(self, batch: Batch) -> Minimizers:
        return find_minimizers(*self.store.bases(*batch), self.settings.kmer, self.settings.window)

    def fetch(self, reads: Sequence[int]) -> ReadBatch:
        """Scattered reads as one batch."""
        parts = [self.store.batch(0, 0), *(self.store.batch(read, read + 1) for read in reads)]
        bases, codes, _ = map(np.concatenate, zip(*parts, strict=True))
        return ReadBatch(bases, codes, np.cumsum([len(part.bases) for part in parts]))

    def select(self, keys: np.ndarray) -> Index:
        """The buckets of a few keys, in any order. Quicker than `load`, but it holds them twice."""
        keys, parts = np.sort(keys), []
        for shard in self.shards:
            buckets, firsts, chosen = self._choose(shard, keys)
            parts.append(Buckets.empty(len(chosen), int(buckets.sizes[chosen].sum())))
            _copy_buckets(buckets, firsts, chosen, parts[-1], 0, 0)
        return make_index(Buckets.concatenate(parts))

    def size_bytes(self, keys: np.ndarray | None = None) -> int:
        """The memory that `load` takes."""
        return int(sum(np.dot(self._count(keys, shard), (BYTES_PER_BUCKET, BYTES_PER_ENTRY)) for shard in self.shards))

    def load(self, keys: np.ndarray | None = None, threads: int = 1) -> Job[Index]:
        """The buckets of some sorted keys, or all buckets."""
        execute = partial(map_in_order, threads=threads)
        counts = yield from map_with_progress("Sizing the index", execute, partial(self._count, keys), self.shards)
        starts = np.cumsum([(0, 0), *counts], axis=0).tolist()
        room = Buckets.empty(*starts[-1])

        def copy(number: int) -> None:
            _copy_buckets(*self._choose(self.shards[number], keys), room, *starts[number])

        yield from map_with_progress("Loading the index", execute, copy, range(len(self.shards)))
        return make_index(room)

    def _count(self, keys: np.ndarray | None, shard: range) -> tuple[int, int]:
        """The buckets and the entries that are wanted of a shard."""
        if keys is None:
            buckets, _ = self._map(shard)
            return len(buckets.keys), len(buckets.entries)
        buckets, _, chosen = self._choose(shard, keys)
        return len(chosen), int(buckets.sizes[chosen].sum())

    def _map(self, shard: range) -> tuple[Buckets, np.ndarray]:
        *arrays, firsts = map_arrays(self._shard_path(shard), SHARD_TYPES)
        return Buckets(*arrays), firsts

    def _choose(self, shard: range, keys: np.ndarray | None) -> tuple[Buckets, np.ndarray, np.ndarray]:
        buckets, firsts = self._map(shard)
        if keys is None:
            return buckets, firsts, np.arange(len(firsts))
        start = np.searchsorted(keys, np.uint32(shard.start) << np.uint32(KEY_BITS))
        return buckets, firsts, _find_sorted(buckets.keys, keys[start:])

    def _shard_path(self, shard: range) -> Path:
        return self.folder / f"shard-{shard.start}"

    def _run_path(self, batch: Batch) -> Path:
        return self.folder / f"run-{batch[0]}"

    def _fingerprint(self, batch: Batch) -> np.ndarray:
        return fingerprint_reads(*self.store.bases(*batch))

    def _pack(self, batch: Batch) -> np.ndarray:
        return pack_reads(*self.store.bases(*batch))

    def _write_packed(self, execute: OrderedMap) -> Job[None]:
        size = word_offsets(self.store.lengths)[-1]
        with array_writer(self.folder / "packed", [size]) as write, closing(execute(self._pack, self.batches)) as parts:
            for done, words in enumerate(parts, 1):
                write(words)
                yield Progress("Packing reads", done, len(self.batches), "batches")

    def _write_run(self, batch: Batch) -> None:
        read_starts = self.ranking.offsets[self.ranking.rank_of_read[slice(*batch)]]
        write_arrays(self._run_path(batch), partition(self.minimizers(batch), read_starts))

    def _delete_run(self, batch: Batch) -> None:
        self._run_path(batch).unlink(missing_ok=True)

    def _write_shard(self, shard: range) -> None:
        pieces: list[list[np.ndarray]] = [[np.empty(0, np.uint64)] for _ in shard]
        for batch in self.batches:
            edges, words = map_arrays(self._run_path(batch), (np.int64, np.uint64))
            for number, found in zip(shard, pieces, strict=True):
                found.append(words[edges[number] : edges[number + 1]].copy())
        parts = [sort_partition(np.concatenate(pieces.pop(0)), number, self.ranking) for number in shard]
        buckets = Buckets.concatenate(parts)
        write_arrays(self._shard_path(shard), [*buckets, np.cumsum(buckets.sizes, dtype=np.int64) - buckets.sizes])


@lru_cache(maxsize=1)
def _reopen(store_folder: Path, folder: Path, settings: PileupSettings) -> DiskIndex:
    """A worker opens the store and ranks its reads once, and not for every task."""
    return DiskIndex(ReadStore(store_folder), folder, settings)


@njit(cache=True, nogil=True)
def _find_sorted(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Which of the sorted keys are wanted. The search gallops, so it is quick for few wanted keys and for many."""
    found = np.empty(min(len(keys), len(wanted)), np.int64)
    count = at = 0
    for key in wanted:
        step = 1
        while at + step < len(keys) and keys[at + step] <= key:
            at, step = at + step, 2 * step
        while step > 1:
            step //= 2
            at += step * (at + step < len(keys) and keys[at + step] <= key)
        if at < len(keys) and keys[at] == key and (count == 0 or found[count - 1] != at):
            found[count] = at
            count += 1
        if len(keys) == 0 or key >= keys[-1]:
            break
    return found[:count]


@tight_loop
def _copy_buckets(
    source: Buckets, firsts: np.ndarray, chosen: np.ndarray, target: Buckets, bucket: int, entry: int
) -> None:
    """Write them to `target`, from this bucket and this entry on."""
    for at in chosen:
        target.keys[bucket], target.sizes[bucket], target.copies[bucket] = (
            source.keys[at],
            source.sizes[at],
            source.copies[at],
        )
        for member in range(source.sizes[at]):
            target.entries[np.uint64(entry + member)] = source.entries[np.uint64(firsts[at] + member)]
        bucket, entry = bucket + 1, entry + source.sizes[at]
