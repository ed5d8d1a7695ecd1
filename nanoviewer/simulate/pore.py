"""What every simulator knows of the run that it imitates, beside the shape of its signal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.io.signal_records import SignalRead
from nanoviewer.simulate.dwells import DwellModel, fit_dwells
from nanoviewer.simulate.traces import Scaled

LARGEST_DEVIATION = 2.5  # Further out, the networks have seen too few reads to be trusted.
RATE_TOLERANCE = 0.01  # RNA002 runs at a nominal 3,000 Hz are recorded as 3,012.


class Instrument(NamedTuple):
    """A count stands for (count + offset) x scale pA."""

    chemistry: str
    sample_rate_hz: float
    offset: float
    scale: float
    open_pore_pa: float

    @classmethod
    def of(cls, read: SignalRead) -> "Instrument":
        assert read.chemistry, "a simulator imitates a known chemistry"
        open_pore_pa = float(read.metadata.get("median_before", "nan"))
        return cls(read.chemistry, float(read.sample_rate_hz), float(read.offset), float(read.scale), open_pore_pa)

    def require(self, read: SignalRead, subject: str = "the model is for") -> None:
        """Refuse a read of another kind. `subject` leads up to this kind in the message."""
        chemistry, sample_rate_hz = read.chemistry, read.sample_rate_hz
        if chemistry != self.chemistry or not math.isclose(sample_rate_hz, self.sample_rate_hz, rel_tol=RATE_TOLERANCE):
            kind = f"{chemistry or 'of unknown chemistry'} at {sample_rate_hz:g} Hz"
            raise DataError(f"{subject} {self}, but read {read.read_id} is {kind}")

    def record(self, read_id: str, signal_pa: np.ndarray) -> SignalRead:
        counts = signal_pa * np.float32(1 / self.scale)
        counts -= np.float32(self.offset)
        counts = np.rint(counts, out=counts).clip(-(2**15), 2**15 - 1, out=counts).astype(np.int16)
        return SignalRead(read_id, counts, self.offset, self.scale, self.sample_rate_hz, self.chemistry)

    def __str__(self) -> str:
        return f"{self.chemistry} at {self.sample_rate_hz:g} Hz"


class ReadTraits(NamedTuple):
    """How one read differs from the next."""

    shift_pa: float
    log_scale_pa: float
    noise_level: float
    slowness: float
    distortion: Sequence[float]

    @classmethod
    def from_row(cls, row: np.ndarray) -> "ReadTraits":
        shift_pa, log_scale_pa, noise_level, slowness, *distortion = row.tolist()
        return cls(shift_pa, log_scale_pa, noise_level, slowness, distortion)


@dataclass(frozen=True)
class Pore:
    """Read traits are jointly normal: `trait_means + trait_factors @ noise`."""

    instrument: Instrument
    dwells: DwellModel
    trait_means: np.ndarray
    trait_factors: np.ndarray

    @property
    def usual_noise_level(self) -> float:
        return ReadTraits.from_row(self.trait_means).noise_level

    def draw_traits(self, rng: np.random.Generator) -> ReadTraits:
        noise = rng.standard_normal(len(self.trait_means)).clip(-LARGEST_DEVIATION, LARGEST_DEVIATION)
        return ReadTraits.from_row(self.trait_means + (self.trait_factors * noise).sum(1))


def fit_pore(instrument: Instrument, reads: Sequence[Scaled]) -> Pore:
    dwells, slowness = fit_dwells([read.trace for read in reads])
    traits = [
        (read.shift_pa, np.log(read.scale_pa), read.noise_level, slow, *read.distortion)
        for read, slow in zip(reads, slowness, strict=True)
    ]
    # A short read's traits are mostly measurement error, so reads count by their length.
    weights = [len(read.signal) for read in reads]
    variances, axes = np.linalg.eigh(np.cov(traits, rowvar=False, aweights=weights, bias=True))
    return Pore(instrument, dwells, np.average(traits, 0, weights), axes * np.sqrt(variances.clip(min=0)))
