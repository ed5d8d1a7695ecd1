"""The Signal view: the selected read's current, with its bases."""

from pathlib import Path

import numpy as np
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QWidget

from nanoviewer.chemistry import CHEMISTRIES
from nanoviewer.figures.squiggle import SquiggleFigure, View
from nanoviewer.jobs import Job
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.workflows.options.plot import ALIGNMENT_MODES, PlotOptions
from napari_nanoviewer.files.open_inputs import plot_options
from napari_nanoviewer.scene import Strip
from napari_nanoviewer.squiggle.choices import choice
from napari_nanoviewer.squiggle.exporting import Export, export_button
from napari_nanoviewer.squiggle.metadata_window import MetadataWindow
from napari_nanoviewer.squiggle.overview_strip import OverviewStrip
from napari_nanoviewer.squiggle.signal_search import SignalSearch
from napari_nanoviewer.squiggle.strips import read_strips
from napari_nanoviewer.squiggle.trace_plot import TracePlot
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import fill, menu_button, plain_label, row
from napari_nanoviewer.widgets.job_bar import JobBar
from napari_nanoviewer.worker import Worker

# If aligning takes longer than this, the bare signal is shown meanwhile.
_PREVIEW_AFTER_MS = 200


class SignalView(QWidget):
    title = "Signal"

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.plot = TracePlot(state)
        self.overview = OverviewStrip(self.plot)
        self.job_bar = JobBar(state)
        self.caption = plain_label(wrap=False)
        self.search = SignalSearch(self.plot, self.caption, self.job_bar)
        self.metadata = MetadataWindow(self)
        self.units = choice(
            {"pA": False, "Normalised": True}, "Current in pA, or in standard deviations", self._restyle
        )
        self.axis = choice({"Time": False, "Bases": True}, "Time in seconds, or one width for each base", self._restyle)
        self.alignment = choice(
            {"As given": "given", "To basecalls": "basecalls", "To reference": "reference"},
            "Show the table that came with the read, or align its signal afresh",
            self.load,
        )
        self.chemistry = choice(
            {"Chemistry…": None, **{name: name for name in CHEMISTRIES}},
            "The file does not say which pore made this read. Choose it to see expected levels, and to align.",
            self._use_chemistry,
        )
        more = {"Run metadata": self.metadata.show, "Use a table of levels…": self.choose_levels}
        self.more_button = menu_button("More", "The run's metadata, and other k-mer levels", more)
        self.export_button = export_button(state, self.job_bar, self._export, self._command)
        controls = (self.chemistry, self.alignment, self.axis, self.units, self.more_button, self.export_button)
        top = row(self.search.box, self.caption, *controls, stretch=self.caption)
        fill(self, top, self.job_bar, self.plot, self.overview, stretch=self.plot)
        self.layout().setSpacing(1)
        self.chemistry.hide()

        self._loader, self._previewer = Worker(self), Worker(self)
        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_AFTER_MS, timeout=self._preview)
        self._loader.failed.connect(self._fail)
        state.signal.changed.connect(self._take_library)
        state.selected.changed.connect(self._take_selection)
        self._take_selection()

    def load(self) -> None:
        """Fetch the selected read, as the controls ask for it."""
        library, selected, mode = self.state.signal.value, self.state.selected.value, self.alignment.currentData()
        if library is None or not selected or selected.name not in library:
            self._loader.abandon()
            self._preview_timer.stop()
            hint = "Select a read." if not selected else "This read has no signal in the open files."
            self.caption.setText("Open POD5, FAST5, SLOW5 or BLOW5 files to see signal." if library is None else hint)
            return

        def prepare() -> tuple[SquiggleFigure, list[Strip]]:
            figure = SquiggleFigure(library.open(selected.name, ALIGNMENT_MODES[mode]))
            return figure, read_strips(figure)

        self.caption.setText("Loading…")
        self._loader.call(prepare, lambda loaded: self._show(*loaded))
        self._preview_timer.start()

    def choose_levels(self) -> None:
        library = self.state.signal.value
        if library is not None and (paths := dialogs.ask_for_files(self, "Choose a table of k-mer levels, or a model")):
            self.job_bar.worker.call(lambda: library.use_levels(paths[0]), lambda _: self.load())

    def _use_chemistry(self) -> None:
        if self.state.signal.value is not None:
            self.state.signal.value.chemistry = self.chemistry.currentData()
            self.load()

    def _take_library(self) -> None:
        self.chemistry.setCurrentIndex(0)
        self._take_selection()

    def _take_selection(self) -> None:
        self._previewer.abandon()
        self._show(None, [])
        self.load()

    def _preview(self) -> None:
        library, selected = self.state.signal.value, self.state.selected.value
        if library is None or not selected or not self._loader.busy or self.plot.figure:
            return

        def bare() -> SquiggleFigure:
            read = library.signal.read(library.signal_id_of(selected.name))
            return SquiggleFigure(Squiggle(selected.name, read, (0, len(read.counts))))

        def show(figure: SquiggleFigure) -> None:
            if self._loader.busy:
                self._draw(figure)
                self.caption.setText("Aligning…")

        self._previewer.call(bare, show)

    def _show(self, figure: SquiggleFigure | None, strips: list[Strip]) -> None:
        state, squiggle = self.state, figure.squiggle if figure else None
        self._draw(figure)
        self.caption.setText(figure.caption if figure else "")
        self.job_bar.say((figure and figure.warning) or "", is_error=bool(squiggle and squiggle.basecall))
        if squiggle:
            self.chemistry.setVisible(not squiggle.read.chemistry or bool(self.chemistry.currentData()))
        self.metadata.set_read(squiggle)
        if figure and figure.values and state.span.limits != (0, figure.read_length):
            state.span.reset(0, figure.read_length)
            if state.selected.value and state.selected.value.focus:
                state.span.set(*state.selected.value.focus)
        self.plot.follow_span()
        state.read_scene.set_strips("signal", strips)
        state.squiggle.set(squiggle)

    def _fail(self, message: str) -> None:
        self._show(None, [])
        self.job_bar.show_error(message)

    def _draw(self, figure: SquiggleFigure | None) -> None:
        self.plot.show_read(figure, View(self.axis.currentData(), self.units.currentData()))
        self.overview.refresh()

    def _restyle(self) -> None:
        """Change the axes, and keep the same samples in view."""
        plot = self.plot
        if figure := plot.figure:
            samples = figure.to_samples(np.array(plot.x_range), plot.view)
            self._draw(figure)
            plot.go_to(*figure.from_samples(samples, plot.view))

    def _command(self) -> PlotOptions | None:
        figure, view, library = self.plot.figure, self.plot.view, self.state.signal.value
        if not figure or library is None:
            return None
        first, end = sorted(figure.to_read(np.array(self.plot.x_range), view))
        is_part = figure.values and self.plot.x_range != figure.limits(view)
        return plot_options(
            library,
            [library.signal.locate(figure.squiggle.read.read_id)[0].path],
            read=figure.squiggle.read_id,
            bases=f"{int(first)}-{int(np.ceil(end))}" if is_part else None,
            alignment=self.alignment.currentData(),
            axis="base" if view.by_base else "time",
            units="normalised" if view.normalised else "auto",
        )

    def _export(self) -> Export | None:
        figure, (start, end), view = self.plot.figure, self.plot.x_range, self.plot.view
        if not figure:
            return None

        def write(path: Path) -> Job[Path]:
            from nanoviewer.workflows.figure_export import export_read

            return export_read(path, figure, start, end, view)

        return figure.squiggle.read_id, write
