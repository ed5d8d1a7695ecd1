"""Every kind of table gives the true boundaries, or no bases and the reason."""

import random
from dataclasses import replace

import h5py
import numpy as np
import pytest

from nanoviewer import DataError, open_library
from nanoviewer.io.ss_tags import parse_ss
from tests.signal.made import GENOME, LEAD_SAMPLES, STRIDE, make_read, write_sam, write_signal, write_text


def opened(paths, name, mode="shown", **settings):
    with open_library(paths, **settings) as library:
        return library.open(name, mode)


def assert_true(alignment, made, first=0, end=None):
    end = end or len(made.sequence)
    assert alignment.sequence == made.sequence[:: -1 if made.read.is_rna else 1][first:end]
    assert np.array_equal(alignment.boundaries, made.boundaries[first : end + 1])
    if alignment.placement:
        assert np.array_equal(alignment.placement.positions, made.positions[first:end])


def kmer_range(made, k=6, centre=2):
    """As f5c counts: the bases that dominate whole k-mers, and the reference positions of those k-mers."""
    return centre, len(made.sequence) - (k - 1 - centre), made.start, made.start + len(made.sequence) - k + 1


def f5c_paf(made):
    first, end, low, high = kmer_range(made)
    columns = [made.name, len(made.read.counts), made.boundaries[first], made.boundaries[end], "+-"[made.is_reverse]]
    steps = "".join(f"{dwell}," for dwell in np.diff(made.boundaries[first : end + 1]))
    return "\t".join(map(str, [*columns, "chr", len(GENOME), low, high, 1, 1, 255, f"ss:Z:{steps}"])) + "\n"


def eventalign(made):
    first, end, low, high = kmer_range(made)
    bases = range(first, end)[:: -1 if made.is_reverse else 1]
    header = "contig position reference_kmer read_name event_index event_length model_kmer start_idx end_idx".split()  # noqa: SIM905
    rows = [
        ["chr", at, GENOME[at : at + 6], made.name, base, 0.001, "ACGTAC", *made.boundaries[base : base + 2]]
        for at, base in zip(range(low, high), bases, strict=True)
    ]
    return "".join("\t".join(map(str, row)) + "\n" for row in [header, *rows])


@pytest.mark.parametrize("suffix", [".sam", ".bam"])
def test_moves_on_both_strands(tmp_path, made, signal, suffix):
    records = write_sam(tmp_path / f"calls{suffix}", [each.sam() for each in made])
    for each in made:
        alignment = opened([signal, records], each.name).alignment
        assert_true(alignment, each)
        assert alignment.placement.is_reverse == each.is_reverse and set(alignment.quality) == {20}


def test_rna_moves_run_backwards_without_complement(tmp_path):
    rna = make_read(0, chemistry="rna002")
    fastq = write_text(tmp_path / "x.fastq", replace(rna, sequence=rna.sequence.replace("T", "U")).fastq(rna.move_tags))
    alignment = opened([write_signal(tmp_path / "x.pod5", [rna]), fastq], rna.name).alignment
    assert_true(alignment, rna)
    assert alignment.is_rna and alignment.read_positions[0] == len(rna.sequence) - 1


@pytest.mark.parametrize("row", [0, 1])
def test_hard_clips_take_their_moves_with_them(tmp_path, made, signal, row):
    records = write_sam(tmp_path / "x.bam", [made[row].sam(cigar="30H560M10H", clip=slice(30, 590))])
    assert_true(opened([signal, records], made[row].name).alignment, made[row], *[(30, 590), (10, 570)][row])


def test_a_split_read_is_found_by_either_id(tmp_path, made):
    parent = replace(made[0].read, counts=np.concatenate([made[1].read.counts, made[0].read.counts]))
    offset = len(made[1].read.counts)
    tags = [*made[0].move_tags, f"pi:Z:{parent.read_id}", f"sp:i:{offset}"]
    paths = [write_signal(tmp_path / "x.pod5", [parent]), write_sam(tmp_path / "x.bam", [made[0].sam(tags, "child")])]
    with open_library(paths) as library:
        assert library.read_ids == library.find(parent.read_id) == library.find("chi") == ["child"]
        for name in ("child", parent.read_id):
            assert_true(library.open(name).alignment, replace(made[0], boundaries=made[0].boundaries + offset))


