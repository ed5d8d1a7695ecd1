"""Coloured bands and letters behind a trace, one for each base."""

import numpy as np
import pyqtgraph as pg
from qtpy.QtCore import QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QTransform

from nanoviewer.figures.signal_colours import BAND_OPACITY, BASE_COLOURS
from nanoviewer.figures.squiggle import BAND_PIXELS, LETTER_PIXELS
from napari_nanoviewer.widgets.plots import Plot

_LETTER_HEIGHT_PX = 16


class BaseBands(pg.GraphicsObject):
    """It fills the plot's height. Bands, and then letters, appear as the bases get room."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.edges, self.letters = np.zeros(0), ""
        self._state = plot.state
        self._colours = {letter: QColor(colour) for letter, colour in BASE_COLOURS.items()}
        for colour in self._colours.values():
            colour.setAlphaF(BAND_OPACITY)
        self.setZValue(-10)
        plot.addItem(self, ignoreBounds=True)

    def set_bases(self, edges: np.ndarray, letters: str) -> None:
        self.edges, self.letters = edges, letters
        self.update()

    def clear(self) -> None:
        self.set_bases(np.zeros(0), "")

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:  # noqa: N802 (pyqtgraph names it)
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels = painter.transform()
        box = to_pixels.mapRect(self.boundingRect())
        if not 0 < len(self.letters) * BAND_PIXELS <= box.width():
            return
        pixels = np.clip(to_pixels.m11() * self.edges + to_pixels.dx(), box.left(), box.right()).round()
        lefts, widths = np.minimum(pixels[:-1], pixels[1:]).tolist(), np.abs(np.diff(pixels)).tolist()
        painter.setTransform(QTransform())
        painter.setPen(QColor(self._state.colours.value.text))
        for letter, left, width in zip(self.letters, lefts, widths, strict=True):
            # The gap tells the bases of a homopolymer apart.
            band = QRectF(left, box.top(), width - (width > 2 * BAND_PIXELS), box.height())
            painter.fillRect(band, self._colours.get(letter, self._colours["N"]))
            if width >= LETTER_PIXELS:
                room = QRectF(left - LETTER_PIXELS, box.top(), width + 2 * LETTER_PIXELS, _LETTER_HEIGHT_PX)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, letter)
