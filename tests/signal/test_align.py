"""`nanoviewer align`, on reads whose true boundaries are known."""

import gzip
from dataclasses import replace

import numpy as np
import pysam
import pytest

import nanoviewer as nv
from nanoviewer.signal.levels import read_levels, shipped_levels
from nanoviewer.simulate.genome import random_genome
from tests.signal.made import GENOME, level_table_lines, make_read, share_near, write_sam, write_signal, write_text


@pytest.fixture
def fastq(tmp_path, made):
    return write_text(tmp_path / "calls.fastq", *(each.fastq() for each in made))


@pytest.fixture
def reference(tmp_path):
    return write_text(tmp_path / "ref.fasta", f">chr first\n{GENOME.lower()}\n")


def alignments_in(*paths):
    return {alignment.read_id: alignment for _, alignment in nv.AlignedReads(paths)}


@pytest.mark.parametrize("chemistry", ["r9.4.1", "r10.4.1", "rna002"])
@pytest.mark.parametrize("with_moves", [False, True])
@pytest.mark.parametrize(("output", "to"), [("x.paf", "basecalls"), ("x.paf.gz", "reference"), ("x.bam", "auto")])
def test_true_boundaries_come_back(tmp_path, command, reference, chemistry, with_moves, output, to):
    made = [make_read(seed, 500 * seed, is_reverse=bool(seed), chemistry=chemistry) for seed in range(2)]
    signal = write_signal(tmp_path / "x.pod5", made)
    calls = write_text(tmp_path / "x.fastq", *(each.fastq(each.move_tags * with_moves) for each in made))
    printed = command(
        "align", signal, "--basecalls", calls, "--reference", reference, "--to", to, "-o", tmp_path / output
    )
    assert "Aligned 2 of 2 reads" in printed.err
    found = alignments_in(signal, tmp_path / output)
    for each in made:
        alignment = found[each.name]
        assert alignment.is_on_reference == (to != "basecalls") and alignment.fit_score > 0.97
        if alignment.is_on_reference:
            order = np.abs(alignment.placement.positions - each.positions[0])
            alignment = replace(alignment, read_positions=599 - order if alignment.is_rna else order)
        assert alignment.sequence == "".join(each.sequence[at] for at in alignment.read_positions)
        assert share_near(alignment, each, 8 if alignment.is_rna else 3) > 0.85


def test_the_paf_walk_ends_exactly_and_is_the_same_on_any_threads(tmp_path, command, signal, fastq):
    many = [make_read(seed, length=2500) for seed in range(24)]
    write_signal(signal, many)
    write_text(fastq, *(each.fastq() for each in many))
    command("align", signal, "--basecalls", fastq, "-o", tmp_path / "x.paf.gz", "--threads", 3)
    text = command("align", signal, "--basecalls", fastq, "-o", "-", "--threads", 1).out
    assert text == gzip.decompress((tmp_path / "x.paf.gz").read_bytes()).decode()
    for each, row in zip(many, (line.split("\t") for line in text.splitlines()), strict=True):
        dwells = list(map(int, row[-1].removeprefix("ss:Z:").rstrip(",").split(",")))
        assert [row[0], row[1], row[5], row[6]] == [each.name, str(len(each.read.counts)), each.name, "2500"]
        assert (sum(dwells), len(dwells)) == (int(row[3]) - int(row[2]), int(row[8]) - int(row[7]))


def test_moves_that_lag_are_put_right_and_md_tags_give_the_reference(tmp_path, command, made, signal):
    late = replace(made[0], boundaries=np.r_[made[0].boundaries[0] - np.arange(20, 0, -5), made[0].boundaries[:-4]])
    tags = replace(late, boundaries=late.boundaries + 20).move_tags
    records = write_sam(
        tmp_path / "x.bam", [made[0].sam([tags[0], "ts:i:180", f"ns:i:{late.boundaries[-1]}", "ch:i:7"])]
    )
    command("align", signal, "--basecalls", records, "--to", "reference", "-o", tmp_path / "out.bam")
    assert share_near(alignments_in(signal, tmp_path / "out.bam")[made[0].name], made[0]) > 0.85
    (record,) = pysam.AlignmentFile(tmp_path / "out.bam")
    assert (record.reference_start, record.get_tag("MD"), record.get_tag("ch")) == (100, "600", 7)