def test_minimap2s_ts_does_not_hide_dorados(tmp_path, made, signal):
    records = write_sam(tmp_path / "x.bam", [made[0].sam(["ts:A:+", *made[0].move_tags])])
    assert_true(opened([signal, records], made[0].name).alignment, made[0])


def test_moves_and_mapping_may_come_from_different_files(tmp_path, made, signal):
    fastq = write_text(tmp_path / "x.fastq", made[1].fastq(made[1].move_tags))
    alignment = opened([signal, fastq, write_sam(tmp_path / "x.bam", [made[1].sam([])])], made[1].name).alignment
    assert (alignment.source, alignment.placement.contig) == ("move", "chr")
    assert_true(alignment, made[1])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda mv, ts, ns: [mv, ts, "ns:i:999999"], "but its signal has"),
        (lambda mv, ts, ns: [mv, "ts:i:900", ns], "its moves end at sample"),
        (lambda mv, ts, ns: [mv.replace("c,5", "c,0"), ts, ns], "stride of 0"),
        (lambda mv, ts, ns: [mv.replace(",1,", ",0,", 1), ts, ns], "holds 599 bases, but its sequence 600"),
        (lambda mv, ts, ns: [mv, "ts:A:+", ns], "no ts:i tag"),
        (lambda mv, ts, ns: [mv, "ts:i:0", ns], "on the wrong samples"),
    ],
)
def test_tags_that_do_not_fit_give_signal_without_bases(tmp_path, made, signal, change, reason):
    records = write_sam(tmp_path / "x.sam", [made[0].sam(change(*made[0].move_tags))])
    squiggle = opened([signal, records], made[0].name)
    assert squiggle.alignment is None and reason in squiggle.problem
    assert np.array_equal(squiggle.read.counts, made[0].read.counts)


def test_only_primary_records_are_used_and_the_rest_are_counted(tmp_path, made, signal):
    bare = made[1].sam([]).split("\t")
    records = [
        made[0].sam(flag=2048, cigar="500H100M", clip=slice(500, 600)),
        *[made[0].sam()] * 2,
        "\t".join([*bare[:9], "*", "*"]),
        made[2].sam(name="stranger"),
    ]
    with open_library([signal, write_sam(tmp_path / "x.bam", records)]) as library:
        assert_true(library.open(made[0].name).alignment, made[0])
        assert library.open(made[1].name).problem == "it has no basecalls"
        kinds = ["secondary or supplementary records", "repeated primary records", "records with no sequence"]
        assert library.notes == [f"left out 1 {kind}" for kind in [*kinds, "records with no signal"]]


def test_modification_calls_follow_their_bases(tmp_path, made, signal):
    second_c = [at for at, base in enumerate(made[1].sequence) if base == "C"][1]
    tags = [*made[1].move_tags, "MM:Z:C+mh?,1;", "ML:B:C,255,0"]
    records = write_sam(tmp_path / "x.bam", [made[1].sam(tags), made[3].sam([*made[3].move_tags, *tags[3:], "MN:i:7"])])
    for mode in ("shown", "reference"):
        alignment = opened([signal, records], made[1].name, mode).alignment
        calls = {
            code: (alignment.read_positions[at].tolist(), p.round(1).tolist())
            for code, at, p in alignment.modifications
        }
        assert calls == {"C+m": ([second_c], [1]), "C+h": ([second_c], [0])}
    stale = opened([signal, records], made[3].name)
    assert stale.alignment.modifications == () and "MN says 7" in stale.basecall.modification_calls[1]


def test_ss_steps():
    boundaries, skipped = parse_ss("2I5,2D3,4I6,", 10, 30, 5)
    assert (boundaries.tolist(), skipped.tolist()) == ([12, 17, 17, 17, 24, 30], [0, 0, 0, 4, 0])


@pytest.mark.parametrize("row", [0, 1])
def test_kmer_tables_are_named_after_the_dominant_base(tmp_path, made, signal, row):
    each, (first, end, low, high) = made[row], kmer_range(made[row])
    reference = write_text(tmp_path / "ref.fasta", f">chr\n{GENOME}\n")
    tags = [f"si:Z:{each.boundaries[first]},{each.boundaries[end]},{low},{high}", f5c_paf(each).split()[-1]]
    for others in (
        [write_text(tmp_path / "x.paf", f5c_paf(each)), reference],
        [write_sam(tmp_path / "x.bam", [each.sam(tags)])],
        [write_text(tmp_path / "x.tsv", eventalign(each))],
    ):
        assert_true(opened([signal, *others], each.name).alignment, each, first, end)
    assert "add the reference" in opened([signal, tmp_path / "x.paf"], each.name).problem


