"""Scoring in blocks: runs of batches whose part of the index fits in memory. Each batch's scores become a file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from nanoviewer.jobs import Job, OrderedMap, Progress, map_in_order, map_with_progress, report_as, run
from nanoviewer.pileup.disk_index import Batch, DiskIndex
from nanoviewer.pileup.evidence import Evidence, gather_evidence
from nanoviewer.pileup.index import Index
from nanoviewer.pileup.survey import Survey, survey_run
from nanoviewer.scrub.identity_model import IdentityModel, SavedScrubber
from nanoviewer.scrub.scores import Scores
from nanoviewer.workflows.memory_budget import Budget, share_memory

# A first guess at what a block takes: its keys and its buckets. One that takes more is halved.
BYTES_PER_BLOCK_BASE = 8
# A cluster gets at least this many blocks, unless they would hold under two batches each.
CLUSTER_BLOCKS = 16


@dataclass(frozen=True)
class Scoring:
    """All that a worker needs to score any block."""

    disk: DiskIndex
    model: SavedScrubber
    device: str
    max_memory: int | None

    def run_here(self, batches: Sequence[Batch], threads: int) -> Job[None]:
        if not (batches := [batch for batch in batches if not self._path(batch).exists()]):
            return
        budget = share_memory(self.disk, self.max_memory, threads)
        survey = survey_run(self.disk)
        # Each thread multiplies its own matrices, so the result does not depend on how many there are.
        with threadpool_limits(1, "blas"), closing(self.model.start(self.device, survey.sample)) as model:
            yield from visit_evidence(self.disk, survey, batches, budget, partial(self._save_scores, model))

    def run_on_cluster(self, execute: OrderedMap) -> Job[None]:
        batches = self.disk.batches
        by_memory = _group(batches, self.disk, share_memory(self.disk, self.max_memory, 1))
        size = max(2, min(len(next(by_memory, ())), len(batches) // CLUSTER_BLOCKS))
        blocks = [batches[first : first + size] for first in range(0, len(batches), size)]
        yield from map_with_progress("Scoring", execute, self._run_on_worker, blocks)

    def collect(self) -> Scores:
        return Scores.concatenate([Scores.load(self._path(batch)) for batch in self.disk.batches])

    def _run_on_worker(self, block: Sequence[Batch]) -> None:
        run(self.run_here(block, threads=1))

    def _save_scores(self, model: IdentityModel, batch: Batch, evidence: Evidence) -> None:
        model.score(self.disk, batch, evidence).save(self._path(batch))

    def _path(self, batch: Batch) -> Path:
        return self.disk.folder / f"scores-{batch[0]}"


def visit_evidence(
    disk: DiskIndex, survey: Survey, batches: Sequence[Batch], budget: Budget, visit: Callable[[Batch, Evidence], None]
) -> Job[None]:
    """Call `visit`, on several threads, with the evidence for each batch. It is the same whatever the budget."""

    def work(index: Index, batch: Batch) -> int:
        reads = disk.store.batch(*batch)
        ranks = disk.ranking.rank_of_read[slice(*batch)]
        visit(batch, gather_evidence(reads, ranks, index, disk.packed, disk.settings, survey.features))
        return len(reads.bases)

    total = int(disk.store.offsets[-1])
    progress = Progress("Scoring", total - _count_bases(disk, batches), total, "bases")
    load_whole = disk.size_bytes() <= budget.index_bytes and 4 * len(batches) > len(disk.batches)
    blocks = [batches] if load_whole else list(_group(batches, disk, budget))
    while blocks:
        block = blocks.pop(0)
        loading = disk.load(None, budget.threads) if load_whole else _load_block(disk, block, budget)
        index = yield from report_as(progress, loading)
        if index is None:
            blocks[:0] = block[: len(block) // 2], block[len(block) // 2 :]
            continue
        with closing(map_in_order(partial(work, index), block, budget.threads)) as done:
            for bases in done:
                progress = replace(progress, done=progress.done + bases)
                yield progress
        del index, done  # Before the next one is loaded.


def _load_block(disk: DiskIndex, block: Sequence[Batch], budget: Budget) -> Job[Index | None]:
    """None if the block must be split to fit."""
    keys, count = np.empty(_count_bases(disk, block), np.uint32), 0
    with closing(map_in_order(disk.minimizers, block, budget.threads)) as parts:
        for minimizers in parts:
            keys[count : count + len(minimizers.keys)] = minimizers.keys
            count += len(minimizers.keys)
            yield Progress("Loading the index")
    keys = keys[:count]
    keys.sort()
    if len(block) > 1 and disk.size_bytes(keys) + keys.nbytes > budget.index_bytes:
        return None
    return (yield from disk.load(keys, budget.threads))


def _group(batches: Sequence[Batch], disk: DiskIndex, budget: Budget) -> Iterator[Sequence[Batch]]:
    size = max(1, len(batches) * budget.index_bytes // (1 + BYTES_PER_BLOCK_BASE * _count_bases(disk, batches)))
    return (batches[first : first + size] for first in range(0, len(batches), size))


def _count_bases(disk: DiskIndex, batches: Sequence[Batch]) -> int:
    return sum(int(disk.store.offsets[stop] - disk.store.offsets[start]) for start, stop in batches)
