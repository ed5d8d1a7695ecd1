"""The default identity model: the small network on column features."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from nanoviewer.pileup.disk_index import Batch, DiskIndex
from nanoviewer.pileup.evidence import Evidence
from nanoviewer.pileup.features import BINS_PER_SEGMENT, READ_HAS_QUALITY, RUN_DEPTH, count_of, expected_error
from nanoviewer.pileup.kernels import tight_loop
from nanoviewer.pileup.support import LONG_DEPTH
from nanoviewer.scrub.binning import assemble_scores, mean_of_bins, tile_segments
from nanoviewer.scrub.caution import Caution
from nanoviewer.scrub.cut_calling import call_cuts
from nanoviewer.scrub.network import (
    IDENTITY,
    OUTPUTS,
    UNALIGNED,
    Array,
    Neighbours,
    find_neighbours,
    predict_logits,
)
from nanoviewer.scrub.scores import Scores

CPU_CHUNK_BINS = 2048  # Keeps every layer's values in the processor's cache.
GPU_CHUNK_BINS = 2**20
# A plain mean would shade every doubtful bin towards 0, so the odds that a bin is unaligned are squared and cut.
DOUBT_DISCOUNT = 3
SURELY_ALIGNED, BRIDGING_DEPTH = 0.02, 2
# Only overlaps show how far a basecaller's qualities are off. The network's correction to them counts for a tenth
# where there are none, and in full from this depth in the run, or this many long overlaps at the bin.
LEAST_TRUST, TRUSTED_DEPTH, TRUSTED_LONG_DEPTH = 0.1, 12, 4


class FastModel:
    def __init__(self, weights: Mapping[str, np.ndarray], device: str, sample: Evidence) -> None:
        self._to_device: Callable[[np.ndarray], Array] = np.asarray
        self._from_device: Callable[[Array], np.ndarray] = np.asarray
        self._chunk_bins = CPU_CHUNK_BINS
        if device != "cpu":
            import torch

            self._to_device = lambda array: torch.as_tensor(array, device=device)
            self._from_device = lambda tensor: tensor.cpu().numpy()
            self._chunk_bins = GPU_CHUNK_BINS
        self._weights = {name: self._to_device(array) for name, array in weights.items()}
        self._caution = Caution.for_run(self.beliefs(sample))

    def score(self, disk: DiskIndex, _batch: Batch, evidence: Evidence) -> Scores:
        beliefs = self.beliefs(evidence)
        segments = tile_segments(evidence, disk.settings.segment_length)
        identity = mean_of_bins(evidence, beliefs[:, IDENTITY], segments)
        return assemble_scores(
            evidence, segments, identity, *call_cuts(evidence, beliefs, disk.settings.kmer, self._caution)
        )

    def beliefs(self, evidence: Evidence) -> np.ndarray:
        """The network's outputs as probabilities, with unaligned bases counted against the identity."""
        offsets = evidence.bin_offsets
        beliefs = np.empty((offsets[-1], OUTPUTS), np.float32)
        chunks = np.union1d(np.searchsorted(offsets, np.arange(0, offsets[-1], self._chunk_bins)), [np.argmax(offsets)])
        for first, last in pairwise(chunks):
            bins = slice(offsets[first], offsets[last])
            neighbours = find_neighbours(np.diff(offsets[first : last + 1]) // BINS_PER_SEGMENT)
            features = self._to_device(evidence.features[bins])
            logits = predict_logits(self._weights, features, Neighbours(*map(self._to_device, neighbours)))
            beliefs[bins] = 0.5 + 0.5 * np.tanh(0.5 * self._from_device(logits))
        _clear_bridged(beliefs, offsets, evidence.bin_depth)
        _temper_identity(beliefs, evidence.features, evidence.bin_depth)
        return beliefs

    def close(self) -> None:
        """Nothing is held open."""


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


@tight_loop
def _temper_identity(beliefs: np.ndarray, features: np.ndarray, depths: np.ndarray) -> None:
    """Lean towards the qualities where overlaps are few, and count unaligned bases against the identity."""
    run_trust = count_of(features[0, RUN_DEPTH]) / TRUSTED_DEPTH if len(features) else 0.0
    for index in range(len(beliefs)):
        identity, unaligned, row = beliefs[index, IDENTITY], beliefs[index, UNALIGNED], features[index]
        if run_trust < 1 and row[READ_HAS_QUALITY]:
            trust = min(LEAST_TRUST + run_trust + count_of(row[LONG_DEPTH]) / TRUSTED_LONG_DEPTH, 1)
            identity = trust * identity + (1 - trust) * (1 - expected_error(row))
        # A lack of support says little of a bin unless the run is deep, or the bin itself is covered.
        doubt = unaligned**2 / (DOUBT_DISCOUNT * (1 - unaligned) ** 2 + unaligned**2)
        beliefs[index, IDENTITY] = identity * (1 - doubt * min(run_trust + depths[index] / TRUSTED_DEPTH, 1))
