"""Scrubbers and their checkpoints from release 0.1, brought up to date without changing what their networks compute."""

from dataclasses import replace

import numpy as np

from nanoviewer.io.model_file import ModelFile

# Feature version 1 lacked four tracks of jumps, and the twelve features of the votes. They get weights of 0.
FIRST_LAYER_SHAPE, MISSING_ROWS = (43, 24), [13] * 4 + [33] * 12
SHIPPED_CHECKSUM = "6c22087a34d670192bd52bd8e8096314da6bb156df91b0e5a39738a96693b2c0"


def upgrade_model(file: ModelFile) -> ModelFile:
    return _with_new_rows(file, features=2) if file.settings["features"] == 1 else file


def upgrade_checkpoint(file: ModelFile, shipped: str | None) -> ModelFile:
    """The first layer's moments grow with it, and the task loses a setting that was always on.

    `shipped` is the checksum of today's shipped model, if the run fine-tunes that. One begun on the earlier goes on.
    """
    task = file.settings["task"].replace("'anneal': True, ", "")
    return _with_new_rows(file, task=task.replace(SHIPPED_CHECKSUM, shipped or SHIPPED_CHECKSUM))


def _with_new_rows(file: ModelFile, **settings: object) -> ModelFile:
    arrays = {
        name: np.insert(array, MISSING_ROWS, 0, axis=0) if array.shape == FIRST_LAYER_SHAPE else array
        for name, array in file.arrays.items()
    }
    return replace(file, settings={**file.settings, **settings}, arrays=arrays)
