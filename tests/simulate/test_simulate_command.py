"""`nanoviewer simulate`, checked with the formats' own libraries."""

import re
import subprocess
import sys
import uuid
from dataclasses import replace

import numpy as np
import pod5
import pyslow5
import pytest

import nanoviewer as nv
from nanoviewer.io.model_file import write_model
from nanoviewer.io.sequences import reverse_complement
from nanoviewer.io.signal_files import open_signal
from nanoviewer.io.signal_records import SignalRead
from nanoviewer.simulate.models import to_file
from nanoviewer.workflows.signal_library import open_library
from tests.signal.made import write_signal

SMALL = ("--reads", 12, "--mean-length", 400)


def slow5_reads(path):
    return {read["read_id"]: read for read in pyslow5.Open(str(path), "r").seq_reads(aux="all")}


def truth(output):
    return list(nv.read_records(output.with_suffix(".truth.fasta")))


def place_of(read):
    contig, start, end, strand = re.fullmatch(r" (\S+):(\d+)-(\d+)([+-])", read.comment).groups()
    return contig, int(start), int(end), strand


def test_blow5_holds_any_counts_exactly(tmp_path, rng):
    signals = [rng.integers(-(2**15), 2**15, size).astype(np.int16) for size in (1, 2, 3, 4, 5, 1000)]
    signals.append(np.array([-(2**15), 2**15 - 1, -(2**15), 0, 127, -1], np.int16))
    write_signal(tmp_path / "a.blow5", [SignalRead(f"r{n}", each, 3.0, 0.25, 4000.0) for n, each in enumerate(signals)])
    stored = slow5_reads(tmp_path / "a.blow5").values()
    assert [read["signal"].tolist() for read in stored] == [each.tolist() for each in signals]


@pytest.mark.parametrize(("chemistry", "rate_hz", "kit"), [("r9.4.1", 4000, "109"), ("r10.4.1", 5000, "114")])
def test_both_formats_hold_the_same_reads_with_their_metadata(command, fasta, tmp_path, chemistry, rate_hz, kit):
    for name in ("a.pod5", "b.blow5"):
        command("simulate", fasta, "-o", tmp_path / name, "--chemistry", chemistry, *SMALL)
    blow5 = slow5_reads(tmp_path / "b.blow5")
    with pod5.Reader(tmp_path / "a.pod5") as reader:
        assert reader.read_ids == list(blow5) == [read.name for read in truth(tmp_path / "a.pod5")]
        for read, twin, bases in zip(reader.reads(), blow5.values(), truth(tmp_path / "a.pod5"), strict=True):
            in_pa = (twin["signal"] + twin["offset"]) * twin["range"] / twin["digitisation"]
            np.testing.assert_allclose(read.signal_pa, in_pa, rtol=1e-5)
            assert 60 < np.median(in_pa) < 130
            assert 200 < len(bases.sequence) / (len(in_pa) / rate_hz) < 650  # Bases a second.
            assert (read.run_info.sample_rate, read.run_info.sequencing_kit) == (rate_hz, f"sqk-lsk{kit}")
            assert read.run_info.flow_cell_product_code and read.run_info.system_name
            assert (read.pore.channel, read.read_number) == (int(twin["channel_number"]), twin["read_number"])
    for name in ("a.pod5", "b.blow5"):
        assert {read.chemistry for read in open_signal(tmp_path / name)} == {chemistry}


def test_a_seed_repeats_the_bytes_on_any_number_of_threads(command, fasta, tmp_path):
    def files(name, *more):
        command("simulate", fasta, "-o", tmp_path / f"{name}.blow5", "--reads", 250, "--mean-length", 400, *more)
        return [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}.*"))]

    one = files("one", "--threads", 1)
    assert len(one) == 3
    assert files("three", "--threads", 3) == one
    assert not set(files("other", "--seed", 1)) & set(one)


@pytest.mark.parametrize("suffix", [".blow5", ".pod5"])
def test_a_cluster_gives_the_same_reads(command, fasta, tmp_path, suffix):
    distributed = pytest.importorskip("distributed")
    arguments = ("simulate", fasta, "--reads", 250, "--mean-length", 400, "-o")
    command(*arguments, tmp_path / f"here{suffix}")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        command(*arguments, tmp_path / f"there{suffix}", "--scheduler", cluster.scheduler_address)
    here, there = (
        [(read.read_id, read.counts.tobytes()) for read in open_signal(tmp_path / f"{name}{suffix}")]
        for name in ("here", "there")
    )
    assert here == there
    assert (tmp_path / "here.truth.paf").read_bytes() == (tmp_path / "there.truth.paf").read_bytes()