@pytest.mark.parametrize("with_moves", [False, True])
def test_shuffled_bases_are_rejected_and_counted(tmp_path, command, made, signal, with_moves):
    shuffled = [
        replace(each, sequence="".join(np.random.default_rng(0).permutation(list(each.sequence)))) for each in made
    ]
    calls = write_text(
        tmp_path / "x.fastq", *(each.fastq(each.move_tags * with_moves) for each in [made[0], *shuffled[1:5]])
    )
    printed = command("align", signal, "--basecalls", calls, "-o", "-")
    assert [line.split()[0] for line in printed.out.splitlines()] == [made[0].name]
    assert "left out 4 of 6 reads: poor fit" in printed.err and "left out 1 of 6 reads: no basecalls" in printed.err
    write_text(calls, shuffled[0].fastq())
    assert (
        "no read could be aligned"
        in command("align", signal, "--basecalls", calls, "-o", tmp_path / "x.paf", status=1).err
    )
    assert not (tmp_path / "x.paf").exists()


def test_a_piece_without_tags_finds_its_own_stretch(tmp_path, made, signal):
    name = f"{made[0].name}_250_500"
    piece = write_text(tmp_path / "x.fastq", replace(made[0], sequence=made[0].sequence[250:500]).fastq(name=name))
    alignment = alignments_in(signal, piece)[name]
    assert alignment.parent_id == made[0].name
    assert share_near(replace(alignment, read_positions=alignment.read_positions + 250), made[0]) > 0.85 * 250 / 600


@pytest.mark.parametrize("with_moves", [False, True])
def test_a_junk_stretch_gets_no_bases_and_spares_what_follows(tmp_path, with_moves):
    read = make_read(3, 0, 3000)
    junk = replace(read, sequence=read.sequence[:1000] + read.sequence[1000:1500][::-1] + read.sequence[1500:])
    calls = write_text(tmp_path / "x.fastq", junk.fastq(read.move_tags * with_moves))
    alignment = alignments_in(write_signal(tmp_path / "x.blow5", [read]), calls)[read.name]
    in_junk = (alignment.read_positions >= 1100) & (alignment.read_positions < 1400)
    assert np.mean(alignment.dwells[in_junk] == 0) > 0.6 and share_near(alignment, read) > 0.7


@pytest.mark.parametrize("stalled_base", [500, 12_000])
def test_a_long_drifting_read_with_a_stall(tmp_path, stalled_base):
    long = make_read(0, 0, 40_000, genome=random_genome(40_000, seed=1, repeats=0))
    at, counts = long.boundaries[stalled_base], long.read.counts
    counts = np.insert(counts, at, np.random.default_rng(0).normal(counts[at], 7, 40_000).astype(int))
    read = replace(long.read, counts=(counts + np.linspace(0, 20, len(counts))).astype(np.int16))
    long = replace(long, read=read, boundaries=long.boundaries + 40_000 * (long.boundaries > at))
    calls = write_text(tmp_path / "x.fastq", long.fastq())
    alignment = alignments_in(write_signal(tmp_path / "x.blow5", [long]), calls)[long.name]
    assert share_near(alignment, long) > 0.9 and alignment.read_positions[0] < 10


@pytest.mark.parametrize("kind", ["D", "N", "I"])
def test_long_indels_and_introns_survive_the_round_trip(tmp_path, command, made, signal, kind):
    bases = made[0].sequence
    target = bases[:300] + bases[340:] if kind == "I" else bases[:300] + GENOME[2000:2040] + bases[300:]
    reference = write_text(tmp_path / "ref.fa", f">chr\n{target.ljust(len(GENOME), 'A')}\n")
    record = made[0].sam(cigar="300M40I260M" if kind == "I" else f"300M40{kind}300M").replace("\t101\t", "\t1\t")
    records = write_sam(tmp_path / "x.sam", [record.replace("\tMD:Z:600", "")])
    command("align", signal, "--basecalls", records, "--reference", reference, "-o", tmp_path / "x.paf")
    alignment = alignments_in(signal, tmp_path / "x.paf")[made[0].name]
    start_of = dict(zip(alignment.placement.positions, alignment.starts, strict=True))
    after = range(400, 550)
    errors = [start_of[base + (-40 if kind == "I" else 40)] - made[0].boundaries[base] for base in after]
    assert np.median(np.abs(errors)) <= 1
    assert alignment.skipped.max() > 200 if kind == "I" else (alignment.dwells == 0).sum() >= 40


