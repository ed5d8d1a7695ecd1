"""Labels, buttons and layouts. Qt reads a string as HTML if it looks like HTML, and read names must stay text."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence

from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtWidgets import QHBoxLayout, QLabel, QMenu, QPushButton, QSizePolicy, QTabWidget, QVBoxLayout, QWidget
from superqt import QElidingLabel


def as_html(text: str) -> str:
    """For tooltips and pyqtgraph's labels, which have no plain mode. It also makes a tooltip wrap."""
    return f"<span>{html.escape(text)}</span>"


def colour_key(entries: Iterable[tuple[str, str]]) -> str:
    """A legend as HTML, from pairs of a colour and its text."""
    return "&nbsp; ".join(f'<span style="color: {colour}">{html.escape(text)}</span>' for colour, text in entries)


class _OneLineLabel(QElidingLabel):
    """What does not fit is in the tooltip."""

    def setText(self, text: str) -> None:  # noqa: N802 (Qt's name)
        super().setText(text)
        self.setToolTip(text and as_html(text))


class _WheelPasser(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()
        return True


def pass_wheel_on(widget: QWidget) -> None:
    """For a control in a form that scrolls, whose value the wheel would otherwise change unnoticed."""
    widget.installEventFilter(_WheelPasser(widget))


def plain_label(wrap: bool = True) -> QLabel:
    """A label that never widens its dock."""
    label = QLabel() if wrap else _OneLineLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(wrap)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    label.setSizePolicy(policy)
    return label


def button(text: str, tooltip: str, on_click: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(as_html(tooltip))
    made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, tooltip: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(as_html(tooltip))
    menu = QMenu(made)
    for label, action in actions.items():
        menu.addAction(label).triggered.connect(lambda _checked, action=action: action())
    made.setMenu(menu)
    return made


def tabs_of(panels: Sequence[QWidget]) -> QTabWidget:
    """A tab for each panel's `title`. It has no frame, so that tracks inside line up with the canvas."""
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setDrawBase(False)
    tabs.setStyleSheet("QTabWidget::pane { border: none; margin: 2px 0px; } QTabBar::tab { padding: 3px 6px; }")
    for panel in panels:
        tabs.addTab(panel, panel.title)
    return tabs


def row(*widgets: QWidget, stretch: QWidget | None = None) -> QWidget:
    """Widgets side by side. `stretch` is the one that takes the spare room."""
    return _box(QHBoxLayout(), widgets, stretch)


def column(*widgets: QWidget, stretch: QWidget | None = None) -> QWidget:
    return _box(QVBoxLayout(), widgets, stretch)


def fill(parent: QWidget, *widgets: QWidget, stretch: QWidget | None = None) -> None:
    """Lay widgets out in a column that fills `parent`."""
    _box(QVBoxLayout(), widgets, stretch, parent)


def _box(
    layout: QHBoxLayout | QVBoxLayout,
    widgets: tuple[QWidget, ...],
    stretch: QWidget | None,
    parent: QWidget | None = None,
) -> QWidget:
    box = QWidget() if parent is None else parent
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    box.setLayout(layout)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretch))
    return box
