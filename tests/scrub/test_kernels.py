"""Each kernel against a slow, obvious version, on seeded random input."""

from collections import defaultdict

import numpy as np
import pytest

from nanoviewer.io.reads import Read
from nanoviewer.io.sequences import ADAPTERS
from nanoviewer.jobs import run
from nanoviewer.pileup import adapters, chains, minimizers
from nanoviewer.pileup.index import MAX_COPIES, MAX_COPIES_PER_READ, look_up
from nanoviewer.pileup.segments import segment_edges
from nanoviewer.simulate.genome import random_genome
from tests.scrub.cases import build_index, clean_reads, fewest_edits, mirrored, sketch


def slow_places(sequence, kmer, window):
    def ranked(position):
        word = sequence[position : position + kmer]
        if "N" in word:
            return None
        forward, backward = (int(text.translate(str.maketrans("ACGT", "0123")), 4) for text in (word, mirrored(word)))
        order = (min(forward, backward) ^ int(minimizers.ORDER_SALT)) * int(minimizers.ORDER_MULTIPLIER) % 2**64 >> 32
        return order, 2 * position + (backward < forward)

    kmers = [ranked(position) for position in range(len(sequence) - kmer + 1)]
    windows = ([each for each in kmers[start : start + window] if each] for start in range(len(kmers) - window + 1))
    return sorted({min(choices)[1] for choices in windows if choices})


@pytest.mark.parametrize("seed", range(20))
def test_minimizers_are_the_lowest_of_each_window(seed):
    rng = np.random.default_rng(seed)
    kmer, window = int(rng.integers(11, 28)), int(rng.integers(1, 12))
    sequence = "".join(rng.choice(list("ACGTN"), rng.integers(0, 400), p=[0.55, 0.15, 0.15, 0.14, 0.01]))
    assert sketch(sequence, kmer, window).places.tolist() == slow_places(sequence, kmer, window)


def test_minimizers_ignore_strand_case_and_uracil():
    sequence = random_genome(2000, repeats=0)
    keys = sketch(sequence).keys.tolist()
    assert sketch(mirrored(sequence)).keys.tolist() == keys[::-1]
    assert sketch(sequence.replace("T", "U").lower()).keys.tolist() == keys


@pytest.mark.parametrize("seed", range(3))
def test_index_keeps_the_first_ranked_copies_of_each_key(tmp_path, seed):
    reads = clean_reads(random_genome(3000, seed, repeats=0.3) + "CA" * 60, 40, seed, identity=0.97, mean_length=900)
    disk = build_index(tmp_path, reads)
    copies = defaultdict(set)
    for read, rank in zip(reads, disk.ranking.rank_of_read.tolist(), strict=True):
        keys, places, _ = sketch(read.sequence)
        for key, place in zip(keys.tolist(), places.tolist(), strict=True):
            copies[key].add((rank, place))
    keys = np.array([*copies, 0, 2**32 - 1], np.uint32)
    for index, wanted in (run(disk.load()), keys), (disk.select(keys[::7]), keys[::7]):
        matches = look_up(index, wanted)
        for key, first, size in zip(wanted.tolist(), matches.first.tolist(), matches.size.tolist(), strict=True):
            ordered = sorted(copies[key]) if len(copies[key]) > 1 else []
            thinned = [
                each
                for at, each in enumerate(ordered)
                if [rank for rank, _ in ordered[:at]].count(each[0]) < MAX_COPIES_PER_READ
            ]
            assert [divmod(entry, 2**32) for entry in index.entries[first : first + size].tolist()] == thinned[
                :MAX_COPIES
            ]


@pytest.mark.parametrize("seed", range(5))
def test_chains_find_exactly_the_true_overlaps(tmp_path, seed):
    rng, genome = np.random.default_rng(seed), random_genome(12_000, seed, repeats=0)
    spans = [(3000, 9000), *((start, start + 2500) for start in rng.choice(9000, 12, replace=False))]
    flipped = [False, *(rng.random(12) < 0.5)]
    sequences = [
        mirrored(genome[slice(*span)]) if flip else genome[slice(*span)]
        for span, flip in zip(spans, flipped, strict=True)
    ]
    disk = build_index(tmp_path, [Read(str(number), text) for number, text in enumerate(sequences)])
    (keys, places, _), index, ranking = sketch(sequences[0]), run(disk.load()), disk.ranking
    found = chains.chain_read(places, look_up(index, keys), index.entries, int(ranking.rank_of_read[0]), 13, 6000, 15)
    by_read = {int(ranking.read_of_rank[row[chains.ROW] >> 1]): row for row in found.table[found.accepted]}
    assert len(by_read) == found.accepted.sum()
    for read, (start, end) in list(enumerate(spans))[1:]:
        low, high = max(start, 3000) - 3000, min(end, 9000) - 3000
        if high - low < 100:
            assert read not in by_read
        elif high - low > 120:
            row = by_read[read]
            assert row[chains.ROW] & 1 == flipped[read]
            assert (places[row[chains.FIRST_COLUMN]] >> 1, row[chains.LAST_POSITION] + 15) == pytest.approx(
                (low, high), abs=5
            )


@pytest.mark.parametrize("seed", range(12))
def test_adapter_strength_follows_edit_distance_on_either_strand(seed):
    rng, pattern = np.random.default_rng(seed), ADAPTERS["rapid"].front.decode()
    noisy = "".join(rng.choice(["", "A", letter + "C"]) if rng.random() < 0.1 else letter for letter in pattern[:-6])
    sequence = noisy + pattern[-6:] + random_genome(500, seed, repeats=0)
    strength, size = len(pattern) - adapters.EDIT_COST * fewest_edits(pattern, sequence[:120]), len(noisy) + 6
    for text, span in (sequence, [0, size]), (mirrored(sequence), [500, 500 + size]):
        assert [*span, strength] in adapters.find_adapters(np.frombuffer(bytearray(text.encode()), np.uint8)).tolist()


@pytest.mark.parametrize("length", [1, 14, 19, 60, 144, 230, 5000])
def test_segments_tile_a_read_in_steps_of_48_minimizers(length):
    places = sketch(random_genome(length, repeats=0)).places
    edges = segment_edges(places, length, 48)
    held = np.histogram(places >> 1, edges)[0]
    assert (edges[0], edges[-1]) == (0, length)
    assert set(held[:-1]) <= {48}
    assert held[-1] < 72 and (len(held) == 1 or held[-1] >= 24)
