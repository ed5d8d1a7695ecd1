"""Every question that the workbench asks."""

from collections.abc import Sequence
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QMessageBox, QWidget


def ask(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """The answer that was chosen, or None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "nanoviewer", question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {box.addButton(answer, QMessageBox.ButtonRole.AcceptRole): answer for answer in answers}
    box.exec()
    return buttons.get(box.clickedButton())


def ask_where_to_save(parent: QWidget, caption: str, suggested: Path | str, file_types: str) -> Path | None:
    """A name typed with no extension gets that of `suggested`."""
    dialog = QFileDialog(parent, caption, str(suggested), file_types)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggested).suffix)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def ask_for_files(parent: QWidget, caption: str) -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, caption)[0]]


def ask_for_folder(parent: QWidget, caption: str) -> list[Path]:
    name = QFileDialog.getExistingDirectory(parent, caption)
    return [Path(name)] if name else []
