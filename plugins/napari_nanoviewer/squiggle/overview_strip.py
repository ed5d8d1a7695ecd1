"""The whole read, under its trace, with a window that says what is in view."""

from typing import Any

import pyqtgraph as pg
from qtpy.QtCore import Qt

from napari_nanoviewer.squiggle.trace_plot import TracePlot
from napari_nanoviewer.widgets.plots import GUTTER_PX, Plot

_OVERVIEW_PX = 24


class OverviewStrip(Plot):
    """Drag the window, or click, to move the trace."""

    def __init__(self, plot: TracePlot) -> None:
        super().__init__(plot.state)
        self._plot = plot
        self.setFixedHeight(_OVERVIEW_PX)
        self.hideAxis("bottom")
        self.hideAxis("left")
        self.plotItem.layout.setContentsMargins(GUTTER_PX, 0, 0, 0)
        self.setMouseEnabled(x=False, y=False)
        self._trace = self.curve("faint")
        self.shown = self.stretch("primary", brush=(86, 180, 233, 70), hoverBrush=(86, 180, 233, 110))
        self.shown.sigRegionChanged.connect(self._lead)
        self.scene().sigMouseClicked.connect(self._jump)
        plot.getViewBox().sigXRangeChanged.connect(self._follow)

    def refresh(self) -> None:
        """Take up the plot's read."""
        figure, view = self._plot.figure, self._plot.view
        self.shown.setVisible(bool(figure))
        if not figure:
            self._trace.setData([], [])
            return
        limits = figure.limits(view)
        frame = figure.frame(*limits, max(self.width(), 600), view)
        self._trace.setData(frame.x, frame.y)
        self.invertX(figure.is_turned)
        self.setRange(xRange=limits, yRange=figure.y_limits(view), padding=0)
        self._follow()

    def _follow(self) -> None:
        with pg.SignalBlock(self.shown.sigRegionChanged, self._lead):
            self.shown.setRegion(self._plot.x_range)

    def _lead(self) -> None:
        self._plot.move_to(*self.shown.getRegion())

    def _jump(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            middle, (start, end) = self.point_at(event.scenePos()).x(), self._plot.x_range
            self._plot.move_to(middle - (end - start) / 2, middle + (end - start) / 2)
