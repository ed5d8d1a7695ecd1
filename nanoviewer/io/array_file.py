"""Working files of a few 1-D arrays: their lengths, then their bytes. The reader knows their types."""

import mmap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from nanoviewer.errors import DataError
from nanoviewer.io.output import atomic_output

ALIGNMENT = 8


def write_arrays(path: Path, arrays: Sequence[np.ndarray]) -> None:
    with array_writer(path, [array.size for array in arrays]) as write:
        for array in arrays:
            write(array)


@contextmanager
def array_writer(path: Path, lengths: Sequence[int]) -> Iterator[Callable[[np.ndarray], None]]:
    """Gives a function that writes the next array. One of 8-byte values may come in parts."""
    with atomic_output(path) as partial, partial.open("wb") as file:

        def write(array: np.ndarray) -> None:
            file.write(np.ascontiguousarray(array).ravel().data)
            file.write(bytes(-array.nbytes % ALIGNMENT))

        write(np.array(lengths, np.int64))
        yield write


def map_arrays(path: Path, types: Sequence[DTypeLike]) -> list[np.ndarray]:
    """The arrays, read only where they are used. The mapping closes when the last of them is dropped."""
    arrays, offset = [], 8 * len(types)
    try:
        with path.open("rb") as file:
            # Copy-on-write, since numba would compile every kernel a second time for read-only arrays.
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        for kind, length in zip(types, np.frombuffer(mapped, np.int64, len(types)).tolist(), strict=True):
            arrays.append(np.frombuffer(mapped, kind, length, offset))
            offset += arrays[-1].nbytes + -arrays[-1].nbytes % ALIGNMENT
    except ValueError as error:
        raise DataError(f"{path}: this working file is damaged; delete its folder") from error
    return arrays