def test_an_unknown_chemistry_is_asked_for(tmp_path, command, made, fastq):
    signal = write_signal(tmp_path / "x.fast5", [replace(each.read, chemistry=None) for each in made])
    arguments = ["align", signal, "--basecalls", fastq, "-o", tmp_path / "x.paf"]
    assert "--chemistry" in command(*arguments, status=2).err and not (tmp_path / "x.paf").exists()
    assert "Aligned 6 of 6" in command(*arguments, "--chemistry", "r9.4.1").err


@pytest.mark.parametrize("is_turned", [False, True])
def test_rna004_shows_its_moves_and_aligns_with_a_table_of_either_direction(tmp_path, command, is_turned):
    read, model = make_read(0, chemistry="rna004"), shipped_levels("rna002")
    paths = [write_signal(tmp_path / "x.pod5", [read]), write_sam(tmp_path / "x.bam", [read.sam()])]
    assert alignments_in(*paths)[read.name].source == "move"
    arguments = ["align", paths[0], "--basecalls", paths[1], "-o", tmp_path / "x.paf"]
    assert "--levels" in command(*arguments, status=2).err
    table = write_text(
        tmp_path / "levels.txt", "\n".join(level_table_lines(model.turned_round() if is_turned else model))
    )
    command(*arguments, "--levels", table)
    assert share_near(alignments_in(paths[0], tmp_path / "x.paf")[read.name], read, 8) > 0.85


def test_fitting_brings_levels_closer_to_the_truth(tmp_path, command):
    truth, made = shipped_levels("r9.4.1"), [make_read(seed, 0, 3000, bool(seed % 2)) for seed in range(10)]
    bent = replace(truth, levels=truth.levels + 0.15 * np.resize([1, -1, -1, 1], 4096).astype(np.float32))
    bent.save(tmp_path / "bent.safetensors")
    signal = write_signal(tmp_path / "x.blow5", made)
    calls = write_text(tmp_path / "x.fastq", *(each.fastq() for each in made))
    arguments = [
        "align",
        signal,
        "--basecalls",
        calls,
        "-o",
        tmp_path / "x.paf",
        "--levels",
        tmp_path / "bent.safetensors",
    ]
    command(*arguments, "--fit-levels", tmp_path / "fitted")
    fitted = read_levels(tmp_path / "fitted")
    assert fitted.chemistry == "r9.4.1" and np.std(fitted.levels - truth.levels) < 0.06
    assert "is for r9.4.1" in command(*arguments, "--chemistry", "r10.4.1", status=2).err


def test_inputs_are_never_replaced_and_cancelling_leaves_nothing(tmp_path, command, made, signal):
    records = write_sam(tmp_path / "x.bam", [each.sam() for each in made])
    assert "is also an input" in command("align", tmp_path, "-o", records, status=2).err
    for name in ("out.bam", "out.paf"):
        job = nv.align(nv.AlignOptions(signal=tmp_path, output=tmp_path / name))
        next(progress for progress in job if progress.stage == "Aligning")
        job.close()
    assert sorted(tmp_path.iterdir()) == [signal, records]


def test_reads_too_short_or_flat_to_align_are_counted(tmp_path, command, made):
    cases = [(0, 50), (1, 50), (30, 1), (200, 3), (300, 600), (5000, 1)]
    odd = [
        replace(each, read=replace(each.read, counts=each.read.counts[:samples]), sequence=each.sequence[:bases])
        for each, (samples, bases) in zip((make_read(seed) for seed in range(10, 16)), cases, strict=True)
    ]
    odd.append(replace(made[1], read=replace(made[1].read, counts=made[1].read.counts * 0)))
    odd.append(replace(made[2], sequence="N" * 600))
    signal = write_signal(tmp_path / "x.blow5", [made[0], *odd])
    calls = write_text(tmp_path / "x.fastq", *(each.fastq() for each in [made[0], *odd[:6]]))
    moves = write_text(tmp_path / "y.fastq", *(each.fastq(each.move_tags) for each in odd[6:]))
    assert "left out 8 of 9 reads: poor fit" in command("align", signal, "--basecalls", calls, moves, "-o", "-").err
