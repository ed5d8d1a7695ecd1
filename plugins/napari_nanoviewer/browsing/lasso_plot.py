"""Length against predicted identity. A drag draws a lasso, and a click picks a read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from qtpy.QtCore import Qt
from qtpy.QtGui import QColor

from napari_nanoviewer.browsing.read_table import CHUNK_ROWS, ReadTable
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html
from napari_nanoviewer.widgets.plots import Plot
from napari_nanoviewer.worker import Worker

# Reads that fall in one cell of this grid share a dot, so that a million draw quickly and no outlier is hidden.
GRID = np.array([110, 50])
SHADES = 5
LENGTH_TICKS = {10: "10", 100: "100", 300: "300", 1e3: "1k", 3e3: "3k", 1e4: "10k", 3e4: "30k", 1e5: "100k", 1e6: "1M"}


class _LassoBox(pg.ViewBox):
    dragged = pg.QtCore.Signal(object)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.dragged.emit(event)


class LassoPlot(Plot):
    def __init__(self, state: State) -> None:
        box = _LassoBox(enableMenu=False, enableMouse=False)
        super().__init__(state, "Predicted identity", "Length (bases)", viewBox=box)
        self.setToolTip(as_html("Drag round reads to list only those. Click one to show it."))
        self.getAxis("bottom").setTicks([[(np.log10(length), text) for length, text in LENGTH_TICKS.items()]])
        self._drawing, self._lassoing = Worker(self), Worker(self)
        self._names: Sequence[str] = ()
        self._points = np.empty((0, 2))
        self._shown: tuple[np.ndarray, np.ndarray] = (self._points, np.empty(0, int))
        self._outline: list[tuple[float, float]] = []
        self._dots = [pg.ScatterPlotItem(size=5, pen=None) for _ in range(SHADES)]
        self._marker = self.outlined(pg.ScatterPlotItem(size=11, brush=None), "secondary")
        for dots in self._dots:
            dots.setCacheMode(dots.CacheMode.DeviceCoordinateCache)
        for item in (*self._dots, self._marker):
            self.addItem(item)
        self._lasso = self.outlined(pg.PlotCurveItem(), "text", dashed=True)
        self.addItem(self._lasso, ignoreBounds=True)
        box.dragged.connect(self._drag)
        self.scene().sigMouseClicked.connect(self._pick)
        state.table.changed.connect(self._load)
        state.selected.changed.connect(self._mark)
        state.lasso.changed.connect(self._follow_lasso)
        state.colours.changed.connect(self._draw)

    def _load(self, table: ReadTable) -> None:
        if table.names is not self._names:
            self._names, self._points = table.names, np.empty((0, 2))
            self._drawing.call(lambda: _place(table), self._show)

    def _show(self, placed: tuple[np.ndarray, np.ndarray, np.ndarray]) -> None:
        self._points, self._shown = placed[0], placed[1:]
        self._draw()
        self._mark()

    def _draw(self) -> None:
        points, shades = self._shown
        for shade, dots in enumerate(self._dots):
            colour = QColor(self.state.colours.value.primary)
            colour.setAlphaF(0.5 + 0.5 * shade / (SHADES - 1))
            dots.setData(pos=points[shades == shade], brush=colour)

    def _mark(self) -> None:
        row = self.state.scored_row
        self._marker.setData(pos=self._points[0:0] if row is None else self._points[row : row + 1])

    def _drag(self, event: Any) -> None:
        box = self.getViewBox()
        if event.isStart():
            self._outline = [tuple(pg.Point(box.mapToView(event.buttonDownPos())))]
        self._outline.append(tuple(pg.Point(box.mapToView(event.pos()))))
        outline, points, length = np.array([*self._outline, self._outline[0]]), self._points, len(self._names)
        self._lasso.setData(*outline.T)
        if event.isFinish():
            self._lassoing.call(lambda: _inside(outline, points, length), self._lead_lasso)

    def _lead_lasso(self, inside: np.ndarray) -> None:
        if len(inside) == len(self._names):
            self.state.lasso.set(inside)

    def _follow_lasso(self, inside: np.ndarray | None) -> None:
        if inside is None:
            self._lasso.setData([], [])

    def _pick(self, event: Any) -> None:
        offsets = (self._points - tuple(self.point_at(event.scenePos()))) / self.getViewBox().viewPixelSize()
        distances = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        if len(distances) and distances.min() < 10:
            row = int(distances.argmin())
            self.state.select(self._names[row], row)


def _place(table: ReadTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every read's point, then the points to draw and their shades."""
    lengths, identities = (table.columns.get(key, np.empty(0))[: table.scored_count] for key in ("length", "identity"))
    points = np.column_stack([np.log10(np.maximum(lengths, 1)), identities])
    real = points[np.isfinite(identities)]
    if not len(real):
        return points, real, np.empty(0, int)
    cells = ((real - real.min(axis=0)) / (np.ptp(real, axis=0) + 1e-9) * GRID).astype(int) @ [GRID[1], 1]
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    return points, real[firsts], (np.log(counts) / np.log(counts.max() + 1) * SHADES).astype(int)


def _inside(outline: np.ndarray, points: np.ndarray, table_length: int) -> np.ndarray:
    from matplotlib.path import Path

    inside, polygon = np.zeros(table_length, bool), Path(outline)
    for start in range(0, len(points), CHUNK_ROWS):
        chunk = points[start : start + CHUNK_ROWS]
        inside[start : start + len(chunk)] = polygon.contains_points(chunk)
    return inside
