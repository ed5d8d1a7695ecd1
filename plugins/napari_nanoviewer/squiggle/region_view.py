"""The Region view: the signal of all reads over a stretch of the reference, for one sample or two."""

from pathlib import Path

import numpy as np
from qtpy.QtWidgets import QWidget

from nanoviewer.errors import UsageError
from nanoviewer.jobs import Job
from nanoviewer.signal.pileup import PileupRow, SignalPileup
from nanoviewer.signal.regions import Region, parse_region, read_bed
from nanoviewer.workflows.options.plot import PlotOptions
from napari_nanoviewer.files.open_inputs import plot_options
from napari_nanoviewer.scene import Scene
from napari_nanoviewer.squiggle.choices import choice, text_box
from napari_nanoviewer.squiggle.exporting import Export, export_button
from napari_nanoviewer.squiggle.region_plots import RegionPlots
from napari_nanoviewer.squiggle.sample_choice import SampleChoice
from napari_nanoviewer.squiggle.signal_view import SignalView
from napari_nanoviewer.squiggle.strips import pileup_strips
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets import dialogs
from napari_nanoviewer.widgets.controls import fill, menu_button, row
from napari_nanoviewer.widgets.job_bar import JobBar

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
        self.samples = SampleChoice(self._regroup)
        self.plots = RegionPlots(state, self.scene.span)
        self.measure = choice(
            {"Level": "level", "Residual": "residual", "Dwell": "dwell"},
            "What the canvas shows: level, its distance from the expected level, or samples per base",
            self._show_strips,
        )
        self.more_button = menu_button("More", "Mark sites", {"Mark the sites of a BED file…": self.choose_sites})
        self.export_button = export_button(state, self.job_bar, self._export, self._command)
        controls = (self.samples.first, self.samples.second, self.plots.strand, self.plots.units, self.measure)
        top = row(self.region, *controls, self.more_button, self.export_button, stretch=self.region)
        fill(self, top, self.job_bar, self.plots, stretch=self.plots)
        self.layout().setSpacing(1)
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
        chosen, files = self.samples.chosen, self.samples.files

        def job() -> Job[SignalPileup]:
            from nanoviewer.workflows.signal_pileup import Sample, piling_up

            samples = [Sample(name, library, library.read_ids_in(files.get(name))) for name in chosen]
            return piling_up(samples, region)

        self.job_bar.worker.start(job, self._show)

    def choose_sites(self) -> None:
        def take(sites: list[Region]) -> None:
            self.sites, self._sites_path = sites, paths[0]
            self.plots.show_pileup(self.pileup, self.sites)

        if paths := dialogs.ask_for_files(self, "Choose a BED file of sites"):
            self.job_bar.worker.call(lambda: read_bed(paths[0]), take)

    def _greet(self, title: str) -> None:
        """On its first showing, pile up the selected read's locus, or say what is needed."""
        if title == self.title and not self.pileup and not self.job_bar.worker.busy:
            self.pile_up()

    def _take_request(self, text: str) -> None:
        self.region.setText(text)
        self.pile_up()
        self.state.view.set(self.title)

    def _take_library(self) -> None:
        self.job_bar.worker.abandon()
        self.region.clear()
        library = self.state.signal.value
        self.samples.offer([] if library is None else [file.path for file in library.signal.files])
        self._show(None)

    def _regroup(self) -> None:
        if self.pileup:
            self.pile_up()

    def _region_in_view(self) -> Region:
        squiggle, span = self.state.squiggle.value, self.state.span
        alignment = squiggle.alignment if squiggle else None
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
        self.job_bar.say("; ".join(pileup.notes) if pileup else "")
        self.plots.show_pileup(self.pileup, self.sites)
        self.scene.span.reset(*(pileup.region[1:3] if pileup else (0, 1)))
        self._show_strips()

    def _show_strips(self) -> None:
        strips = pileup_strips(self.pileup, self.measure.currentData(), self._open_read) if self.pileup else []
        self.scene.set_strips("region", strips)

    def _open_read(self, read: PileupRow) -> None:
        assert self.pileup, "only a pileup has rows to click"
        first, end = self.plots.columns_in_view(self.pileup)
        places = read.read_positions[first:end]
        places = places[places >= 0]
        self.state.select(read.read_id, focus=(float(places.min()), places.max() + 1.0) if len(places) else None)
        self.state.view.set(SignalView.title)

    def _shown(self, pileup: SignalPileup) -> Region:
        first, end = self.plots.columns_in_view(pileup)
        return pileup.region._replace(start=pileup.region.start + first, end=pileup.region.start + end)

    def _command(self) -> PlotOptions | None:
        pileup, library = self.pileup, self.state.signal.value
        if not pileup or library is None:
            return None
        everything = [file.path for file in library.signal.files]
        files = [sorted(self.samples.files.get(stack.sample, everything)) for stack in pileup.strands[0].stacks]
        return plot_options(
            library,
            *files,
            region=str(self._shown(pileup)),
            units="pa" if self.plots.units.currentData() else "auto",
            image=self.measure.currentData(),
            sites=self._sites_path,
        )

    def _export(self) -> Export | None:
        pileup = self.pileup
        if not pileup:
            return None
        shown = self._shown(pileup)
        settings = self.plots.units.currentData(), self.measure.currentData(), self.sites

        def write(path: Path) -> Job[Path]:
            from nanoviewer.workflows.figure_export import export_pileup

            return export_pileup(path, pileup, shown, *settings)

        return str(shown), write
