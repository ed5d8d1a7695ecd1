"""How far simulated signal is from real signal. Every read is first normalised by its own median and MAD."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from nanoviewer.errors import DataError
from nanoviewer.jobs import Job, Progress
from nanoviewer.simulate.sequences import KMERS, centred_kmers
from nanoviewer.simulate.simulator import Simulator
from nanoviewer.simulate.traces import Trace, normalise

FEWEST_SAMPLES = 200  # A k-mer with fewer is not scored.
LEVEL_EDGES = np.linspace(-5, 5, 161)
LONGEST_DWELL_SHOWN = 60
LAGS = 32
WINDOW = 64
MOST_WINDOWS = 50_000
FEWEST_WINDOWS = 100


class Pair(NamedTuple):
    real: Any
    simulated: Any


@dataclass(frozen=True)
class Realism:
    """Arrays by k-mer have a row for each centred 5-mer. `ks` and `floor` are NaN for those not scored.

    `floor` is D_KS between two simulations of the same reads: what a perfect model would score.
    """

    reads: int
    samples_by_kmer: np.ndarray
    ks: np.ndarray
    floor: np.ndarray
    level_densities: Pair
    discriminator_auc: float | None
    autocorrelation: Pair
    dwell_shares: Pair
    dwell_means: Pair
    dwell_ks: float
    dwell_autocorrelation: Pair

    @property
    def ranked_kmers(self) -> np.ndarray:
        """The scored k-mers, best first."""
        return np.argsort(self.ks)[: np.count_nonzero(~np.isnan(self.ks))]

    def level_range(self, kmer: int) -> tuple[float, float]:
        """Where a k-mer's two distributions lie, but for their thinnest tails."""
        mass = np.cumsum(sum(densities[kmer] for densities in self.level_densities))
        low, high = np.searchsorted(mass, [0.003 * mass[-1], 0.997 * mass[-1]])
        return float(LEVEL_EDGES[low]) - 0.2, float(LEVEL_EDGES[high + 1]) + 0.2


def measure_realism(simulator: Simulator, traces: Sequence[Trace], draws: int, seed: int) -> Job[Realism]:
    """Scores are means over `draws` twins of each read. With few reads, one draw's luck would decide them."""
    rng = np.random.default_rng(seed)
    made, drawn_dwells = [], []
    for done, trace in enumerate(traces):
        yield Progress("Simulating twins", done, len(traces), "reads")
        made.append([normalise(simulator.simulate(trace.bases, rng, trace.dwells).signal_pa) for _ in range(draws)])
        drawn_dwells.append(simulator.pore.dwells.draw(trace.bases, simulator.pore.draw_traits(rng).slowness, rng))
    yield Progress("Comparing k-mers")
    real, twins = np.concatenate([normalise(trace.signal_pa) for trace in traces]), np.hstack(made)
    kmers = np.concatenate([centred_kmers(trace.bases).repeat(trace.dwells) for trace in traces])
    counts = np.bincount(kmers, minlength=KMERS + 1)
    if counts[:KMERS].max() < FEWEST_SAMPLES:
        raise DataError(f"too little aligned signal: no 5-mer has the {FEWEST_SAMPLES} samples that scoring needs")
    groups = np.split(np.argsort(kmers, kind="stable"), np.cumsum(counts))[:KMERS]
    ks, floor = np.full((2, KMERS), np.nan)
    for kmer in np.flatnonzero(counts[:KMERS] >= FEWEST_SAMPLES):
        distances = ks_between_rows(np.vstack([real[groups[kmer]], twins[:, groups[kmer]]]))
        ks[kmer], floor[kmer] = distances[0, 1:].mean(), distances[1:, 1:].sum() / (draws * (draws - 1))
    expected = (np.bincount(kmers, real, KMERS + 1) / counts.clip(min=1))[kmers]
    aucs = []
    for done, twin in enumerate(twins if len(real) >= FEWEST_WINDOWS * WINDOW else ()):
        yield Progress("Training discriminators", done, draws, "draws")
        aucs.append(_discriminator_auc(real, twin, expected))
    dwells = Pair(np.concatenate([trace.dwells for trace in traces]), np.concatenate(drawn_dwells))
    return Realism(
        reads=len(traces),
        samples_by_kmer=counts[:KMERS],
        ks=ks,
        floor=floor,
        level_densities=Pair(*(_densities(signal, groups) for signal in (real, twins[0]))),
        discriminator_auc=float(np.mean(aucs)) if aucs else None,
        autocorrelation=Pair(*(autocorrelation(signal - expected, LAGS) for signal in (real, twins[0]))),
        dwell_shares=Pair(*map(_dwell_shares, dwells)),
        dwell_means=Pair(*map(np.mean, dwells)),
        dwell_ks=float(ks_between_rows(np.array(dwells))[0, 1]),
        dwell_autocorrelation=Pair(*(autocorrelation(np.log1p(each), LAGS // 4) for each in dwells)),
    )


def autocorrelation(values: np.ndarray, lags: int) -> np.ndarray:
    """At lags 1 to `lags`."""
    centred = values - values.mean()
    return np.array([centred[lag:] @ centred[:-lag] for lag in range(1, lags + 1)]) / (centred @ centred + 1e-12)


def ks_between_rows(samples: np.ndarray) -> np.ndarray:
    """The Kolmogorov-Smirnov distance between each two rows."""
    values = np.unique(samples)
    below = np.array([np.searchsorted(row, values, "right") for row in np.sort(samples)])
    return np.array([np.abs(below - row).max(1) for row in below]) / samples.shape[1]


def _densities(signal: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    counts = np.array([np.histogram(signal[group], LEVEL_EDGES)[0] / max(len(group), 1) for group in groups])
    return counts / np.diff(LEVEL_EDGES)


def _dwell_shares(dwells: np.ndarray) -> np.ndarray:
    return np.bincount(dwells, minlength=LONGEST_DWELL_SHOWN + 1)[: LONGEST_DWELL_SHOWN + 1] / len(dwells)


def _discriminator_auc(real: np.ndarray, twin: np.ndarray, expected: np.ndarray) -> float:
    """Boosted trees learn from the first half of the signal, and are tested on the second."""
    starts = np.arange(0, len(real) - WINDOW + 1, WINDOW * (1 + len(real) // (WINDOW * MOST_WINDOWS)))
    examples = []
    for half in np.array_split(starts, 2):
        samples = half[:, None] + np.arange(WINDOW)
        features = np.concatenate([_describe(signal[samples], expected[samples]) for signal in (real, twin)])
        examples.append((features, np.arange(len(features)) < len(half)))
    (learned, learned_is_real), (tested, is_real) = examples
    trees = HistGradientBoostingClassifier(random_state=0).fit(learned, learned_is_real)
    return float(roc_auc_score(is_real, trees.decision_function(tested)))


def _describe(windows: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The residual's power in each octave, and order statistics of the residuals and of the steps."""
    residuals = windows - expected
    power = np.add.reduceat(np.abs(np.fft.rfft(residuals)) ** 2, [0, 1, 2, 4, 8, 16, 24], axis=1)
    ranks = [1, 15, 31, 47, 61]
    return np.hstack([power, np.sort(residuals)[:, ranks], np.sort(np.abs(np.diff(windows)))[:, ranks]])
