"""A view whose work is costly, and so waits until its tab is in front."""

from typing import ClassVar

from qtpy.QtWidgets import QWidget

from napari_nanoviewer.observable import Value
from napari_nanoviewer.simulation.model_choice import ModelChoice
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.job_bar import JobBar


class LazyView(QWidget):
    """It is out of date whenever the model or one of `sources` changes, and when its work did not finish."""

    title: ClassVar[str]

    def __init__(self, state: State, *sources: Value) -> None:
        super().__init__()
        self.state = state
        self.model_choice, self.job_bar = ModelChoice(state), JobBar(state)
        self.worker = self.job_bar.worker
        self._is_stale = True
        for source in (state.simulator_model, *sources):
            source.changed.connect(self.invalidate)
        state.view.changed.connect(self._catch_up)
        self.worker.cancelled.connect(self._mark_stale)
        self.worker.failed.connect(self._mark_stale)

    def invalidate(self) -> None:
        self.worker.abandon()
        self.clear()
        self._mark_stale()
        self._catch_up(self.state.view.value)

    def clear(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def _mark_stale(self) -> None:
        self._is_stale = True

    def _catch_up(self, view: str) -> None:
        if self._is_stale and view == self.title:
            self._is_stale = False
            self.refresh()
