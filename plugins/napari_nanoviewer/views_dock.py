"""The dock under the canvas: the identity track, a tab for each view, and the read-out."""

from collections.abc import Sequence

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QSplitter, QTabWidget, QWidget

from napari_nanoviewer.scene import Scene
from napari_nanoviewer.scrubbing.review_panel import ReviewPanel
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import fill, plain_label, tabs_of

TRACK_PX, VIEWS_PX = 140, 235
HEIGHT_PX = TRACK_PX + VIEWS_PX + 40


class ViewsDock(QWidget):
    """The view in front has the canvas. One with no `scene` of its own shows the selected read there."""

    scene_changed = Signal(object)

    def __init__(self, state: State, views: Sequence[QWidget]) -> None:
        super().__init__()
        self._state = state
        self.views = {view.title: view for view in views}
        self.review = ReviewPanel(state)
        self.tabs = tabs_of(views)
        # At the foot, the tabs stay under the mouse when the identity track comes and goes.
        self.tabs.setTabPosition(QTabWidget.TabPosition.South)
        self.readout = plain_label(wrap=False)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widget in (self.review, self.tabs):
            splitter.addWidget(widget)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([TRACK_PX, VIEWS_PX])
        fill(self, splitter, self.readout, stretch=splitter)
        self.tabs.currentChanged.connect(self._lead_view)
        state.view.changed.connect(self._follow_view)
        state.readout.changed.connect(self._show_readout)
        state.selected.changed.connect(self._show_review)
        self._lead_view()

    @property
    def scene(self) -> Scene:
        return getattr(self.tabs.currentWidget(), "scene", self._state.read_scene)

    def _lead_view(self) -> None:
        self._state.view.set(self.tabs.currentWidget().title)
        self._state.readout.set("")
        self._show_review()
        self.scene_changed.emit(self.scene)

    def _follow_view(self, title: str) -> None:
        self.tabs.setCurrentWidget(self.views[title])

    def _show_readout(self, text: str) -> None:
        self.readout.setText(text)

    def _show_review(self) -> None:
        shows_read = self.scene is self._state.read_scene
        self.review.setEnabled(shows_read)  # Or its keys would edit a read that is out of sight.
        self.review.setVisible(shows_read and self._state.scored_row is not None)
