"""Basecalled reads and references, from any supported file, folder or pipe."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nanoviewer.io.paths import Paths
from nanoviewer.io.read_block import (
    ReadBlock,
    Source,
    in_blocks,
    to_bytes,
    to_text,
)
from nanoviewer.io.read_files import find_read_files
from nanoviewer.io.read_stream import read_blocks

_NAME_END = re.compile(rb"\s")


class Read(NamedTuple):
    """`comment` is the rest of the header, with its leading separator. BAM tags are held there as SAM text."""

    name: str
    sequence: str
    quality: str | None = None
    comment: str = ""


def read_records(paths: Paths) -> Iterator[Read]:
    """Stream the reads of files, folders or standard input ("-"). Damage raises `DataError`."""
    for path in find_read_files(paths).paths:
        for block in read_blocks(Source(str(path))):
            for name, comment, sequence, quality in zip(*split_headers(block.headers), *block[1:], strict=True):
                yield Read(to_text(name), sequence.decode(), quality.decode() or None, to_text(comment))


def gather_blocks(reads: Iterable[Read]) -> Iterator[ReadBlock]:
    return in_blocks(
        (to_bytes(read.name + read.comment), read.sequence.encode(), (read.quality or "").encode()) for read in reads
    )


def split_headers(headers: list[bytes]) -> tuple[list[bytes], list[bytes]]:
    """The names, which end at any white space, and the comments."""
    names = [_NAME_END.split(header, 1)[0] for header in headers]
    return names, list(map(bytes.removeprefix, headers, names))
