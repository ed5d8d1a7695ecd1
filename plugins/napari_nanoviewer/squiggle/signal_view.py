"""The Signal view: the selected read's current, with its bases."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QPlainTextEdit, QWidget

from nanoviewer.chemistry import CHEMISTRIES
from nanoviewer.errors import UsageError
from nanoviewer.figures.squiggle import SquiggleFigure, View, is_motif
from nanoviewer.jobs import Job
from nanoviewer.signal.regions import parse_region
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.workflows.options.plot import ALIGNMENT_MODES, PlotOptions
from napari_nanoviewer.scene import Strip
from napari_nanoviewer.squiggle.choices import choice, menu_button, text_box
from napari_nanoviewer.squiggle.exporting import Export, export_button, plot_options
from napari_nanoviewer.squiggle.strips import read_strips
from napari_nanoviewer.squiggle.trace_plot import OverviewStrip, TracePlot
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import fill, plain_label, row
from napari_nanoviewer.widgets.job_bar import JobBar
from napari_nanoviewer.worker import Worker

if TYPE_CHECKING:
    from nanoviewer.workflows.signal_library import SignalLibrary

# If aligning takes longer than this, the bare signal is shown meanwhile.
_PREVIEW_AFTER_MS = 200
_CONTEXT_BASES = 20


class SignalView(QWidget):
    title = "Signal"

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.plot = TracePlot(state)
        self.overview = OverviewStrip(self.plot)
        self.job_bar = JobBar(state)
        self.caption = plain_label(wrap=False)
        self.search = text_box(
            "Read id, motif or region",
            "Enter goes to a read id, to the next match of a motif (5' to 3', IUPAC codes), or to chr1:1000-1100",
            self.find,
        )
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
        more = {"Run metadata": self.show_metadata, "Use a table of levels…": self.choose_levels}
        self.more_button = menu_button("More", "The run's metadata, and other k-mer levels", more)
        self.export_button = export_button(state, self.job_bar, self._export, self._command)
        self.metadata = QPlainTextEdit(self, readOnly=True, windowTitle="Run metadata")
        self.metadata.setWindowFlag(Qt.WindowType.Tool)
        self.metadata.setToolTip("What the signal file says about this read and its run")
        controls = (self.chemistry, self.alignment, self.axis, self.units, self.more_button, self.export_button)
        top = row(self.search, self.caption, *controls, stretch=self.caption)
        fill(self, top, self.job_bar, self.plot, self.overview, stretch=self.plot)
        self.layout().setSpacing(1)
        self.chemistry.hide()

        self._loader, self._previewer = Worker(self), Worker(self)
        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_AFTER_MS, timeout=self._preview)
        self._is_leading = False
        self._last_match: tuple[str, int] = ("", -1)
        self._loader.failed.connect(self._fail)
        self.plot.moved.connect(self._lead_span)
        self.plot.hovered.connect(self._hover)
        state.span.changed.connect(self._follow_span)
        state.span.cursor.changed.connect(self._follow_cursor)
        state.signal.changed.connect(self._take_library)
        state.selected.changed.connect(self._take_selection)
        self._take_selection()

    def load(self) -> None:
        """Fetch the selected read, as the controls ask for it."""
        library, selected, mode = self.state.signal.value, self.state.selected.value, self.alignment.currentData()
        if library is None or not selected or selected.name not in library:
            self._loader.cancel()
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

    def find(self) -> None:
        text, library = self.search.text().strip(), self.state.signal.value
        if not text or library is None:
            return
        self.job_bar.say("")
        if ":" in text and text not in library:
            self._find_region(text)
        elif is_motif(text) and text not in library and self.plot.figure and self.plot.figure.values:
            self._find_motif(self.plot.figure, text)
        else:
            self.job_bar.worker.call(lambda: library.find(text)[:1], lambda names: self._go_to_read(text, names))

    def show_metadata(self) -> None:
        self.metadata.resize(520, 420)
        self.metadata.show()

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
        self._previewer.cancel()
        self._show(None, [])
        self.load()

    def _preview(self) -> None:
        library: SignalLibrary | None = self.state.signal.value
        selected = self.state.selected.value
        if library is None or not selected or not self._loader.busy or self.plot.figure:
            return

        def bare() -> SquiggleFigure:
            read = library.signal.read(library.signal_id_of(selected.name))
            return SquiggleFigure(Squiggle(selected.name, read, (0, len(read.counts))))

        def show(figure: SquiggleFigure) -> None:
            if self._loader.busy and self.state.selected.value is selected:
                self._draw(figure)
                self.caption.setText("Aligning…")

        self._previewer.call(bare, show)

    def _show(self, figure: SquiggleFigure | None, strips: list[Strip]) -> None:
        state, squiggle = self.state, figure and figure.squiggle
        self._last_match = ("", -1)
        self._draw(figure)
        self.caption.setText(figure.caption if figure else "")
        self.job_bar.say((figure and figure.warning) or "", is_error=bool(squiggle and squiggle.basecall))
        if squiggle:
            self.chemistry.setVisible(not squiggle.read.chemistry or bool(self.chemistry.currentData()))
        self.metadata.setPlainText(_metadata_text(squiggle) if squiggle else "")
        if figure and figure.values and state.span.limits != (0, figure.read_length):
            state.span.reset(0, figure.read_length)
            if state.selected.value and state.selected.value.focus:
                state.span.set(*state.selected.value.focus)
        self._follow_span()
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

    def _follow_span(self) -> None:
        figure, span, view = self.plot.figure, self.state.span, self.plot.view
        if figure and figure.values and not self._is_leading:
            ends = (span.start, span.end)
            self.plot.go_to(*(figure.limits(view) if ends == span.limits else figure.from_read(np.array(ends), view)))

    def _lead_span(self) -> None:
        figure = self.plot.figure
        if figure and figure.values:
            self._is_leading = True
            try:
                self.state.span.set(*sorted(figure.to_read(np.array(self.plot.x_range), self.plot.view)))
            finally:
                self._is_leading = False

    def _hover(self, x: float) -> None:
        if figure := self.plot.figure:
            if figure.values:
                self.state.span.cursor.set(float(figure.to_read(np.array(x), self.plot.view)))
            self.plot.cursor_line.setPos(x)
            self.plot.cursor_line.show()
            self.state.readout.set(figure.describe(x, self.plot.view))

    def _follow_cursor(self, place: float | None) -> None:
        figure = self.plot.figure
        self.plot.cursor_line.setVisible(bool(place is not None and figure and figure.values))
        if place is not None and figure and figure.values:
            self.plot.cursor_line.setPos(float(figure.from_read(np.array(place), self.plot.view)))

    def _go_to_read(self, text: str, names: list[str]) -> None:
        if names:
            self.state.select(names[0])
        else:
            self.job_bar.show_error(f"No read id starts with {text}.")

    def _find_motif(self, figure: SquiggleFigure, motif: str) -> None:
        matches = figure.find_motif(motif)
        if not matches:
            self.job_bar.show_error(f"{motif} is not in this read.")
            return
        number = (self._last_match[1] + 1) % len(matches) if self._last_match[0] == motif else 0
        self._last_match = motif, number
        first, end = matches[number]
        self._show_bases(figure, first - _CONTEXT_BASES, end + _CONTEXT_BASES)
        self.plot.mark(*figure.from_bases(np.array([first, end]), self.plot.view))
        self.caption.setText(f"Match {number + 1:,} of {len(matches):,}")

    def _find_region(self, text: str) -> None:
        try:
            region = parse_region(text)
        except UsageError as error:
            self.job_bar.show_error(str(error))
            return
        figure = self.plot.figure
        if figure and (bases := figure.find_region(region)):
            self._show_bases(figure, *bases)
        else:
            self.state.region_requested.emit(text)

    def _show_bases(self, figure: SquiggleFigure, first: int, end: int) -> None:
        self.plot.go_to(*figure.from_bases(np.clip([first, end], 0, figure.base_count), self.plot.view))
        self._lead_span()

    def _command(self) -> PlotOptions | None:
        figure, view, library = self.plot.figure, self.plot.view, self.state.signal.value
        if not figure:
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


def _metadata_text(squiggle: Squiggle) -> str:
    read = squiggle.read
    own = {
        "read id": squiggle.read_id,
        "signal id": read.read_id,
        "samples": f"{len(read.counts):,} at {read.sample_rate_hz:g} Hz",
        "chemistry": read.chemistry or "not known",
        "pA": f"(raw + {read.offset:g}) * {read.scale:g}",
    }
    return "\n".join(f"{name}: {value}" for name, value in [*own.items(), *sorted(read.metadata.items())] if value)
