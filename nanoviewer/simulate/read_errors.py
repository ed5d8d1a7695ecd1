"""The kernel that turns a template into basecalls, with the errors and qualities of a nanopore read.

Errors come in short runs, at a rate that drifts along the read and depends on the surrounding 5-mer. The
5-mer also favours one wrong call, so reads of one strand share some of their errors, as real reads do.
"""

import numpy as np
from numba import njit

from nanoviewer.io.quality import PHRED_OFFSET
from nanoviewer.io.sequences import CODE_OF_BASE, LETTERS

SUBSTITUTION, INSERTION, DELETION = range(3)
KIND_SHARES = (0.37, 0.25, 0.38)
RUN_CONTINUES = 0.38  # Runs of errors average 1.6 bases.
SYSTEMATIC = 0.4  # The share of errors that take their 5-mer's favoured form.
HOMOPOLYMER_FACTOR = 2.0  # The fifth and later bases of a run are this much more often wrong, by deletion.
DRIFT_STEP, DRIFT_MEMORY = 32, 0.85  # The rate holds for a step, and forgets over about 200 bases.
NOTICED = 0.6  # The share of errors whose qualities give them away.
DECIBELS = 10 / np.log(10)
_pore = np.random.default_rng(5)  # One pore serves every run.
CONTEXT_LOG_RATE = _pore.normal(0, 0.6, 1024)
CONTEXT_RATE = np.exp(CONTEXT_LOG_RATE)
FAVOURED_KIND = _pore.choice(3, 1024, p=KIND_SHARES)
FAVOURED_SHIFT = _pore.integers(1, 4, 1024)


@njit(cache=True, nogil=True)
def basecall(
    template: np.ndarray, identity: float, drift: float, quality_shift: float, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """ASCII bases and Phred+33 codes, then for each base whether it is right and the columns that it stands for.

    `drift` is the standard deviation of the log error rate along the read.
    """
    state = np.array([seed], np.uint64)
    size = len(template)
    contexts = _contexts(template)
    log_rates = _drifting_log_rates(contexts, identity, drift, state)
    rates = np.exp(log_rates)
    capacity = 2 * size + 16
    bases, codes = np.empty(capacity, np.uint8), np.empty(capacity, np.uint8)
    matches, columns = np.zeros(capacity, np.bool_), np.ones(capacity, np.uint8)
    source = called = 0
    noise = doubt = 0.0
    while source < size and called < capacity:
        context, step = contexts[source], source // DRIFT_STEP
        noise = 0.7 * noise + 9 * (_uniform(state) - 0.5)
        quality = 2 + quality_shift + noise - DECIBELS * (log_rates[step] + CONTEXT_LOG_RATE[context])
        if _uniform(state) >= min(rates[step] * _context_rate(context), 0.8):
            bases[called], matches[called] = template[source], True
            codes[called] = _code(quality * (1 - doubt))
            source, called, doubt = source + 1, called + 1, doubt * 0.5
            continue
        kind, shift = _choose_error(context, state)
        doubt = 0.5 + 0.35 * _uniform(state) if _uniform(state) < NOTICED else doubt
        if called:
            codes[called - 1] = _code((codes[called - 1] - PHRED_OFFSET) * (1 - doubt / 2))
        while source < size and called < capacity:
            if kind != DELETION:
                bases[called] = LETTERS[(CODE_OF_BASE[template[source]] + shift) % 4]
                codes[called] = _code(quality * (1 - doubt))
                called += 1
            elif called and columns[called - 1] < 255:
                columns[called - 1] += 1
            source += kind != INSERTION
            if _uniform(state) >= RUN_CONTINUES:
                break
            shift = 1 + int(3 * _uniform(state))
    return bases[:called], codes[:called], matches[:called], columns[:called]


@njit(cache=True, nogil=True)
def _contexts(template: np.ndarray) -> np.ndarray:
    """The 5-mer that ends at each base. An unknown base counts as A."""
    contexts = np.empty(len(template), np.int16)
    context = 0b0001101100  # Anything but a homopolymer.
    for index, letter in enumerate(template):
        context = (context << 2 | CODE_OF_BASE[letter] % 4) & 1023
        contexts[index] = context
    return contexts


@njit(cache=True, nogil=True)
def _drifting_log_rates(contexts: np.ndarray, identity: float, drift: float, state: np.ndarray) -> np.ndarray:
    """For each step, the log chance that a run of errors starts, scaled so that the read has the identity asked."""
    log_rates = np.empty(len(contexts) // DRIFT_STEP + 1)
    level, weight = _normal(state), 1e-9
    for step in range(len(log_rates)):
        level = DRIFT_MEMORY * level + np.sqrt(1 - DRIFT_MEMORY**2) * _normal(state)
        log_rates[step] = drift * level
        rate = np.exp(log_rates[step])
        for context in contexts[step * DRIFT_STEP : (step + 1) * DRIFT_STEP]:
            weight += rate * _context_rate(context)
    error = max(1 - identity, 1e-6)
    runs_per_column = error * (1 - RUN_CONTINUES)
    return log_rates + np.log(runs_per_column / (identity + runs_per_column) * max(len(contexts), 1) / weight)


@njit(cache=True, nogil=True, inline="always")
def _is_homopolymer(context: int) -> bool:
    return context % 0b0101010101 == 0


@njit(cache=True, nogil=True, inline="always")
def _context_rate(context: int) -> float:
    return HOMOPOLYMER_FACTOR if _is_homopolymer(context) else CONTEXT_RATE[context]


@njit(cache=True, nogil=True)
def _choose_error(context: int, state: np.ndarray) -> tuple[int, int]:
    """The kind of error, and how far round the alphabet a wrong base lies."""
    if _is_homopolymer(context) and _uniform(state) < 0.8:
        return DELETION, 0
    if _uniform(state) < SYSTEMATIC:
        return FAVOURED_KIND[context], FAVOURED_SHIFT[context]
    draw = _uniform(state)
    return int(draw > KIND_SHARES[0]) + int(draw > 1 - KIND_SHARES[2]), 1 + int(3 * _uniform(state))


@njit(cache=True, nogil=True, inline="always")
def _code(quality: float) -> int:
    return PHRED_OFFSET + int(min(max(quality + 0.5, 1), 50))


@njit(cache=True, nogil=True, inline="always")
def _uniform(state: np.ndarray) -> float:
    """Knuth's 64-bit congruential generator, which is several times quicker than numpy's."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(33)) / 2**31


@njit(cache=True, nogil=True)
def _normal(state: np.ndarray) -> float:
    return np.sqrt(-2 * np.log(1 - _uniform(state))) * np.cos(2 * np.pi * _uniform(state))
