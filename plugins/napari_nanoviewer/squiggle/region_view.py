"""The Region view: the signal of all reads over a stretch of the reference, for one sample or two."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from qtpy.QtCore import QSignalBlocker
from qtpy.QtWidgets import QWidget

from nanoviewer.errors import UsageError
from nanoviewer.figures.signal_overlay import median_line, overlay_lines
from nanoviewer.figures.squiggle import View
from nanoviewer.jobs import Job
from nanoviewer.signal.pileup import PileupRow, SignalPileup, StrandPileup
from nanoviewer.signal.regions import Region, parse_region, read_bed
from nanoviewer.workflows.options.plot import PlotOptions
from napari_nanoviewer.scene import Scene
from napari_nanoviewer.squiggle.base_bands import BaseBands
from napari_nanoviewer.squiggle.choices import choice, menu_button, text_box
from napari_nanoviewer.squiggle.exporting import Export, export_button, plot_options
from napari_nanoviewer.squiggle.signal_view import SignalView
from napari_nanoviewer.squiggle.strips import describe_position, pileup_strips
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import as_html, fill, row
from napari_nanoviewer.widgets.job_bar import JobBar
from napari_nanoviewer.widgets.plots import Track

if TYPE_CHECKING:
    from nanoviewer.workflows.signal_library import SignalLibrary

_KS_TRACK_PX = 46
_READ_OPACITY = 0.35
_LEVEL_RANGE = np.array([-3.0, 3.5])
_SAMPLE_ROLES = ("primary", "secondary")
# With more files than this, a sample is a folder.
_MAX_FILE_SAMPLES = 12
# With no region typed, this many bases are shown, at most, around the middle of the selected read's view.
_DEFAULT_BASES = 200


class RegionView(QWidget):
    title = "Region"

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.scene = Scene()
        self.pileup: SignalPileup | None = None
        self.sites: list[Region] = []
        self._sites_path: Path | None = None
        self.job_bar = JobBar(state)
        self.region = text_box(
            "chr1:1000-1100, then Enter",
            "The region to pile up, counted from 0. Left blank, it is the stretch of the selected read in view.",
            self.pile_up,
        )
        self.sample_a = choice({}, "The first sample: a signal file, or a folder of them", self._regroup)
        self.sample_b = choice({}, "The sample to compare it with, which adds the KS track", self._regroup)
        self.strand = choice({}, "The strand whose reads are overlaid; the canvas shows both", self._redraw)
        self.units = choice({"Normalised": False, "pA": True}, "Current in standard deviations, or in pA", self._redraw)
        self.measure = choice(
            {"Level": "level", "Residual": "residual", "Dwell": "dwell"},
            "What the canvas shows: level, its distance from the expected level, or samples per base",
            self._show_strips,
        )
        self.more_button = menu_button("More", "Mark sites", {"Mark the sites of a BED file…": self.choose_sites})
        self.export_button = export_button(state, self.job_bar, self._export, self._command)

        self.overlay, self.ks_track = Track(state, self.scene.span, "Level"), Track(state, self.scene.span, "KS")
        self.bands = BaseBands(self.overlay)
        self.reads = [self.overlay.curve(role, connect="finite") for role in _SAMPLE_ROLES]
        self.medians = [self.overlay.curve(role, connect="finite") for role in _SAMPLE_ROLES]
        for curve in self.reads:
            curve.setOpacity(_READ_OPACITY)
        self._legend = self.overlay.add_legend(offset=(-4, -1), columns=2)
        self.ks_curves = [self.ks_track.curve(role, connect="finite") for role in ("faint", "text")]
        self.ks_curves[0].setOpacity(_READ_OPACITY)
        self.site_marks = pg.ScatterPlotItem(symbol="t1", size=9, pen=None, brush=state.colours.value.extra)
        self.overlay.addItem(self.site_marks)
        self.ks_track.hideAxis("bottom")
        self.ks_track.setFixedHeight(_KS_TRACK_PX)
        self.ks_track.setYRange(0, 1, padding=0.2)
        self.ks_track.getAxis("left").setTicks([[(0, "0"), (1, "1")]])

        controls = (self.sample_a, self.sample_b, self.strand, self.units, self.measure)
        top = row(self.region, *controls, self.more_button, self.export_button, stretch=self.region)
        fill(self, top, self.job_bar, self.overlay, self.ks_track, stretch=self.overlay)
        self.layout().setSpacing(1)
        self.scene.span.changed.connect(self._redraw)
        self.scene.span.cursor.changed.connect(self._describe)
        state.signal.changed.connect(self._take_library)
        state.view.changed.connect(self._greet)
        state.region_requested.connect(self._take_request)
        self._take_library()

    def pile_up(self) -> None:
        library = self.state.signal.value
        try:
            if library is None:
                raise UsageError("Open signal files with a mapped BAM file, or with basecalls and a reference.")
            region = parse_region(self.region.text()) if self.region.text().strip() else self._region_in_view()
        except UsageError as error:
            self.job_bar.show_error(str(error))
            return
        self.region.setText(str(region))
        chosen = [box.currentText() for box in (self.sample_a, self.sample_b) if box.currentData() is not None]
        groups = _sample_files(library)

        def job() -> Job[SignalPileup]:
            from nanoviewer.workflows.signal_pileup import Sample, piling_up

            samples = [Sample(name, library, library.read_ids_in(groups.get(name))) for name in dict.fromkeys(chosen)]
            return piling_up(samples, region)

        self.job_bar.worker.start(job, self._show)

    def choose_sites(self) -> None:
        def take(sites: list[Region]) -> None:
            self.sites, self._sites_path = sites, paths[0]
            self._place_sites()

        if paths := dialogs.ask_for_files(self, "Choose a BED file of sites"):
            self.job_bar.worker.call(lambda: read_bed(paths[0]), take)

    def _place_sites(self) -> None:
        region = self.pileup and self.pileup.region
        near = [site for site in self.sites if region and region.overlaps(*site[:3])]
        self._site_middles = {
            strand: np.array([(site.start + site.end) / 2 for site in near if site.strand in (None, strand)])
            for strand in "+-"
        }
        self._redraw()

    def _greet(self, title: str) -> None:
        """On its first showing, pile up the selected read's locus, or say what is needed."""
        if title == self.title and not self.pileup and not self.job_bar.worker.busy:
            self.pile_up()

    def _take_request(self, text: str) -> None:
        self.region.setText(text)
        self.pile_up()
        self.state.view.set(self.title)

    def _take_library(self) -> None:
        """Two files or folders of signal are taken to be two samples."""
        self.job_bar.worker.cancel()
        self.region.clear()
        library = self.state.signal.value
        names = list(_sample_files(library)) if library is not None else []
        for box, first, value in ((self.sample_a, "All reads", ""), (self.sample_b, "No comparison", None)):
            with QSignalBlocker(box):
                box.clear()
                box.addItem(first, value)
                for name in names:
                    box.addItem(name, name)
                box.setCurrentIndex(1 + (box is self.sample_b) if len(names) == 2 else 0)
            box.setVisible(len(names) > 1)
        self._show(None)

    def _regroup(self) -> None:
        if self.pileup:
            self.pile_up()

    def _region_in_view(self) -> Region:
        squiggle, span = self.state.squiggle.value, self.state.span
        alignment = squiggle and squiggle.alignment
        if not alignment or not alignment.placement:
            raise UsageError("Type a region such as chr1:1000-1100, or select a mapped read.")
        positions, places = alignment.placement.positions, alignment.read_positions
        in_view = positions if places is None else positions[(places >= span.start) & (places < span.end)]
        in_view = in_view[in_view >= 0] if (in_view >= 0).any() else positions[positions >= 0]
        middle, half = int(np.median(in_view)), _DEFAULT_BASES // 2
        start, end = max(int(in_view.min()), middle - half), min(int(in_view.max()) + 1, middle + half)
        return Region(alignment.placement.contig, start, end)

    def _show(self, pileup: SignalPileup | None) -> None:
        self.pileup = pileup
        self.state.readout.set("")
        earlier = self.strand.currentText()
        with QSignalBlocker(self.strand):
            self.strand.clear()
            self.strand.addItems([f"Strand {each.strand}" for each in pileup.strands] if pileup else ["Strand"])
            self.strand.setCurrentText(earlier)
        self.ks_track.setVisible(bool(pileup and pileup.strands[0].ks is not None))
        self.job_bar.say("; ".join(pileup.notes) if pileup else "")
        self._legend.clear()
        for curve, stack in zip(self.medians, pileup.strands[0].stacks if pileup else (), strict=False):
            self._legend.addItem(curve, as_html(stack.sample))
        self._place_sites()
        self.scene.span.reset(*(pileup.region[1:3] if pileup else (0, 1)))
        self._show_strips()

    def _show_strips(self) -> None:
        strips = pileup_strips(self.pileup, self.measure.currentData(), self._open_read) if self.pileup else []
        self.scene.set_strips("region", strips)

    def _in_view(self, pileup: SignalPileup) -> tuple[StrandPileup, int, int]:
        """The chosen strand, and the columns in view."""
        span, (_, start, end, _) = self.scene.span, pileup.region
        first, last = np.clip([np.floor(span.start), np.ceil(span.end)], start, end).astype(int) - start
        return pileup.strands[self.strand.currentIndex()], int(first), int(last)

    def _redraw(self) -> None:
        for item in (*self.reads, *self.medians, *self.ks_curves, self.site_marks):
            item.setData([], [])
        self.bands.set_bases(np.zeros(0), "")
        if not self.pileup:
            return
        (strand, first, end), origin = self._in_view(self.pileup), self.pileup.region.start
        in_pa = self.units.currentData()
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

    def _describe(self, position: float | None) -> None:
        is_under_mouse = self.overlay.underMouse() or self.ks_track.underMouse()
        if self.pileup and position is not None and is_under_mouse and self.pileup.region.holds(np.array(position)):
            column = int(position) - self.pileup.region.start
            self.state.readout.set(describe_position(self.pileup, self._in_view(self.pileup)[0], column))

    def _open_read(self, read: PileupRow) -> None:
        assert self.pileup, "only a pileup has rows to click"
        _, first, end = self._in_view(self.pileup)
        places = read.read_positions[first:end]
        places = places[places >= 0]
        self.state.select(read.read_id, focus=(float(places.min()), places.max() + 1.0) if len(places) else None)
        self.state.view.set(SignalView.title)

    def _shown(self, pileup: SignalPileup) -> Region:
        _, first, end = self._in_view(pileup)
        return pileup.region._replace(start=pileup.region.start + first, end=pileup.region.start + end)

    def _command(self) -> PlotOptions | None:
        if not self.pileup:
            return None
        library = self.state.signal.value
        groups, everything = _sample_files(library), [file.path for file in library.signal.files]
        files, *compared = (sorted(groups.get(stack.sample, everything)) for stack in self.pileup.strands[0].stacks)
        return plot_options(
            library,
            files,
            compare=compared and compared[0],
            region=str(self._shown(self.pileup)),
            units="pa" if self.units.currentData() else "auto",
            image=self.measure.currentData(),
            sites=self._sites_path,
        )

    def _export(self) -> Export | None:
        pileup = self.pileup
        if not pileup:
            return None
        shown = self._shown(pileup)
        settings = self.units.currentData(), self.measure.currentData(), self.sites

        def write(path: Path) -> Job[Path]:
            from nanoviewer.workflows.figure_export import export_pileup

            return export_pileup(path, pileup, shown, *settings)

        return str(shown), write


def _sample_files(library: "SignalLibrary") -> dict[str, set[Path]]:
    """The signal files by sample name: each file, or each folder if there are many."""
    paths = [file.path for file in library.signal.files]
    groups: dict[Path, set[Path]] = defaultdict(set)
    for path in paths:
        groups[path.with_suffix("") if len(paths) <= _MAX_FILE_SAMPLES else path.parent].add(path)
    # Two runs often use the same file and folder names, so as much of the path is kept as tells them apart.
    depth = 1
    while len({group.parts[-depth:] for group in groups}) < len(groups):
        depth += 1
    return {"/".join(group.parts[-depth:]): files for group, files in groups.items()}
