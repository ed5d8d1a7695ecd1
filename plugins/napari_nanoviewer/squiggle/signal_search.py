"""The Signal view's search: for a read, a motif in the read that is shown, or a region."""

import numpy as np
from qtpy.QtWidgets import QLabel

from nanoviewer.errors import UsageError
from nanoviewer.figures.squiggle import SquiggleFigure, is_motif
from nanoviewer.signal.regions import parse_region
from napari_nanoviewer.squiggle.choices import text_box
from napari_nanoviewer.squiggle.trace_plot import TracePlot
from napari_nanoviewer.widgets.job_bar import JobBar

_CONTEXT_BASES = 20


class SignalSearch:
    """Matches are counted in `caption`, and what is not found is said in `job_bar`."""

    def __init__(self, plot: TracePlot, caption: QLabel, job_bar: JobBar) -> None:
        self._state, self._plot, self._caption, self._job_bar = plot.state, plot, caption, job_bar
        self._last_match = ("", -1)
        self.box = text_box(
            "Read id, motif or region",
            "Enter goes to a read id, to the next match of a motif (5' to 3', IUPAC codes), or to chr1:1000-1100",
            self.find,
        )
        plot.state.squiggle.changed.connect(self._start_over)

    def find(self) -> None:
        text, library = self.box.text().strip(), self._state.signal.value
        if not text or library is None:
            return
        self._job_bar.say("")
        if ":" in text and text not in library:
            self._find_region(text)
        elif is_motif(text) and text not in library and self._plot.figure and self._plot.figure.values:
            self._find_motif(self._plot.figure, text)
        else:
            self._job_bar.worker.call(lambda: library.find(text)[:1], lambda names: self._go_to_read(text, names))

    def _start_over(self) -> None:
        self._last_match = ("", -1)

    def _go_to_read(self, text: str, names: list[str]) -> None:
        if names:
            self._state.select(names[0])
        else:
            self._job_bar.show_error(f"No read id starts with {text}.")

    def _find_motif(self, figure: SquiggleFigure, motif: str) -> None:
        matches = figure.find_motif(motif)
        if not matches:
            self._job_bar.show_error(f"{motif} is not in this read.")
            return
        number = (self._last_match[1] + 1) % len(matches) if self._last_match[0] == motif else 0
        self._last_match = motif, number
        first, end = matches[number]
        self._show_bases(figure, first - _CONTEXT_BASES, end + _CONTEXT_BASES)
        self._plot.mark(*figure.from_bases(np.array([first, end]), self._plot.view))
        self._caption.setText(f"Match {number + 1:,} of {len(matches):,}")

    def _find_region(self, text: str) -> None:
        try:
            region = parse_region(text)
        except UsageError as error:
            self._job_bar.show_error(str(error))
            return
        figure = self._plot.figure
        if figure and (bases := figure.find_region(region)):
            self._show_bases(figure, *bases)
        else:
            self._state.region_requested.emit(text)

    def _show_bases(self, figure: SquiggleFigure, first: int, end: int) -> None:
        self._plot.move_to(*figure.from_bases(np.clip([first, end], 0, figure.base_count), self._plot.view))
