"""The name and legend above each strip, and the cursor line, drawn over the canvas."""

import html
from collections.abc import Mapping
from functools import lru_cache
from itertools import zip_longest

from qtpy.QtCore import QPoint, QRect, QRectF, Qt
from qtpy.QtWidgets import QLabel, QWidget

from napari_nanoviewer.scene import Strip
from napari_nanoviewer.state import State
from napari_nanoviewer.theme import colours_along

CAPTION_PX = 18


class Captions:
    def __init__(self, surface: QWidget, state: State) -> None:
        self._surface, self._state = surface, state
        self.labels: list[QLabel] = []
        self._cursor = self._overlay(surface)
        self._cursor.setStyleSheet("background: gray")
        self._hint = self._overlay(surface.window().centralWidget())
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._restyle()
        state.colours.changed.connect(self._restyle)

    def show(self, boxes: Mapping[Strip, QRectF]) -> None:
        while len(self.labels) < len(boxes):
            self.labels.append(self._overlay(self._surface))
            self._restyle()
        for label, strip in zip_longest(self.labels, boxes):
            label.setVisible(strip is not None)
            if strip is not None:
                box = boxes[strip].toRect()
                label.setGeometry(0, box.top() - CAPTION_PX, self._surface.width(), CAPTION_PX)
                label.setIndent(box.left())
                label.setText(f"<b>{html.escape(strip.name)}</b> &nbsp; {_legend(strip)}")

    def show_hint(self, text: str) -> None:
        """Cover the canvas, and napari's own welcome, which speaks of images."""
        self._hint.setText(f"<big>{text}</big>")
        self._hint.setGeometry(QRect(self._surface.mapTo(self._hint.parent(), QPoint()), self._surface.size()))
        self._hint.setVisible(bool(text))
        self._hint.raise_()

    def _restyle(self) -> None:
        for label in (*self.labels, self._hint):
            label.setStyleSheet(f"background: {self._state.colours.value.background}")

    def show_cursor(self, x: float | None) -> None:
        self._cursor.setVisible(x is not None)
        if x is not None:
            self._cursor.setGeometry(round(x), 0, 1, self._surface.height())

    def close(self) -> None:
        for label in (*self.labels, self._cursor, self._hint):
            label.deleteLater()

    def _overlay(self, parent: QWidget) -> QLabel:
        label = QLabel(parent)
        label.setTextFormat(Qt.TextFormat.RichText)
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        label.hide()
        return label


def _legend(strip: Strip) -> str:
    if strip.legend:
        return " &nbsp; ".join(f"{_swatch(colour, 3)} {html.escape(meaning)}" for colour, meaning in strip.legend)
    return f"{strip.limits[0]:.3g} {_colour_scale(strip.colormap)} {strip.limits[1]:.3g}"


@lru_cache
def _colour_scale(colormap: str) -> str:
    return "".join(_swatch(colour, 1) for colour in colours_along(colormap, 16))


def _swatch(colour: str, width: int) -> str:
    return f'<span style="background-color: {colour}">{"&nbsp;" * width}</span>'
