"""The small controls that the two signal views share."""

from collections.abc import Callable, Mapping
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QComboBox, QLineEdit

from napari_nanoviewer.widgets.controls import as_html

_TEXT_BOX_PX, _MAX_CHOICE_PX = 190, 130


def choice(items: Mapping[str, Any], tooltip: str, on_change: Callable[[], object]) -> QComboBox:
    """`items` give each label's value, which `currentData` returns."""
    box = QComboBox(focusPolicy=Qt.FocusPolicy.TabFocus)
    for label, value in items.items():
        box.addItem(label, value)
    box.setToolTip(as_html(tooltip))
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setStyleSheet("QComboBox { min-width: 20px; padding: 3px 0px 3px 6px; }")
    box.setMaximumWidth(_MAX_CHOICE_PX)
    box.currentIndexChanged.connect(lambda: on_change())
    return box


def text_box(placeholder: str, tooltip: str, on_enter: Callable[[], object]) -> QLineEdit:
    box = QLineEdit(placeholderText=placeholder)
    box.setToolTip(as_html(tooltip))
    box.setMinimumWidth(_TEXT_BOX_PX)
    box.returnPressed.connect(on_enter)
    return box
