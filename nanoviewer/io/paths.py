"""Paths as users give them: one or many, files or folders, or - for a standard stream."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

STANDARD_STREAM = Path("-")

Paths = str | Path | Iterable[str | Path]


def as_paths(paths: Paths) -> list[Path]:
    return list(map(Path, [paths] if isinstance(paths, str | Path) else paths))


def files_under(folder: Path, skip_unreadable: bool = False) -> list[Path]:
    """In the order of their names, at any depth. Linked folders are followed, since runs are often gathered so."""

    def walk(parent: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
        if parent.resolve() in ancestors or (skip_unreadable and not os.access(parent, os.R_OK | os.X_OK)):
            return
        for entry in parent.iterdir():
            # Hidden files are unfinished outputs, or the ._ companions that macOS leaves on drives.
            if not entry.name.startswith("."):
                yield from walk(entry, ancestors | {parent.resolve()}) if entry.is_dir() else [entry]

    return sorted(walk(folder, frozenset()))
