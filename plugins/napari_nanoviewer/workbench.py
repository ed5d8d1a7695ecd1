"""The workbench: the widget in napari's Plugins menu, which joins the panels and docks them."""

from pathlib import Path
from typing import Any

from napari import Viewer
from qtpy.QtCore import QEvent, QObject, Qt, QTimer
from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import QDockWidget, QOpenGLWidget, QShortcut, QSplitter, QStackedWidget, QWidget

from napari_nanoviewer.browsing.overview import Overview
from napari_nanoviewer.browsing.table_panel import TablePanel
from napari_nanoviewer.canvas import Canvas
from napari_nanoviewer.files.drops import DropCatcher
from napari_nanoviewer.files.files_bar import FilesBar
from napari_nanoviewer.files.welcome import Welcome
from napari_nanoviewer.interpreter import shared_interpreter
from napari_nanoviewer.scrubbing.pileup_strip import PileupStrip
from napari_nanoviewer.scrubbing.planner import Planner
from napari_nanoviewer.scrubbing.scrub_panel import ScrubPanel
from napari_nanoviewer.scrubbing.train_panel import TrainScrubberPanel
from napari_nanoviewer.simulation.job_panels import SimulatePanel, TrainSimulatorPanel
from napari_nanoviewer.simulation.kmer_view import KmerView
from napari_nanoviewer.simulation.latent_view import LatentView
from napari_nanoviewer.simulation.simulated_view import SimulatedView
from napari_nanoviewer.squiggle.align_panel import AlignPanel
from napari_nanoviewer.squiggle.region_view import RegionView
from napari_nanoviewer.squiggle.signal_view import SignalView
from napari_nanoviewer.state import State
from napari_nanoviewer.theme import colours_of
from napari_nanoviewer.views_dock import HEIGHT_PX, ViewsDock
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import fill, tabs_of
from napari_nanoviewer.worker import Worker

VIEWS = (Overview, SignalView, SimulatedView, RegionView, KmerView, LatentView)
JOBS = (AlignPanel, SimulatePanel, TrainScrubberPanel, TrainSimulatorPanel)
WIDTH_PX = 420
TABLE_PX, JOBS_PX = 300, 340
SAVE, KEEP = "Save…", "Keep them for next time"


