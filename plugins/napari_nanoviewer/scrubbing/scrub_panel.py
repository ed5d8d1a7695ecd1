"""The cutoff, what it would keep, and the export."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QSlider

from nanoviewer.errors import UsageError, describe
from nanoviewer.io.workbench_file import fingerprint
from nanoviewer.jobs import Job
from nanoviewer.workflows.options.score import CutOptions, ScoreOptions
from nanoviewer.workflows.options.scrub import ScrubOptions
from nanoviewer.workflows.saved_edits import SAVED_SETTINGS
from napari_nanoviewer.files.roles import with_roles
from napari_nanoviewer.scrubbing.yield_view import YieldView
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import as_html, button, pass_wheel_on, row
from napari_nanoviewer.widgets.job_panel import JobPanel

if TYPE_CHECKING:
    from nanoviewer.workflows.scrub import ScrubResult

SLIDER_STEPS = 200
LOWEST_CUTOFF = 0.5
CUT_FIELDS = [field.name for field in fields(CutOptions)]
SCORE_FIELDS = [field.name for field in fields(ScoreOptions) if field.name != "reads"]
DECIDE_THE_SCORES = ["model", *(name for name in SAVED_SETTINGS if name in SCORE_FIELDS)]


class ScrubPanel(JobPanel[ScrubOptions]):
    """`save_work` saves the edits for the command to replay, and gives their file."""

    title = "Scrub"

    def __init__(self, state: State, save_work: Callable[[], Path | None]) -> None:
        omitted = ("reads", "edits", "by_barcode")
        super().__init__(state, ScrubOptions, "Export", ("cutoff", "output"), omitted)
        self._save_work = save_work
        self.slider = QSlider(
            Qt.Orientation.Horizontal, minimum=int(LOWEST_CUTOFF * SLIDER_STEPS), maximum=SLIDER_STEPS
        )
        self.slider.setToolTip(as_html("Also remove every segment whose predicted identity (0 to 1) is below this"))
        self.auto_button = button("Auto", "Remove only junk, adapters and junctions", lambda: self._choose(None))
        self.rescore_button = button(
            "Score again", "Score the reads with the model and pileup shape in More options", state.scoring_requested
        )
        self.yield_view = YieldView(state)
        self._lay_out()

        self.slider.valueChanged.connect(lambda step: self._choose(step / SLIDER_STEPS))
        self.form.changed.connect(self._lead_options)
        state.cut_options.changed.connect(self._follow_options)
        state.next_score_options.changed.connect(self._follow_options)
        state.scored.changed.connect(self._follow_cutoff)

    def options(self, **given: Any) -> ScrubOptions:
        used = self.state.score_options.value
        if used is None:
            raise UsageError("There are no scored reads. Open some, or press Score again.")
        options = self.form.options(reads=used.reads, **given)
        models = with_roles(self.state.sources, "scrubber_model")
        is_retrained = any(fingerprint(model.path) != model.fingerprint for model in models)
        if is_retrained or any(getattr(options, name) != getattr(used, name) for name in DECIDE_THE_SCORES):
            raise UsageError("The model or the pileup shape has changed. Press Score again first.")
        return options

    def job_maker(self, options: ScrubOptions) -> Callable[[], Job[Any]]:
        """The scores are in this process, so the export is too."""
        scored, edits = self.state.scored.value, self.state.review.edits

        def export() -> Job["ScrubResult"]:
            from nanoviewer.workflows.scrub import export_scrubbed

            assert scored  # `options` has checked it.
            return export_scrubbed(scored, options, edits)

        return export

    def finish(self, options: ScrubOptions, result: "ScrubResult") -> str:
        kept = result.summary["after"]
        written = f"Wrote {kept['reads']:,} reads ({kept['bases']:,} bases) to {options.output.name}."
        return "\n".join([written, *result.notes])

    def show_command(self, **given: Any) -> None:
        if not self.state.review.edits:
            super().show_command(**given)
        elif self.checked_options(**given) and (saved := self._save_work()):
            super().show_command(**given, edits=saved)

    def _lay_out(self) -> None:
        field = self.form.fields["cutoff"].native
        field.setMaximumWidth(52)
        for widget in (self.slider, self.yield_view.histogram, self.yield_view.histogram.viewport()):
            pass_wheel_on(widget)
        self.command_button.setToolTip(
            as_html("Copy the command line that does the same job. Any edits are saved first.")
        )
        cutoff_row = row(self.slider, self.auto_button, stretch=self.slider)
        field.parentWidget().layout().replaceWidget(field, cutoff_row)
        cutoff_row.layout().insertWidget(1, field)
        self.body.layout().insertWidget(0, self.yield_view)
        self.buttons.layout().insertWidget(1, self.rescore_button)

    def _choose(self, cutoff: float | None) -> None:
        self.form.set(cutoff=cutoff)

    def _lead_options(self, name: str) -> None:
        try:
            if name in CUT_FIELDS:
                self.state.cut_options.set(CutOptions(**{each: self.form.value(each) for each in CUT_FIELDS}))
            elif name in SCORE_FIELDS:
                values = {each: self.form.value(each) for each in SCORE_FIELDS}
                self.state.next_score_options.set(ScoreOptions(reads=(), **values))
            if not self.worker.busy:
                self.job_bar.say("")
        except UsageError as error:
            self.job_bar.show_error(describe(error))

    def _follow_options(self, options: CutOptions | ScoreOptions) -> None:
        names = CUT_FIELDS if isinstance(options, CutOptions) else SCORE_FIELDS
        with QSignalBlocker(self.form):
            self.form.set(
                **{name: value for name in names if not self.form.holds(name, value := getattr(options, name))}
            )
        self._follow_cutoff()

    def _follow_cutoff(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(self.state.cutoff * SLIDER_STEPS))
