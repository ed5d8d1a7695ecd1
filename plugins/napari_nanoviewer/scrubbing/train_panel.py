"""Trains an identity model on the user's own reads."""

from dataclasses import replace
from pathlib import Path

from nanoviewer.workflows.options.train_scrubber import TrainScrubberOptions
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.training import TrainingPanel


class TrainScrubberPanel(TrainingPanel[TrainScrubberOptions]):
    title = "Train scrubber"
    workflow = "nanoviewer.workflows.train_scrubber:train_scrubber"

    def __init__(self, state: State) -> None:
        super().__init__(state, TrainScrubberOptions, ("reads", "reference", "output", "fine_tune", "device"))
        state.score_options.changed.connect(self._prefill)
        state.reference.changed.connect(self._prefill)

    def _prefill(self) -> None:
        options = self.state.score_options.value
        self.form.set(reads=options.reads if options else (), reference=self.state.reference.value)

    def finish(self, options: TrainScrubberOptions, _model: Path) -> str:
        self.state.next_score_options.set(replace(self.state.next_score_options.value, model=options.output))
        return f"Wrote {options.output.name}. To use it, press Score again on the Scrub tab."
