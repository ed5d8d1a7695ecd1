"""The whole run at a glance: its reads, what each cutoff would keep, and why cuts were made."""

from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QWidget

from napari_nanoviewer.browsing.lasso_plot import LassoPlot
from napari_nanoviewer.browsing.listed_export import FILE_TYPES, export_listed
from napari_nanoviewer.browsing.reasons_plot import ReasonsPlot
from napari_nanoviewer.browsing.sweep_plot import SweepPlot
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import button, fill, plain_label, row
from napari_nanoviewer.widgets.job_bar import JobBar


class Overview(QWidget):
    title = "Overview"

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.scatter, self.sweep, self.reasons = LassoPlot(state), SweepPlot(state), ReasonsPlot(state)
        self.job_bar = JobBar(state)
        self.clear_button = button("List all", "Clear the lasso and the filter", self._list_all)
        self.export_button = button(
            "Export listed…", "Write the reads that the table lists, unscrubbed, or their rows as TSV", self._export
        )
        self._hint = plain_label(wrap=False)
        self._plots = row(self.scatter, self.sweep, self.reasons)
        room = row(self._plots)
        fill(
            self,
            room,
            row(self.clear_button, self.export_button, self._hint, stretch=self._hint),
            self.job_bar,
            stretch=room,
        )
        state.outcome.changed.connect(self._refresh)
        state.colours.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        state = self._state
        if not self.isVisible():
            return
        self._plots.setVisible(state.outcome.value is not None)
        self._hint.setText(
            "Drag round reads to list only those." if state.outcome.value else "Open reads to see their overview."
        )
        self.reasons.refresh()
        self.sweep.refresh()

    def _list_all(self) -> None:
        self._state.lasso.set(None)
        self._state.query.set("")

    def _export(self) -> None:
        state = self._state
        if path := dialogs.ask_where_to_save(self, "Export the listed reads", "listed.fastq", FILE_TYPES):
            store = state.scored.value.store if state.scored.value else None
            job = export_listed(path, state.table.value, state.listed.value, store, state.open_files)
            self.job_bar.worker.start(lambda: job, lambda n: self.job_bar.say(f"Wrote {n:,} reads to {path.name}."))
