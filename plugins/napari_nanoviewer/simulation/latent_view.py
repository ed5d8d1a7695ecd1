"""The simulator's latent space as a Points layer, and the signal of the points that are selected."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from magicgui.widgets import ComboBox
from napari.layers import Points
from napari.utils.colormaps import ensure_colormap
from napari.utils.colormaps.standardize_color import transform_color
from qtpy.QtWidgets import QLabel

from nanoviewer.jobs import Job
from napari_nanoviewer.scene import Scene
from napari_nanoviewer.simulation.lazy_view import LazyView
from napari_nanoviewer.state import State
from napari_nanoviewer.theme import colours_along
from napari_nanoviewer.widgets.controls import as_html, colour_key, fill, row
from napari_nanoviewer.widgets.plots import Plot

if TYPE_CHECKING:
    from nanoviewer.workflows.latent_map import LatentMap
    from nanoviewer.workflows.signal_library import SignalLibrary

COLOURINGS = ("Base", "GC", "Residual", "Sample")
POINTS_PER_SD, POINT_SIZE = 100, 5
POINT_PIXELS = (4, 10)
STRETCH = 2.5  # The canvas is much wider than it is tall.
MOST_TRACES = 200
LEGEND_MARKS = 5
LARGEST_RESIDUAL_PA = 6.0


class LatentView(LazyView):
    title = "Latent"

    def __init__(self, state: State) -> None:
        super().__init__(state, state.signal)
        self.scene = Scene()
        self.latents: LatentMap | None = None
        self.layer: Points | None = None
        self.colouring = ComboBox(choices=COLOURINGS)
        self.colouring.tooltip = as_html(
            "Colour by a point's central base, the GC share of the nine bases around it, "
            "its real less its simulated current in pA, or the file that it came from"
        )
        self.legend = QLabel()
        self.plot = Plot(state, "Current (pA)", "Samples from the start of the point")
        self.plot.setToolTip(as_html("The real signal of the points selected on the canvas. Drag a box to select."))
        self.curve = self.plot.curve("primary")
        controls = row(self.model_choice, self.colouring.native, self.legend, stretch=self.legend)
        fill(self, controls, self.plot, self.job_bar, stretch=self.plot)
        self.colouring.changed.connect(self._colour)
        state.colours.changed.connect(self._colour)

    def clear(self) -> None:
        self.latents = self.layer = None
        self.scene.set_layers([])
        self.legend.clear()
        self._show_selected()

    def refresh(self) -> None:
        if (library := self.state.signal.value) is None:
            self.job_bar.say("Open signal with its basecalls to see it in the simulator's latent space.")
        else:
            self.worker.start(partial(_map, library, self.state.simulator_model.value), self._show)

    def _show(self, made: tuple["LatentMap", Points]) -> None:
        self.latents, self.layer = made
        self._colour()
        self.layer.mode = "select"
        self.layer.selected_data.events.items_changed.connect(self._show_selected)
        self.scene.set_layers([self.layer])
        self._show_selected()

    def _colour(self) -> None:
        if self.latents is None or self.layer is None:
            return
        latents, theme = self.latents, self.state.colours.value
        palette = [theme.good, theme.primary, theme.secondary, theme.extra, theme.bad, theme.faint]
        match self.colouring.value:
            case "Base":
                colours, legend = _by_category(latents.bases, list("ACGT"), palette)
            case "Sample":
                colours, legend = _by_category(latents.samples, latents.sample_names, palette)
            case "GC":
                colours, legend = _by_value(latents.gc, 0, 1, "viridis", "{:.0%} GC")
            case _:
                limit = LARGEST_RESIDUAL_PA
                colours, legend = _by_value(latents.residual_pa, -limit, limit, "coolwarm", "{:+.0f} pA")
        self.layer.face_color = colours
        # Only the dots are coloured, since pale text cannot be read.
        self.legend.setText("&nbsp; ".join(f"{colour_key([(colour, '●')])} {as_html(name)}" for colour, name in legend))

    def _show_selected(self, *_: object) -> None:
        selected = sorted(self.layer.selected_data) if self.layer else []
        shown = selected[:: len(selected) // MOST_TRACES + 1]
        traces = [self.latents.signal_around(point) for point in shown] if self.latents else []
        # One curve holds them all, broken where the sample number falls.
        x, y = map(np.concatenate, zip(*traces, strict=True)) if traces else (np.empty(0), np.empty(0))
        self.curve.setData(x, y, connect=np.diff(x, append=x[-1:]) > 0)
        self.plot.enableAutoRange()
        caption = (
            f"{len(shown):,} of {len(selected):,} selected points" if shown else "Drag a box round some points above"
        )
        self.plot.set_caption(caption if self.layer else None)


Legend = list[tuple[str, str]]


def _by_category(codes: np.ndarray, names: list[str], palette: list[str]) -> tuple[np.ndarray, Legend]:
    """Past the palette's end, categories share its last colour."""
    if len(names) > len(palette):
        names = [*names[: len(palette) - 1], "others"]
    return transform_color(palette)[codes.clip(max=len(palette) - 1)], list(zip(palette, names, strict=False))


def _by_value(values: np.ndarray, low: float, high: float, colormap: str, label: str) -> tuple[np.ndarray, Legend]:
    colours = ensure_colormap(colormap).map(((values - low) / (high - low)).clip(0, 1))
    marks = map(label.format, np.linspace(low, high, LEGEND_MARKS))
    return colours, list(zip(colours_along(colormap, LEGEND_MARKS), marks, strict=True))


def _map(library: "SignalLibrary", model: Path | None) -> Job[tuple["LatentMap", Points]]:
    """A layer is slow to make, and holds nothing of Qt's until it is shown, so it is made here too."""
    from nanoviewer.workflows.latent_map import map_latents

    latents = yield from map_latents(library, model)
    return latents, Points(
        latents.points * POINTS_PER_SD * np.array([1, STRETCH]),
        features={"base": np.array(list("ACGT"))[latents.bases], "gc": latents.gc, "residual_pa": latents.residual_pa},
        name="Latent space",
        size=POINT_SIZE,
        canvas_size_limits=POINT_PIXELS,
        border_width=0,
        border_color="transparent",
        antialiasing=0,
    )
