"""Saving a signal view as a figure, or its numbers as a table."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QPushButton

from nanoviewer.io.output import check_outputs
from nanoviewer.jobs import Job
from nanoviewer.workflows.options.base import Options
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import menu_button
from napari_nanoviewer.widgets.job_bar import JobBar

# What is in view: a name for its file, and the job that writes it to a path.
Export = tuple[str, Callable[[Path], Job[Path]]]
FORMATS = {".svg": "Figure as SVG", ".png": "Figure as PNG", ".tsv": "Per-base values as TSV"}
NOTHING_YET = "There is nothing to export yet."


def export_button(
    state: State,
    job_bar: JobBar,
    prepare: Callable[[], Export | None],
    command: Callable[[], Options | None],
) -> QPushButton:
    def export(suffix: str) -> None:
        prepared = prepare()
        if not prepared:
            job_bar.show_error(NOTHING_YET)
            return
        name, write = prepared
        # Read names and contigs may hold slashes.
        suggested = re.sub(r"[^\w-]", "_", name)[:100] + suffix
        if path := dialogs.ask_where_to_save(job_bar, "Export what is in view", suggested, f"*{suffix}"):
            inputs = state.open_files

            def checked_write() -> Job[Path]:
                check_outputs([path], inputs)
                return write(path)

            job_bar.worker.start(checked_write, lambda written: job_bar.say(f"Wrote {written.name}."))

    def show_command() -> None:
        if options := command():
            job_bar.show_command(options)
        else:
            job_bar.show_error(NOTHING_YET)

    actions: dict[str, Callable[[], object]] = {
        f"{label}…": partial(export, suffix) for suffix, label in FORMATS.items()
    }
    actions["Show command"] = show_command
    return menu_button("Export", "Save the stretch in view as a figure, or its values as a table", actions)
