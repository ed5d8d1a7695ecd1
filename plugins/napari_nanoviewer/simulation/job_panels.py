"""The job tabs that simulate signal files and train a simulator."""

from pathlib import Path
from typing import Any

from nanoviewer.workflows.options.simulate import SimulateOptions
from nanoviewer.workflows.options.train_simulator import Trained, TrainSimulatorOptions
from napari_nanoviewer.files.open_inputs import simulator_inputs
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.job_panel import JobPanel
from napari_nanoviewer.widgets.training import TrainingPanel


class SimulatePanel(JobPanel[SimulateOptions]):
    title = "Simulate"
    workflow = "nanoviewer.workflows.simulate:simulate_signal"

    def __init__(self, state: State) -> None:
        shown = ("fasta", "output", "model", "chemistry", "coverage", "reads")
        super().__init__(state, SimulateOptions, "Simulate", shown)
        state.reference.changed.connect(self._offer_reference)
        state.simulator_model.changed.connect(self._offer_model)

    def finish(self, _options: SimulateOptions, made: Any) -> str:
        amount = f"{made.reads:,} reads and {made.samples:,} samples"
        return " ".join([f"Wrote {amount} to {made.files.signal.name}, with their truth.", *made.notes])

    def _offer_reference(self, reference: Path | None) -> None:
        if not self.form.value("like"):
            self.form.set(fasta=reference)

    def _offer_model(self, model: Path | None) -> None:
        self.form.set(model=model)


class TrainSimulatorPanel(TrainingPanel[TrainSimulatorOptions]):
    title = "Train simulator"
    workflow = "nanoviewer.workflows.train_simulator:train_simulator"

    def __init__(self, state: State) -> None:
        super().__init__(state, TrainSimulatorOptions, ("signal", "output", "architecture", "steps", "device"))
        state.signal.changed.connect(self._offer_inputs)

    def finish(self, _options: TrainSimulatorOptions, trained: Trained) -> str:
        self.state.simulator_model.set(trained.model)
        return " ".join([f"Wrote {trained.model.name}, which is now the simulator in use.", *trained.notes])

    def _offer_inputs(self) -> None:
        if (library := self.state.signal.value) is not None:
            self.form.set(**simulator_inputs(self.state, library))
