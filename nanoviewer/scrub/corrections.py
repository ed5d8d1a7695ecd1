"""Corrections to the network's beliefs, where it has too little to go on."""

import numpy as np

from nanoviewer.pileup.evidence import Evidence
from nanoviewer.pileup.features import PHRED_LOGIT, READ_HAS_QUALITY, RUN_DEPTH, TANDEM, count_of, expected_error
from nanoviewer.pileup.kernels import tight_loop
from nanoviewer.pileup.support import LONG_CHAIN_BASES, LONG_DEPTH
from nanoviewer.scrub.network import FOREIGN_BASES, FOREIGN_ERROR, IDENTITY, JUNK, UNALIGNED

# A plain mean would shade every doubtful bin towards 0, so the odds that a bin is unaligned are squared and cut.
DOUBT_DISCOUNT = 3
SURELY_ALIGNED, BRIDGING_DEPTH = 0.02, 2
# Only overlaps show how far a basecaller's qualities are off. The network's correction to them counts for a tenth
# where there are none, and in full from this depth in the run, or this many long overlaps at the bin.
LEAST_TRUST, TRUSTED_DEPTH, TRUSTED_LONG_DEPTH = 0.1, 12, 4
DOUBTFUL, RARE_ERROR, RARE_TANDEM = 0.2, 0.08, 0.2


def correct_beliefs(beliefs: np.ndarray, evidence: Evidence) -> None:
    _clear_bridged(beliefs, evidence.bin_offsets, evidence.bin_depth)
    _spare_rare_sequence(beliefs, evidence)
    _temper_identity(beliefs, evidence.features, evidence.bin_depth)


@tight_loop
def _clear_bridged(beliefs: np.ndarray, offsets: np.ndarray, depths: np.ndarray) -> None:
    """A poor stretch that chains bridge, with aligned sequence on both sides, is aligned too, however badly."""
    for read in range(len(offsets) - 1):
        first, last = offsets[read], offsets[read + 1] - 1
        while first < last and beliefs[first, UNALIGNED] > SURELY_ALIGNED:
            first += 1
        while first < last and beliefs[last, UNALIGNED] > SURELY_ALIGNED:
            last -= 1
        for index in range(first, last):
            if depths[index] >= BRIDGING_DEPTH:
                beliefs[index, UNALIGNED] = 0


def _spare_rare_sequence(beliefs: np.ndarray, evidence: Evidence) -> None:
    """A long stretch of good quality that other reads lack is more likely a rare molecule or allele than junk."""
    doubted = np.flatnonzero(beliefs[:, JUNK] > DOUBTFUL)
    reads = np.searchsorted(evidence.bin_offsets, doubted, side="right")
    starts, ends, features = evidence.bin_starts[doubted], evidence.bin_ends[doubted], evidence.features
    # Other reads do hold its dispersed repeats, so a short gap does not end a stretch.
    stretch = np.cumsum((reads != np.roll(reads, 1)) | (starts - np.roll(ends, 1) > LONG_CHAIN_BASES))
    rates = expected_error(features[doubted, PHRED_LOGIT])
    bases, errors, tandem = (
        np.bincount(stretch, (ends - starts) * per_base)[stretch] for per_base in (1, rates, features[doubted, TANDEM])
    )
    is_rare = (bases > FOREIGN_BASES) & (errors < RARE_ERROR * bases) & (tandem < RARE_TANDEM * bases)
    beliefs[doubted[is_rare], JUNK] = 0
    # The best of these are of a kind that has no labels, so only their qualities speak for them.
    is_foreign = is_rare & (errors < FOREIGN_ERROR * bases)
    beliefs[doubted[is_foreign], IDENTITY], beliefs[doubted[is_foreign], UNALIGNED] = 1 - rates[is_foreign], 0


@tight_loop
def _temper_identity(beliefs: np.ndarray, features: np.ndarray, depths: np.ndarray) -> None:
    """Lean towards the qualities where overlaps are few, and count unaligned bases against the identity."""
    run_trust = count_of(features[0, RUN_DEPTH]) / TRUSTED_DEPTH if len(features) else 0.0
    for index in range(len(beliefs)):
        identity, unaligned, row = beliefs[index, IDENTITY], beliefs[index, UNALIGNED], features[index]
        if run_trust < 1 and row[READ_HAS_QUALITY]:
            trust = min(LEAST_TRUST + run_trust + count_of(row[LONG_DEPTH]) / TRUSTED_LONG_DEPTH, 1)
            identity = trust * identity + (1 - trust) * (1 - expected_error(row[PHRED_LOGIT]))
        # A lack of support says little of a bin unless the run is deep, or the bin itself is covered.
        doubt = unaligned**2 / (DOUBT_DISCOUNT * (1 - unaligned) ** 2 + unaligned**2)
        beliefs[index, IDENTITY] = identity * (1 - doubt * min(run_trust + depths[index] / TRUSTED_DEPTH, 1))
