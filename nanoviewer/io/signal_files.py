"""Any number of signal files and folders, as one lazy collection of reads."""

import math
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from nanoviewer.errors import DataError, describe
from nanoviewer.io.file_kinds import SIGNAL_READERS, files_in, is_signal_file
from nanoviewer.io.paths import Paths, as_paths
from nanoviewer.io.signal_records import MAX_SAMPLES, SignalRead
from nanoviewer.jobs import Job, Progress, run

# A run folder can hold more files than a process may have open.
_MAX_OPEN_FILES = 32


class SignalFile(Protocol):
    """One file. It lists its reads on construction, and opens itself again when read after `close`."""

    format: str
    path: Path
    read_ids: list[str]
    sample_counts: np.ndarray

    def read(self, row: int) -> SignalRead: ...

    def close(self) -> None: ...


class SignalFiles:
    """Reads by id. Only the ids and lengths are in memory. Threads may share it.

    `problems` has a line for each file that could not be opened. Of reads with one id, the first is used.
    """

    def __init__(self, files: list[SignalFile], problems: list[str]) -> None:
        self.files = files
        self.problems = problems
        ids = [read_id for file in files for read_id in file.read_ids]
        self._numbers = dict(zip(reversed(ids), range(len(ids) - 1, -1, -1), strict=True))
        self.repeated_ids = len(ids) - len(self._numbers)
        self.read_ids = list(dict.fromkeys(ids)) if self.repeated_ids else ids
        counts = np.concatenate([np.zeros(0, np.int64), *(file.sample_counts for file in files)])
        self.sample_counts = counts[sorted(self._numbers.values())] if self.repeated_ids else counts
        self._file_starts = np.cumsum([0, *(len(file.read_ids) for file in files)]).tolist()
        self._open_files: dict[Path, SignalFile] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.read_ids)

    def __contains__(self, read_id: object) -> bool:
        return read_id in self._numbers

    def __iter__(self) -> Iterator[SignalRead]:
        return map(self.read, self.read_ids)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def locate(self, read_id: str) -> tuple[SignalFile, int]:
        """The file that holds a read, and its row there."""
        if read_id not in self:
            raise DataError(f"read {read_id} is not in the signal files")
        number = self._numbers[read_id]
        index = bisect_right(self._file_starts, number) - 1
        return self.files[index], number - self._file_starts[index]

    def read(self, read_id: str) -> SignalRead:
        with self.visiting(read_id) as (file, row):
            if file.sample_counts[row] > MAX_SAMPLES:
                raise DataError(f"has {file.sample_counts[row]:,} samples, and the limit is {MAX_SAMPLES:,}")
            read = file.read(row)
            if not (math.isfinite(read.offset) and 1e-6 < read.scale < 1e6 and 0 < read.sample_rate_hz < 1e9):
                raise DataError("has an impossible calibration or sample rate")
        return read

    @contextmanager
    def visiting(self, read_id: str) -> Iterator[tuple[SignalFile, int]]:
        """Sole use of a read's file. What goes wrong meanwhile is reported as damage to that read."""
        file, row = self.locate(read_id)
        with self._lock, _naming_damage(f"{file.path}: read {read_id}", "is damaged"):
            self._open_files[file.path] = self._open_files.pop(file.path, file)
            if len(self._open_files) > _MAX_OPEN_FILES:
                self._open_files.pop(next(iter(self._open_files))).close()
            yield file, row

    def close(self) -> None:
        with self._lock:
            while self._open_files:
                self._open_files.popitem()[1].close()


def open_signal(paths: Paths) -> SignalFiles:
    """Open POD5, FAST5, SLOW5 and BLOW5 files, or folders that hold them."""
    return run(opening_signal(paths))


def opening_signal(paths: Paths) -> Job[SignalFiles]:
    """`open_signal` as a job. It fails only if no file can be opened."""
    named = as_paths(paths)
    found = files_in(named, is_signal_file)
    if not found:
        raise DataError(f"{', '.join(map(str, named))}: no POD5, FAST5, SLOW5 or BLOW5 file found")
    files, problems = [], []
    for done, path in enumerate(found):
        yield Progress("Opening signal", done, len(found), "files")
        try:
            files.append(_open_file(path))
        except (DataError, OSError) as error:
            problems.append(describe(error))
    if not files:
        raise DataError(problems[0])
    return SignalFiles(files, problems)


def _open_file(path: Path) -> SignalFile:
    if not is_signal_file(path):
        raise DataError(f"{path}: is not a POD5, FAST5, SLOW5 or BLOW5 file")
    path.open("rb").close()  # The system says best why a file cannot be read.
    module, name = SIGNAL_READERS[path.suffix.lower()]
    reader = getattr(import_module(module), name)
    with _naming_damage(f"{path}:", f"is truncated, damaged or not {reader.format}"):
        file = reader(path)
    file.close()
    return file


@contextmanager
def _naming_damage(subject: str, verdict: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{subject} {error}") from error
    except Exception as error:  # HDF5, Arrow and the codecs each report damage with many types of error.
        raise DataError(f"{subject} {verdict} ({describe(error)[:160]})") from error