def test_tables_in_a_fast5(tmp_path, made):
    path = write_signal(tmp_path / "x.fast5", made[:3])
    with h5py.File(path, "r+") as file:
        guppy, tombo, albacore = (file[f"read_{each.name}"].create_group("Analyses") for each in made[:3])
        for group, each in ((guppy, made[0]), (albacore, made[2])):
            group["Basecall_1D_000/BaseCalled_template/Fastq"] = each.fastq()
        guppy["Basecall_1D_000/BaseCalled_template/Move"] = np.array(made[0].move_tags[0].split(",")[2:], np.uint8)
        guppy.create_group("Basecall_1D_000/Summary/basecall_1d_template").attrs["block_stride"] = STRIDE
        guppy.create_group("Segmentation_000/Summary/segmentation").attrs["first_sample_template"] = LEAD_SAMPLES
        template = tombo.create_group("RawGenomeCorrected_000/BaseCalled_template")
        template["Events"] = np.array(
            list(zip(np.diff(made[1].boundaries), made[1].sequence, strict=True)), [("length", "u4"), ("base", "S1")]
        )
        template["Events"].attrs["read_start_rel_to_raw"] = LEAD_SAMPLES
        template.create_group("Alignment").attrs.update(
            mapped_chrom="chr", mapped_strand="-", mapped_start=made[1].start
        )
        edges = made[2].boundaries[2:-2]
        events = [(start, length, "", 1) for start, length in zip(edges, np.diff(edges), strict=False)]
        columns = [("start", "u8"), ("length", "u8"), ("model_state", "S5"), ("move", "i4")]
        albacore["Basecall_1D_000/BaseCalled_template/Events"] = np.array(events, columns)
    assert_true(opened(path, made[0].name).alignment, made[0])
    assert_true(opened(path, made[1].name).alignment, made[1])
    assert_true(opened(path, made[2].name).alignment.cut(2, 598), made[2], 2, 598)


@pytest.mark.parametrize("suffix", [".fastq", ".sam", ".paf", ".tsv"])
def test_damaged_tables_never_crash_and_never_shift_silently(tmp_path, suffix):
    short, generator = make_read(1, length=40), random.Random(0)
    texts = {".fastq": short.fastq(short.move_tags), ".paf": f5c_paf(short), ".tsv": eventalign(short)}
    whole = (texts.get(suffix) or write_sam(tmp_path / "x.sam", [short.sam()]).read_text()).encode()
    paths = [write_signal(tmp_path / "x.blow5", [short]), tmp_path / f"x{suffix}"]
    paths += [write_text(tmp_path / "ref.fa", f">chr\n{GENOME}\n")] * (suffix == ".paf")
    refusals = 0
    for trial in range(400):
        at = generator.randrange(len(whole))
        is_cut = trial % 4 == 0 and not whole[:at].endswith(b"\n") and whole[at:] != b"\n"
        stray = generator.choice([b"", b"\t", b"\n", b",", b"-", b"9" * 30, b"D", b"\xff", b"\0", b"7", "²".encode()])
        paths[1].write_bytes(whole[:at] if is_cut else whole[:at] + stray + whole[at + 1 :])
        try:
            squiggle = opened(paths, short.name, "given")
        except DataError:
            refusals += 1
            continue
        refusals += bool(squiggle.problem)
        if squiggle.alignment and squiggle.alignment.source != "nanoviewer":
            assert squiggle.alignment.boundaries[-1] <= len(short.read.counts)
            if is_cut:
                assert squiggle.alignment.boundaries[-1] == short.boundaries[-1 if suffix in (".fastq", ".sam") else -4]
    assert refusals > 100


def test_a_truncated_bam_is_refused(tmp_path, made, signal):
    whole = write_sam(tmp_path / "x.bam", [each.sam() for each in made]).read_bytes()
    for size in {*range(1, len(whole), 97), len(whole) - 28}:
        (tmp_path / "x.bam").write_bytes(whole[:size])
        with pytest.raises(DataError, match="truncated or damaged"):
            open_library([signal, tmp_path / "x.bam"])
