"""The kernels and the vectorised measures, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

from nanoviewer.figures.envelope import Envelope
from nanoviewer.signal import boundary_kernels as fine
from nanoviewer.signal import path_kernels as rough
from nanoviewer.signal.levels import shipped_levels
from nanoviewer.signal.pileup import ks_by_column


def noisy_steps(generator, count, dwells):
    levels, dwells = generator.normal(size=count), generator.integers(*dwells, count)
    return levels, dwells, np.repeat(levels, dwells) + generator.normal(0, 0.2, dwells.sum())


def dense_median_boundaries(signal, expected):
    """Forward-backward over a full transition matrix, with no band."""
    states = len(expected) + 2
    moves = np.eye(3 * states) * fine.STAY + np.eye(3 * states, k=1) * fine.GO
    for state in range(states - 1):
        moves[3 * state : 3 * state + 2, 3 * state + 3] = fine.EXIT_FIRST, fine.EXIT_SECOND
    inside = (1 + ((signal[:, None] - expected) / fine.SAMPLE_NOISE) ** 2) ** -2
    emissions = np.repeat(np.pad(inside, ((0, 0), (1, 1)), constant_values=fine.OUTSIDE_LIKELIHOOD), 3, axis=1)
    forward, backward = [np.eye(3 * states)[2]], [np.arange(3 * states) >= 3 * states - 3]
    for early, late in zip(emissions, emissions[::-1], strict=True):
        forward.append(forward[-1] @ moves * early)
        backward.append(moves @ (late * backward[-1]))
    posterior = (np.array(forward) * backward[::-1])[1:].reshape(len(signal), states, 3).sum(axis=2)
    reached = np.cumsum(posterior[:, ::-1], axis=1)[:, ::-1] / posterior.sum(axis=1, keepdims=True)
    return (reached[:, 1:] <= 0.5).sum(axis=0)


@pytest.mark.parametrize("seed", range(8))
def test_banded_boundaries_match_the_full_model(seed):
    generator = np.random.default_rng(seed)
    levels, dwells, signal = noisy_steps(generator, 30, (2, 12))
    signal = np.pad(signal, 10, constant_values=4)
    guide = np.sort(10 + np.cumsum([0, *dwells]) + generator.integers(-6, 7, 31))
    assert np.array_equal(fine.median_boundaries(signal, levels, guide), dense_median_boundaries(signal, levels))


@pytest.mark.parametrize("seed", range(8))
def test_the_banded_path_scores_as_the_full_table_does(seed):
    levels, _, events = noisy_steps(np.random.default_rng(seed), 300, (1, 4))
    events, levels = events.astype(np.float32), levels.astype(np.float32)
    row, best = np.full(len(levels) + 2, -1e9), 0
    for previous, event in zip([events[0], *events], events, strict=False):
        perfect, worst = rough._event_odds(event, previous)
        fit = np.trunc(np.maximum(perfect - 50 * ((event - levels) / rough.EVENT_NOISE) ** 2, worst))
        stay = row[2:] + np.minimum(fit - rough.STAY_COST, 0)
        row[2:] = np.max([stay, row[1:-1] + fit - rough.STEP_COST, row[:-2] + fit - rough.SKIP_COST, fit], axis=0)
        best = max(best, row.max())
    first, bases, score = rough.best_path(events, levels)
    assert score == pytest.approx(best, abs=3)
    assert set(np.diff(bases)) <= {0, 1, 2} and np.corrcoef(events[first:][: len(bases)], levels[bases])[0, 1] > 0.95


def test_events_break_at_every_step():
    signal = np.repeat([0, 5, 1, 3], [7, 9, 8, 6]).astype(np.float32)
    assert rough.event_boundaries(signal).tolist() == [0, 7, 16, 24, 30]


@pytest.mark.parametrize("seed", range(5))
def test_ks_distances_match_scipy(seed):
    generator = np.random.default_rng(seed)
    first, second = (generator.choice([*range(6), np.nan, np.nan], (rows, 50)) for rows in (9, 5))
    for distance, *columns in zip(ks_by_column(first, second), first.T, second.T, strict=True):
        a, b = (column[np.isfinite(column)] for column in columns)
        expected = ks_2samp(a, b, method="asymp").statistic if min(len(a), len(b)) >= 3 else np.nan
        assert distance == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(20))
def test_the_envelope_keeps_a_spike_at_any_zoom(seed):
    generator = np.random.default_rng(seed)
    values = generator.integers(-50, 50, int(10 ** generator.uniform(1, 5.5)))
    start, spike, end = np.sort(generator.integers(0, len(values), 3))
    values[spike] = 999
    x, y = Envelope(values).points(start, end + 1, 200)
    assert len(x) <= 4 * 200 + 8 and (np.diff(x) >= 0).all()
    assert abs(x[y.argmax()] - spike) <= (end - start) / 200 + 1 and y.max() == 999


def test_expected_levels_are_those_of_the_kmer_around_each_base():
    model, sequence = shipped_levels("r10.4.1"), "ACGTTGCAAGGCTNACCGATTGACCA"
    table = model.levels.reshape((4,) * 9)
    for base, level in enumerate(model.expected(sequence)):
        kmer = sequence[max(base - 6, 0) : base + 3]
        if len(kmer) == 9 and "N" not in kmer:
            assert level == table[tuple(map("ACGT".index, kmer))] == model.turned_round().expected(kmer[::-1])[2]
        assert abs(level) < 3
