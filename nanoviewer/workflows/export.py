"""Everything that a scrub writes, from scores that are already made."""

from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.output import atomic_output, open_for_writing
from nanoviewer.io.piece_tags import TagCutter
from nanoviewer.io.read_writer import is_gzip_name, output_format, write_blocks, write_chunks
from nanoviewer.jobs import Job, Progress, thread_count
from nanoviewer.scrub.pieces import span_blocks, unique_names
from nanoviewer.scrub.plan import Edits
from nanoviewer.scrub.spans import Spans
from nanoviewer.scrub.summary import summarise
from nanoviewer.scrub.tables import Tables
from nanoviewer.workflows.options.scrub import ScrubOptions
from nanoviewer.workflows.score import ScoredReads

LOW_DEPTH = 4  # Below this, a junction can seldom be told from a place that no other read covers.

Writer = Callable[[BinaryIO, Path], Generator[None, None, None]]


class Export:
    """Files take their names only when `unfinished` closes without an error."""

    def __init__(self, scored: ScoredReads, options: ScrubOptions, edits: Edits | None, unfinished: ExitStack) -> None:
        self.scored, self.options, self.edits, self.unfinished = scored, options, edits, unfinished
        self.store, self.threads = scored.store, thread_count(options.threads)
        self.plan = scored.plan(options, edits)
        self.summary = summarise(scored.scores, self.plan)
        self.renamed = unique_names(self.store, self.plan.spans)
        self.cutter = TagCutter(self.store, options.chemistry)
        self.formats_written: set[str] = set()

    def write(self) -> Job[None]:
        options = self.options
        tables = Tables(self.store, self.scored.scores, self.plan, self.renamed, self.cutter.problems)
        is_csv = options.ledger and ".csv" in map(str.lower, options.ledger.suffixes)
        # The reads come first, because writing them finds the tag problems that the ledger and report list.
        outputs: list[tuple[str, Path | None, Writer]] = [
            ("reads", options.output, partial(self._write_spans, self.plan.pieces)),
            ("rejected reads", options.rejected, partial(self._write_spans, self.plan.removed)),
            ("scores", options.scores, partial(self._write_text, tables.segment_scores())),
            ("ledger", options.ledger, partial(self._write_text, tables.ledger("," if is_csv else "\t"))),
            ("removed spans", options.bed, partial(self._write_text, tables.bed())),
            ("verdicts", options.yacrd, partial(self._write_text, tables.yacrd())),
            ("report", options.report, self._write_report),
        ]
        blocks = sum(1 for _ in self.store.ranges())
        for what, path, writer in outputs:
            if path is None:
                continue
            target = self.unfinished.enter_context(atomic_output(path))
            try:
                with open_for_writing(target) as file, closing(writer(file, path)) as steps:
                    for done, _ in enumerate(steps):
                        yield Progress(f"Writing {what}", min(done, blocks), blocks, "MB")
            except OSError as error:
                if isinstance(error, BrokenPipeError) and path == options.output:
                    raise  # As in any pipeline, this ends the command quietly.
                raise DataError(f"{path}: {error.strerror}") from error

    def notes(self) -> list[str]:
        """What the user should know about the run, beyond its figures."""
        notes = list(self.store.notes)
        if len(self.store) and self.summary["median_depth"] < LOW_DEPTH:
            notes.append(
                f"depth is low (median {self.summary['median_depth']}), so chimeras will be missed; "
                "what could not be judged was kept"
            )
        if self.renamed:
            read, name = next(iter(self.renamed.items()))
            notes.append(f"{len(self.renamed):,} read(s) had a repeated id and were renamed, such as {name}")
        if self.cutter.problems:
            read, problem = next(iter(self.cutter.problems.items()))
            notes.append(
                f"{len(self.cutter.problems):,} cut read(s) came with tags that do not fit their bases; "
                f"the first is {self.store.name(read)}: {problem}"
            )
        if "FASTQ" in self.formats_written and (missing := self.store.reads_without_qualities):
            notes.append(f"{missing:,} read(s) have no qualities, which FASTQ needs, so each base was given Phred 0")
        return notes

    def _write_spans(self, spans: Spans, file: BinaryIO, path: Path) -> Generator[None, None, None]:
        chosen = self.options.output_format.upper()
        if chosen == "AUTO":
            chosen = "FASTA" if self.store.reads_without_qualities == np.count_nonzero(self.store.lengths) else "FASTQ"
        file_format = output_format(path, chosen)
        self.formats_written.add(file_format)
        blocks = span_blocks(self.store, spans, self.renamed, self.cutter)
        return write_blocks(file, blocks, file_format, is_gzip_name(path), self.threads, self.store.sam_header)

    def _write_text(self, chunks: Iterable[bytes], file: BinaryIO, path: Path) -> Generator[None, None, None]:
        return write_chunks(file, chunks, is_gzip_name(path), self.threads)

    def _write_report(self, file: BinaryIO, path: Path) -> Generator[None, None, None]:
        from nanoviewer.workflows.report import report_bytes  # Only a report needs matplotlib.

        is_json = ".json" in map(str.lower, path.suffixes)
        page = yield from report_bytes(self.scored, self.options, self.edits, self.summary, self.notes(), is_json)
        yield from self._write_text([page], file, path)
