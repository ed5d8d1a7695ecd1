"""Identity model files, and the interface that every architecture offers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.model_file import SHIPPED_MODELS, ModelFile, read_model, write_model
from nanoviewer.pileup.disk_index import Batch, DiskIndex
from nanoviewer.pileup.evidence import Evidence, PileupSettings
from nanoviewer.scrub.fast_model import FastModel
from nanoviewer.scrub.image_model import ImageModel
from nanoviewer.scrub.migration import upgrade_model
from nanoviewer.scrub.network import WEIGHT_SHAPES
from nanoviewer.scrub.scores import Scores

KIND, FAST = "scrubber", "fast"
SHIPPED_SCRUBBER = SHIPPED_MODELS / "scrubber.safetensors"
FEATURE_VERSION = 2  # Of the column features and the network's shape.


class IdentityModel(Protocol):
    def score(self, disk: DiskIndex, batch: Batch, evidence: Evidence, /) -> Scores: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class SavedScrubber:
    """`settings` are those of the pileups that it was trained on. `checksum` is that of the file as it was stored."""

    file: ModelFile
    checksum: str
    architecture: str
    settings: PileupSettings

    def start(self, device: str, sample: Evidence) -> IdentityModel:
        """`sample` is of the run that is to be scored."""
        if self.architecture == FAST:
            return FastModel(self.file.arrays, device, sample)
        return ImageModel(self.file, device)


def read_scrubber(path: Path | None) -> SavedScrubber:
    path = path or SHIPPED_SCRUBBER
    stored = read_model(path, KIND)
    try:
        architecture = stored.settings["architecture"]
        file = upgrade_model(stored) if architecture == FAST else stored
        saved = SavedScrubber(file, stored.checksum(), architecture, PileupSettings(**file.settings["pileup"]))
        fits = architecture != FAST or (
            file.settings["features"] == FEATURE_VERSION
            and {name: array.shape for name, array in file.arrays.items()} == WEIGHT_SHAPES
        )
    except (KeyError, TypeError) as error:
        raise DataError(f"{path}: the model's description is incomplete") from error
    if not fits:
        raise DataError(f"{path}: the model's network is not one that this version of nanoviewer knows")
    return saved


def write_scrubber(
    path: Path,
    architecture: str,
    settings: PileupSettings,
    arrays: Mapping[str, np.ndarray],
    training: Mapping[str, Any],
) -> None:
    description = {
        "architecture": architecture,
        "features": FEATURE_VERSION,
        "pileup": asdict(settings),
        "training": training,
    }
    write_model(path, ModelFile(KIND, description, arrays))
