"""Every form that a file of reads comes in gives the same reads, and damage is never silent."""

import bz2
import gzip
import io
import lzma
import pickle
import random
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pysam
import pytest

from nanoviewer import DataError, Read, read_records, run, write_reads
from nanoviewer.io import fastx
from nanoviewer.io.read_block import MAX_READ_BASES
from nanoviewer.io.read_files import find_read_files
from nanoviewer.io.read_store import ReadStore

READS = [
    Read("first", "ACGTNacgtnRYKMUu" * 3, "@+!~" * 12, " runid=7 sample=é"),
    Read("second/1", "GATTACA", "+IIIII@", "\tqs:f:9.5\tRG:Z:run"),
    Read("empty", "", None),
    Read("last", "TTGACCA", "IIIIIII"),
]


def as_fastq(width=1000, plus="+"):
    def wrap(text):
        return "\n".join(textwrap.wrap(text or "", width))

    return "".join(f"@{r.name}{r.comment}\n{wrap(r.sequence)}\n{plus}\n{wrap(r.quality)}\n" for r in READS).encode()


def as_fasta(width=1000):
    return "".join(
        f">{r.name}{r.comment}\n" + "\n".join(textwrap.wrap(r.sequence, width)) + "\n" for r in READS
    ).encode()


SAVED = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n\n"),
    "trailing spaces": lambda text: text.replace(b"\n", b" \t\n"),
    "no last line end": bytes.rstrip,
    "gzip": gzip.compress,
    "gzip in members": lambda text: gzip.compress(text[:50]) + gzip.compress(b"") + gzip.compress(text[50:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
}


@pytest.mark.parametrize("block_bytes", [1, 40, 2**20])
@pytest.mark.parametrize("how", SAVED)
def test_saved_text_gives_the_same_reads(tmp_path, monkeypatch, how, block_bytes):
    monkeypatch.setattr(fastx, "BLOCK_BYTES", block_bytes)
    path = tmp_path / "mes données.TXT"
    for text in as_fastq(), as_fastq(width=5), as_fastq(plus="+a name"):
        path.write_bytes(SAVED[how](text))
        assert list(read_records(path)) == READS
    for text in as_fasta(), as_fasta(width=5):
        path.write_bytes(SAVED[how](text))
        assert list(read_records(path)) == [read._replace(quality=None) for read in READS]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"@a\nACGT\n+\nIII\n@b\nAC\n+\nII\n", "'a' at line 1 has 4 bases, but not as many qualities"),
        (b"@a\nACGT\n+\nIIII\nACGT\n", "line 5: expected '@'"),
        (b"@a\nACGT\n@b\nAC\n+\nII\n", r"'a' at line 1 has no '\+' line"),
        (b"@a\nAC\0T\n+\nIIII\n", "neither a base nor a quality"),
        (b"@\nACGT\n+\nIIII\n", "record 1 has no name"),
        (b"@a\nACGT\n+\nII", "truncated: record 'a'"),
        (b">a\nACGT>b\nACGT\n", "'a' holds '>'"),
        (b">a\nACGT\n@b\nAC\n+\nII\n", "'a' holds '@'"),
        (b"<html>", "not FASTQ, FASTA or BAM"),
        (">a\nACGT\n".encode("utf-16"), "UTF-16"),
        (b"CRAM\3\0", "is CRAM"),
    ],
)
def test_malformed_file_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.fastq").write_bytes(content)
    with pytest.raises(DataError, match=f"bad.fastq: .*{cause}"):
        list(read_records(tmp_path / "bad.fastq"))


def read_or_refuse(path, content):
    path.write_bytes(content)
    try:
        return list(read_records(path))
    except DataError as error:
        assert path.name in str(error)
        return None


