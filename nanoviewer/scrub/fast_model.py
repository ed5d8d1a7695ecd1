"""The default identity model: the small network on column features."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from nanoviewer.pileup.disk_index import Batch, DiskIndex
from nanoviewer.pileup.evidence import Evidence
from nanoviewer.pileup.features import BINS_PER_SEGMENT
from nanoviewer.scrub.binning import assemble_scores, mean_of_bins, tile_segments
from nanoviewer.scrub.caution import Caution
from nanoviewer.scrub.corrections import correct_beliefs
from nanoviewer.scrub.cut_calling import call_cuts
from nanoviewer.scrub.network import IDENTITY, OUTPUTS, Array, Neighbours, find_neighbours, predict_logits
from nanoviewer.scrub.scores import Scores

CPU_CHUNK_BINS = 2048  # Keeps every layer's values in the processor's cache.
GPU_CHUNK_BINS = 2**20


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
        correct_beliefs(beliefs, evidence)
        return beliefs

    def close(self) -> None:
        """Nothing is held open."""
