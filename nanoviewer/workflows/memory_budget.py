"""How a memory limit is shared between threads and the index."""

import os
from dataclasses import dataclass
from pathlib import Path

from nanoviewer.errors import UsageError
from nanoviewer.pileup.disk_index import DiskIndex

DEFAULT_SHARE = 0.6  # Leaves room for the file cache and for other programs.
PROGRAM_BYTES = 300 * 2**20  # Python, the libraries and their compiler.
BYTES_PER_READ = 160
BYTES_PER_BATCH_BASE = 24
BYTES_PER_LONGEST_BASE = 120  # A read's hits and chains, at the greatest depth.
BASES_PER_SHARD_BYTE = 16
BASES_PER_SCORE_BYTE = 4
BASES_PER_PACKED_BYTE = 4
MIN_INDEX_BYTES_PER_BASE = 48  # One batch's buckets, at their fullest.
CGROUP_ROOT = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Budget:
    threads: int
    index_bytes: int


def share_memory(disk: DiskIndex, limit: int | None, threads: int) -> Budget:
    """Threads may take up to half of what is free. The rest holds the packed reads, and the index or a block of it."""
    limit = limit or int(DEFAULT_SHARE * available_bytes())
    store, bases = disk.store, int(disk.store.offsets[-1])
    batch_bases = max((int(store.offsets[stop] - store.offsets[start]) for start, stop in disk.batches), default=0)
    longest = int(store.lengths.max(initial=0))
    per_thread = 1 + max(
        BYTES_PER_BATCH_BASE * batch_bases + BYTES_PER_LONGEST_BASE * longest, bases // BASES_PER_SHARD_BYTE
    )
    fixed = PROGRAM_BYTES + BYTES_PER_READ * len(store)
    least_index = MIN_INDEX_BYTES_PER_BASE * batch_bases
    least = fixed + max(per_thread + least_index, bases // BASES_PER_SCORE_BYTE)
    if limit < least:
        raise UsageError(
            f"these reads need at least {least // 2**20 + 1}M of memory, but the limit is {limit // 2**20}M"
        )
    free = limit - fixed
    threads = max(1, min(threads, min(free // 2, free - least_index) // per_thread))
    # The packed reads are a mapped file. Where the limit leaves no room for them, the system pages them in and out.
    packed = bases // BASES_PER_PACKED_BYTE
    return Budget(threads, max(free - threads * per_thread - packed, least_index))


def available_bytes() -> int:
    """The machine's memory, or the lowest limit of a container or batch job that this process is in."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        root, name = (
            (CGROUP_ROOT / controllers, "memory.limit_in_bytes") if controllers else (CGROUP_ROOT, "memory.max")
        )
        inner = Path(group.lstrip("/"))
        files = (root / folder / name for folder in (inner, *inner.parents))
        limits += [int(text) for file in files if file.exists() and (text := file.read_text().strip()).isdigit()]
    return min(limits)
