"""Level models: the current that each k-mer is expected to give."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.level_tables import MAX_KMER_LENGTH, read_level_table
from nanoviewer.io.model_file import SHIPPED_MODELS, ModelFile, is_model_file, read_model, write_model
from nanoviewer.io.sequences import NOT_A_BASE, base_codes

MODEL_KIND = "levels"
MODEL_SUFFIX = ".safetensors"
# No standardised table averages more than this, and no table in pA less.
_LOWEST_MEAN_PA = 20


@dataclass(frozen=True, eq=False)
class LevelModel:
    """`levels` is standardised, and indexed by k-mers in pore order, so for RNA 3' to 5'.

    `mean_pa` and `sd_pa` turn a level into a typical current, where that is known.
    """

    levels: np.ndarray
    chemistry: str | None = None
    mean_pa: float | None = None
    sd_pa: float | None = None

    @classmethod
    def from_values(cls, values: np.ndarray, chemistry: str | None = None) -> "LevelModel":
        mean, sd = float(values.mean()), float(values.std())
        in_pa = (mean, sd) if mean > _LOWEST_MEAN_PA else ()
        return cls(((values - mean) / sd).astype(np.float32), chemistry, *in_pa)

    @property
    def k(self) -> int:
        return len(self.levels).bit_length() // 2

    @cached_property
    def centre(self) -> int:
        """The place in a k-mer of the base that dominates its current."""
        return int(self._base_effects.var(axis=1).argmax())

    def turned_round(self) -> "LevelModel":
        """The same table, with its k-mers read from the other end."""
        return replace(self, levels=self.levels.reshape((4,) * self.k).T.ravel())

    def kmer_indexes(self, sequence: str) -> np.ndarray:
        """The index of the k-mer that each base dominates, or -1 where it holds an N or runs off an end."""
        codes = self._padded_codes(sequence)
        indexes = np.convolve(codes, 4.0 ** np.arange(self.k), "valid").astype(np.int64)
        return np.where(np.convolve(codes == NOT_A_BASE, np.ones(self.k), "valid") > 0, -1, indexes)

    def expected(self, sequence: str) -> np.ndarray:
        """The level of each base. An incomplete k-mer gets the sum of what its known bases contribute."""
        indexes = self.kmer_indexes(sequence)
        levels, incomplete, places = self.levels[indexes], np.flatnonzero(indexes < 0), np.arange(self.k)
        codes = self._padded_codes(sequence)[incomplete[:, None] + places]
        levels[incomplete] = self._base_effects[places, codes].sum(axis=1)
        return levels

    def save(self, path: Path) -> None:
        settings = {"chemistry": self.chemistry, "mean_pa": self.mean_pa, "sd_pa": self.sd_pa}
        write_model(path, ModelFile(MODEL_KIND, settings, {"levels": self.levels.astype(np.float16)}))

    def _padded_codes(self, sequence: str) -> np.ndarray:
        return base_codes("N" * self.centre + sequence + "N" * (self.k - 1 - self.centre))

    @cached_property
    def _base_effects(self) -> np.ndarray:
        """The mean level with each base at each place, and a last column of zeros for unknown bases."""
        effects = [self.levels.reshape(4**place, 4, -1).mean(axis=(0, 2)) for place in range(self.k)]
        return np.pad(effects, ((0, 0), (0, 1)))


def read_levels(path: Path) -> LevelModel:
    """A model that nanoviewer fitted, or a published table. A table names no chemistry and no direction."""
    if not is_model_file(path) and path.suffix.lower() != MODEL_SUFFIX:
        return LevelModel.from_values(read_level_table(path))
    model = read_model(path, MODEL_KIND)
    levels = model.arrays.get("levels", np.zeros(0))
    if levels.shape not in [(4**k,) for k in range(1, MAX_KMER_LENGTH + 1)] or not np.isfinite(levels).all():
        raise DataError(f"{path}: does not hold a level for every k-mer")
    return LevelModel(levels.astype(np.float32), *map(model.settings.get, ("chemistry", "mean_pa", "sd_pa")))


def shipped_path(chemistry: str) -> Path:
    return SHIPPED_MODELS / f"levels-{chemistry}{MODEL_SUFFIX}"


@cache
def shipped_levels(chemistry: str) -> LevelModel | None:
    path = shipped_path(chemistry)
    return read_levels(path) if path.is_file() else None
