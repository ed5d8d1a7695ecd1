"""Model files: safetensors arrays with a JSON description. Loading one runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from nanoviewer.errors import DataError
from nanoviewer.io.output import atomic_output

FORMAT_VERSION = 1
SHIPPED_MODELS = Path(__file__).parent.parent / "weights"


@dataclass(frozen=True)
class ModelFile:
    """`kind` says what the model is for; `settings` is whatever that kind needs beside its arrays."""

    kind: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]

    def checksum(self) -> str:
        digest = hashlib.sha256(json.dumps([self.kind, self.settings], sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(array.tobytes())
        return digest.hexdigest()


def is_model_file(path: Path) -> bool:
    """A safetensors file starts with the length of its JSON header."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(10)[4:] == b'\0\0\0\0{"'


def write_model(path: Path, model: ModelFile) -> None:
    header = {"version": FORMAT_VERSION, "kind": model.kind, "settings": model.settings, "sha256": model.checksum()}
    arrays = {name: np.asarray(array, order="C") for name, array in model.arrays.items()}
    with atomic_output(path) as partial:
        partial.write_bytes(safetensors.numpy.save(arrays, {"nanoviewer": json.dumps(header)}))


def read_model(path: Path, kind: str | None = None) -> ModelFile:
    """Read and verify a model. With `kind`, a model of any other kind is refused."""
    if not path.is_file():
        raise DataError(f"{path}: no such model file")
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["nanoviewer"])
            if header["version"] > FORMAT_VERSION:
                raise DataError(f"{path}: made by a newer nanoviewer (model format {header['version']})")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        model, checksum = ModelFile(header["kind"], header["settings"], arrays), header["sha256"]
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise DataError(f"{path}: not a nanoviewer model, or truncated") from error
    if model.checksum() != checksum:
        raise DataError(f"{path}: the model is damaged (its checksum does not match)")
    if kind and model.kind != kind:
        raise DataError(f"{path}: holds a {model.kind} model, but a {kind} model is needed")
    return model
