"""The reads of one strand overlaid along a region, and below them the KS track."""

from collections.abc import Sequence

import numpy as np
from qtpy.QtCore import QPointF, QSignalBlocker
from qtpy.QtWidgets import QWidget

from nanoviewer.figures.signal_overlay import median_line, overlay_lines
from nanoviewer.figures.squiggle import View
from nanoviewer.signal.pileup import SignalPileup
from nanoviewer.signal.regions import Region
from napari_nanoviewer.observable import Span
from napari_nanoviewer.squiggle.base_bands import BaseBands
from napari_nanoviewer.squiggle.choices import choice
from napari_nanoviewer.squiggle.strips import describe_position
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, fill
from napari_nanoviewer.widgets.plots import Track

_KS_TRACK_PX = 46
_READ_OPACITY = 0.35
_LEVEL_RANGE = np.array([-3.0, 3.5])
_SAMPLE_ROLES = ("primary", "secondary")


class RegionPlots(QWidget):
    """Only what is in view is drawn. The owner finds a place for the `strand` and `units` boxes."""

    def __init__(self, state: State, span: Span) -> None:
        super().__init__()
        self._state, self._span = state, span
        self._pileup: SignalPileup | None = None
        self._site_middles: dict[str, np.ndarray] = {}
        self.strand = choice({}, "The strand whose reads are overlaid; the canvas shows both", self._redraw)
        self.units = choice({"Normalised": False, "pA": True}, "Current in standard deviations, or in pA", self._redraw)
        self.overlay, self.ks_track = Track(state, span, "Level"), Track(state, span, "KS")
        self.bands = BaseBands(self.overlay)
        self.reads = [self.overlay.curve(role, connect="finite") for role in _SAMPLE_ROLES]
        self.medians = [self.overlay.curve(role, connect="finite") for role in _SAMPLE_ROLES]
        for curve in self.reads:
            curve.setOpacity(_READ_OPACITY)
        self._legend = self.overlay.add_legend(offset=(-4, -1), columns=2)
        self.ks_curves = [self.ks_track.curve(role, connect="finite") for role in ("faint", "text")]
        self.ks_curves[0].setOpacity(_READ_OPACITY)
        self.site_marks = self.overlay.dots("extra", symbol="t1", size=9)
        self.ks_track.hideAxis("bottom")
        self.ks_track.setFixedHeight(_KS_TRACK_PX)
        self.ks_track.setYRange(0, 1, padding=0.2)
        self.ks_track.getAxis("left").setTicks([[(0, "0"), (1, "1")]])
        fill(self, self.overlay, self.ks_track, stretch=self.overlay)
        self.layout().setSpacing(1)
        span.changed.connect(self._redraw)
        for plot in (self.overlay, self.ks_track):
            plot.scene().sigMouseMoved.connect(self._hover)

    def show_pileup(self, pileup: SignalPileup | None, sites: Sequence[Region]) -> None:
        self._pileup = pileup
        earlier = self.strand.currentText()
        with QSignalBlocker(self.strand):
            self.strand.clear()
            self.strand.addItems([f"Strand {each.strand}" for each in pileup.strands] if pileup else ["Strand"])
            self.strand.setCurrentText(earlier)
        self.ks_track.setVisible(bool(pileup and pileup.strands[0].ks is not None))
        self._legend.clear()
        for curve, stack in zip(self.medians, pileup.strands[0].stacks if pileup else (), strict=False):
            self._legend.addItem(curve, as_html(stack.sample))
        near = [site for site in sites if pileup and pileup.region.overlaps(*site[:3])]
        self._site_middles = {
            strand: np.array([(site.start + site.end) / 2 for site in near if site.strand in (None, strand)])
            for strand in "+-"
        }
        self._redraw()

    def columns_in_view(self, pileup: SignalPileup) -> tuple[int, int]:
        span, (_, start, end, _) = self._span, pileup.region
        first, last = np.clip([np.floor(span.start), np.ceil(span.end)], start, end).astype(int) - start
        return int(first), int(last)

    def _redraw(self) -> None:
        for item in (*self.reads, *self.medians, *self.ks_curves, self.site_marks):
            item.setData([], [])
        self.bands.clear()
        if not self._pileup:
            return
        (first, end), origin = self.columns_in_view(self._pileup), self._pileup.region.start
        strand, in_pa = self._pileup.strands[self.strand.currentIndex()], self.units.currentData()
        for stack, reads, median in zip(strand.stacks, self.reads, self.medians, strict=False):
            for curve, line in ((reads, overlay_lines), (median, median_line)):
                x, y = line(stack, first, end, in_pa)
                curve.setData(origin + x, y)
        edges = origin + np.arange(first, end + 1)
        self.bands.set_bases(edges, strand.letters[first:end])
        if strand.ks is not None and strand.ks_track is not None:
            for curve, track in zip(self.ks_curves, (strand.ks, strand.ks_track), strict=True):
                curve.setData(edges[:-1] + 0.5, track[first:end])
        low, high = strand.scaling.to_current(_LEVEL_RANGE) if in_pa else _LEVEL_RANGE
        self.overlay.setYRange(low, high, padding=0)
        self.overlay.setLabel("left", View(normalised=not in_pa).y_label)
        middles = self._site_middles[strand.strand]
        self.site_marks.setData(middles, np.full(len(middles), low + 0.05 * (high - low)))

    def _hover(self, point: QPointF) -> None:
        pileup, position = self._pileup, self.overlay.point_at(point).x()  # The two plots line up.
        if pileup and pileup.region.holds(np.array(position)):
            strand, column = pileup.strands[self.strand.currentIndex()], int(position) - pileup.region.start
            self._state.readout.set(describe_position(pileup, strand, column))
