"""Each kernel and layer against a slow, obvious version."""

import numpy as np
import pytest
import torch
from numba import njit
from scipy.stats import ks_2samp, kstest
from torch.distributions import Normal, kl_divergence

from nanoviewer.simulate import samplewise_kernels as kernels
from nanoviewer.simulate.dense import dense
from nanoviewer.simulate.dwells import fit_dwells
from nanoviewer.simulate.noise import normal_noise
from nanoviewer.simulate.realism import autocorrelation, ks_between_rows
from nanoviewer.simulate.samplewise_batches import SamplewiseBatches, strand_of
from nanoviewer.simulate.samplewise_network import SamplewiseNetwork
from nanoviewer.simulate.sequences import centred_kmers, decode_bases, kmer_text
from nanoviewer.simulate.traces import Scaled, Trace, distort, draw_starts
from nanoviewer.simulate.vada_network import Convolution, Resample, VadaNetwork


def random_bases(rng, count):
    return rng.integers(4, size=count).astype(np.uint8)


@pytest.mark.parametrize(("width", "rectified"), [(16, 0), (32, 32), (80, 64)])
def test_dense_is_a_matrix_product(rng, width, rectified):
    inputs, weights, bias = (rng.standard_normal(shape, np.float32) for shape in (24, (24, width), width))
    outputs = np.empty(width, np.float32)
    njit(lambda a, b, c, d: dense(a, b, c, d, width, rectified))(inputs, weights, bias, outputs)
    expected = bias + inputs @ weights
    expected[:rectified] = expected[:rectified].clip(min=0)
    np.testing.assert_allclose(outputs, expected, atol=1e-5)


def test_the_sampling_loop_draws_what_the_torch_network_predicts(r9, rng):
    bases, dwells = random_bases(rng, 300), rng.integers(0, 20, 300)
    strand, samples = strand_of(bases, dwells, r9.levels, (0.03, 0.01, 0.01)), dwells.sum()
    latent_noise = rng.standard_normal((300, kernels.LATENT), np.float32)
    choices, noise = rng.random(samples, np.float32), rng.standard_normal(samples, np.float32)
    traits = rng.standard_normal(kernels.TRAITS, np.float32) / 3
    signal = kernels.generate(r9.weights, strand, traits, latent_noise, choices, noise)

    chosen = np.flatnonzero(dwells)
    rows = (np.cumsum(dwells) - dwells)[chosen], kernels.histories(strand, signal)[chosen]
    observed = kernels.observe(strand, signal, chosen, *rows, np.tile(traits, (len(chosen), 1)), 0 * chosen)
    contexts, _, features, residuals, owners = map(torch.from_numpy, observed)
    network = SamplewiseNetwork().requires_grad_(False)
    network.load_state_dict({name: torch.tensor(r9.arrays[name]) for name in network.state_dict()})
    _, mean, scale = network.prior(torch.tensor(strand.kmers[chosen]).long(), contexts)
    log_weights, means, log_scales = network.decode(mean + scale * torch.tensor(latent_noise[chosen]), features, owners)
    drawn = (log_weights.exp().cumsum(0)[:-1] < torch.tensor(choices)).sum(0, keepdim=True)
    predicted = (means + log_scales.exp() * torch.tensor(noise)).gather(0, drawn)[0]
    assert torch.isclose(predicted, residuals, atol=1e-3).float().mean() > 0.998


@pytest.mark.parametrize("length", [1, 2, 16])
def test_the_banded_matrix_is_a_convolution(length):
    layer, values = Convolution(3, 5, length), torch.randn(4, length, 3)
    expected = torch.conv1d(values.transpose(1, 2), layer.weight.permute(2, 1, 0), padding=1)
    torch.testing.assert_close(layer(values), expected.transpose(1, 2))


def test_halving_is_a_strided_convolution():
    layer, values = Resample(3, up=False), torch.randn(4, 8, 3)
    expected = torch.conv1d(values.transpose(1, 2), layer.weight.view(3, 2, 3).transpose(1, 2), layer.bias, stride=2)
    torch.testing.assert_close(layer(values), expected.transpose(1, 2))


