"""Open and Save, the names of what is open, and the progress of opening."""

from collections.abc import Callable

from qtpy.QtWidgets import QWidget

from napari_nanoviewer.files.opener import Opener
from napari_nanoviewer.files.roles import DATA_ROLES, with_roles
from napari_nanoviewer.files.saver import Saver
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import as_html, button, fill, menu_button, plain_label, row
from napari_nanoviewer.widgets.job_bar import JobBar

SHOWN_LINES = 8


class FilesBar(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.job_bar = JobBar(state)
        self.saver = Saver(state, self)
        self.opener = Opener(state, self.saver, self.job_bar)
        entries: dict[str, Callable[[], object]] = {
            "Open files or saved work…": self.choose_files,
            "Open a run folder…": self.choose_folder,
            "Open a reference…": self._choose_reference,
            "Open the simulated sample": self.opener.open_sample,
            "Save the work as…": lambda: self.saver.save(ask_where=True),
            "Close all files": self.opener.close_all,
        }
        self.menu_button = menu_button("File", "Open reads, signal or saved work, or save under a new name", entries)
        self.save_button = button("Save", "Save the inputs' names, the models, settings and edits", self.saver.save)
        self.names = plain_label(wrap=False)
        self.notes_button = button("", "Show what was left out on opening, and why", self._toggle_notes)
        controls = row(self.menu_button, self.save_button, self.names, self.notes_button, stretch=self.names)
        fill(self, controls, self.job_bar)
        state.notes.changed.connect(self._refresh)
        self.saver.reported.connect(self.job_bar.say)
        self.saver.changed.connect(self._refresh)
        state.inputs.changed.connect(self._refresh)
        self._refresh()

    def choose_files(self) -> None:
        self.opener.open(dialogs.ask_for_files(self, "Open reads, signal or saved work"))

    def choose_folder(self) -> None:
        self.opener.open(dialogs.ask_for_folder(self, "Open a run folder"))

    def _choose_reference(self) -> None:
        if chosen := dialogs.ask_for_files(self, "Open a reference (FASTA)"):
            self.opener.open_reference(chosen[0])

    def _toggle_notes(self) -> None:
        text = "\n".join(self._state.notes.value[:SHOWN_LINES])
        self.job_bar.say("" if self.job_bar.message.text() == text else text)

    def _refresh(self) -> None:
        self.notes_button.setText(f"⚠ Notes ({len(self._state.notes.value):,})")
        self.notes_button.setVisible(bool(self._state.notes.value))
        sources = with_roles(self._state.sources, *DATA_ROLES)
        self.save_button.setEnabled(bool(sources))
        self.save_button.setText("Save •" if self.saver.has_unsaved_edits else "Save")
        if self.saver.has_unsaved_edits and self.job_bar.message.text().startswith("Saved"):
            self.job_bar.say("")
        self.names.setText(", ".join(path.name for path in self._state.inputs.value))
        self.names.setToolTip("<br>".join(as_html(f"{each.role}: {each.path}") for each in sources[:SHOWN_LINES]))
