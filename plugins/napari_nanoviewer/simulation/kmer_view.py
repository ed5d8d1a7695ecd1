"""The k-mers that the simulator gets most wrong, and the real and simulated current of any one."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyqtgraph as pg
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from nanoviewer.jobs import Job
from nanoviewer.simulate.sequences import kmer_text
from nanoviewer.workflows.options.evaluate_simulator import EvaluateSimulatorOptions
from napari_nanoviewer.files.open_inputs import simulator_inputs
from napari_nanoviewer.simulation.lazy_view import LazyView
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, button, fill, plain_label, row
from napari_nanoviewer.widgets.plots import Plot

if TYPE_CHECKING:
    from nanoviewer.simulate.realism import Realism
    from nanoviewer.workflows.signal_library import SignalLibrary

MOST_SAMPLES, DRAWS = 2_000_000, 2
COLUMNS = {
    "5-mer": "The base that dominates the current, with two on each side",
    "D_KS": "The largest gap between the real and the simulated cumulative distribution, from 0 to 1",
    "Floor": "D_KS between two simulations of the same reads",
    "Samples": "Real samples of this 5-mer",
}
TABLE_WIDTH_PX = 320
_KMER = Qt.ItemDataRole.UserRole


class KmerView(LazyView):
    title = "K-mers"

    def __init__(self, state: State) -> None:
        super().__init__(state, state.signal)
        self.realism: Realism | None = None
        self.summary = plain_label(wrap=False)
        self.table = _make_table()
        self.plot = Plot(state, "Density", "Current (MADs from the read's median)")
        self.plot.setToolTip(as_html("The distributions of the chosen 5-mer's samples, real and simulated"))
        self.plot.setMouseEnabled(x=True, y=False)
        self.plot.add_legend()
        self.curves = [
            self.plot.curve(role, name, stepMode="center", x=[0, 1], y=[0])
            for role, name in (("primary", "real"), ("secondary", "simulated"))
        ]
        body = row(self.table, self.plot, stretch=self.plot)
        self.command_button = button(
            "Show command", "Show and copy the command that gives these figures", self._command
        )
        top = row(self.model_choice, self.summary, self.command_button, stretch=self.summary)
        fill(self, top, body, self.job_bar, stretch=body)
        self.table.currentCellChanged.connect(self._lead_kmer)
        state.kmer.changed.connect(self._show_kmer)

    def clear(self) -> None:
        self.realism = None
        self.table.setRowCount(0)
        self.summary.setText("")
        self._show_kmer(None)

    def refresh(self) -> None:
        if (library := self.state.signal.value) is None:
            self.job_bar.say("Open signal with its basecalls to score the simulator against it.")
        else:
            self.worker.start(partial(_score, library, self.state.simulator_model.value), self._show)

    def _show(self, realism: "Realism") -> None:
        self.realism, ranked = realism, realism.ranked_kmers
        auc = f"; discriminator AUC {realism.discriminator_auc:.2f}" if realism.discriminator_auc else ""
        self.summary.setText(
            f"{len(ranked):,} 5-mers in {realism.reads:,} reads: "
            f"mean D_KS {realism.ks[ranked].mean():.3f}, floor {realism.floor[ranked].mean():.3f}{auc}"
        )
        self.table.setSortingEnabled(False)
        self.table.setRowCount(len(ranked))
        for place, kmer in enumerate(ranked.tolist()):
            scores = (round(float(each[kmer]), 3) for each in (realism.ks, realism.floor))
            for column, value in enumerate((kmer_text(kmer), *scores, int(realism.samples_by_kmer[kmer]))):
                item = QTableWidgetItem()
                item.setData(Qt.ItemDataRole.DisplayRole, value)
                item.setData(_KMER, kmer)
                self.table.setItem(place, column, item)
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
        if self.state.kmer.value is None:
            self.table.setCurrentCell(0, 0)
        self._show_kmer(self.state.kmer.value)

    def _command(self) -> None:
        if (library := self.state.signal.value) is not None:
            model, inputs = self.state.simulator_model.value, simulator_inputs(self.state, library)
            self.job_bar.show_command(
                EvaluateSimulatorOptions(model=model, max_samples=MOST_SAMPLES, draws=DRAWS, **inputs)
            )

    def _lead_kmer(self, place: int, *_: int) -> None:
        if item := self.table.item(place, 0):
            self.state.kmer.set(item.data(_KMER))

    def _show_kmer(self, kmer: int | None) -> None:
        realism = self.realism
        for curve in self.curves:
            curve.setVisible(realism is not None and kmer is not None)
        if realism is None or kmer is None:
            self.plot.set_caption(None)
            return
        from nanoviewer.simulate.realism import LEVEL_EDGES  # The worker has loaded it.

        for curve, densities in zip(self.curves, realism.level_densities, strict=True):
            curve.setData(LEVEL_EDGES, densities[kmer], stepMode="center")
        self.plot.setXRange(*realism.level_range(kmer))
        self.plot.enableAutoRange(pg.ViewBox.YAxis)
        listed = self.table.findItems(kmer_text(kmer), Qt.MatchFlag.MatchExactly)
        score = f"D_KS {realism.ks[kmer]:.3f}" if listed else "too few to score"
        self.plot.set_caption(f"{kmer_text(kmer)}: {realism.samples_by_kmer[kmer]:,} samples, {score}")
        if not listed:
            self.table.setCurrentCell(-1, -1)
        elif listed[0].row() != self.table.currentRow():
            self.table.setCurrentItem(listed[0])
            self.table.scrollToItem(listed[0])


def _make_table() -> QTableWidget:
    table = QTableWidget(0, len(COLUMNS))
    table.setToolTip(as_html("Click a 5-mer for its distributions, or a heading to sort"))
    for column, (name, meaning) in enumerate(COLUMNS.items()):
        heading = QTableWidgetItem(name)
        heading.setToolTip(as_html(meaning))
        table.setHorizontalHeaderItem(column, heading)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(20)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    table.setFixedWidth(TABLE_WIDTH_PX)
    return table


def _score(library: "SignalLibrary", model: Path | None) -> Job["Realism"]:
    from nanoviewer.simulate.realism import measure_realism
    from nanoviewer.workflows.evaluate_simulator import traces_to_score
    from nanoviewer.workflows.real_traces import first_read, simulator_for

    simulator = simulator_for(first_read(library), model, library.chemistry)
    traces, _ = yield from traces_to_score(library, simulator, MOST_SAMPLES)
    return (yield from measure_realism(simulator, traces, DRAWS, seed=0))
