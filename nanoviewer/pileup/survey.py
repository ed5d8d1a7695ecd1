"""How well a run's reads are supported as a whole. A bare stretch is junk in a deep run, but normal in a thin one."""

from typing import NamedTuple

import numpy as np

from nanoviewer.pileup.disk_index import DiskIndex
from nanoviewer.pileup.evidence import Evidence, gather_evidence
from nanoviewer.pileup.features import RUN_BARE, RUN_FEATURES, SMALL_LOGS
from nanoviewer.pileup.minimizers import find_minimizers
from nanoviewer.pileup.support import LONG_DEPTH

SAMPLE_READS, SAMPLE_BASES = 1000, 3 * 10**6
THIN = SMALL_LOGS[3]  # A depth of 3, as a feature.


class Survey(NamedTuple):
    """`features` are the shares of the sample's bins that are bare and that are thin, and their mean log depth."""

    features: np.ndarray
    sample: Evidence


def survey_run(disk: DiskIndex) -> Survey:
    ranking, settings = disk.ranking, disk.settings
    count = min(SAMPLE_READS, int(np.searchsorted(ranking.offsets, SAMPLE_BASES)))
    reads = ranking.read_of_rank[:count]
    batch = disk.fetch(reads.tolist())
    index = disk.select(find_minimizers(batch.bases, batch.offsets, settings.kmer, settings.window).keys)
    features = np.zeros(RUN_FEATURES, np.float32)
    sample = gather_evidence(batch, ranking.rank_of_read[reads], index, disk.packed, settings, features)
    depth = sample.features[:, LONG_DEPTH]
    totals = np.array([(depth == 0).sum(), (depth <= THIN).sum(), depth.sum(dtype=np.float64)])
    features[:] = totals / max(len(depth), 1)
    sample.features[:, RUN_BARE:] = features
    return Survey(features, sample)
