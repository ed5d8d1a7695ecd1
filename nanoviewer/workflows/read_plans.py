"""Which reads a simulation makes from a FASTA file."""

import hashlib
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.reads import Read, read_records
from nanoviewer.jobs import Job, Progress
from nanoviewer.simulate.fragments import Fragment, Fragmenter
from nanoviewer.simulate.sequences import check_bases
from nanoviewer.workflows.options.simulate import DEFAULT_READS, SimulateOptions
from nanoviewer.workflows.signal_blocks import PlannedRead

# As NCBI, Unicycler, Canu and others write it.
_SAYS_CIRCULAR = re.compile(r"(?<!not )\b(suggest)?circular\b(?!\s*[=:]\s*\W?(false|no?|0)\b)", re.IGNORECASE)


def whole_reads(fasta: Path, seed: int) -> Iterator[PlannedRead]:
    """A record whose name is a UUID keeps it, so that basecalls and the signal made from them belong together."""
    kept: set[uuid.UUID] = set()
    for number, record in enumerate(_records(fasta)):
        read_id = _read_id(record.sequence, seed, number)
        with suppress(ValueError):
            if (own := uuid.UUID(record.name)) not in kept and str(own) == record.name:
                read_id = record.name
                kept.add(own)
        yield PlannedRead(read_id, record.sequence, f" {Fragment(record.name, 0, len(record.sequence), 1)}")


class Genome:
    """Sequences held in memory, to draw reads from."""

    def __init__(self, options: SimulateOptions, forward_only: bool) -> None:
        self._options, self._forward_only = options, forward_only
        self._contigs: dict[str, bytes] = {}
        self._circular: set[str] = set()

    def load(self, fasta: Path) -> Job[None]:
        for record in _records(fasta):
            if record.name in self._contigs:
                raise DataError(f"{fasta}: two sequences are named {record.name}")
            self._contigs[record.name] = record.sequence.encode()
            if self._options.circular or _SAYS_CIRCULAR.search(record.comment):
                self._circular.add(record.name)
            yield Progress("Reading sequences", len(self._contigs), None, "sequences")

    @property
    def wanted_bases(self) -> int | None:
        coverage = self._options.coverage
        return max(round(coverage * sum(map(len, self._contigs.values()))), 1) if coverage else None

    @property
    def wanted_reads(self) -> int | None:
        return None if self._options.coverage else self._options.reads or DEFAULT_READS

    def reads(self) -> Iterator[PlannedRead]:
        options, sizes = self._options, {name: len(bases) for name, bases in self._contigs.items()}
        lengths = options.mean_length, options.length_spread, min(options.min_length, options.mean_length)
        rng = np.random.default_rng(options.seed)
        fragmenter = Fragmenter(sizes, np.array(list(sizes.values())), *lengths, self._circular, rng)
        wanted_reads, bases_left = self.wanted_reads, self.wanted_bases or np.inf
        for number in range(wanted_reads) if wanted_reads else count():
            fragment = fragmenter.draw()
            if self._forward_only:
                fragment = fragment._replace(strand=1)
            sequence = fragment.template(self._contigs[fragment.contig]).decode()
            yield PlannedRead(_read_id(sequence, options.seed, number), sequence, f" {fragment}")
            bases_left -= len(sequence)
            if bases_left <= 0:
                return


def _records(fasta: Path) -> Iterator[Read]:
    is_empty = True
    for record in read_records(fasta):
        try:
            check_bases(record.sequence)
        except DataError as error:
            raise DataError(f"{fasta}: in {record.name}, {error}") from error
        if record.sequence:
            is_empty = False
            yield record
    if is_empty:
        raise DataError(f"{fasta}: holds no bases")


def _read_id(sequence: str, seed: int, number: int) -> str:
    """It depends on the bases too, so that files made from different genomes with one seed can be merged."""
    digest = hashlib.sha256(f"{seed} {number} {sequence}".upper().replace("U", "T").encode()).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))
