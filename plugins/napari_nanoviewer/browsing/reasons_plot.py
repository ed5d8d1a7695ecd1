"""The number of cuts for each reason. A click lists the reads that have such a cut."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from nanoviewer.scrub.spans import Reason
from napari_nanoviewer.scrubbing.review import reason_text
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html
from napari_nanoviewer.widgets.plots import Plot


class ReasonsPlot(Plot):
    def __init__(self, state: State) -> None:
        super().__init__(state, bottom="Cuts")
        self._reasons: list[Reason] = []
        self.setToolTip(as_html("Number of cuts by reason. Click to list their reads."))
        self.setMouseEnabled(x=False, y=False)
        self.invertY()
        self._bars = pg.BarGraphItem(x0=0, y=[], width=[], height=0.7)
        self.addItem(self._bars)
        self.scene().sigMouseClicked.connect(self._list_reads)

    def refresh(self) -> None:
        outcome, axis = self.state.outcome.value, self.getAxis("left")
        removed = outcome.summary["removed"] if outcome else {}
        self._reasons = [Reason[label.upper()] for label in removed]
        counts = [each["spans"] for each in removed.values()]
        self._bars.setOpts(
            y=np.arange(len(counts)), width=counts, brush=self.state.colours.value.bad, pen=pg.mkPen(None)
        )
        labels = [f"{reason_text(reason)}: {count:,}" for reason, count in zip(self._reasons, counts, strict=True)]
        axis.setTicks([list(enumerate(labels))])
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, labels), default=0) + 14)
        self.setRange(xRange=(0, max(counts, default=1)), yRange=(-0.5, max(len(counts), 3) - 0.5))

    def _list_reads(self, event: Any) -> None:
        bar = round(self.point_at(event.scenePos()).y())
        if 0 <= bar < len(self._reasons):
            self.state.query.set(f"reason={self._reasons[bar].label}")