@pytest.mark.parametrize("conditional_prior", [True, False])
def test_vada_measures_its_posterior_against_its_prior(conditional_prior):
    network = VadaNetwork(conditional_prior=conditional_prior).eval()
    previous, window, kmers = torch.randn(8, 16), torch.randn(8, 16), torch.randint(1025, (8, 16))
    prior = Normal(0, 1)
    if conditional_prior:
        mean, scale = network.prior(network.embedding.weight[kmers].mean(1)).chunk(2, 1)
        prior = Normal(mean, torch.nn.functional.softplus(scale))
    expected = kl_divergence(Normal(*network.encode(window, kmers)), prior).sum(1).mean()
    torch.testing.assert_close(network(previous, window, kmers)["kl"], expected, rtol=1e-3, atol=1e-3)


def test_noise_is_standard_normal(rng):
    noise = normal_noise(200_001, rng)
    assert len(noise) == 200_001
    assert kstest(noise, "norm").pvalue > 0.01
    assert np.abs(autocorrelation(noise, 5)).max() < 0.01


def test_ks_distances_are_scipys_with_and_without_ties(rng):
    for rows in (rng.normal(size=(3, 200)), rng.integers(6, size=(3, 200))):
        expected = [[ks_2samp(first, second).statistic for second in rows] for first in rows]
        np.testing.assert_allclose(ks_between_rows(rows), expected)


def test_a_spike_does_not_swamp_the_loss(r9, rng):
    trace = r9.simulate(random_bases(rng, 500), rng)
    trace.signal_pa[2000] = 5000
    batches = SamplewiseBatches([Scaled(trace, 82.0, 13.0)], r9.levels, r9.pore.usual_noise_level)
    assert SamplewiseNetwork()(*map(torch.from_numpy, batches.take(batches.sampled_bases)))["loss"] < 10


def test_kmers_are_centred(rng):
    bases = random_bases(rng, 50)
    text, kmers = decode_bases(bases), centred_kmers(bases)
    assert [kmer_text(kmer) for kmer in kmers[2:-2]] == [text[start : start + 5] for start in range(46)]
    assert kmers[[0, 1, -2, -1]].tolist() == [1024] * 4


def test_windows_stay_within_one_read(rng):
    assert set(draw_starts([5, 2, 4], 3, 500, rng).tolist()) == {0, 1, 2, 7, 8}


def test_scaling_recovers_a_reads_shift_scale_and_distortion(r9, rng):
    bases, dwells = random_bases(rng, 20_000), rng.integers(0, 20, 20_000)
    levels = distort(r9.levels.expected(decode_bases(bases)), (0.05, -0.02, 0.01))
    signal_pa = 90 + 12 * levels.repeat(dwells) + rng.normal(0, 1.5, dwells.sum())
    scaled = Scaled.by_levels(Trace("read", bases, dwells, signal_pa), r9.levels)
    assert (scaled.shift_pa, scaled.scale_pa) == pytest.approx((90, 12), abs=0.05)
    assert scaled.distortion == pytest.approx((0.05, -0.02, 0.01), abs=0.003)


def test_dwells_are_learned_from_context_and_from_the_read(rng):
    def is_slow(bases):
        return np.roll(bases, -12) == 2

    traces = []
    for pace in [1, 1.5] * 5:
        bases = random_bases(rng, 10_000)
        traces.append(Trace("", bases, 1 + rng.poisson(pace * np.where(is_slow(bases), 12, 6)), np.zeros(0)))
    model, slowness = fit_dwells(traces)
    bases = random_bases(rng, 20_000)
    for read, pace in enumerate([1, 1.5]):
        dwells = model.draw(bases, slowness[read], rng)
        assert dwells[is_slow(bases)].mean() == pytest.approx(1 + 12 * pace, rel=0.06)
        assert dwells[~is_slow(bases)].mean() == pytest.approx(1 + 6 * pace, rel=0.06)


def test_changing_a_base_changes_the_signal_only_near_it(r9, rng):
    bases, dwells = random_bases(rng, 200), np.full(200, 9)
    bases[100] = 0
    changed = np.where(np.arange(200) == 100, 3, bases).astype(np.uint8)
    before, after = (r9.simulate(each, np.random.default_rng(1), dwells).signal_pa for each in (bases, changed))
    moved_pa = np.abs(after - before).reshape(200, 9).mean(1)
    assert moved_pa[100] > 8
    assert not moved_pa[:90].any()
    assert np.median(moved_pa[120:]) < 0.2