def test_reads_cover_both_strands_and_cross_only_circular_origins(command, genome, tmp_path):
    contigs = {"line": genome[:3000], "ring": genome[3000:6000]}
    (tmp_path / "g.fa").write_text(f">line circular=false\n{contigs['line']}\n>ring circular=true\n{contigs['ring']}\n")
    output = tmp_path / "a.blow5"
    command("simulate", tmp_path / "g.fa", "-o", output, "--coverage", 40, "--mean-length", 600, "--model", "table")
    reads = truth(output)
    for read in reads:
        contig, start, end, strand = place_of(read)
        forward = (contigs[contig] * 2)[start:end].encode()
        assert read.sequence.encode() == (forward if strand == "+" else reverse_complement(forward))
    places = list(map(place_of, reads))
    assert {contig for contig, _, end, _ in places if end > 3000} == {"ring"}
    assert np.mean([strand == "+" for *_, strand in places]) == pytest.approx(0.5, abs=0.1)
    assert sum(len(read.sequence) for read in reads) == pytest.approx(40 * 6000, rel=0.02)


def test_lengths_and_strand_can_be_fixed(command, fasta, tmp_path):
    fixed = ("--length-spread", 0, "--circular", "--forward-only")
    command("simulate", fasta, "-o", tmp_path / "a.blow5", *SMALL, *fixed)
    assert [(len(read.sequence), place_of(read)[3]) for read in truth(tmp_path / "a.blow5")] == [(400, "+")] * 12


def test_case_u_and_line_ends_change_nothing(command, genome, tmp_path):
    clean = genome[:500]
    untidy = re.sub("(.{60})", "\\1\r\n", clean.replace("T", "U").lower())
    for name, text in (("clean", f">a\n{clean}\n"), ("untidy", f">a\r\n{untidy}\r\n\r\n")):
        (tmp_path / f"{name}.fa").write_text(text, newline="")
        command("simulate", tmp_path / f"{name}.fa", "-o", tmp_path / f"{name}.blow5", "--reads", 6)
    assert (tmp_path / "clean.blow5").read_bytes() == (tmp_path / "untidy.blow5").read_bytes()


def test_an_ambiguous_code_becomes_one_of_its_bases(command, tmp_path):
    kept = str(uuid.uuid4())
    (tmp_path / "g.fa").write_text(f">{kept}\n{'N' * 100}{'r' * 100}{'B' * 100}\n>{kept}\nA\n>empty\n")
    command("simulate", tmp_path / "g.fa", "-o", tmp_path / "a.pod5", "--whole")
    first, second = truth(tmp_path / "a.pod5")
    assert [set(first.sequence[start : start + 100]) for start in (0, 100, 200)] == [set("ACGT"), set("AG"), set("CGT")]
    assert first.name == kept != second.name


def test_rna_passes_the_pore_backwards(command, r9, genome, tmp_path):
    pore = replace(r9.pore, instrument=r9.pore.instrument._replace(chemistry="rna002"))
    write_model(tmp_path / "rna.model", to_file(replace(r9, pore=pore)))
    (tmp_path / "g.fa").write_text(f">a\n{genome[:300]}\n")
    command("simulate", tmp_path / "g.fa", "-o", tmp_path / "a.blow5", "--whole", "--model", tmp_path / "rna.model")
    with open_library([tmp_path / "a.blow5", tmp_path / "a.truth.paf"]) as library:
        squiggle = library.open(library.read_ids[0], "given")
    assert truth(tmp_path / "a.blow5")[0].sequence == genome[:300] == squiggle.alignment.sequence[::-1]
    levels = r9.levels.expected(squiggle.alignment.sequence).repeat(squiggle.alignment.dwells)
    assert np.corrcoef(levels, squiggle.read.counts)[0, 1] > 0.9


@pytest.mark.parametrize(("chemistry", "share"), [("r9.4.1", 0.88), ("r10.4.1", 0.8)])
def test_the_aligner_recovers_the_true_boundaries(command, fasta, tmp_path, chemistry, share):
    signal, sequences, boundaries = (tmp_path / name for name in ("a.pod5", "a.truth.fasta", "a.truth.paf"))
    command("simulate", fasta, "-o", signal, "--chemistry", chemistry, "--reads", 10, "--mean-length", 2000)
    errors = []
    with open_library([signal, boundaries]) as known, open_library([signal, sequences]) as unknown:
        for name in known.read_ids:
            true, found = known.open(name, "given").alignment, unknown.open(name, "basecalls").alignment
            errors.extend(found.starts - true.starts[found.read_positions])
    assert np.mean(np.abs(errors) <= 5) > share


