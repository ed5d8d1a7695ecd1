"""What the shipped model does by default, on simulated reads. Several are faults reported of other scrubbers."""

import numpy as np
import pytest

from nanoviewer.io.reads import Read
from nanoviewer.io.sequences import ADAPTERS
from nanoviewer.scrub.spans import Reason
from nanoviewer.simulate.genome import random_genome
from nanoviewer.simulate.reads import ReadProfile, simulate_reads
from nanoviewer.workflows.options.score import CutOptions
from tests.scrub.cases import clean_reads, good_read, kept_share, mirrored, scored, split_share

GENOME = random_genome(60_000, 11, repeats=0)
NOISE = random_genome(2000, 12, repeats=0)
RARE = random_genome(6000, 17, repeats=0)
ADAPTER = ADAPTERS["ligation"].front.decode()
FAULTS = {
    "chimera": (GENOME[1000:4000] + GENOME[30_000:33_000], (3000, 3000, Reason.CHIMERIC_JUNCTION)),
    "fold": (GENOME[8000:12_000] + mirrored(GENOME[9000:11_990]), (4000, 4000, Reason.FOLD_BACK)),
    "junk": (GENOME[14_000:17_000] + NOISE[:900] + GENOME[17_900:21_000], (3000, 3900, Reason.JUNK)),
    "adapter": (ADAPTER + GENOME[22_000:26_000], (0, len(ADAPTER), Reason.ADAPTER)),
    "ligated": (GENOME[40_000:43_000] + ADAPTER + GENOME[5000:7000], (3000, 3000 + len(ADAPTER), Reason.ADAPTER)),
    "tail": (GENOME[45_000:49_000] + NOISE[1000:1600], (4000, 4600, Reason.UNSUPPORTED_END)),
}


@pytest.fixture(scope="module")
def faulty_run(tmp_path_factory):
    special = [good_read(name, sequence) for name, (sequence, _) in FAULTS.items()]
    special += [
        good_read("gap", GENOME[50_000:53_000] + GENOME[53_035:56_000]),
        good_read("foreign", random_genome(4000, 13)),
        good_read("rare_end", GENOME[24_000:28_000] + RARE[:1500] + GENOME[57_000:57_300] + RARE[1500:3000]),
        good_read("rare_allele", GENOME[34_000:37_000] + RARE[3000:] + GENOME[37_000:40_000]),
    ]
    with scored(tmp_path_factory.mktemp("faulty"), special + clean_reads(GENOME, 30, identity=0.95)) as result:
        yield result


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_cut_where_it_lies_and_named(faulty_run, name):
    start, end, reason = FAULTS[name][1]
    removed = faulty_run.plan().removed.of_read(faulty_run.store.names().index(name))
    assert {span.reason for span in removed} == {reason}
    assert (removed[0].start, removed[-1].end) == pytest.approx((start, end), abs=25)


@pytest.mark.parametrize("name", ["gap", "foreign"])
def test_a_small_gap_and_a_read_with_no_overlaps_stay_whole(faulty_run, name):
    assert faulty_run.plan().removed.of_read(faulty_run.store.names().index(name)) == []


@pytest.mark.parametrize("name", ["foreign", "rare_end", "rare_allele"])
def test_a_long_stretch_of_good_quality_that_no_other_read_holds_is_not_junk(faulty_run, name):
    read = faulty_run.store.names().index(name)
    assert sum(cut.end - cut.start for cut in faulty_run.plan().removed.of_read(read)) < 100
    assert np.mean(faulty_run.scores.segments(read)[1] > 0.9) > 0.9


@pytest.mark.parametrize("qualities", [True, False])
@pytest.mark.parametrize(
    ("depth", "genome_bases"), [(1, 900_000), (3, 300_000), (8, 150_000), (40, 50_000), (2000, 2500)]
)
def test_clean_reads_are_kept_at_any_depth(tmp_path, depth, genome_bases, qualities):
    reads = clean_reads(random_genome(genome_bases, depth), depth, qualities=qualities)
    with scored(tmp_path, reads) as result:
        assert kept_share(result) > 0.995
        assert split_share(result) <= 0.01
        assert np.mean(result.scores.segment_identity) == pytest.approx(
            0.93, abs=0.03 if qualities or depth > 5 else 0.08
        )
        assert result.scores.depth.max() < 200, "the work per read is capped"


