"""Working folders in the cache. A killed or cancelled job leaves its folder for the same job to resume."""

import fcntl
import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nanoviewer import __version__
from nanoviewer.cache import cache_folder
from nanoviewer.io.paths import STANDARD_STREAM

# Folders that no job holds are deleted beyond this number, or after this time.
KEPT_FOLDERS, KEPT_SECONDS = 3, 7 * 24 * 3600
PRIVATE = "private-"


class WorkFolder:
    """Locked while it is in use. With no `identity`, or if another job holds it, it is private and never resumed."""

    def __init__(self, identity: str | None = None) -> None:
        root = cache_folder("work")
        name = identity and hashlib.sha256(f"{__version__} {identity}".encode(errors="replace")).hexdigest()[:24]
        self._lock: int | None = None
        while self._lock is None:
            self.path = root / (name or PRIVATE + secrets.token_hex(12))
            self.path.mkdir(mode=0o700, exist_ok=True)
            self._lock, name = _try_lock(self.path), None
        os.utime(self.path)
        _prune(root)

    def __enter__(self) -> "WorkFolder":
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self, keep: bool = False) -> None:
        if self._lock is None:
            return
        if not keep or self.path.name.startswith(PRIVATE):
            _delete(self.path)
        os.close(self._lock)
        self._lock = None


def identify_files(paths: Iterable[Path]) -> str | None:
    """Text that changes whenever any of the files does. None if one is a stream, which cannot be read twice."""
    marks = []
    for path in paths:
        if path == STANDARD_STREAM or not path.is_file():
            return None
        status = path.stat()
        marks.append((str(path), str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return repr(marks)


def _try_lock(folder: Path) -> int | None:
    """The lock is a file's, since network file systems cannot lock folders."""
    try:
        descriptor = os.open(folder / "lock", os.O_CREAT | os.O_RDWR, 0o600)
    except FileNotFoundError:
        return None  # Another job has just pruned it.
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(descriptor).st_nlink:
            return descriptor
    os.close(descriptor)
    return None


def _delete(folder: Path) -> None:
    """Renamed first, so that a kill halfway through leaves nothing that looks resumable."""
    doomed = folder.rename(folder.with_name(PRIVATE + secrets.token_hex(12)))
    shutil.rmtree(doomed, ignore_errors=True)


def _prune(root: Path) -> None:
    ages = {}
    for folder in root.iterdir():
        with suppress(FileNotFoundError):
            ages[folder] = time.time() - folder.stat().st_mtime
    kept = 0
    for folder in sorted(filter(Path.is_dir, ages), key=ages.__getitem__):
        if (lock := _try_lock(folder)) is None:
            continue
        if folder.name.startswith(PRIVATE) or ages[folder] > KEPT_SECONDS or kept == KEPT_FOLDERS:
            _delete(folder)
        else:
            kept += 1
        os.close(lock)