def test_twins_keep_ids_and_boundaries_and_take_nothing_from_the_current(command, run, tmp_path, rng):
    real = list(open_signal(run.signal))
    write_signal(tmp_path / "shuffled.blow5", [replace(read, counts=rng.permutation(read.counts)) for read in real])
    for source, name in ((run.signal, "a"), (tmp_path / "shuffled.blow5", "b")):
        command("simulate", "--like", source, "--alignment", run.alignments, "-o", tmp_path / f"{name}.blow5")
    assert (tmp_path / "a.blow5").read_bytes() == (tmp_path / "b.blow5").read_bytes()
    assert (tmp_path / "a.truth.paf").read_bytes() == run.alignments.read_bytes()
    for read, twin in zip(real, open_signal(tmp_path / "a.blow5"), strict=True):
        assert read.read_id == twin.read_id
        assert 0.8 < np.corrcoef(read.counts, twin.counts)[0, 1] < 0.99


def test_twins_of_tombo_reads_hold_their_aligned_samples(command, real_data, tmp_path):
    folder = real_data / "signal/r941_lambda_tombo/train"
    command("simulate", "--like", folder, "-o", tmp_path / "a.pod5", "--model", "table")
    with open_library(folder) as library:
        lengths = {name: np.ptp(library.open(name).alignment.boundaries) for name in library.read_ids}
    assert {read.read_id: len(read.counts) for read in open_signal(tmp_path / "a.pod5")} == lengths


@pytest.mark.parametrize(
    ("change", "named"),
    [({"chemistry": "r10.4.1"}, "r10.4.1 at 4000 Hz"), ({"sample_rate_hz": 5000.0}, "r9.4.1 at 5000 Hz")],
)
def test_a_model_of_another_chemistry_or_rate_is_refused(command, r9, run, tmp_path, change, named):
    pore = replace(r9.pore, instrument=r9.pore.instrument._replace(**change))
    write_model(tmp_path / "model", to_file(replace(r9, pore=pore)))
    real = (run.signal, "--alignment", run.alignments, "--model", tmp_path / "model")
    for arguments in (("simulate", "-o", tmp_path / "a.pod5", "--like", *real), ("evaluate", "simulator", *real)):
        message = command(*arguments, status=1).err
        assert named in message and "r9.4.1 at 4000 Hz" in message
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("text", "more", "status", "message"),
    [
        (">a\nACGT\n>b\nACXT\n", ["--whole"], 1, "in b, 'X' at position 2"),
        (">a\n", [], 1, "holds no bases"),
        (">a\nACGT\n>a\nACGT\n", [], 1, "two sequences are named a"),
        (">a\nACGT\n", ["--whole", "--reads", "3"], 2, "only one of"),
        (">a\nACGT\n", ["--chemistry", "rna004"], 1, "no simulator ships for rna004"),
        (">a\nACGT\n", ["--model", "missing"], 1, "no such model file"),
        (">a\nACGT\n", ["-o", "a.fast5"], 2, ".pod5 or .blow5"),
        pytest.param(">a\n" + "ACGT" * 3 * 10**6, ["--whole"], 1, "the limit for one read", id="too long"),
    ],
)
def test_bad_input_is_named_and_leaves_no_file(command, tmp_path, text, more, status, message):
    (tmp_path / "g.fa").write_text(text)
    assert message in command("simulate", tmp_path / "g.fa", "-o", tmp_path / "a.pod5", *more, status=status).err
    assert [path.name for path in tmp_path.iterdir()] == ["g.fa"]


def test_a_network_of_other_sizes_is_refused(command, r9, fasta, tmp_path):
    stored = to_file(r9)
    write_model(tmp_path / "model", replace(stored, arrays={**stored.arrays, "model/hidden.weight": np.zeros((8, 8))}))
    message = command("simulate", fasta, "-o", tmp_path / "a.pod5", "--model", tmp_path / "model", status=1).err
    assert "does not hold a simulator" in message


def test_no_input_is_replaced(command, run):
    like = ("simulate", "--like", run.signal.parent, "-o")
    assert "is also an input" in command(*like, run.signal, status=2).err
    assert "is also an input" in command(*like, run.signal.with_suffix(".pod5"), status=2).err  # Its truth would be.


@pytest.mark.parametrize("name", ["a.pod5", "a.blow5"])
def test_cancelling_leaves_no_file(fasta, tmp_path, name):
    job = nv.simulate_signal(nv.SimulateOptions(fasta=fasta, output=tmp_path / name, reads=10**9, model="table"))
    next(progress for progress in job if progress.stage == "Simulating")
    job.close()
    assert not list(tmp_path.iterdir())


def test_simulating_needs_no_torch(fasta, tmp_path):
    script = "import sys; from nanoviewer.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    subprocess.run(
        [sys.executable, "-c", script, "simulate", fasta, "-o", tmp_path / "a.blow5", "--reads", "1"], check=True
    )
