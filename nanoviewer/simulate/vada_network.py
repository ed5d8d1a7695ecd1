"""VADA's networks and loss, as in Appendix A of Niederle et al. (2024).

Tensors are (batch, length, channels). The convolutions are no longer than a window, and at that
size one matrix product is several times faster on a CPU than a convolution routine.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from nanoviewer.simulate.sequences import KMERS

WINDOW = 16
KMER_CLASSES = KMERS + 1  # The last class is for k-mers that run off the read.
EMBEDDING = 64
LATENT = 32
KL_WEIGHT = 0.005
REGRESSOR_WEIGHT = 0.03
SMALLEST_SCALE = 1e-5  # Softplus can underflow, and the KL term divides by the scale.


class Convolution(nn.Module):
    """A zero-padded convolution of width 3, applied as one banded matrix."""

    taps: Tensor

    def __init__(self, inputs: int, outputs: int, length: int) -> None:
        super().__init__()
        # No bias, because batch normalisation follows.
        self.weight = nn.Parameter(torch.empty(3, inputs, outputs).uniform_(-1, 1) / (3 * inputs) ** 0.5)
        taps = torch.stack([torch.ones(length + 2).diag().roll(shift, 0)[1:-1, 1:-1] for shift in (-1, 0, 1)], -1)
        self.register_buffer("taps", taps.reshape(-1, 3), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        batch, length, inputs = values.shape
        banded = (self.taps @ self.weight.flatten(1)).view(length, length, inputs, -1).transpose(1, 2)
        return (values.flatten(1) @ banded.reshape(length * inputs, -1)).view(batch, length, -1)


class BatchNorm(nn.BatchNorm1d):
    def forward(self, values: Tensor) -> Tensor:
        return super().forward(values.flatten(0, 1)).view_as(values)


class ResBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, length: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Convolution(inputs, outputs, length),
            BatchNorm(outputs),
            Convolution(outputs, outputs, length),
            BatchNorm(outputs),
        )
        self.skip = nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs, bias=False)

    def forward(self, values: Tensor) -> Tensor:
        return self.layers(values) + self.skip(values)


class Resample(nn.Linear):
    """A convolution (to halve the length) or a transposed one (to double it), of width and stride 2."""

    def __init__(self, channels: int, *, up: bool) -> None:
        super().__init__(*((channels, 2 * channels) if up else (2 * channels, channels)))
        self.channels = channels

    def forward(self, values: Tensor) -> Tensor:
        return super().forward(values.reshape(-1, self.in_features)).view(len(values), -1, self.channels)


def perceptron(*widths: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.LeakyReLU())]
    return nn.Sequential(*layers[:-1])


class Encoder(nn.Module):
    def __init__(self, condition_width: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential(nn.Linear(1, 4))
        for length, (inputs, outputs) in zip((16, 8, 4, 2), pairwise((4, 8, 16, 32, 64)), strict=True):
            self.blocks.extend(
                [ResBlock(inputs, outputs, length), ResBlock(outputs, outputs, length), Resample(outputs, up=False)]
            )
        self.mean = perceptron(64 + condition_width, 64, LATENT)
        self.scale = perceptron(64 + condition_width, 64, LATENT)

    def forward(self, window: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        hidden = torch.cat([self.blocks(window[..., None]).flatten(1), condition], 1)
        return self.mean(hidden), functional.softplus(self.scale(hidden)) + SMALLEST_SCALE


class Decoder(nn.Module):
    def __init__(self, condition_width: int) -> None:
        super().__init__()
        self.entry = nn.Sequential(nn.Linear(LATENT + WINDOW + condition_width, 64), nn.LeakyReLU())
        self.blocks = nn.Sequential()
        for length, (inputs, outputs) in zip((1, 2, 4, 8), pairwise((64, 32, 16, 8, 4)), strict=True):
            self.blocks.extend(
                [ResBlock(inputs, inputs, length), ResBlock(inputs, outputs, length), Resample(outputs, up=True)]
            )
        self.blocks.append(nn.Linear(4, 1))

    def forward(self, latent: Tensor, previous: Tensor, condition: Tensor) -> Tensor:
        return self.blocks(self.entry(torch.cat([latent, previous, condition], 1))[:, None]).flatten(1)


class VadaNetwork(nn.Module):
    """The k-mers steer the prior or, in the unconditional ablation, the encoder and the decoder."""

    def __init__(self, *, conditional_prior: bool = True, regressor: bool = False) -> None:
        super().__init__()
        condition_width = 0 if conditional_prior else EMBEDDING
        self.embedding = nn.EmbeddingBag(KMER_CLASSES, EMBEDDING, mode="mean")
        self.prior = perceptron(EMBEDDING, 64, 64, 2 * LATENT) if conditional_prior else None
        self.encoder = Encoder(condition_width)
        self.decoder = Decoder(condition_width)
        self.initial_window = perceptron(EMBEDDING, 64, 64, 2 * WINDOW)
        # The paper's table ends this in 32 units, but its target is the 64-wide embedding.
        self.regressor = perceptron(LATENT, 64, 64, EMBEDDING) if regressor else None

    def forward(self, previous: Tensor, window: Tensor, kmers: Tensor) -> dict[str, Tensor]:
        """The loss of Equations 2 and 3, and its terms."""
        embedded = self.embedding(kmers)
        mean, scale = self.encoder(window, self._condition(embedded))
        latent = mean + scale * torch.randn_like(scale)
        prior_mean, prior_scale = self._prior(embedded)
        ratio, distance = (scale / prior_scale).float(), ((mean - prior_mean) / prior_scale).float()
        kl = (0.5 * (ratio**2 + distance**2 - 1) - ratio.log()).sum(1).mean()
        # With the scale fixed at 1/sqrt(2), the negative log-likelihood is the squared error plus a constant.
        error = (self.decoder(latent, previous, self._condition(embedded)) - window).square().sum(1).mean()
        # The initial window is a separate distribution, so its loss must not move the embedding.
        first_mean, first_scale = _gaussian(self.initial_window(embedded.detach()))
        initial = (0.5 * ((window - first_mean) / first_scale) ** 2 + first_scale.log()).mean()
        loss = error + KL_WEIGHT * kl + initial
        if self.regressor:
            loss = loss + REGRESSOR_WEIGHT * functional.mse_loss(self.regressor(latent), embedded)
        return {"loss": loss, "reconstruction": error, "kl": kl}

    def encode(self, window: Tensor, kmers: Tensor) -> tuple[Tensor, Tensor]:
        """The posterior's mean and scale."""
        return self.encoder(window, self._condition(self.embedding(kmers)))

    def generate(self, kmers: Tensor, noise: Tensor) -> Tensor:
        """Signal for k-mers of shape (chunks, windows, WINDOW), from standard normal (chunks, windows, LATENT)."""
        mean, scale = _gaussian(self.initial_window(self.embedding(kmers[:, 0])))
        windows = [mean + scale * noise[:, 0, :WINDOW]]
        for step in range(1, kmers.shape[1]):
            embedded = self.embedding(kmers[:, step])
            mean, scale = self._prior(embedded)
            windows.append(self.decoder(mean + scale * noise[:, step], windows[-1], self._condition(embedded)))
        return torch.stack(windows, 1)

    def _condition(self, embedded: Tensor) -> Tensor:
        return embedded[:, :0] if self.prior else embedded

    def _prior(self, embedded: Tensor) -> tuple[Tensor, Tensor]:
        return _gaussian(self.prior(embedded)) if self.prior else (embedded.new_zeros(1), embedded.new_ones(1))


def _gaussian(heads: Tensor) -> tuple[Tensor, Tensor]:
    mean, scale = heads.chunk(2, 1)
    return mean, functional.softplus(scale) + SMALLEST_SCALE
