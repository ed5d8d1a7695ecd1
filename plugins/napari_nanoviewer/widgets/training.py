"""The panel that trains any model, with live curves, Cancel and Resume."""

from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from qtpy.QtWidgets import QLabel

from nanoviewer.jobs import Job, Progress
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, button, colour_key
from napari_nanoviewer.widgets.form import SomeOptions
from napari_nanoviewer.widgets.job_panel import JobPanel
from napari_nanoviewer.widgets.plots import Plot

CURVE_ROLES = ("primary", "secondary", "good", "extra", "bad")


class TrainingPanel(JobPanel[SomeOptions]):
    """The options need a `resume` flag. Each of `Progress.metrics` is drawn against `Progress.done`."""

    def __init__(self, state: State, options_class: type[SomeOptions], shown: Sequence[str]) -> None:
        super().__init__(state, options_class, "Train", shown, omitted=["resume"])
        self.resume_button = button(
            "Resume", "Go on from the last checkpoint of this output", lambda: self.start(resume=True)
        )
        self.buttons.layout().insertWidget(1, self.resume_button, 1)
        self.history: dict[str, dict[int, float]] = {}
        self._curves: dict[str, pg.PlotCurveItem] = {}
        self.plot = Plot(state, "Loss", "Step")
        self.plot.setToolTip(as_html("The losses, by training step. Lower is better."))
        self.plot.setFixedHeight(120)
        self.plot.setMouseEnabled(x=False, y=False)
        self._legend = QLabel(wordWrap=True)
        for widget in (self.plot, self._legend):
            self.layout().insertWidget(1, widget)
            widget.hide()
        self.worker.progressed.connect(self._draw)
        self.worker.cancelled.connect(self._offer_resume)

    def job_maker(self, options: SomeOptions) -> Callable[[], Job[Any]]:
        if not _resumes(options):
            self.history.clear()
            for curve in self._curves.values():
                curve.setData([], [])
        return super().job_maker(options)

    def may_replace_outputs(self, options: SomeOptions) -> bool:
        return _resumes(options) or super().may_replace_outputs(options)

    def _offer_resume(self) -> None:
        if self.history:
            self.job_bar.say("Cancelled. Resume goes on from the last checkpoint.")

    def _draw(self, progress: Progress) -> None:
        for name, value in progress.metrics.items():
            if name not in self._curves:
                self._curves[name] = self.plot.curve(CURVE_ROLES[len(self._curves) % len(CURVE_ROLES)])
                self.plot.show()
                self._legend.show()
            points = self.history.setdefault(name, {})
            points[progress.done] = value
            self._curves[name].setData(list(points), list(points.values()))
        drawn = ((name, curve) for name, curve in self._curves.items() if len(curve.yData))
        self._legend.setText(
            colour_key((curve.opts["pen"].color().name(), f"{name} {curve.yData[-1]:.3g}") for name, curve in drawn)
        )


def _resumes(options: Any) -> bool:
    return options.resume