@pytest.mark.parametrize("name", ["reads.fastq.gz", "reads.fasta.gz", "reads.bam"])
def test_truncated_bgzf_is_refused(tmp_path, reads, name):
    write_reads(tmp_path / name, reads[:40])
    whole = (tmp_path / name).read_bytes()
    block_starts = [at for at in range(1, len(whole)) if whole.startswith(whole[:16], at)]
    assert len(block_starts) > 2
    for size in [*range(1, 40), *range(40, len(whole), 1009), *block_starts, *range(len(whole) - 40, len(whole))]:
        assert read_or_refuse(tmp_path / name, whole[:size]) is None, size


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_truncated_archive_is_refused(tmp_path, compress):
    whole = compress(as_fastq())
    for size in range(1, len(whole)):
        assert read_or_refuse(tmp_path / "reads", whole[:size]) is None, size


@pytest.mark.parametrize("width", [5, 1000])
def test_truncated_fastq_is_refused_unless_it_ends_with_a_record(tmp_path, width):
    whole = as_fastq(width)
    endings = [b"@" + read.name.encode() for read in READS[1:]]
    for size in range(1, len(whole)):
        found = read_or_refuse(tmp_path / "reads.fastq", whole[:size])
        rest = whole[size:].lstrip()
        assert (found is not None) == (not rest or rest.startswith(tuple(endings))), size
        assert found is None or found == READS[: len(found)]


@pytest.mark.parametrize("name", ["reads.fastq.gz", "reads.bam"])
def test_corrupted_archive_is_refused_or_unharmed(tmp_path, reads, name):
    write_reads(tmp_path / name, reads[:3])
    whole, expected = (tmp_path / name).read_bytes(), list(read_records(tmp_path / name))
    rng = random.Random(0)
    for at in [*range(30), *rng.sample(range(len(whole)), 150)]:
        damaged = whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
        assert read_or_refuse(tmp_path / name, damaged) in (None, expected), at


ALIGNED = (
    "@HD\tVN:1.6\n@SQ\tSN:chr\tLN:100\n@RG\tID:run\n"
    "forward\t0\tchr\t1\t60\t4M\t*\t0\t0\tAACG\tABCD\tNM:i:0\tts:A:+\tts:i:10\tsm:f:1.2345678\n"
    "forward\t2048\tchr\t9\t60\t2H2M\t*\t0\t0\tCG\tCD\n"
    "reverse\t256\tchr\t9\t0\t4M\t*\t0\t0\t*\t*\n"
    "reverse\t16\tchr\t1\t60\t4M\t*\t0\t0\tAACG\tABCD\tRG:Z:run\n"
    "stripped\t0\tchr\t1\t60\t4M\t*\t0\t0\t*\t*\n"
    "unmapped\t4\t*\t0\t0\t*\t*\t0\t0\tTT\t*\n"
)


@pytest.mark.parametrize("mode", ["w", "wb"])
def test_aligned_records_come_back_as_sequenced(tmp_path, mode):
    (tmp_path / "aligned").write_text(ALIGNED)
    if mode == "wb":
        (tmp_path / "aligned").write_bytes(pysam.view("-b", str(tmp_path / "aligned")))
    store = run(ReadStore.create(tmp_path / "aligned", tmp_path / "store"))
    assert list(map(store.read, range(len(store)))) == [
        Read("forward", "AACG", "ABCD", "\tts:i:10\tsm:f:1.2345678"),
        Read("reverse", "CGTT", "DCBA", "\tRG:Z:run"),
        Read("unmapped", "TT"),
    ]
    assert "1 supplementary, 1 secondary, 1 without sequence" in store.notes[0]
    assert "@RG\tID:run" in store.sam_header


def test_sam_that_is_cut_within_a_line_is_refused(tmp_path):
    for size in range(1, len(ALIGNED)):
        found = read_or_refuse(tmp_path / "aligned.sam", ALIGNED[:size].encode())
        assert (found is not None) == (ALIGNED[size - 1] == "\n"), size


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize("name", ["reads.fastq", "reads.fastq.gz", "reads.fasta", "reads.bam"])
def test_standard_input_reads_as_the_file_does(tmp_path, monkeypatch, reads, name):
    write_reads(tmp_path / name, reads)
    whole = (tmp_path / name).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(whole)))
    assert list(read_records("-")) == list(read_records(tmp_path / name))
    if name != "reads.fasta":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(whole[:-28])))
        with pytest.raises(DataError, match="standard input: truncated"):
            list(read_records("-"))


