"""Opens inputs and saved work in the background. What was open stays until something can replace it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qtpy.QtCore import QObject, QTimer

from nanoviewer import __version__
from nanoviewer.errors import NanoviewerError, describe
from nanoviewer.io.workbench_file import SUFFIX, SavedWork, read_work
from nanoviewer.workflows.options.score import CutOptions
from nanoviewer.workflows.saved_edits import SAVED_SETTINGS
from napari_nanoviewer.files import loading, relocation
from napari_nanoviewer.files.loading import Loaded
from napari_nanoviewer.files.roles import (
    DATA_ROLES,
    Sources,
    joined,
    path_of,
    paths_of,
    sort_dropped,
    source,
    with_roles,
    without_roles,
)
from napari_nanoviewer.files.saver import Saver, backup_path
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.form import SomeOptions
from napari_nanoviewer.widgets.job_bar import JobBar

ONE_DROP_S = 0.5
RESTORE, DISCARD = "Restore them", "Discard them"


class Opener(QObject):
    def __init__(self, state: State, saver: Saver, job_bar: JobBar) -> None:
        super().__init__(job_bar)
        self._state, self._saver, self._job_bar, self._worker = state, saver, job_bar, job_bar.worker
        self._dropped: list[Path] = []
        self._dropped_on: Sources = ()
        self._dropped_at = 0.0
        self._opening: Sources = ()
        self._timer = QTimer(self, singleShot=True, interval=0, timeout=self._open_dropped)
        state.scoring_requested.connect(self._score_again)

    def open(self, paths: Sequence[Path]) -> None:
        """napari hands over the files of one drop one by one, so paths that come close together are opened together."""
        is_busy = self._timer.isActive() or self._worker.busy
        if not is_busy or time.monotonic() - self._dropped_at > ONE_DROP_S:
            self._dropped, self._dropped_on = [], self._already_open()
        self._dropped, self._dropped_at = [*self._dropped, *paths], time.monotonic()
        self._timer.start()

    def open_sample(self) -> None:
        self._worker.start(loading.making_sample, lambda paths: self._sort(paths, ()))

    def open_reference(self, path: Path) -> None:
        already_open = self._already_open()
        self._worker.call(lambda: joined(already_open, (source("reference", path),)), self._load)

    def close_all(self) -> None:
        self._load(())

    def _already_open(self) -> Sources:
        return self._opening if self._worker.busy and self._opening else self._state.sources

    def _open_dropped(self) -> None:
        paths = self._dropped
        if saved := next((path for path in paths if path.suffix.lower() == SUFFIX), None):
            self._worker.call(lambda: relocation.read_and_check(saved), lambda read: self._reopen(saved, *read))
        elif paths:
            self._sort(paths, self._dropped_on)

    def _sort(self, paths: Sequence[Path], already_open: Sources) -> None:
        self._worker.call(lambda: sort_dropped(paths, already_open), self._load)

    def _reopen(self, path: Path, saved: SavedWork, fingerprints: dict[Path, str | None]) -> None:
        if (work := relocation.relocated(self._job_bar, saved, fingerprints)) is None:
            return
        sources = without_roles(work.inputs, "simulator_model")
        self._load(sources, work, None if path == backup_path(saved.inputs) else path)

    def _load(self, sources: Sources, work: SavedWork | None = None, saved_at: Path | None = None) -> None:
        """Signal opens first, so that it can be looked at while the reads are scored."""
        self._opening = sources
        self._saver.back_up()
        reads = with_roles(sources, "reads")
        has_same_reads = work is None and reads == with_roles(self._state.sources, "reads")
        kept = self._state.scored.value if has_same_reads else None

        def go_on(opened: Loaded) -> None:
            if kept:
                self._add_to_open_reads(opened)
                return
            if opened.signal is not None or not reads:
                self._show(opened, work or SavedWork(), None if reads else saved_at)
            if reads:
                self._score(opened, work, saved_at)

        self._worker.start(lambda: loading.opening_signal(sources, kept), go_on)

    def _score(self, opened: Loaded, saved: SavedWork | None, saved_at: Path | None) -> None:
        try:
            work = saved
            is_backup = saved is not None and saved_at is None
            if not is_backup and (backup := backup_path(opened.sources)).exists():
                unsaved = read_work(backup)
                question = f"These reads have unsaved edits from before, on {len(unsaved.edits):,} read(s)."
                if (answer := dialogs.ask(self._job_bar, question, [RESTORE, DISCARD])) is None:
                    return
                if answer == DISCARD:
                    self._saver.discard(backup)
                work = unsaved if answer == RESTORE else saved
            options, cut_options = self._state.next_score_options.value, CutOptions()
            if work:
                model = path_of(work.inputs, "scrubber_model")
                options, cut_options = replace(_as_saved(options, work), model=model), _as_saved(cut_options, work)
        except (NanoviewerError, OSError) as error:
            self._job_bar.show_error(describe(error))
            return
        options = replace(options, reads=paths_of(opened.sources, "reads"))
        edits = work.edits if work else ()

        def show(loaded: Loaded) -> None:
            self._state.next_score_options.set(options)
            self._state.cut_options.set(cut_options)
            # A file whose edits no longer all fit is not saved over unasked.
            self._show(loaded, work or SavedWork(), None if loaded.unmatched else saved_at, is_saved=work is saved)

        self._worker.start(lambda: loading.scoring(opened.sources, opened.signal, options, cut_options, edits), show)

    def _score_again(self) -> None:
        sources, library, cut_options = self._state.sources, self._state.signal.value, self._state.cut_options.value
        if reads := paths_of(sources, "reads"):
            options, edits = replace(self._state.next_score_options.value, reads=reads), self._saver.edits()
            self._worker.start(lambda: loading.scoring(sources, library, options, cut_options, edits), self._rescored)

    def _rescored(self, loaded: Loaded) -> None:
        edits = self._state.review.edits  # These may be newer than the job.
        is_same_store = loaded.table.names == self._state.table.value.names and not loaded.unmatched
        self._publish(loaded)
        self._state.review.restore(edits if is_same_store else loaded.edits)

    def _add_to_open_reads(self, opened: Loaded) -> None:
        """The scores stay, and with them the model and the options that made them."""
        outcome, options = self._state.outcome.value, self._state.score_options.value
        sources = joined(opened.sources, with_roles(self._state.sources, "scrubber_model"))
        table = opened.table.with_cuts(outcome.plan.removed) if outcome else opened.table
        self._publish(replace(opened, sources=sources, table=table, options=options, outcome=outcome))

    def _show(self, loaded: Loaded, work: SavedWork, saved_at: Path | None, is_saved: bool = True) -> None:
        """Replace what is open."""
        self._saver.back_up()
        self._state.review.restore({})
        self._state.query.set("")
        self._publish(loaded, work.selected)
        self._state.review.restore(loaded.edits)
        self._saver.mark_saved(saved_at, loaded.edits if saved_at and is_saved else {})
        if work.saved_by != __version__:
            note = f"saved by nanoviewer {work.saved_by}, whose model may have cut the unreviewed reads differently"
            self._state.notes.set((note, *self._state.notes.value))
        if model := path_of(work.inputs, "simulator_model"):
            self._state.simulator_model.set(model)

    def _publish(self, loaded: Loaded, wanted: str = "") -> None:
        state, table = self._state, loaded.table
        was_selected, was_in_view = state.selected.value, (state.span.start, state.span.end)
        state.clear_selection()
        state.sources = loaded.sources
        state.lasso.set(None)
        state.table.set(table)
        state.score_options.set(loaded.options)
        state.scored.set(loaded.scored)
        state.outcome.set(loaded.outcome)
        state.reference.set(path_of(loaded.sources, "reference"))
        state.inputs.set(paths_of(loaded.sources, *DATA_ROLES))
        state.signal.set(loaded.signal)
        if was_selected and wanted in ("", was_selected.name) and table.row_of(was_selected.name) is not None:
            state.select(was_selected.name, focus=was_in_view)
        elif len(table):
            row = table.row_of(wanted) if wanted else None
            row = table.first_complete_row() if row is None else row
            state.select(table.names[row], row)
        read_notes = loaded.scored.store.notes if loaded.scored else ()
        state.notes.set((*read_notes, *(loaded.signal.notes if loaded.signal is not None else ())))
        if loaded.unmatched:
            self._job_bar.show_error(f"{len(loaded.unmatched):,} edit(s) fit none of these reads and were left out.")


def _as_saved(options: SomeOptions, work: SavedWork) -> SomeOptions:
    saved = (each for each in options.declared() if each.name in SAVED_SETTINGS)
    return replace(options, **{each.name: work.settings.get(each.name, each.default) for each in saved})
