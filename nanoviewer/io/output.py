"""Outputs appear whole or not at all, and never replace an input."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nanoviewer.errors import DataError, UsageError
from nanoviewer.io.paths import STANDARD_STREAM

_STANDARD_OUTPUT = Path("/dev/stdout")


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Give a hidden path to write to, which becomes `path` only if the block succeeds."""
    if is_stream(path):
        yield _STANDARD_OUTPUT if path == STANDARD_STREAM else path
        return
    target = _writable_target(path)
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.strerror and error.filename in (None, partial, str(partial)):
            raise DataError(f"{path}: {error.strerror}") from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def open_for_writing(path: Path) -> BinaryIO:
    """Open a path that `atomic_output` gave."""
    # Under `python -u`, sys.stdout.buffer would write only part of a block, and say nothing.
    # Appending spares the earlier content of a file that the shell opened with >>.
    return open(sys.stdout.fileno(), "wb", closefd=False) if path == _STANDARD_OUTPUT else path.open("ab")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, outputs that are inputs, are named twice or cannot be written."""
    sources = [path for path in inputs if path and path.is_file()]
    seen: set[Path] = set()
    for output in filter(None, outputs):
        if output.is_file() and any(output.samefile(source) for source in sources):
            raise UsageError(f"{output}: is also an input; choose another output")
        target = output if is_stream(output) else _writable_target(output)
        if target in seen and target != Path(os.devnull):
            raise UsageError(f"{output}: is named for two outputs")
        seen.add(target)


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device. It cannot be replaced, only written to."""
    is_descriptor = path in (STANDARD_STREAM, _STANDARD_OUTPUT, Path("/dev/stderr")) or path.parent == Path("/dev/fd")
    return is_descriptor or (path.exists() and not path.is_file() and not path.is_dir())


def _writable_target(path: Path) -> Path:
    target = path.resolve()
    if target.is_dir():
        raise UsageError(f"{path}: is a folder; name a file to write")
    if not target.parent.is_dir():
        raise DataError(f"{path}: its folder does not exist")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise DataError(f"{path}: is read-only, or in a read-only folder")
    return target
