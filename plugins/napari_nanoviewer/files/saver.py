"""Saves the work. Edits that are not yet saved are also kept in the cache, so no way of closing loses them."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from qtpy.QtCore import QCoreApplication, QObject, QTimer, Signal
from qtpy.QtWidgets import QWidget

from nanoviewer.cache import cache_folder
from nanoviewer.errors import NanoviewerError, describe
from nanoviewer.io.output import check_outputs
from nanoviewer.io.workbench_file import SUFFIX, SavedEdit, SavedWork, write_work
from nanoviewer.workflows.saved_edits import SAVED_SETTINGS, saved_edit
from napari_nanoviewer.files.roles import Sources, paths_of, source, with_roles
from napari_nanoviewer.scrubbing.review import Cuts
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs

BACKUP_DELAY_MS = 500


def backup_path(sources: Sources) -> Path:
    """Named for the reads' content, so that it is found again wherever they are opened from."""
    reads = sorted(each.fingerprint for each in with_roles(sources, "reads"))
    return cache_folder("unsaved") / f"{hashlib.sha256(str(reads).encode()).hexdigest()[:24]}{SUFFIX}"


def latest_backup() -> Path | None:
    return max(cache_folder("unsaved").glob(f"*{SUFFIX}"), key=lambda path: path.stat().st_mtime, default=None)


class Saver(QObject):
    changed = Signal()
    reported = Signal(str, bool)  # A message, and whether it is an error.

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self._state = state
        self._saved_edits: Mapping[int, Cuts] = {}
        self._has_backup = False
        self._timer = QTimer(self, singleShot=True, interval=BACKUP_DELAY_MS, timeout=self.back_up)
        QCoreApplication.instance().aboutToQuit.connect(self.back_up)
        state.review.changed.connect(self._schedule)
        state.cut_options.changed.connect(self._schedule)

    @property
    def has_unsaved_edits(self) -> bool:
        return self._state.review.edits != self._saved_edits

    def mark_saved(self, path: Path | None, edits: Mapping[int, Cuts]) -> None:
        """Take these edits to be the ones in this file."""
        self.path, self._saved_edits = path, edits
        self._has_backup = self.has_unsaved_edits  # Such edits came from a backup, which a save must clear.
        self._schedule()

    def edits(self) -> tuple[SavedEdit, ...]:
        scored, edits = self._state.scored.value, self._state.review.edits
        return tuple(saved_edit(scored.store, row, edits[row]) for row in sorted(edits)) if scored else ()

    def save(self, ask_where: bool = False) -> Path | None:
        """The file that was written, or None if the user declined or the writing failed."""
        path = self.path
        if ask_where or path is None:
            path = dialogs.ask_where_to_save(self.parent(), "Save the work", path or f"work{SUFFIX}", f"*{SUFFIX}")
        if path is None:
            return None
        try:
            check_outputs([path], [*self._state.open_files, *paths_of(self._state.sources, "scrubber_model")])
            write_work(path, self._work())
        except (NanoviewerError, OSError) as error:
            self.reported.emit(describe(error), True)
            return None
        self.path, self._saved_edits = path, self._state.review.edits
        self.back_up()
        self.reported.emit(f"Saved {path.name}.", False)
        self.changed.emit()
        return path

    def discard(self, backup: Path) -> None:
        """If its reads are open, their unsaved edits go too, or they would be backed up again."""
        backup.unlink()
        if backup == backup_path(self._state.sources):
            self._state.review.restore(self._saved_edits)

    def back_up(self) -> None:
        self._timer.stop()
        try:
            if self.has_unsaved_edits:
                write_work(backup_path(self._state.sources), self._work())
            elif self._has_backup:
                backup_path(self._state.sources).unlink(missing_ok=True)
            self._has_backup = self.has_unsaved_edits
        except (NanoviewerError, OSError) as error:
            self.reported.emit(f"Unsaved edits cannot be backed up: {describe(error)}", True)

    def _schedule(self) -> None:
        self._timer.start()
        self.changed.emit()

    def _work(self) -> SavedWork:
        state, sources = self._state, self._state.sources
        if (model := state.simulator_model.value) and model.exists():
            sources += (source("simulator_model", model),)
        values = vars(state.cut_options.value) | vars(state.score_options.value or state.next_score_options.value)
        settings = {name: str(values[name]) for name in SAVED_SETTINGS if values[name] is not None}
        return SavedWork(sources, settings, self.edits(), state.selected.value.name if state.selected.value else "")
