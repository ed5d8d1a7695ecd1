"""One read beside several simulations of it, base by base."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nanoviewer.jobs import Job, Progress
from nanoviewer.signal.normalisation import running_mean
from nanoviewer.simulate.simulator import Simulator
from nanoviewer.simulate.traces import Trace, median_and_mad, normalise

FEWEST_DRAWS = 3  # The residual is from their mean, however many are shown.
SMOOTHING_BASES = 15


@dataclass(frozen=True)
class Comparison:
    """All is in pA. The draws have the trace's boundaries, and its median and MAD. `bases` has the changes made.

    `residual_pa` is each base's mean current less that of the draws, and `difference_pa` a running mean of its size.
    `chance_pa` is the difference that a further draw would show.
    """

    trace: Trace
    bases: np.ndarray
    draws: list[np.ndarray]
    residual_pa: np.ndarray
    difference_pa: np.ndarray
    chance_pa: float


def compare(simulator: Simulator, trace: Trace, changes: Mapping[int, int], draws: int, seed: int) -> Job[Comparison]:
    """`changes` gives new codes for some bases. A seed fixes the noise, so a change moves only the signal near it."""
    bases = trace.bases.copy()
    bases[list(changes)] = list(changes.values())
    median_pa, mad_pa = median_and_mad(trace.signal_pa)
    signals = []
    for draw in range(count := max(draws, FEWEST_DRAWS)):
        yield Progress("Simulating", draw, count, "draws")
        twin = simulator.simulate(bases, np.random.default_rng([seed, draw]), trace.dwells)
        signals.append(median_pa + mad_pa * normalise(twin.signal_pa))
    means_pa = np.array([trace.base_means(signal) for signal in signals])
    residual_pa = trace.base_means(trace.signal_pa) - means_pa.mean(0)
    # A draw is nearer to a mean that it is part of than a further draw would be.
    chance_pa = np.nanmean(np.abs(means_pa - means_pa.mean(0))) * np.sqrt((count + 1) / (count - 1))
    difference_pa = running_mean(np.abs(residual_pa), SMOOTHING_BASES)
    return Comparison(trace, bases, signals[:draws], residual_pa, difference_pa, float(chance_pa))
