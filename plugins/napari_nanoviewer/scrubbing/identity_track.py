"""Predicted and true identity along the selected read, with the cutoff and the kept and removed spans."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from qtpy.QtCore import QPointF, QSignalBlocker, Qt
from qtpy.QtGui import QColor

from nanoviewer.scrub.spans import Span
from napari_nanoviewer.scrubbing.reference_process import ReferenceProcess
from napari_nanoviewer.scrubbing.review import reason_text
from napari_nanoviewer.scrubbing.reviewer import Reviewer
from napari_nanoviewer.simulation.simulated_view import SimulatedView
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import colour_key
from napari_nanoviewer.widgets.plots import Track
from napari_nanoviewer.worker import Worker

# Below identity 0 runs a ribbon of the kept and removed spans.
RIBBON = (-0.12, -0.03)
TOP = 1.03
# Identity is drawn cubed, which gives half of the height to 0.8 and above, where most reads lie.
STRETCH = 3
CLICK_REACH_PX = 4


class IdentityTrack(Track):
    def __init__(self, state: State, reviewer: Reviewer) -> None:
        super().__init__(state, state.span, "Identity")
        self._reviewer = reviewer
        self._worker = Worker(self)
        self._reference: ReferenceProcess | None = None
        self._edges, self._predicted, self._true = np.zeros(1), np.empty(0), np.empty(0)
        self.setYRange(RIBBON[0], TOP, padding=0)
        self.getAxis("left").setTicks([[(value**STRETCH, f"{value:g}") for value in (0, 0.6, 0.8, 0.9, 1)]])
        self.kept, self.removed, self._shading = (self._bars() for _ in range(3))
        self.true_curve = self.curve("secondary", connect="finite")
        self.predicted_curve = self.curve("primary", connect="finite")
        self.cutoff_line = self.line("bad", dashed=True, angle=0)
        self.handle = self.stretch("text", hoverBrush=(128, 128, 128, 40))
        self._legend = pg.TextItem(anchor=(0, 1))
        self._legend.setParentItem(self.getViewBox())
        self.getViewBox().sigResized.connect(self._show_legend)

        self.handle.sigRegionChangeFinished.connect(self._move_cut)
        self.scene().sigMouseClicked.connect(self._click)
        self.scene().sigMouseMoved.connect(self._describe)
        self._worker.failed.connect(state.readout.set)
        state.selected.changed.connect(self._show_read)
        state.reference.changed.connect(self._show_read)
        state.cut_options.changed.connect(self._show_cutoff)
        state.colours.changed.connect(self._show_cuts)
        state.colours.changed.connect(self._show_legend)
        state.reference.changed.connect(self._show_legend)
        reviewer.cuts.changed.connect(self._show_cuts)
        reviewer.current.changed.connect(self._show_handle)

    def end_reference_process(self) -> None:
        if self._reference:
            self._reference.close()
            self._reference = None

    def _bars(self) -> pg.BarGraphItem:
        bars = pg.BarGraphItem(x0=[], x1=[], y0=0, y1=0)
        self.addItem(bars, ignoreBounds=True)
        return bars

    def _show_legend(self) -> None:
        colours = self.state.colours.value
        entries = [(colours.primary, "— predicted"), (colours.secondary, "— true"), (colours.bad, "- - cutoff")]
        entries += [(colours.good, "■ kept"), (colours.bad, "■ removed")]
        if not self.state.reference.value:
            del entries[1]
        self._legend.setHtml(colour_key(entries))
        self._legend.setPos(0, self.getViewBox().height() - 4)

    def _show_read(self) -> None:
        scored, row, reference = self.state.scored.value, self.state.scored_row, self.state.reference.value
        if self._reference and (reference is not self._reference.path or scored is None):
            self._reference = None
        if scored is None or row is None:
            return
        self._edges, self._predicted = scored.scores.segments(row)
        self.predicted_curve.setData(*_steps(self._edges, self._predicted))
        self._show_truth(np.empty(0))
        self._show_cutoff()
        self._show_cuts()
        if reference is None:
            self._worker.abandon()
            return
        process = self._reference = self._reference or ReferenceProcess(reference)
        edges = self._edges
        self._worker.start(lambda: process.identity(scored.store.read(row), edges), self._show_truth)

    def _show_truth(self, identities: np.ndarray) -> None:
        self._true = identities
        self.true_curve.setData(*_steps(self._edges, identities))

    def _show_cutoff(self) -> None:
        self.cutoff_line.setPos(self.state.cutoff**STRETCH)

    def _show_cuts(self) -> None:
        colours = self.state.colours.value
        starts, ends = (np.array([cut[side] for cut in self._reviewer.cuts.value], float) for side in (0, 1))
        shade = QColor(colours.bad)
        shade.setAlpha(60)
        ribbon = {"y0": RIBBON[0], "y1": RIBBON[1]}
        self.kept.setOpts(x0=[0], x1=[self._edges[-1]], **ribbon, pen=pg.mkPen(None), brush=colours.good)
        # The pen keeps a cut of a few bases visible when the whole read is in view.
        self.removed.setOpts(x0=starts, x1=ends, **ribbon, pen=colours.bad, brush=colours.bad)
        self._shading.setOpts(x0=starts, x1=ends, y0=RIBBON[1], y1=TOP, pen=shade, brush=shade)

    def _show_handle(self, cut: Span | None) -> None:
        self.handle.setVisible(cut is not None)
        if cut:
            with QSignalBlocker(self.handle):
                self.handle.setBounds(self.span.limits)
                self.handle.setRegion(cut[:2])

    def _move_cut(self) -> None:
        self._reviewer.move(*map(round, self.handle.getRegion()))
        self._show_handle(self._reviewer.current.value)

    def _cut_at(self, position: float) -> Span | None:
        reach = CLICK_REACH_PX * self.getViewBox().viewPixelSize()[0]
        near = [cut for cut in self._reviewer.cuts.value if cut.start - reach <= position <= cut.end + reach]
        return min(near, key=lambda cut: cut.end - cut.start, default=None)

    def _segment_at(self, position: float) -> int | None:
        segment = int(np.searchsorted(self._edges, position, side="right")) - 1
        return segment if 0 <= segment < len(self._predicted) else None

    def _click(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        position = self.point_at(event.scenePos()).x()
        if cut := self._cut_at(position):
            self._reviewer.go_to(cut)
        elif (segment := self._segment_at(position)) is not None:
            self._reviewer.current.set(None)
            self.span.set(self._edges[max(segment - 1, 0)], self._edges[min(segment + 2, len(self._predicted))])
        if self.state.squiggle.value is not None:
            self.state.view.set(SimulatedView.title)

    def _describe(self, point: QPointF) -> None:
        position = self.point_at(point).x()
        if (segment := self._segment_at(position)) is None:
            return
        parts = [f"Base {int(position):,}", f"predicted identity {self._predicted[segment]:.3f}"]
        if len(self._true) and np.isfinite(self._true[segment]):
            parts.append(f"true {self._true[segment]:.3f}")
        cut = self._cut_at(position)
        self.state.readout.set(
            " · ".join([*parts, f"removed: {reason_text(cut.reason)}" if cut else "kept", "click to look closer"])
        )


def _steps(edges: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(edges, 2)[1 : 2 * len(values) + 1].astype(float), np.repeat(values**STRETCH, 2)