class Workbench(QWidget):
    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        self.viewer = napari_viewer
        self.state = state = State(napari_viewer.theme)
        self.canvas: Canvas | None = None
        self._shortcuts: list[QShortcut] = []
        self._planner, self._pileup = Planner(state, self), PileupStrip(state, self)
        self.files = FilesBar(state)
        self.welcome, self.table = Welcome(self.files), TablePanel(state)
        self.scrub = ScrubPanel(state, self.files.saver.save)
        jobs = [self.scrub, *(panel(state) for panel in JOBS)]
        self.jobs = {panel.title: panel for panel in jobs}
        self.job_tabs = tabs_of(jobs)
        self.below = ViewsDock(state, [view(state) for view in VIEWS])

        self._pages = QStackedWidget()
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for container, widgets in ((self._pages, (self.welcome, self.table)), (splitter, (self._pages, self.job_tabs))):
            for widget in widgets:
                container.addWidget(widget)
        splitter.setSizes([TABLE_PX, JOBS_PX])
        fill(self, self.files, splitter, stretch=splitter)
        state.inputs.changed.connect(self._show_inputs)
        state.signal.changed.connect(self._show_first_view)

    @property
    def workers(self) -> list[Worker]:
        return [*self.findChildren(Worker), *self.below.findChildren(Worker)]

    def changeEvent(self, event: QEvent) -> None:
        """napari has no hook for a widget's being docked or removed, but each gives it a new parent."""
        if event.type() == QEvent.Type.ParentChange:
            if self.parent() is None:
                self._leave_window()
            else:
                QTimer.singleShot(0, self.join_window)
        super().changeEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close:
            return False
        # A script's viewer.close() takes the canvas down first, and must not wait for an answer.
        surface = watched.centralWidget().findChild(QOpenGLWidget)
        if surface and surface.isVisible() and not self._may_close():
            event.ignore()
            return True
        # napari may yet ask the user, who may say no, so the jobs stop only when the window has gone.
        self.files.saver.back_up()
        return False

    def hideEvent(self, event: QEvent) -> None:
        if self.canvas and not self.window().isVisible():
            self._stop()
        super().hideEvent(event)

    def join_window(self) -> None:
        """Add the dock under the canvas, and take up the canvas and the keys."""
        if self.canvas or not isinstance(self.parent(), QDockWidget):
            return
        self._main_window = window = self.parent().parent()
        window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        window.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        window.resizeDocks([self.parent()], [WIDTH_PX], Qt.Orientation.Horizontal)
        self._dock_views()
        self.state.selected.changed.connect(self._dock_views)
        surface = window.centralWidget().findChild(QOpenGLWidget)
        self.canvas = Canvas(self.viewer, self.state, surface, self.below)
        self.canvas.show(self.below.scene)
        self.below.scene_changed.connect(self.canvas.show)
        self.viewer.events.theme.connect(self._follow_theme)
        window.installEventFilter(self)
        self._bind_keys(surface)
        takes_drops = [widget for widget in window.centralWidget().findChildren(QWidget) if widget.acceptDrops()]
        DropCatcher(self.canvas, [self, self.below, *takes_drops], self.files.opener.open)

    def _dock_views(self) -> None:
        """If the user has closed this dock, choosing a read brings it back."""
        if self.parent() and self.below.parent() is None:
            self.viewer.window.add_dock_widget(self.below, name="nanoviewer views", area="bottom")
            self.below.show()
            self._main_window.resizeDocks([self.below.parent()], [HEIGHT_PX], Qt.Orientation.Vertical)

    def _bind_keys(self, surface: QWidget) -> None:
        """The keys work in our docks, and on the canvas while it shows our strips."""
        buttons = self.below.review.keys | {"Alt+Left": self.table.back_button, "Alt+Right": self.table.forward_button}
        for widget in (self, self.below, surface):
            for key, button in buttons.items():
                shortcut = QShortcut(QKeySequence(key), widget, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
                shortcut.activated.connect(button.click)
                if widget is surface and self.canvas:
                    shortcut.setEnabled(False)
                    self.canvas.occupied.connect(shortcut.setEnabled)
                    self._shortcuts.append(shortcut)

    def _leave_window(self) -> None:
        if self.canvas:
            self._stop()
            self.canvas.close()
            self.canvas = None
            for shortcut in self._shortcuts:
                shortcut.deleteLater()
            self.viewer.events.theme.disconnect(self._follow_theme)
            self._main_window.removeEventFilter(self)
            if self.below.parent():
                self.viewer.window.remove_dock_widget(self.below)
            # Left to the garbage collector, plots lose their Python half while Qt still lays them out.
            self.below.deleteLater()
            self.deleteLater()

    def _stop(self) -> None:
        self.files.saver.back_up()
        workers = self.workers
        for worker in workers:
            worker.cancel()
        for worker in workers:
            worker.stop()
        self.below.review.track.end_reference_process()
        shared_interpreter().release()

    def _may_close(self) -> bool:
        if not self.files.saver.has_unsaved_edits:
            return True
        answer = dialogs.ask(self, "Some edits are not saved.", [SAVE, KEEP])
        return answer == KEEP or (answer == SAVE and self.files.saver.save() is not None)

    def _follow_theme(self, _event: Any) -> None:
        self.state.colours.set(colours_of(self.viewer.theme))

    def _show_first_view(self, signal: object) -> None:
        self.state.view.set(Overview.title if signal is None else SignalView.title)

    def _show_inputs(self, inputs: tuple[Path, ...]) -> None:
        self._pages.setCurrentWidget(self.table if inputs else self.welcome)
        self.table.view.setFocus()
