"""The Simulated view: the selected read, or a typed sequence, beside simulations of the same bases."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from magicgui.widgets import CheckBox, ComboBox, LineEdit
from qtpy.QtWidgets import QLabel

from nanoviewer.figures.signal_colours import ColourScale
from nanoviewer.jobs import Job, Progress
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.workflows.options.simulate import SimulateOptions
from napari_nanoviewer.files.open_inputs import simulator_inputs
from napari_nanoviewer.observable import LinkedSpan
from napari_nanoviewer.scene import Strip
from napari_nanoviewer.simulation.base_editor import BaseEditor
from napari_nanoviewer.simulation.comparison_plots import MOST_DRAWS, ComparisonPlots
from napari_nanoviewer.simulation.lazy_view import LazyView
from napari_nanoviewer.squiggle.exporting import Export, export_button
from napari_nanoviewer.squiggle.strips import base_strip
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, button, colour_key, fill, row

if TYPE_CHECKING:
    from nanoviewer.figures.comparison import ComparisonFigure
    from nanoviewer.workflows.compare_read import Subject
    from nanoviewer.workflows.signal_library import SignalLibrary

STRIP_RANGE_IN_CHANCES = 5
LONGEST_TEXT = 10**6  # Qt would otherwise cut a pasted sequence short without a word.


class SimulatedView(LazyView):
    title = "Simulated"

    def __init__(self, state: State) -> None:
        super().__init__(state, state.squiggle)
        self.span = LinkedSpan(state.span, lambda: not self._typed)
        self.plots = ComparisonPlots(state, self.span)
        self.editor = BaseEditor(state, self.plots)
        self._subject: Subject | None = None
        self._seed = 0

        self.sequence = LineEdit(
            tooltip=as_html("Type or paste bases, 5' to 3', to see their signal in place of the read's")
        )
        self.sequence.native.setPlaceholderText("Type a sequence")
        self.sequence.native.setClearButtonEnabled(True)
        self.sequence.native.setMaxLength(LONGEST_TEXT)
        counts = [(f"{count} draw{'s' * (count > 1)}", count) for count in range(1, MOST_DRAWS + 1)]
        self.draws = ComboBox(choices=counts, tooltip="How many simulations to show")
        self.stacked = CheckBox(text="Stack", tooltip="Show the traces one below another, and not superimposed")
        self.again_button = button("Redraw", "Simulate again, with other noise", self._draw_again)
        self.export_button = export_button(state, self.job_bar, self._export, self._command)
        self.legend = QLabel()
        controls = (self.draws.native, self.stacked.native, self.again_button, *self.editor.controls)
        ends = (self.model_choice, self.export_button)
        top = row(self.sequence.native, self.legend, *controls, *ends, stretch=self.sequence.native)
        fill(self, top, self.plots, self.job_bar, stretch=self.plots)
        self.layout().setSpacing(1)

        self.sequence.changed.connect(self.invalidate)
        self.draws.changed.connect(self.refresh)
        self.stacked.changed.connect(self._restyle)
        self.editor.edited.connect(self.refresh)
        state.selected.changed.connect(self._leave_typed)
        state.colours.changed.connect(self._restyle)
        self.clear()

    @property
    def figure(self) -> "ComparisonFigure | None":
        return self.plots.figure

    @property
    def _typed(self) -> str:
        return self.sequence.value.strip()

    def clear(self) -> None:
        self._subject = None
        self.editor.clear()
        self._show(None)

    def refresh(self) -> None:
        state, subject = self.state, self._subject
        library, squiggle, model = state.signal.value, state.squiggle.value, state.simulator_model.value
        if subject:
            make_subject = partial(lambda ready: ready, subject)
        elif self._typed:
            chemistry = squiggle.read.chemistry if squiggle else None
            make_subject = partial(_typed_subject, self._typed, model, chemistry, self._seed)
        elif squiggle and library:
            make_subject = partial(_real_subject, library, squiggle, model)
        else:
            self.job_bar.say("Select a read that has signal, or type a sequence.")
            return
        changes = dict(self.editor.changes)
        self.worker.start(partial(_compare, make_subject, changes, self.draws.value, self._seed), self._take)

    def _take(self, result: tuple["Subject", "ComparisonFigure"]) -> None:
        is_new = self._subject is None
        self._subject, figure = result
        if is_new and self._typed:
            self.span.reset(0, len(figure.sequence))
        self.span.follow()
        self._show(figure)

    def _show(self, figure: "ComparisonFigure | None") -> None:
        self.plots.show_figure(figure, self.stacked.value)
        self.state.read_scene.set_strips("simulated", [_strip(figure)] if figure and not self._typed else [])
        colours, names = self.state.colours.value, figure.names if figure else ()
        self.legend.setText(colour_key(zip((colours.primary, colours.secondary), names, strict=False)))
        self.editor.refresh()

    def _restyle(self) -> None:
        self._show(self.figure)

    def _leave_typed(self) -> None:
        self.sequence.value = ""

    def _draw_again(self) -> None:
        self._seed += 1
        if self._typed:
            self._subject = None
        self.refresh()

    def _command(self) -> SimulateOptions | None:
        """The command that writes a twin of every open read."""
        if (library := self.state.signal.value) is None:
            return None
        inputs, model = simulator_inputs(self.state, library), self.state.simulator_model.value
        return SimulateOptions(like=inputs.pop("signal"), output=Path("twins.blow5"), model=model, **inputs)

    def _export(self) -> Export | None:
        if not self.figure:
            return None
        from nanoviewer.workflows.figure_export import export_comparison

        name = f"{self.figure.read.squiggle.read_id}_simulated"
        return name, partial(export_comparison, self.figure, self.span.start, self.span.end, self.stacked.value)


def _strip(figure: "ComparisonFigure") -> Strip:
    top_pa = float(np.ceil(STRIP_RANGE_IN_CHANCES * figure.comparison.chance_pa)) or 1
    scale = ColourScale("Difference from simulation (pA)", "magma", (0, top_pa))
    return base_strip(figure.read, scale, figure.comparison.difference_pa, figure.describe)


def _compare(
    make_subject: Callable[[], "Subject"], changes: dict[int, int], draws: int, seed: int
) -> Job[tuple["Subject", "ComparisonFigure"]]:
    yield Progress("Starting the simulator (its first use compiles it)")
    subject = make_subject()
    return subject, (yield from subject.compare(changes, draws, seed))


def _typed_subject(text: str, model: Path | None, chemistry: str | None, seed: int) -> "Subject":
    from nanoviewer.workflows.compare_read import typed_subject

    return typed_subject(text, model, chemistry, seed)


def _real_subject(library: "SignalLibrary", squiggle: Squiggle, model: Path | None) -> "Subject":
    from nanoviewer.workflows.compare_read import real_subject

    return real_subject(library, squiggle, model)
