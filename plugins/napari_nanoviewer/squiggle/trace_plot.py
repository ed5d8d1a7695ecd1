"""One read's trace over its bases, in step with the other views of that read."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from qtpy.QtCore import QPointF

from nanoviewer.figures.squiggle import SquiggleFigure, View
from napari_nanoviewer.squiggle.base_bands import BaseBands
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.plots import GUTTER_PX, Plot

_AXIS_PX = 18
# The y axis always spans this many levels on each side, so that it holds still while panning.
_STEADY_LEVELS = 2.8
_MODIFICATION_HEIGHT = 0.16
_DOT_PIXELS = 6


class _ReadAxis(pg.AxisItem):
    """Seconds along time, and positions in the read along bases."""

    def __init__(self, plot: "TracePlot") -> None:
        super().__init__("bottom")
        self._plot = plot

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:  # noqa: N802
        figure = self._plot.figure
        per_unit = figure.squiggle.read.sample_rate_hz if figure and not self._plot.view.by_base else 1
        ticks = super().tickValues(low / per_unit, high / per_unit, size)
        return [(spacing, [value * per_unit for value in values]) for spacing, values in ticks]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        figure, view = self._plot.figure, self._plot.view
        if not figure:
            return [""] * len(values)
        if view.by_base:
            return [f"{figure.to_read(np.array(x), view):,.0f}" if x == round(x) else "" for x in values]
        decimals = max(int(np.ceil(-np.log10(spacing))), 0)
        return [f"{x / figure.squiggle.read.sample_rate_hz:.{decimals}f} s" for x in values]


class TracePlot(Plot):
    """Only what is in view is drawn. x counts samples or aligned bases, and is converted to and from the span."""

    def __init__(self, state: State) -> None:
        self.figure: SquiggleFigure | None = None
        self.view = View()
        self._is_leading = False
        super().__init__(state, self.view.y_label, axisItems={"bottom": _ReadAxis(self)})
        self.getAxis("left").setWidth(GUTTER_PX)
        self.getAxis("bottom").setHeight(_AXIS_PX)
        self.plotItem.layout.setContentsMargins(0, 5, 0, 0)
        self.setMouseEnabled(x=True, y=False)
        self.disableAutoRange()
        self.bands = BaseBands(self)
        self.trace = self.curve("text", skipFiniteCheck=True)
        self.expected = self.curve("secondary", connect="pairs")
        self.modifications = self.curve("extra", connect="pairs")
        self._samples = self.dots("primary", size=4)
        self._cursor = self.line("faint")
        self._cursor.hide()
        self.marked = self.stretch("primary", dashed=True, movable=False)
        box = self.getViewBox()
        box.sigXRangeChanged.connect(self.redraw)
        box.sigResized.connect(self.redraw)
        box.sigRangeChangedManually.connect(self._lead_span)
        self.scene().sigMouseMoved.connect(self._hover)
        state.span.changed.connect(self.follow_span)
        state.span.cursor.changed.connect(self._follow_cursor)

    @property
    def x_range(self) -> tuple[float, float]:
        start, end = self.viewRange()[0]
        return start, end

    def show_read(self, figure: SquiggleFigure | None, view: View) -> None:
        """Show the whole of a read. One with no bases is drawn along time."""
        self.figure, self.view = figure, View(view.by_base and bool(figure and figure.values), view.normalised)
        start, end = figure.limits(self.view) if figure else (0, 1)
        self.marked.hide()
        self.setLabel("left", view.y_label)
        self.invertX(bool(figure and figure.is_turned))
        self.setLimits(xMin=start, xMax=end, minXRange=min(1 if self.view.by_base else 8, end - start))
        self.getAxis("bottom").picture = None
        self.go_to(start, end)
        self.redraw()

    def go_to(self, start: float, end: float) -> None:
        self.setXRange(min(start, end), max(start, end), padding=0)

    def move_to(self, start: float, end: float) -> None:
        """Go there, and take the other views along."""
        self.go_to(start, end)
        self._lead_span()

    def follow_span(self) -> None:
        figure, span, view = self.figure, self.state.span, self.view
        if figure and figure.values and not self._is_leading:
            ends = (span.start, span.end)
            self.go_to(*(figure.limits(view) if ends == span.limits else figure.from_read(np.array(ends), view)))

    def mark(self, start: float, end: float) -> None:
        self.marked.setRegion((start, end))
        self.marked.show()

    def redraw(self) -> None:
        figure, nothing = self.figure, np.zeros(0)
        if not figure:
            for item in (self.trace, self.expected, self.modifications, self._samples):
                item.setData(nothing, nothing)
            self.bands.clear()
            return
        pixels = self.data_width_px
        frame = figure.frame(*self.x_range, pixels, self.view)
        steady = np.array([-_STEADY_LEVELS, _STEADY_LEVELS])
        low, high = steady if self.view.normalised else figure.scaling.to_current(steady)
        low, high = frame.y.min(initial=low), frame.y.max(initial=high)
        self.setYRange(low, high + 0.1 * (high - low), padding=0)
        self.getViewBox().updateMatrix()  # Left to the next paint, this would cause a second one.
        self.trace.setData(frame.x, frame.y)
        dotted = slice(None if len(frame.x) * _DOT_PIXELS <= pixels else 0)
        if dotted.stop is None or len(self._samples.data):
            self._samples.setData(frame.x[dotted], frame.y[dotted])
        self.bands.set_bases(frame.edges, frame.letters)
        known = np.flatnonzero(np.isfinite(frame.expected))
        sides = np.column_stack([frame.edges[known], frame.edges[known + 1]])
        self.expected.setData(sides.ravel(), np.repeat(frame.expected[known], 2))
        heights = np.outer(frame.modified_probability, [0, _MODIFICATION_HEIGHT * (high - low)])
        self.modifications.setData(np.repeat(frame.modified_x, 2), low + heights.ravel())

    def _lead_span(self) -> None:
        if self.figure and self.figure.values:
            self._is_leading = True
            try:
                self.state.span.set(*sorted(self.figure.to_read(np.array(self.x_range), self.view)))
            finally:
                self._is_leading = False

    def _hover(self, point: QPointF) -> None:
        if figure := self.figure:
            x = self.point_at(point).x()
            if figure.values:
                self.state.span.cursor.set(float(figure.to_read(np.array(x), self.view)))
            self._cursor.setPos(x)
            self._cursor.show()
            self.state.readout.set(figure.describe(x, self.view))

    def _follow_cursor(self, place: float | None) -> None:
        if place is not None and self.figure and self.figure.values:
            self._cursor.setPos(float(self.figure.from_read(np.array(place), self.view)))
            self._cursor.show()
        else:
            self._cursor.hide()
