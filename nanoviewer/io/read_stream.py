"""A file or pipe of reads, as blocks. Its content decides the compression and the format."""

import bz2
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, BinaryIO, cast

from isal import igzip
from isal.igzip_lib import IsalError

from nanoviewer.errors import DataError
from nanoviewer.io import bgzf
from nanoviewer.io.fastx import parse_fasta, parse_fastq
from nanoviewer.io.paths import STANDARD_STREAM
from nanoviewer.io.read_block import (
    MalformedError,
    ReadBlock,
    Source,
    check_length,
)
from nanoviewer.io.read_files import format_by_name
from nanoviewer.jobs import Job, Progress

DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": igzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
UNSUPPORTED = {
    (b"CRAM",): "is CRAM; convert it with 'samtools view -b'",
    (b"\x28\xb5\x2f\xfd", b"PK\x03\x04"): "is a zstd or zip archive; unpack it, or use gzip",
    (BOM_UTF16_LE, BOM_UTF16_BE): "is UTF-16 text; save it as UTF-8",
    (b"\x8bPOD", b"\x89HDF", b"BLOW5", b"#slow5"): "holds raw signal, where FASTQ, FASTA or BAM is needed",
}
_DAMAGE: tuple = (OSError, IsalError, lzma.LZMAError)


def scan_sources(sources: Sequence[Source], take: Callable[[ReadBlock], None], max_bases: int | None) -> Job[None]:
    """Hand every block of the files to `take`."""
    paths = [Path(source.path) for source in sources]
    total = sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None
    done = 0
    for source in sources:
        with closing(read_blocks(source, max_bases)) as blocks:
            for block in blocks:
                take(block)
                yield Progress("Reading", done + source.bytes_read, total, "B")
        done += source.bytes_read


def read_blocks(source: Source, max_bases: int | None = None) -> Generator[ReadBlock, None, None]:
    """Stream the file at `source.path`, and fill in the rest of `source` on the way."""
    is_piped = Path(source.path) == STANDARD_STREAM
    label = "standard input" if is_piped else source.path
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if is_piped else stack.enter_context(Path(source.path).open("rb"))
            for block in _parse(file, source, max_bases, stack):
                if not all(block.headers):
                    raise MalformedError(f"record {source.reads + block.headers.index(b'') + 1:,} has no name")
                if block.headers:
                    header, sequence = max(zip(*block[:2], strict=True), key=lambda record: len(record[1]))
                    check_length(header, len(sequence), max_bases)
                    source.reads += len(block.headers)
                    yield block
    except MalformedError as error:
        raise DataError(f"{label}: {error}") from error
    except EOFError as error:
        raise DataError(f"{label}: truncated: the compressed data ends early") from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"the compressed data is damaged ({error})"
        raise DataError(f"{label}: {cause}") from error


def _parse(file: BinaryIO, source: Source, max_bases: int | None, stack: ExitStack) -> Iterator[ReadBlock]:
    is_seekable = file.seekable() and file.tell() == 0
    head = file.read(bgzf.MAX_BLOCK_BYTES)
    packed = text = io.BufferedReader(_Replay(head, file, source), bgzf.MAX_BLOCK_BYTES)
    if decompress := next((each for magic, each in DECOMPRESSORS.items() if head.startswith(magic)), None):
        source.format = _recognise(_unpacked_head(decompress, head), source)
        text = decompress(packed)
    else:
        source.format = _recognise(head, source)
    if source.format in ("BAM", "SAM"):
        from nanoviewer.io.bam_reads import parse_bam

        if not is_seekable:  # htslib cannot be given back the bytes that were looked at.
            file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (the stack closes it)
            shutil.copyfileobj(packed, file)
            file.flush()
        if source.format == "SAM" and not decompress:
            file.seek(-1, os.SEEK_END)
            if file.read() != b"\n":  # htslib would take a record that has lost some of its tags.
                raise MalformedError("truncated: its last line has no end")
        return parse_bam(file, source)
    return (parse_fasta if source.format == "FASTA" else parse_fastq)(text, max_bases)


def _unpacked_head(decompress: Callable[[Any], Any], head: bytes) -> bytes:
    try:
        return decompress(io.BytesIO(head)).read1(1024)
    except EOFError:  # bzip2 gives nothing until it has a whole block.
        return b""


def _recognise(head: bytes, source: Source) -> str:
    for magics, problem in UNSUPPORTED.items():
        if head.startswith(magics):
            raise MalformedError(problem)
    text = head.removeprefix(BOM_UTF8).lstrip()
    by_name = format_by_name(Path(source.path))
    if head.startswith(b"BAM\1"):
        return "BAM"
    if re.match(rb"@(HD|SQ|RG|PG)\t\w\w:(?![AifZHB]:)|[^@>\t\n][^\t\n]*\t\d+\t\S+\t\d+\t", text):
        return "SAM"
    if text[:1] not in b"@>":
        raise MalformedError(f"not FASTQ, FASTA or BAM: it starts with {text[:20].decode(errors='replace')!r}")
    return "FASTA" if text.startswith(b">") or (not text and by_name == "FASTA") else "FASTQ"


class _Replay(io.RawIOBase):
    """Starts again at `head`, also on a pipe. It counts what is read, and checks how a bgzip file ends."""

    def __init__(self, head: bytes, rest: BinaryIO, source: Source) -> None:
        self._head, self._rest, self._source = io.BytesIO(head), cast(io.BufferedIOBase, rest), source
        self._is_bgzf, self._tail = head.startswith(bgzf.START), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._head.readinto(buffer) or self._rest.readinto(buffer)
        self._source.bytes_read += count
        if self._is_bgzf:
            self._tail = (self._tail + bytes(buffer[:count]))[-bgzf.MAX_BLOCK_BYTES :]
            if not count:
                bgzf.check_end(self._tail)
        return count