def test_writing_to_standard_output_spares_what_is_there(capfd):
    print("earlier", flush=True)
    write_reads("-", READS[-1:])
    assert capfd.readouterr().out == "earlier\n@last\nTTGACCA\n+\nIIIIIII\n"


def test_run_folder_gives_each_passed_read_once(tmp_path):
    wanted = ["bam_pass/barcode01/batch_0.bam", "fastq_pass/barcode02/BATCH_0.FQ.GZ"]
    others = ["fastq_pass/barcode01/batch_0.fastq.gz", "fastq_fail/batch_0.fastq.gz", "fastq_pass/._batch_0.fastq"]
    for name in [*wanted, *others, "reference.fasta", "pod5/batch_0.pod5", "final_summary.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "fastq_pass/loop").symlink_to(tmp_path)
    found = find_read_files([tmp_path, tmp_path / wanted[0]])
    assert found.paths == [tmp_path / name for name in wanted]
    assert len(found.notes) == 3
    assert find_read_files(tmp_path / "fastq_fail").paths == [tmp_path / others[1]]
    assert len(find_read_files(tmp_path / "fastq_pass" / "barcode01").paths) == 1
    with pytest.raises(DataError, match="holds no FASTQ"):
        find_read_files(tmp_path / "pod5")


def test_store_gives_back_every_read(tmp_path, reads):
    expected = [*READS, Read("plain", "ACGT"), *reads]
    store = pickle.loads(pickle.dumps(ReadStore.from_reads(expected, tmp_path)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(store.read, range(len(store)))) == expected
    assert store.names() == [read.name for read in expected]
    assert [read for run in store.ranges(10_000) for read in range(*run)] == list(range(len(expected)))
    batch = store.batch(3, 5)
    assert (bytes(batch.bases), bytes(batch.qualities)) == (b"TTGACCAACGT", b"IIIIIII\0\0\0\0")
    assert batch.offsets.tolist() == [0, 7, 11]
    np.testing.assert_allclose(store.mean_quality[2:5], [np.nan, 40, np.nan], rtol=1e-5)


def test_cancelled_store_cannot_be_opened(tmp_path, fastq):
    job = ReadStore.create(fastq, tmp_path / "store")
    next(job)
    job.close()
    with pytest.raises(DataError, match="not a finished"):
        ReadStore(tmp_path / "store")


@pytest.mark.parametrize("name", ["long.fastq", "long.fasta", "long.bam"])
def test_read_length_limit_spares_references(tmp_path, name):
    write_reads(tmp_path / name, [Read("longest", "A" * MAX_READ_BASES)])
    assert run(ReadStore.create(tmp_path / name, tmp_path / "store")).lengths.tolist() == [MAX_READ_BASES]
    write_reads(tmp_path / name, [Read("too_long", "A" * (MAX_READ_BASES + 1))])
    with pytest.raises(DataError, match="'too_long' is longer than the limit of 10,000,000"):
        run(ReadStore.create(tmp_path / name, tmp_path / "store"))
    assert len(next(read_records(tmp_path / name)).sequence) == MAX_READ_BASES + 1


def test_line_length_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(fastx, "MAX_LINE_BYTES", 1000)
    (tmp_path / "endless.fastq").write_bytes(b"@" + b"x" * 2**21)
    with pytest.raises(DataError, match="a line is longer than the limit"):
        list(read_records(tmp_path / "endless.fastq"))


def test_real_quirks_read_as_pysam_reads_them(real_data):
    paths = sorted((real_data / "reads" / "quirks").glob("*.fastq*"))
    assert paths
    for path in paths:
        expected = [(read.name, read.sequence, read.quality or None) for read in pysam.FastxFile(path)]
        assert [read[:3] for read in read_records(path)] == expected
