"""The traces of a comparison over their bases, and below them the track of how far they differ."""

from typing import TYPE_CHECKING, Any

import numpy as np
from qtpy.QtCore import QPointF, Qt, Signal
from qtpy.QtWidgets import QWidget

from napari_nanoviewer.observable import Span
from napari_nanoviewer.squiggle.base_bands import BaseBands
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, fill
from napari_nanoviewer.widgets.plots import Track

if TYPE_CHECKING:
    from nanoviewer.figures.comparison import ComparisonFigure

MOST_DRAWS = 6
RESIDUAL_PX = 72
LETTER_ROOM = 0.12  # Of the traces' height.


class ComparisonPlots(QWidget):
    """Only what is in view is drawn. `clicked` passes a base, and whether it was a double click."""

    clicked = Signal(int, bool)

    def __init__(self, state: State, span: Span) -> None:
        super().__init__()
        self.figure: ComparisonFigure | None = None
        self.stacked = False
        self._state, self._span = state, span
        self.signal, self.residual = Track(state, span, "pA"), Track(state, span, "Δ pA")
        self.signal.setToolTip(as_html("Current in pA. Click a base to change it, or twice to see its 5-mer."))
        self.residual.setToolTip(
            as_html(
                "Each base's real less its simulated current in pA (grey), the mean size of that over 15 bases "
                "(pink), and the size expected by chance (dashed)"
            )
        )
        self.signal.hideAxis("bottom")
        self.residual.setFixedHeight(RESIDUAL_PX)
        self.bands = BaseBands(self.signal)
        draws = [self.signal.curve("secondary", skipFiniteCheck=True) for _ in range(MOST_DRAWS)]
        self.traces = [self.signal.curve("primary", skipFiniteCheck=True), *draws]
        self.tracks = [self.residual.curve("faint"), self.residual.curve("extra")]
        self.chance = self.residual.line("text", dashed=True, angle=0)
        self.marked = self.signal.stretch("text", dashed=True, movable=False)
        fill(self, self.signal, self.residual, stretch=self.signal)
        self.layout().setSpacing(0)
        span.changed.connect(self.redraw)
        self.signal.getViewBox().sigResized.connect(self.redraw)
        for plot in (self.signal, self.residual):
            plot.scene().sigMouseMoved.connect(self._hover)
            plot.scene().sigMouseClicked.connect(self._click)
        self.show_figure(None)

    def show_figure(self, figure: "ComparisonFigure | None", stacked: bool = False) -> None:
        self.figure, self.stacked = figure, stacked
        self.chance.setVisible(bool(figure))
        self.signal.getAxis("left").setTicks([figure.row_labels()] if figure and stacked else None)
        self.signal.getAxis("left").showLabel(not stacked)
        if figure:
            rows = len(figure.comparison.draws) * stacked + 1
            top = figure.median_pa + figure.row_pa / 2
            self.signal.setYRange(top - rows * figure.row_pa, top + LETTER_ROOM * rows * figure.row_pa, padding=0.06)
            self.residual.setYRange(-figure.row_pa / 8, figure.row_pa / 5, padding=0)
            self.chance.setPos(figure.comparison.chance_pa)
        else:
            self.marked.hide()
        self.redraw()

    def mark(self, base: int) -> None:
        if self.figure:
            self.marked.setRegion(self.figure.span_of(base))
            self.marked.show()

    def redraw(self) -> None:
        nothing = (np.zeros(0), np.zeros(0))
        traces, tracks = [], [nothing, nothing]
        self.bands.clear()
        if self.figure and self.isVisible():
            frame = self.figure.frame(self._span.start, self._span.end, self.signal.data_width_px, self.stacked)
            traces, tracks = frame.traces, [frame.residual, frame.difference]
            self.bands.set_bases(frame.edges, frame.letters)
        lines = [*tracks, *traces] + [nothing] * (len(self.traces) - len(traces))
        for curve, line in zip([*self.tracks, *self.traces], lines, strict=True):
            curve.setData(*line)

    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        self.redraw()

    def _x_at(self, point: QPointF) -> float:
        return self.signal.point_at(point).x()  # The two plots line up.

    def _hover(self, point: QPointF) -> None:
        if self.figure:
            self._state.readout.set(self.figure.describe(self.figure.base_at(self._x_at(point))))

    def _click(self, event: Any) -> None:
        if self.figure and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.figure.base_at(self._x_at(event.scenePos())), event.double())
