"""The Simulated view: the selected read, or a typed sequence, beside simulations of the same bases."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from magicgui.widgets import CheckBox, ComboBox, LineEdit
from qtpy.QtWidgets import QLabel

from nanoviewer.jobs import Job, Progress
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.simulate.sequences import kmer_text
from nanoviewer.workflows.options.simulate import SimulateOptions
from napari_nanoviewer.observable import Span
from napari_nanoviewer.scene import Strip
from napari_nanoviewer.simulation.comparison_plots import MOST_DRAWS, ComparisonPlots
from napari_nanoviewer.simulation.kmer_view import KmerView
from napari_nanoviewer.simulation.lazy_view import LazyView
from napari_nanoviewer.simulation.open_inputs import open_inputs
from napari_nanoviewer.squiggle.exporting import Export, export_button
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, button, fill, row

if TYPE_CHECKING:
    from nanoviewer.figures.comparison import ComparisonFigure
    from nanoviewer.workflows.compare_read import Subject

STRIP_NAME, STRIP_WEIGHT = "Difference from simulation (pA)", 0.1
STRIP_RANGE_IN_CHANCES = 5
LONGEST_TEXT = 10**6  # Qt would otherwise cut a pasted sequence short without a word.


class SimulatedView(LazyView):
    title = "Simulated"

    def __init__(self, state: State) -> None:
        super().__init__(state, state.squiggle)
        self.span = Span()  # It mirrors the read's, unless a typed sequence is shown.
        self.plots = ComparisonPlots(state, self.span)
        self.changes: dict[int, int] = {}
        self._subject: Subject | None = None
        self._picked: int | None = None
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
        self.base = ComboBox(choices=list("ACGT"), tooltip="Click a base in the plot, then change it here")
        self.restore_button = button("Restore", "Put back every base that was changed", self._restore)
        self.kmer_button = button("5-mer", "See the distributions of the clicked base's 5-mer", self._open_kmer)
        self.export_button = export_button(state, self.job_bar, self._export, self._command)
        self.legend = QLabel()
        controls = (self.draws.native, self.stacked.native, self.again_button, self.base.native, self.restore_button)
        ends = (self.kmer_button, self.model_choice, self.export_button)
        top = row(self.sequence.native, self.legend, *controls, *ends, stretch=self.sequence.native)
        fill(self, top, self.plots, self.job_bar, stretch=self.plots)
        self.layout().setSpacing(1)

        self.sequence.changed.connect(self._retype)
        self.draws.changed.connect(self.refresh)
        self.stacked.changed.connect(self._restyle)
        self.base.changed.connect(self._change_base)
        self.plots.clicked.connect(self._pick)
        self.span.changed.connect(self._lead_span)
        self.span.cursor.changed.connect(self._lead_cursor)
        state.span.changed.connect(self._follow_span)
        state.span.cursor.changed.connect(self._follow_cursor)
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
        self._subject = self._picked = None
        self.changes.clear()
        self._show(None)

    def refresh(self) -> None:
        state, subject = self.state, self._subject
        squiggle, model = state.squiggle.value, state.simulator_model.value
        if subject:
            make_subject = partial(lambda ready: ready, subject)
        elif self._typed:
            make_subject = partial(_typed_subject, self._typed, model, squiggle and squiggle.read.chemistry, self._seed)
        elif squiggle:
            make_subject = partial(_real_subject, state.signal.value, squiggle, model)
        else:
            self.job_bar.say("Select a read that has signal, or type a sequence.")
            return
        self.worker.start(partial(_compare, make_subject, dict(self.changes), self.draws.value, self._seed), self._take)

    def _take(self, result: tuple["Subject", "ComparisonFigure"]) -> None:
        is_new = self._subject is None
        self._subject, figure = result
        if is_new and self._typed:
            self.span.reset(0, len(figure.sequence))
        self._follow_span()
        self._show(figure)

    def _show(self, figure: "ComparisonFigure | None") -> None:
        self.plots.show_figure(figure, self.stacked.value)
        self.state.read_scene.set_strips("simulated", [_strip(figure)] if figure and not self._typed else [])
        colours, names = self.state.colours.value, figure.names if figure else ()
        keys = zip((colours.primary, colours.secondary), names, strict=False)
        self.legend.setText(" ".join(f'<span style="color:{colour}">{name}</span>' for colour, name in keys))
        self._show_picked()

    def _restyle(self) -> None:
        self._show(self.figure)

    def _retype(self) -> None:
        self.invalidate()

    def _leave_typed(self) -> None:
        self.sequence.value = ""

    def _draw_again(self) -> None:
        self._seed += 1
        if self._typed:
            self._subject = None
        self.refresh()

    def _pick(self, base: int, is_double: bool) -> None:
        self._picked = base
        self._show_picked()
        if is_double:
            self._open_kmer()

    def _show_picked(self) -> None:
        figure, base, kmer = self.figure, self._picked, None
        self.base.enabled = bool(figure) and base is not None
        self.restore_button.setEnabled(bool(self.changes))
        if figure and base is not None:
            self.plots.mark(base)
            kmer = figure.kmer_at(base)
            with self.base.changed.blocked():
                self.base.value = "ACGT"[figure.comparison.bases[base]]
        self.kmer_button.setEnabled(kmer is not None)
        self.kmer_button.setText("5-mer" if kmer is None else kmer_text(kmer))

    def _open_kmer(self) -> None:
        if self.figure and self._picked is not None and (kmer := self.figure.kmer_at(self._picked)) is not None:
            self.state.kmer.set(kmer)
            self.state.view.set(KmerView.title)

    def _change_base(self, letter: str) -> None:
        if self._picked is not None:
            self.changes[self._picked] = "ACGT".index(letter)
            self.refresh()

    def _restore(self) -> None:
        self.changes.clear()
        self.refresh()

    def _follow_span(self) -> None:
        if not self._typed:
            shared = self.state.span
            self.span.limits = shared.limits
            self.span.set(shared.start, shared.end)

    def _lead_span(self) -> None:
        if not self._typed:
            self.state.span.set(self.span.start, self.span.end)

    def _follow_cursor(self, position: float | None) -> None:
        if not self._typed:
            self.span.cursor.set(position)

    def _lead_cursor(self, position: float | None) -> None:
        if not self._typed:
            self.state.span.cursor.set(position)

    def _command(self) -> SimulateOptions | None:
        """The command that writes a twin of every open read."""
        if self.state.signal.value is None:
            return None
        inputs, model = open_inputs(self.state), self.state.simulator_model.value
        return SimulateOptions(like=inputs.pop("signal"), output=Path("twins.blow5"), model=model, **inputs)

    def _export(self) -> Export | None:
        if not self.figure:
            return None
        from nanoviewer.workflows.figure_export import export_comparison

        name = f"{self.figure.read.squiggle.read_id}_simulated"
        return name, partial(export_comparison, self.figure, self.span.start, self.span.end, self.stacked.value)


def _strip(figure: "ComparisonFigure") -> Strip:
    comparison, direction = figure.comparison, -1 if figure.read.is_turned else 1
    bases = range(len(figure.sequence))[::direction]
    return Strip(
        STRIP_NAME,
        comparison.difference_pa[None, ::direction].astype(np.float32),
        edges=figure.read.read_edges,
        colormap="magma",
        limits=(0, float(np.ceil(STRIP_RANGE_IN_CHANCES * comparison.chance_pa)) or 1),
        weight=STRIP_WEIGHT,
        describe=lambda _row, column: figure.describe(bases[column]),
    )


def _compare(
    make_subject: Callable[[], "Subject"], changes: dict[int, int], draws: int, seed: int
) -> Job[tuple["Subject", "ComparisonFigure"]]:
    yield Progress("Starting the simulator (its first use compiles it)")
    subject = make_subject()
    return subject, (yield from subject.compare(changes, draws, seed))


def _typed_subject(text: str, model: Path | None, chemistry: str | None, seed: int) -> "Subject":
    from nanoviewer.workflows.compare_read import typed_subject

    return typed_subject(text, model, chemistry, seed)


def _real_subject(library: Any, squiggle: Squiggle, model: Path | None) -> "Subject":
    from nanoviewer.workflows.compare_read import real_subject

    return real_subject(library, squiggle, model)
