"""Reads written as FASTQ, FASTA or unaligned BAM. The same reads give the same bytes on any number of threads."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path
from typing import BinaryIO

from nanoviewer.errors import UsageError
from nanoviewer.io import bgzf
from nanoviewer.io.output import atomic_output, open_for_writing
from nanoviewer.io.read_block import ReadBlock
from nanoviewer.io.read_files import format_by_name
from nanoviewer.io.reads import Read, gather_blocks
from nanoviewer.jobs import map_in_order

NO_QUALITY = b"!"


def write_reads(path: str | Path, reads: Iterable[Read], threads: int = 1) -> None:
    """Write reads, whole or not at all, in the format that the name gives."""
    path = Path(path)
    file_format = output_format(path, "FASTQ")
    with atomic_output(path) as partial_path, open_for_writing(partial_path) as file:
        for _ in write_blocks(file, gather_blocks(reads), file_format, is_gzip_name(path), threads):
            pass


def output_format(path: Path, otherwise: str) -> str:
    file_format = format_by_name(path) or otherwise
    if file_format == "SAM" or path.suffix.lower() in (".cram", ".bz2", ".xz", ".zst", ".zip"):
        raise UsageError(f"{path}: cannot write that format; use .fastq, .fasta (either with .gz) or .bam")
    return file_format


def is_gzip_name(path: Path) -> bool:
    return path.suffix.lower() in (".gz", ".bgz")


def write_blocks(
    file: BinaryIO,
    blocks: Iterable[ReadBlock],
    file_format: str,
    gzip: bool,
    threads: int,
    sam_header: Sequence[str] = (),
) -> Generator[None, None, None]:
    """Write reads, and pause after each block. `sam_header` holds the lines that a BAM file inherits."""
    if file_format == "BAM":
        from nanoviewer.io.bam_encoding import encode_header, encode_records

        chunks = chain([encode_header(sam_header)], map(encode_records, blocks))
        return write_chunks(file, chunks, True, threads)
    return write_chunks(file, map(_as_fasta if file_format == "FASTA" else _as_fastq, blocks), gzip, threads)


def write_chunks(file: BinaryIO, chunks: Iterable[bytes], gzip: bool, threads: int) -> Generator[None, None, None]:
    """Gzip is written as BGZF, which any gzip reader takes, and whose end marker shows that nothing is missing."""
    with closing(map_in_order(bgzf.compress, chunks, threads) if gzip else (chunk for chunk in chunks)) as packed:
        for chunk in packed:
            file.write(chunk)
            yield
    file.write(bgzf.END if gzip else b"")
    file.flush()


def _as_fastq(block: ReadBlock) -> bytes:
    headers, sequences, qualities = block
    if not all(qualities):
        qualities = [codes or NO_QUALITY * len(bases) for bases, codes in zip(sequences, qualities, strict=True)]
    columns = repeat(b"@"), headers, repeat(b"\n"), sequences, repeat(b"\n+\n"), qualities, repeat(b"\n")
    return b"".join(chain.from_iterable(zip(*columns, strict=False)))


def _as_fasta(block: ReadBlock) -> bytes:
    return b"".join(b">%b\n%b\n" % record for record in zip(block.headers, block.sequences, strict=True))
