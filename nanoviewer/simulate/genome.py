"""Random genomes, with the repeats that make real ones hard."""

import numpy as np

from nanoviewer.io.sequences import LETTERS, reverse_complement

REPEAT_LENGTHS = (300, 1_300, 5_000)  # About an Alu, an insertion sequence and an rRNA operon.
MAX_DIVERGENCE = 0.05  # Between a copy and its family.


def random_bases(length: int, rng: np.random.Generator, gc: float = 0.5) -> bytes:
    strong = rng.random(length, np.float32) < gc
    coin = rng.integers(0, 2, length, np.uint8)
    return LETTERS[np.where(strong, 1 + coin, 3 * coin)].tobytes()


def random_genome(length: int, seed: int = 0, repeats: float = 0.05, gc: float = 0.5) -> str:
    """`repeats` is the share of the genome in dispersed, inverted and tandem repeats."""
    rng = np.random.default_rng([seed, length])
    genome = bytearray(random_bases(length, rng, gc))
    budget = round(length * repeats)
    while budget > 0:
        unit = random_bases(min(rng.choice(REPEAT_LENGTHS), budget // 2 + 1), rng, gc)
        for repeat in _family(unit, budget, rng):
            repeat = repeat[:length]
            start = rng.integers(length - len(repeat) + 1)
            genome[start : start + len(repeat)] = repeat
            budget -= len(repeat)
    return genome.decode()


def _family(unit: bytes, budget: int, rng: np.random.Generator) -> list[bytes]:
    kind = rng.choice(["dispersed", "inverted", "tandem"], p=[0.6, 0.15, 0.25])
    if kind == "inverted":
        return [unit + random_bases(int(rng.integers(200)), rng) + _diverge(reverse_complement(unit), rng)]
    if kind == "tandem":
        motif = unit[: rng.choice([1, 2, 3, 6, 40, 170])]
        return [_diverge((motif * 30)[: len(unit)], rng)]
    copies = min(int(rng.integers(2, 12)), max(budget // len(unit), 2))
    return [_diverge(reverse_complement(unit) if rng.random() < 0.5 else unit, rng) for _ in range(copies)]


def _diverge(bases: bytes, rng: np.random.Generator) -> bytes:
    copy = np.frombuffer(bases, np.uint8).copy()
    changed = rng.random(len(copy)) < MAX_DIVERGENCE * rng.random() ** 2
    copy[changed] = rng.choice(LETTERS, changed.sum())
    return copy.tobytes()
