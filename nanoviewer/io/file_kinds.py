"""What a path holds, as far as signal is concerned. Light enough to import as napari starts."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from nanoviewer.errors import DataError
from nanoviewer.io.paths import files_under

# Each reader is imported when a file needs it, because their libraries are slow to load.
SIGNAL_READERS = {
    ".pod5": ("nanoviewer.io.pod5_reader", "Pod5File"),
    ".fast5": ("nanoviewer.io.fast5_reader", "Fast5File"),
    ".slow5": ("nanoviewer.io.slow5_reader", "Slow5File"),
    ".blow5": ("nanoviewer.io.slow5_reader", "Blow5File"),
}
ALIGNMENT_TABLE_SUFFIXES = (".paf", ".tsv", ".eventalign")


def plain_suffix(path: Path) -> str:
    """The lower-case suffix, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_signal_file(path: Path) -> bool:
    return path.suffix.lower() in SIGNAL_READERS


def file_kind(path: Path) -> Literal["signal", "alignment", "other"]:
    """`alignment` is a table that holds nothing else: PAF or eventalign. BAM and SAM are files of reads."""
    if is_signal_file(path):
        return "signal"
    return "alignment" if plain_suffix(path) in ALIGNMENT_TABLE_SUFFIXES else "other"


def files_in(paths: Iterable[Path], is_wanted: Callable[[Path], bool]) -> list[Path]:
    """The files that are named, and the wanted ones under the folders that are named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise DataError(f"{path}: no such file or folder")
        files = [path]
        if path.is_dir():
            files = [each for each in files_under(path, skip_unreadable=True) if is_wanted(each) and each.is_file()]
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())
