"""Random fragments of a genome, as a library preparation makes them."""

from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from nanoviewer.io.sequences import reverse_complement


class Fragment(NamedTuple):
    """`end` runs past the contig's length if the fragment crosses a circular origin. `strand` is 1 or -1."""

    contig: str
    start: int
    end: int
    strand: int

    def __str__(self) -> str:
        return f"{self.contig}:{self.start}-{self.end}{'+' if self.strand > 0 else '-'}"

    def within(self, low: int, high: int) -> "Fragment":
        """A span of it, counted in the order sequenced."""
        if self.strand > 0:
            return self._replace(start=self.start + low, end=self.start + high)
        return self._replace(start=self.end - high, end=self.end - low)

    def template(self, contig: bytes) -> bytes:
        """Its bases, in the order sequenced."""
        bases = contig[self.start : self.end] + contig[: max(self.end - len(contig), 0)]
        return bases if self.strand > 0 else reverse_complement(bases)


class Fragmenter:
    """Draws fragments so that contigs get bases in proportion to `wanted_bases`, at an even depth.

    Lengths follow a gamma distribution, whose standard deviation over its mean is `length_spread`.
    """

    def __init__(
        self,
        sizes: Mapping[str, int],
        wanted_bases: np.ndarray,
        mean_length: float,
        length_spread: float,
        min_length: int,
        circular: Container[str],
        rng: np.random.Generator,
    ) -> None:
        self._contigs, self._circular, self._rng = list(sizes.items()), circular, rng
        self._mean_length, self._min_length = mean_length, min_length
        self._variance = max(length_spread**2, 1e-9)
        # A short contig gives short fragments, and so needs more of them for its depth.
        bases = np.maximum(list(sizes.values()), 1)
        is_circle = np.array([name in circular for name in sizes])
        lengths = [self.length() for _ in range(256)]
        yields = sum(np.where(is_circle, np.minimum(each, bases), 1 / (1 / each + 1 / bases)) for each in lengths)
        self._cumulative_fragments = np.cumsum(wanted_bases / yields)

    def length(self) -> int:
        length = self._rng.gamma(1 / self._variance, self._mean_length * self._variance)
        return max(round(length), self._min_length, 1)

    def draw(self) -> Fragment:
        rng, cumulative = self._rng, self._cumulative_fragments
        name, size = self._contigs[np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right")]
        strand = 1 if rng.random() < 0.5 else -1
        if name in self._circular:
            start = int(rng.integers(size))
            return Fragment(name, start, start + min(self.length(), size), strand)
        # Fragments that would overhang an end stop there, which keeps the depth even.
        length, shortest = self.length(), min(max(self._min_length, 1), size)
        start = int(rng.integers(shortest - length, size - shortest + 1))
        return Fragment(name, max(start, 0), min(start + length, size), strand)