def test_a_short_library_is_kept(tmp_path):
    with scored(tmp_path, clean_reads(GENOME, 15, mean_length=250, min_length=80)) as result:
        assert kept_share(result) > 0.99


def test_a_thin_genome_beside_a_deep_one_is_kept(tmp_path):
    thin = clean_reads(random_genome(150_000, 14) + GENOME[:3000], 2, seed=1)
    with scored(tmp_path, thin + clean_reads(GENOME, 50)) as result:
        pieces = result.plan().pieces
        assert pieces.lengths[pieces.read < len(thin)].sum() > 0.98 * result.scores.lengths[: len(thin)].sum()


def test_an_inverted_repeat_that_other_reads_span_is_spared(tmp_path):
    genome = GENOME[:20_000] + mirrored(GENOME[18_000:19_950]) + GENOME[20_000:40_000]
    with scored(tmp_path, clean_reads(genome, 30, mean_length=8000)) as result:
        assert split_share(result) == 0


def test_exact_duplicates_do_not_vouch_for_each_other(tmp_path):
    chimera = good_read("twin", FAULTS["chimera"][0])
    with scored(tmp_path, [chimera] * 30 + [Read("lone", NOISE, "5" * 2000)] * 5 + clean_reads(GENOME, 25)) as result:
        assert np.bincount(result.plan().pieces.read)[:35].tolist() == [2] * 30 + [1] * 5
        assert not result.scores.depth[30:35].any()


def test_chimeras_of_unrelated_amplicons_are_split(tmp_path):
    amplicons = {name: random_genome(1500, seed, repeats=0) for seed, name in enumerate("ab")}
    chimera = good_read("chimera", amplicons["a"][:700] + amplicons["b"][700:])
    reads = clean_reads(amplicons, 300, circular=False, mean_length=50_000, identity=0.96)
    with scored(tmp_path, [chimera, *reads]) as result:
        assert len(result.plan().pieces.of_read(0)) == 2
        assert split_share(result) < 0.01


def test_predictions_beat_the_qualities(tmp_path):
    truths = list(simulate_reads({"genome": GENOME}, 25, ReadProfile(identity=0.9), seed=3, circular=True))
    model, phred = [], []
    with scored(tmp_path, [truth.read for truth in truths]) as result:
        for read, truth in enumerate(truths):
            edges, predicted = result.scores.segments(read)
            errors = 10 ** ((33 - np.frombuffer(truth.read.quality.encode(), np.uint8).astype(int)) / 10)
            for start, end, identity in zip(edges[:-1], edges[1:], predicted, strict=True):
                model.append(identity - truth.identity(start, end))
                phred.append(1 - errors[start:end].mean() - truth.identity(start, end))
    assert np.mean(np.square(model)) < 0.5 * np.mean(np.square(phred))


def test_a_yield_target_keeps_the_best_but_spares_plasmids_and_thin_regions(tmp_path):
    groups = [
        clean_reads(GENOME, 60, mean_length=8000),
        clean_reads(random_genome(2000, 15), 60, seed=1),
        clean_reads(random_genome(40_000, 16), 4, seed=2),
    ]
    with scored(tmp_path, [read for group in groups for read in group]) as result:
        scores, target = result.scores, int(0.3 * result.scores.lengths.sum())
        pieces = result.plan(CutOptions(target_bases=target)).pieces
    group_of_read = np.repeat(range(3), list(map(len, groups)))
    chromosome, plasmid, thin = np.bincount(group_of_read[pieces.read], pieces.lengths) / np.bincount(
        group_of_read, scores.lengths
    )
    assert target <= pieces.lengths.sum() < target + scores.lengths.max()
    assert chromosome < 0.3 and plasmid > 0.1 and thin > 0.9
    assert scores.identity_of(pieces).mean() > scores.read_identity.mean() + 0.005
