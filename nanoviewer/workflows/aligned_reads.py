"""Every read of some files with its alignment, made where needed, and a count of those left out."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from nanoviewer.errors import DataError, UsageError, describe, printable
from nanoviewer.io.paths import Paths, as_paths
from nanoviewer.io.signal_records import SignalAlignment, SignalRead
from nanoviewer.jobs import map_in_order, thread_count
from nanoviewer.signal import MIN_FIT_SCORE
from nanoviewer.signal.regions import Region
from nanoviewer.signal.squiggle import DAMAGED, NO_LEVELS, Mode, Squiggle
from nanoviewer.workflows.signal_library import SignalLibrary, open_library

Product = TypeVar("Product")
# Short reads are handed to the threads several at a time.
_BATCH_SAMPLES = 200_000


@dataclass
class Tally:
    """`examples` names the first read of each kind in `left_out`, with its cause."""

    aligned: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return self.aligned + self.left_out.total()

    def lines(self) -> list[str]:
        return [
            f"left out {count:,} of {self.total:,} reads: {kind} ({self.examples[kind]})"
            for kind, count in self.left_out.most_common()
        ]

    def require_reads(self) -> None:
        if self.total and not self.aligned:
            raise DataError(f"no read could be aligned; {self.lines()[0]}")


def each_aligned(
    library: SignalLibrary,
    names: Sequence[str],
    finish: Callable[[Squiggle, SignalAlignment], Product],
    tally: Tally,
    *,
    mode: Mode,
    threads: int | None = None,
    region: Region | None = None,
    min_fit: float = MIN_FIT_SCORE,
) -> Generator[Product | None, None, None]:
    """What `finish` makes of each read, in order, or None for a read that is left out. It runs on the threads."""

    def work(name: str) -> tuple[Product | None, str | None, str]:
        try:
            squiggle = library.open(name, mode, region, min_fit)
        except DataError as error:
            return None, DAMAGED, describe(error)
        if squiggle.problem_kind == NO_LEVELS:
            raise UsageError(f"read {name}: {squiggle.problem}")
        if not squiggle.alignment:
            return None, squiggle.problem_kind, printable(f"{name}: {squiggle.problem}")
        return finish(squiggle, squiggle.alignment), None, ""

    batches = map_in_order(lambda batch: list(map(work, batch)), _batches(library, names), thread_count(threads))
    with closing(batches):
        for batch in batches:
            for product, kind, example in batch:
                if kind:
                    tally.left_out[kind] += 1
                    tally.examples.setdefault(kind, example)
                else:
                    tally.aligned += 1
                yield product


def _batches(library: SignalLibrary, names: Sequence[str]) -> Iterator[list[str]]:
    batch, samples = [], 0
    for name in names:
        file, row = library.signal.locate(library.signal_id_of(name))
        batch.append(name)
        samples += int(file.sample_counts[row]) + 1000
        if samples >= _BATCH_SAMPLES:
            yield batch
            batch, samples = [], 0
    yield batch


class AlignedReads:
    """Iterate for (read, alignment) pairs.

    Tombo tables, `ss` tags and eventalign rows are used as they are, unless `realign` is set. Other reads are
    aligned, to the reference if a FASTA or MD tags give one. With no level model, moves are used as they are.
    """

    def __init__(
        self,
        signal_paths: Paths,
        other_paths: Paths = (),
        *,
        reference: str | Path | None = None,
        chemistry: str | None = None,
        levels: str | Path | None = None,
        realign: bool = False,
        threads: int | None = None,
    ) -> None:
        self.library = open_library([*as_paths(signal_paths), *as_paths(other_paths)], reference, chemistry, levels)
        self.tally = Tally()
        self._mode: Mode = "best" if not realign else "reference" if self.library.reference else "basecalls"
        self._threads = threads

    def __len__(self) -> int:
        """The reads that will be tried."""
        return len(self.library)

    def __iter__(self) -> Generator[tuple[SignalRead, SignalAlignment], None, None]:
        self.tally = Tally()
        library = self.library
        pairs = each_aligned(library, library.read_ids, _pair, self.tally, mode=self._mode, threads=self._threads)
        with closing(pairs):
            yield from filter(None, pairs)
        self.tally.require_reads()


def _pair(squiggle: Squiggle, alignment: SignalAlignment) -> tuple[SignalRead, SignalAlignment]:
    return squiggle.read, alignment
