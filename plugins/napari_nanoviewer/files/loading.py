"""The jobs that open signal and score reads. They need no Qt, and import their heavy parts only when run."""

import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from nanoviewer.io.workbench_file import SavedEdit
from nanoviewer.jobs import Job, Progress
from nanoviewer.workflows.options.score import CutOptions, ScoreOptions
from nanoviewer.workflows.saved_edits import match_edits
from napari_nanoviewer.browsing.read_table import ReadTable, build_table
from napari_nanoviewer.files.roles import Sources, path_of, paths_of, source, without_roles
from napari_nanoviewer.scrubbing.planner import Outcome, outcome_of
from napari_nanoviewer.scrubbing.review import Cuts

if TYPE_CHECKING:
    from nanoviewer.workflows.score import ScoredReads
    from nanoviewer.workflows.signal_library import SignalLibrary


@dataclass(frozen=True)
class Loaded:
    """`unmatched` names the saved edits that fit none of these reads."""

    sources: Sources
    table: ReadTable
    signal: "SignalLibrary | None"
    scored: "ScoredReads | None" = None
    options: ScoreOptions | None = None
    outcome: Outcome | None = None
    edits: Mapping[int, Cuts] = field(default_factory=dict)
    unmatched: Sequence[str] = ()


def opening_signal(sources: Sources, scored: "ScoredReads | None") -> Job[Loaded]:
    library = None
    if paths_of(sources, "signal"):
        yield Progress("Opening the signal")
        from nanoviewer.workflows.signal_library import opening_library

        reference = path_of(sources, "reference")
        library = yield from opening_library(paths_of(sources, "signal", "reads", "alignments"), reference)
        # A job may outlive the library's time on screen, so its files are closed with its last user.
        for part in (library.signal, library.index):
            weakref.finalize(library, part.close)
    return Loaded(sources, _table(scored, library), library, scored)


def scoring(
    sources: Sources,
    library: "SignalLibrary | None",
    options: ScoreOptions,
    cut_options: CutOptions,
    saved_edits: Sequence[SavedEdit],
) -> Job[Loaded]:
    yield Progress("Loading the scrubber")
    from nanoviewer.workflows.score import score_reads

    scored = yield from score_reads(options, keep=True)
    weakref.finalize(scored, scored.folder.close, keep=True)
    yield Progress("Listing the reads")
    sources = without_roles(sources, "scrubber_model")
    if options.model:
        sources += (source("scrubber_model", options.model.absolute()),)
    edits, unmatched = match_edits(saved_edits, scored.store)
    outcome = outcome_of(scored, cut_options, edits)
    table = _table(scored, library).with_cuts(outcome.plan.removed)
    if len(scored.store):
        scored.pileup(0)  # Loads the kernels, so that the first click is as quick as the rest.
    return Loaded(sources, table, library, scored, options, outcome, edits, unmatched)


def making_sample() -> Job[list[Path]]:
    """Simulated reads, their reference, and the signal that they were called from."""
    yield Progress("Making the sample")
    from nanoviewer.workflows.sample_data import make_sample_data, sample_reads
    from nanoviewer.workflows.sample_signal import write_sample_signal

    sample = yield from make_sample_data()
    signal, alignments = (sample.reads.with_name(f"simulated_signal.{suffix}") for suffix in ("pod5", "paf"))
    if not (signal.exists() and alignments.exists()):
        yield from write_sample_signal(sample_reads(), signal, alignments)
    return [*sample, signal, alignments]


def _table(scored: "ScoredReads | None", library: "SignalLibrary | None") -> ReadTable:
    if library is None:
        return build_table(scored)
    return build_table(scored, library.read_ids, library.sample_counts, library.base_counts)
