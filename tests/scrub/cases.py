"""Small simulated runs, and what scrubbing does to them."""

from contextlib import contextmanager
from functools import partial

import numpy as np

from nanoviewer.io.read_store import ReadStore
from nanoviewer.io.read_writer import write_reads
from nanoviewer.io.reads import Read
from nanoviewer.io.sequences import reverse_complement
from nanoviewer.jobs import map_in_order, run
from nanoviewer.pileup.disk_index import DiskIndex
from nanoviewer.pileup.evidence import PileupSettings
from nanoviewer.pileup.minimizers import find_minimizers
from nanoviewer.simulate.reads import ReadProfile, simulate_reads
from nanoviewer.workflows.options.score import ScoreOptions
from nanoviewer.workflows.score import score_reads

NO_FAULTS = {"junk": 0, "noise_reads": 0, "chimeras": 0, "fold_backs": 0, "adapters": 0}


def clean_reads(contigs, depth, seed=0, circular=True, **profile):
    contigs = {"genome": contigs} if isinstance(contigs, str) else contigs
    profile = ReadProfile(**NO_FAULTS | {"identity": 0.93, "mean_length": 5000} | profile)
    return [each.read for each in simulate_reads(contigs, depth, profile, seed, circular)]


def mirrored(sequence):
    return reverse_complement(sequence.encode()).decode()


def good_read(name, sequence, seed=0):
    """A read with no errors, and qualities like those of the simulated ones."""
    codes = np.random.default_rng(seed).integers(45, 60, len(sequence), np.uint8)
    return Read(name, sequence, codes.tobytes().decode())


def sketch(sequence, kmer=15, window=5):
    bases = np.frombuffer(bytearray(sequence.encode()), np.uint8)
    return find_minimizers(bases, np.array([0, len(bases)]), kmer, window)


def build_index(folder, reads):
    disk = DiskIndex(ReadStore.from_reads(reads, folder / "reads"), folder / "index", PileupSettings())
    run(disk.build(partial(map_in_order, threads=2)))
    return disk


def fewest_edits(pattern, text):
    row = [0] * (len(text) + 1)
    for letter in pattern:
        earlier, row = row, [row[0] + 1]
        for at, other in enumerate(text):
            row.append(min(earlier[at] + (letter != other), earlier[at + 1] + 1, row[-1] + 1))
    return min(row)


@contextmanager
def scored(folder, reads, **options):
    path = folder / ("reads.fastq" if all(read.quality for read in reads) else "reads.fasta")
    write_reads(path, reads)
    with run(score_reads(ScoreOptions(reads=path, **options))) as result:
        yield result


def kept_share(result):
    return result.plan().pieces.lengths.sum() / result.scores.lengths.sum()


def split_share(result):
    return np.mean(np.bincount(result.plan().pieces.read, minlength=len(result.store)) > 1)
