"""Training examples for the default model: features by bin, with what the reference says of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nanoviewer.pileup.evidence import Evidence
from nanoviewer.pileup.features import BINS_PER_SEGMENT
from nanoviewer.scrub.network import GOOD, GOOD_IDENTITY, IDENTITY, JUNCTION, JUNK, JUNK_IDENTITY, OUTPUTS, UNALIGNED
from nanoviewer.scrub.truth import Truth, runs_of, sum_between

WINDOW_BASES = 144  # Identity is judged over about one segment.
JUNCTION_REACH_BASES, MAX_JUNCTION_BINS = 40, 10


class Examples(NamedTuple):
    """All by segment, then by bin. A target is NaN where the reference cannot tell."""

    features: np.ndarray
    targets: np.ndarray
    bases: np.ndarray
    segment_identity: np.ndarray  # NaN unless the whole segment is aligned.
    read: np.ndarray  # Says which segments are of one read, and which reads are held out.

    @classmethod
    def concatenate(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, wanted: np.ndarray) -> "Examples":
        return Examples(*(array[wanted] for array in self))


def label_read(evidence: Evidence, read: int, truth: Truth, number: int) -> Examples:
    own = slice(*evidence.bin_offsets[read : read + 2])
    edges = np.append(evidence.bin_starts[own], evidence.lengths[read])
    starts, ends, sizes = edges[:-1], edges[1:], np.diff(edges)
    aligned = truth.aligned(edges)

    # Identity among aligned bases only: an unaligned base is junk, but does not make its neighbours so.
    aligned_columns = truth.columns * truth.is_aligned
    middles = (starts + ends) // 2
    around = (middles - WINDOW_BASES // 2).clip(min=0), (middles + WINDOW_BASES // 2).clip(max=edges[-1])
    local = sum_between(truth.matches, *around) / sum_between(aligned_columns, *around).clip(min=1)

    targets = np.zeros((len(sizes), OUTPUTS))
    identity = truth.identity(edges)
    targets[:, IDENTITY] = np.where(aligned == 1, identity, np.nan)
    targets[:, UNALIGNED] = 1 - aligned
    targets[:, JUNK] = 1 - aligned * (local >= JUNK_IDENTITY)
    targets[:, GOOD] = aligned * (local >= GOOD_IDENTITY)
    for low, high in truth.junctions:
        targets[(ends > low - JUNCTION_REACH_BASES) & (starts < high + JUNCTION_REACH_BASES), JUNCTION] = 1
    targets[np.isnan(identity) | (sizes == 0)] = np.nan
    # Two molecules with a long stretch of junk between them are split by the junk, and teach nothing of junctions.
    for first, stop in runs_of(targets[:, JUNCTION] == 1):
        if stop - first > MAX_JUNCTION_BINS:
            targets[first:stop, JUNCTION] = np.nan

    segment_edges = edges[::BINS_PER_SEGMENT]
    segment_identity = np.where(truth.aligned(segment_edges) == 1, truth.identity(segment_edges), np.nan)
    shape = len(segment_identity), BINS_PER_SEGMENT
    return Examples(
        evidence.features[own].astype(np.float16).reshape(*shape, -1),
        targets.astype(np.float16).reshape(*shape, -1),
        sizes.astype(np.float32).reshape(shape),
        segment_identity.astype(np.float32),
        np.full(shape[0], number, np.int32),
    )
