"""Align raw signal to bases, and write the result with `ss` tags."""

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nanoviewer.errors import DataError, UsageError
from nanoviewer.io.file_kinds import file_kind, files_in, is_signal_file
from nanoviewer.io.output import atomic_output, check_outputs, open_for_writing
from nanoviewer.io.read_block import to_bytes
from nanoviewer.io.read_writer import is_gzip_name, write_chunks
from nanoviewer.io.signal_records import SignalAlignment
from nanoviewer.io.ss_writer import paf_row, sam_header, sam_record, write_bam
from nanoviewer.jobs import Job, Progress, thread_count
from nanoviewer.signal.level_fit import LevelFit
from nanoviewer.signal.normalisation import base_means, matched_scaling
from nanoviewer.signal.squiggle import Mode, Squiggle
from nanoviewer.workflows.aligned_reads import Tally, each_aligned
from nanoviewer.workflows.options.align import AlignOptions
from nanoviewer.workflows.signal_library import opening_library


@dataclass(frozen=True)
class AlignResult:
    tally: Tally
    median_fit_score: float
    notes: list[str]

    @property
    def summary(self) -> str:
        tally = self.tally
        return f"Aligned {tally.aligned:,} of {tally.total:,} reads; median fit score {self.median_fit_score:.3f}."


def align(options: AlignOptions) -> Job[AlignResult]:
    outputs = options.paths("output")
    check_outputs(outputs, options.paths("input"))
    # Basecalls that are named stand in for any that lie in the folders of signal.
    paths = [*files_in(options.signal, is_signal_file), *options.basecalls] if options.basecalls else options.signal
    library = yield from opening_library(paths, options.reference, options.chemistry, options.levels)
    to_reference = options.to == "reference" or (options.to == "auto" and options.reference is not None)
    mode: Mode = "reference" if to_reference else "basecalls"
    is_bam = options.output.suffix.lower() == ".bam"
    contig_lengths = library.contig_lengths if to_reference else {}
    threads = thread_count(options.threads)
    tally, scores = Tally(), []
    fits: dict[str | None, LevelFit] = {}

    def finish(squiggle: Squiggle, alignment: SignalAlignment) -> tuple[Squiggle, SignalAlignment, str]:
        return squiggle, alignment, _as_text(squiggle, alignment, is_bam, contig_lengths)

    def texts() -> Generator[str, None, None]:
        results = each_aligned(
            library, library.read_ids, finish, tally, mode=mode, threads=threads, min_fit=options.min_fit
        )
        with closing(results):
            for result in results:
                if result:
                    squiggle, alignment, _ = result
                    scores.append(alignment.fit_score or 0)
                    if options.fit_levels and squiggle.model:
                        chemistry = squiggle.read.chemistry
                        fits[chemistry] = fits.get(chemistry) or LevelFit(squiggle.model)
                        fits[chemistry].add(squiggle.read, alignment)
                yield result[2] if result else ""

    with library:
        check_outputs(outputs, (path for path in library.paths if file_kind(path) != "alignment"))
        with atomic_output(options.output) as path, closing(texts()) as records:
            if is_bam:
                header = sam_header(contig_lengths, list(library.index.read_group_lines.values()))
                steps = write_bam(path, header, records, threads)
            else:
                steps = _write_paf(path, records, is_gzip_name(options.output))
            with closing(steps):
                for _ in steps:
                    yield Progress("Aligning", tally.total, len(library), "reads")
            tally.require_reads()
            if options.fit_levels:
                _save_levels(fits, options.fit_levels)
    return AlignResult(tally, float(np.median(scores or [0])), [*library.notes, *tally.lines()])


def _as_text(squiggle: Squiggle, alignment: SignalAlignment, is_bam: bool, contig_lengths: Mapping[str, int]) -> str:
    tags = []
    if (model := squiggle.model) and model.mean_pa and model.sd_pa:
        # As in f5c: the read's pA are sc times the model's pA, plus sh.
        current = squiggle.read.to_pa(base_means(squiggle.read.counts, alignment))
        scaling = matched_scaling(current, model.mean_pa + model.sd_pa * model.expected(alignment.sequence))
        tags = [f"sc:f:{scaling.scale:.4f}", f"sh:f:{scaling.shift:.3f}"]
    basecall = squiggle.basecall
    if is_bam:
        if not basecall:
            raise UsageError(f"read {squiggle.read_id} has no basecalls for a BAM record; write PAF")
        return sam_record(alignment, basecall, tags)
    if alignment.placement and alignment.is_on_reference:
        target_length = contig_lengths.get(alignment.placement.contig)
    else:
        target_length = len(basecall.read.sequence) if basecall else None
    return paf_row(alignment, len(squiggle.read.counts), target_length, tags)


def _write_paf(path: Path, rows: Iterable[str], gzip: bool) -> Generator[None, None, None]:
    with open_for_writing(path) as file:
        yield from write_chunks(file, map(to_bytes, rows), gzip, 1)


def _save_levels(fits: Mapping[str | None, LevelFit], path: Path) -> None:
    if len(fits) != 1:
        raise DataError(f"levels are fitted to reads of one chemistry, and these are of {len(fits)}")
    ((chemistry, fit),) = fits.items()
    fit.model(chemistry).save(path)
