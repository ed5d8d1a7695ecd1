"""pyqtgraph plots that follow the theme, and tracks that line up with the canvas."""

from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from qtpy.QtCore import QPointF, Qt

from napari_nanoviewer.observable import Span
from napari_nanoviewer.state import State
from napari_nanoviewer.theme import Colours

# The room left of the data, on the canvas and in every track, so that they line up.
GUTTER_PX = 52


class Plot(pg.PlotWidget):
    """Its background and axes follow the theme. So do the items that it makes, each in one of the theme's `Colours`."""

    def __init__(self, state: State, left: str = "", bottom: str = "", **settings: Any) -> None:
        super().__init__(enableMenu=False, **settings)
        self.state = state
        self._painters: list[Callable[[Colours], object]] = []
        self.hideButtons()
        self.setMinimumHeight(60)
        self.plotItem.layout.setContentsMargins(2, 7, 6, 3)
        for side, label in (("left", left), ("bottom", bottom)):
            self.getAxis(side).enableAutoSIPrefix(False)
            if label:
                self.setLabel(side, label)
        self._restyle(state.colours.value)
        state.colours.changed.connect(self._restyle)

    def curve(self, role: str, name: str | None = None, **settings: Any) -> pg.PlotCurveItem:
        item = pg.PlotCurveItem(name=name, **settings)
        self.addItem(self.outlined(item, role))
        return item

    def dots(self, role: str, **settings: Any) -> pg.ScatterPlotItem:
        item = pg.ScatterPlotItem(pen=None, **settings)
        self._paint(lambda colours: item.setBrush(getattr(colours, role)))
        self.addItem(item, ignoreBounds=True)
        return item

    def line(self, role: str, dashed: bool = False, angle: int = 90) -> pg.InfiniteLine:
        item = pg.InfiniteLine(angle=angle)
        self.addItem(self.outlined(item, role, dashed), ignoreBounds=True)
        return item

    def stretch(self, role: str, dashed: bool = False, brush: Any = None, **settings: Any) -> pg.LinearRegionItem:
        """Two upright lines and the room between them, hidden at first."""
        item = pg.LinearRegionItem(brush=pg.mkBrush(brush), **settings)
        for line in item.lines:
            self.outlined(line, role, dashed)
        self.addItem(item, ignoreBounds=True)
        item.hide()
        return item

    def outlined(self, item: Any, role: str, dashed: bool = False) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self._paint(lambda colours: item.setPen(pg.mkPen(getattr(colours, role), style=style)))
        return item

    def set_caption(self, text: str | None) -> None:
        self.setTitle(text, color=self.state.colours.value.text, size="9pt")

    def point_at(self, scene_point: QPointF) -> pg.Point:
        """The values under a mouse event's place."""
        return pg.Point(self.getViewBox().mapSceneToView(scene_point))

    @property
    def data_width_px(self) -> int:
        return max(int(self.getViewBox().width()), 100)  # Before the first layout it has next to none.

    def add_legend(self, offset: tuple[int, int] = (-4, 1), columns: int = 1) -> pg.LegendItem:
        legend = self.addLegend(offset=offset, colCount=columns, verSpacing=-8)
        self._restyle(self.state.colours.value)
        return legend

    def _paint(self, painter: Callable[[Colours], object]) -> None:
        self._painters.append(painter)
        painter(self.state.colours.value)

    def _restyle(self, colours: Colours) -> None:
        self.setBackground(colours.background)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.text)
            axis.setStyle(maxTickLevel=1)
        if (legend := self.plotItem.legend) is not None:
            legend.setLabelTextColor(colours.text)
            for _, label in legend.items:
                label.setText(label.text)
        if (caption := self.plotItem.titleLabel).isVisible():
            self.set_caption(caption.text)
        for painter in self._painters:
            painter(colours)


class PositionAxis(pg.AxisItem):
    """Writes 1,250,000 where pyqtgraph would write 1.25e+06."""

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [f"{value:,.0f}" if value == round(value) else "" for value in values]


class Track(Plot):
    """A plot whose x axis is a `Span`: it pans, zooms and shows the cursor with every other view of it."""

    def __init__(self, state: State, span: Span, left: str) -> None:
        super().__init__(state, left, axisItems={"bottom": PositionAxis("bottom")})
        self.span = span
        self.getAxis("left").setWidth(GUTTER_PX)
        self.plotItem.layout.setContentsMargins(0, 6, 0, 0)
        self.setMouseEnabled(x=True, y=False)
        self._cursor = self.line("faint")
        self._follow_span()
        self._follow_cursor(None)
        span.changed.connect(self._follow_span)
        span.cursor.changed.connect(self._follow_cursor)
        self.getViewBox().sigRangeChangedManually.connect(self._lead_span)
        self.scene().sigMouseMoved.connect(self._lead_cursor)

    def _follow_span(self) -> None:
        self.setXRange(self.span.start, self.span.end, padding=0)

    def _lead_span(self) -> None:
        self.span.set(*self.viewRange()[0])
        self._follow_span()

    def _follow_cursor(self, position: float | None) -> None:
        self._cursor.setVisible(position is not None)
        if position is not None:
            self._cursor.setPos(position)

    def _lead_cursor(self, point: QPointF) -> None:
        self.span.cursor.set(self.point_at(point).x())
