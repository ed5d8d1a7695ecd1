"""The training loop that every torch model shares: schedule, mixed precision, checkpoints and resume."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nanoviewer.devices import reporting_gpu_memory
from nanoviewer.errors import DataError
from nanoviewer.io.model_file import ModelFile, read_model, write_model
from nanoviewer.jobs import Job, Progress

CHECKPOINT_SECONDS = 30
REPORT_SECONDS = 0.25
VALIDATIONS = 20
WARM_UP_SHARE = 0.03
MAX_GRADIENT_NORM = 1.0

# Draws a batch with the given generator. Its "loss" is minimised; any other entries are only reported.
Losses = Callable[[np.random.Generator], Mapping[str, torch.Tensor]]


@dataclass(frozen=True)
class Schedule:
    """The rate warms up, and then falls to zero along a cosine."""

    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    seed: int = 0

    def rate_at(self, step: int) -> float:
        warm_up = min(1.0, (step + 1) / (WARM_UP_SHARE * self.steps))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


@dataclass(frozen=True)
class Checkpoint:
    """Where a run is saved. `task` describes the run, so that no other run resumes from it."""

    path: Path
    task: Mapping[str, Any]
    resume: bool = False
    upgrade: Callable[[ModelFile], ModelFile] = lambda saved: saved  # For one that an earlier release saved.


def checkpoint_path(output: Path) -> Path:
    return output.with_name(output.name + ".checkpoint")


def train(
    network: torch.nn.Module,
    losses: Losses,
    schedule: Schedule,
    checkpoint: Checkpoint,
    validate: Callable[[], Mapping[str, float]] | None = None,
) -> Job[None]:
    """Train in place, on the network's device. The caller deletes the checkpoint once the model is written.

    Each step is seeded by its number, so a resumed run ends as an unbroken one would.
    """
    device = next(network.parameters()).device
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=schedule.weight_decay, fused=True)
    done = _restore(checkpoint, network, optimiser) if checkpoint.resume else 0
    history: dict[str, list[float]] = defaultdict(list)
    saved_at = reported_at = time.monotonic()
    while done < schedule.steps:
        with reporting_gpu_memory():
            for name, value in _step(network, optimiser, losses, schedule, done, device).items():
                history[name].append(value)
        done += 1
        now = time.monotonic()
        if now - saved_at > CHECKPOINT_SECONDS:
            _save(checkpoint, network, optimiser, done)
            saved_at = now
        validation_due = done % math.ceil(schedule.steps / VALIDATIONS) == 0 or done == schedule.steps
        if not validation_due and now - reported_at < REPORT_SECONDS:
            continue
        metrics = {name: float(np.mean(values)) for name, values in history.items()}
        if validate and validation_due:
            with torch.no_grad(), reporting_gpu_memory():
                network.eval()
                metrics |= validate()
        history.clear()
        reported_at = now
        try:
            yield Progress("Training", done, schedule.steps, "steps", metrics)
        except GeneratorExit:
            _save(checkpoint, network, optimiser, done)
            raise
    network.eval()


def _step(
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    losses: Losses,
    schedule: Schedule,
    step: int,
    device: torch.device,
) -> dict[str, float]:
    rng = np.random.default_rng([schedule.seed, step])
    torch.manual_seed(int(rng.integers(2**62)))
    optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
    network.train()
    # bfloat16 has float32's range, so it needs no loss scaling.
    mixed = device.type == "cuda" and torch.cuda.is_bf16_supported()
    with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
        values = losses(rng)
    optimiser.zero_grad()
    values["loss"].backward()
    norm = torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM, foreach=device.type != "mps")
    if not torch.isfinite(norm + values["loss"]):
        raise DataError(
            f"the loss became NaN at step {step + 1}; any last checkpoint is kept. Try a lower learning rate"
        )
    optimiser.step()
    return {name: value.item() for name, value in values.items()}


def _save(checkpoint: Checkpoint, network: torch.nn.Module, optimiser: torch.optim.Optimizer, step: int) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in state.items()}
    arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
    write_model(checkpoint.path, ModelFile("checkpoint", {"step": step, "task": repr(checkpoint.task)}, arrays))


def _restore(checkpoint: Checkpoint, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """The number of steps already made. A run that stopped before its first checkpoint starts again."""
    if not checkpoint.path.exists():
        return 0
    saved = checkpoint.upgrade(read_model(checkpoint.path, "checkpoint"))
    if saved.settings["task"] != repr(checkpoint.task):
        raise DataError(f"{checkpoint.path}: was made with other inputs or settings; restore them, or do not resume")
    weights = {}
    moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for name, array in saved.arrays.items():
        match name.split("/"):
            case ["network", key]:
                weights[key] = torch.tensor(array)
            case ["optimiser", number, key]:
                moments[int(number)][key] = torch.tensor(array)
    network.load_state_dict(weights)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return int(saved.settings["step"])
