"""Yield, N50 and the identity histogram, before and after scrubbing."""

import numpy as np
import pyqtgraph as pg
from qtpy.QtWidgets import QWidget

from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, fill, plain_label
from napari_nanoviewer.widgets.plots import Plot

LOW_TAIL_SHARE = 0.005  # This share of the bases may lie left of the histogram, so that the rest fills it.


class YieldView(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.totals = plain_label()
        self.totals.setToolTip(
            as_html("What an export would keep. N50 is in bases; identity is predicted, from 0 to 1.")
        )
        self.histogram = Plot(state, bottom="Predicted identity of read or piece")
        self.histogram.setToolTip(as_html("Bases by the mean predicted identity of their read, or of their piece"))
        self.histogram.setFixedHeight(104)
        self.histogram.hideAxis("left")
        self.histogram.setMouseEnabled(x=False, y=False)
        self.histogram.add_legend(offset=(2, 1))
        self.before = self.histogram.curve("faint", "before", fillLevel=0, brush=(128, 128, 128, 70))
        self.after = self.histogram.curve("primary", "after")
        self._cutoff = self.histogram.line("bad", dashed=True)
        fill(self, self.totals, self.histogram)
        state.outcome.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        outcome = self._state.outcome.value
        self.histogram.setVisible(outcome is not None)
        if outcome is None:
            self.totals.setText("Open reads (FASTQ, FASTA or BAM) to scrub them.")
            return
        before, after = outcome.summary["before"], outcome.summary["after"]
        identities = " → ".join(f"{each['predicted_identity'] or 0:.3f}" for each in (before, after))
        self.totals.setText(
            f"Keeps {pg.siFormat(after['bases'], suffix='bp')} of {pg.siFormat(before['bases'], suffix='bp')} "
            f"({after['bases'] / max(before['bases'], 1):.1%}), in {after['reads']:,} pieces\n"
            f"N50 {before['n50']:,} → {after['n50']:,} · identity {identities}"
        )
        edges, bases = np.array(outcome.histogram["edges"]), np.cumsum(outcome.histogram["before"])
        for curve, name in ((self.before, "before"), (self.after, "after")):
            curve.setData(edges, np.array(outcome.histogram[name], float), stepMode="center")
        self.histogram.setXRange(min(edges[np.searchsorted(bases, LOW_TAIL_SHARE * bases[-1])], 0.9) - 0.02, 1)
        self._cutoff.setPos(self._state.cutoff)
