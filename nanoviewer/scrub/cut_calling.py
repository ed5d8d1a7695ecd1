"""From the network's beliefs about bins to cuts, each with a reason and placed to the base."""

import numpy as np
from numba import njit

from nanoviewer.pileup.evidence import Evidence
from nanoviewer.pileup.kernels import int64
from nanoviewer.scrub.caution import Caution, caution_for
from nanoviewer.scrub.join_cuts import find_adapter_cuts, find_junctions
from nanoviewer.scrub.junk_cuts import find_junk
from nanoviewer.scrub.network import IDENTITY
from nanoviewer.scrub.read_bins import ReadBins, bin_at, find_supported_starts


@njit(cache=True, nogil=True)
def call_cuts(evidence: Evidence, beliefs: np.ndarray, kmer: int, usual: Caution) -> tuple[np.ndarray, np.ndarray]:
    """A table of read, start, end and reason, and the mean predicted identity of each cut."""
    cuts = [(0, 0, 0, 0, 0.0)][:0]
    adapter_offsets = np.searchsorted(evidence.adapters[:, 0].copy(), np.arange(len(evidence.lengths) + 1))
    for read in np.flatnonzero(evidence.lengths):
        own = slice(evidence.bin_offsets[read], evidence.bin_offsets[read + 1])
        columns = slice(evidence.minimizers.offsets[read], evidence.minimizers.offsets[read + 1])
        supported = find_supported_starts(evidence.minimizers.places[columns], evidence.supported[columns])
        bins = ReadBins(
            evidence.bin_starts[own], evidence.bin_ends[own], beliefs[own], evidence.features[own], supported, kmer
        )
        adapters = evidence.adapters[adapter_offsets[read] : adapter_offsets[read + 1]]
        has_overlaps, caution = evidence.neighbour_length[read] > 0, caution_for(bins, usual)
        found = find_junctions(bins, adapters, has_overlaps, caution)
        find_adapter_cuts(bins, adapters, found)
        if has_overlaps:  # With none, the read cannot be judged.
            find_junk(bins, caution, found)
        for start, end, reason in found:
            if start < end:
                identity = bins.beliefs[bin_at(bins, start) : bin_at(bins, end - 1) + 1, IDENTITY].mean()
                cuts.append((int64(read), start, end, reason, np.float64(identity)))
    table, identities = np.empty((len(cuts), 4), np.int32), np.empty(len(cuts), np.float32)
    for row, cut in enumerate(cuts):
        table[row, 0], table[row, 1], table[row, 2], table[row, 3], identities[row] = cut
    return table, identities
