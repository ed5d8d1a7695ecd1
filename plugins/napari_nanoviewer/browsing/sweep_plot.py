"""The yield and N50 that each cutoff would leave. A click chooses that cutoff."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nanoviewer.jobs import Job, Progress
from nanoviewer.scrub.spans import n50
from nanoviewer.workflows.options.score import CutOptions
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html
from napari_nanoviewer.widgets.plots import Plot
from napari_nanoviewer.worker import Worker

if TYPE_CHECKING:
    from nanoviewer.scrub.plan import Edits
    from nanoviewer.workflows.score import ScoredReads

LEAST_YIELD = 0.02
SWEPT_CUTOFFS = np.append(np.arange(50, 90, 2.5), np.arange(90, 101)) / 100


class SweepPlot(Plot):
    def __init__(self, state: State) -> None:
        super().__init__(state, "% of input", "Cutoff")
        self._worker = Worker(self)
        self._swept: tuple[Any, ...] = ()
        self.setToolTip(as_html("Yield and N50 at each cutoff. Click to choose one."))
        self.setMouseEnabled(x=False, y=False)
        self.setRange(xRange=SWEPT_CUTOFFS[[0, -1]], yRange=(0, 100))
        self.add_legend(offset=(-1, 1))
        self.yield_curve, self.n50_curve = self.curve("primary", "yield"), self.curve("secondary", "N50")
        self._cutoff = self.line("bad", dashed=True)
        self.scene().sigMouseClicked.connect(self._choose_cutoff)

    def refresh(self) -> None:
        state = self.state
        self._cutoff.setPos(state.cutoff)
        swept = (state.scored.value, replace(state.cut_options.value, cutoff=None), state.review.edits)
        if not self._swept or swept[0] is not self._swept[0] or swept[1:] != self._swept[1:]:
            self._swept = swept
            self._worker.start(lambda: _sweep(*swept), self._show_sweep)

    def _show_sweep(self, percentages: np.ndarray) -> None:
        for curve, values in zip((self.yield_curve, self.n50_curve), percentages.T, strict=True):
            curve.setData(SWEPT_CUTOFFS[: len(values)], values)
        self.setYRange(0, percentages.max(initial=100))

    def _choose_cutoff(self, event: Any) -> None:
        cutoff = round(self.point_at(event.scenePos()).x(), 2)
        if SWEPT_CUTOFFS[0] <= cutoff <= SWEPT_CUTOFFS[-1]:
            self.state.cut_options.set(replace(self.state.cut_options.value, cutoff=cutoff))


def _sweep(scored: "ScoredReads | None", options: CutOptions, edits: "Edits") -> Job[np.ndarray]:
    """Yield and N50 at each cutoff, as percentages of the input's."""
    if scored is None:
        return np.empty((0, 2))
    rows = []
    for cutoff in SWEPT_CUTOFFS.tolist():
        lengths = scored.plan(replace(options, cutoff=cutoff), edits).pieces.lengths
        # Reviewed reads pass any cutoff, and would be all that the N50 measures at the end.
        if lengths.sum() < LEAST_YIELD * scored.store.lengths.sum():
            break
        rows.append((lengths.sum(), n50(lengths)))
        yield Progress("Sweeping the cutoff")
    return 100 * np.reshape(rows, (-1, 2)) / np.maximum([scored.store.lengths.sum(), n50(scored.store.lengths)], 1)
