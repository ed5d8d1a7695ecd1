"""The base-by-base comparison of reads, against slow, obvious versions and planted errors."""

import numpy as np
import pytest

from nanoviewer.io.reads import Read
from nanoviewer.jobs import run
from nanoviewer.pileup import banded, chains, features, support, votes
from nanoviewer.pileup.evidence import gather_evidence
from nanoviewer.pileup.index import look_up
from nanoviewer.pileup.packed import PackedReads, fetch_word, pack_reads, word_offsets
from nanoviewer.pileup.witnesses import choose_witnesses
from nanoviewer.simulate.genome import random_genome
from tests.scrub.cases import build_index, fewest_edits, mirrored, sketch


def packed(*sequences):
    lengths = np.array([len(each) for each in sequences])
    bases = np.frombuffer(bytearray("".join(sequences).encode()), np.uint8)
    return PackedReads(pack_reads(bases, np.r_[0, np.cumsum(lengths)]), word_offsets(lengths)[:-1], lengths)


def spelt(high, low):
    return "".join("ACGT"[2 * (high >> bit & 1) + (low >> bit & 1)] for bit in range(32))


@pytest.mark.parametrize("seed", range(5))
def test_any_stretch_of_a_packed_read_comes_back_on_either_strand(seed):
    rng = np.random.default_rng(seed)
    sequences = ["".join(rng.choice(list("ACGTNacgu"), size)) for size in [0, 32, *rng.integers(1, 150, 3)]]
    reads = packed(*sequences)
    for rank, sequence in enumerate(sequences):
        padded = "A" * 64 + sequence.upper().translate(str.maketrans("UN", "TA")) + "A" * 64
        for start in range(-64, len(sequence) + 32):
            expected = padded[64 + start : 96 + start]
            assert spelt(*fetch_word(reads, rank, start, False)) == expected
            assert spelt(*fetch_word(reads, rank, start, True)) == mirrored(expected)


@pytest.mark.parametrize("seed", range(3))
def test_each_lane_finds_the_fewest_edits(seed):
    rng, (bench, trace), expected = np.random.default_rng(seed), banded.make_room(), []
    for lane in range(banded.LANES):
        own, rate = "".join(rng.choice(list("ACGT"), 64)), 0.25 * lane / banded.LANES
        noisy = "".join(rng.choice(["", "A", base + "C"]) if rng.random() < rate else base for base in own)
        partner = (random_genome(int(rng.integers(12, 21)), lane, repeats=0) + noisy + random_genome(64, seed))[:96]
        expected.append(fewest_edits(own, partner))
        for text, *rows in (own, banded.OWN_HIGH, banded.OWN_LOW), (partner, banded.PARTNER_HIGH, banded.PARTNER_LOW):
            for word in range(len(text) // 32):
                bench[np.add(rows, word * banded.LANES + lane)] = fetch_word(packed(text), 0, 32 * word, False)
    banded.align_lanes(bench, trace)
    assert bench[banded.EDITS : banded.EDITS + banded.LANES].tolist() == expected


def among_true_reads(folder, genome, own):
    """An index of the read and six faultless ones, on both strands."""
    others = [mirrored(genome[shift:]) if shift % 2 else genome[shift:] for shift in range(6)]
    return build_index(folder, [Read(str(number), text) for number, text in enumerate([own, *others])])


@pytest.mark.parametrize("seed", range(5))
def test_witnesses_dispute_exactly_the_errors_of_the_read(tmp_path, seed):
    rng, genome = np.random.default_rng(seed), random_genome(3000, seed, repeats=0)
    true, own, wrong, before_gap = genome[200 : rng.integers(2500, 2800)], "", [], []
    for at, base in enumerate(true):
        # Beside its like, an inserted or a deleted base has no one place.
        is_planted = at % 64 == 32 and 100 < at < len(true) - 100 and base not in true[at - 1] + true[at + 1]
        fault = rng.choice(["changed", "inserted", "deleted"]) if is_planted and 8 < len(own) % 64 < 56 else None
        if fault == "deleted":
            before_gap.append(len(own) - 1)
            continue
        if fault:
            wrong.append(len(own))
            own += min(set("ACGT") - set(true[at - 1 : at + 2]))
        own += base * (fault != "changed")
    disk = among_true_reads(tmp_path, genome, own)
    (keys, places, _), index, rank = sketch(own), run(disk.load()), int(disk.ranking.rank_of_read[0])
    found = chains.chain_read(places, look_up(index, keys), index.entries, rank, 7, len(own), 15)
    counted = votes.count_votes(choose_witnesses(found, places, rank, disk.packed.lengths, 15), disk.packed, rank)
    assert wrong and np.flatnonzero(counted.unmatched).tolist() == wrong
    assert before_gap and np.flatnonzero(counted.before_gap).tolist() == before_gap
    assert counted.unmatched[wrong] == pytest.approx(votes.WHOLE_VOTE, abs=3)
    assert not counted.before_long_gap.any()


@pytest.mark.parametrize(("lost", "gained"), [(24, 0), (0, 24), (700, 0), (0, 700)])
def test_a_long_indel_is_marked_where_it_lies(tmp_path, lost, gained):
    genome = random_genome(5000, 3, repeats=0)
    own = genome[100:2000] + random_genome(700, 4, repeats=0)[:gained] + genome[2000 + lost :]
    disk = among_true_reads(tmp_path, genome, own)
    ranks, survey = disk.ranking.rank_of_read[:1], np.zeros(features.RUN_FEATURES)
    evidence = gather_evidence(disk.store.batch(0, 1), ranks, run(disk.load()), disk.packed, disk.settings, survey)
    present, absent = (support.LOSSES, support.GAINS) if lost else (support.GAINS, support.LOSSES)
    marked = np.flatnonzero(evidence.features[:, present])
    span = evidence.bin_starts[marked[0]], evidence.bin_ends[marked[-1]]
    assert span == pytest.approx((1900, 1900 + gained), abs=70)
    assert not evidence.features[:, absent].any()
    assert evidence.features[:, support.RESUMED].any() == (lost + gained > 100)
