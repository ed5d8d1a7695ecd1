"""What each dropped file or folder is for."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nanoviewer.errors import DataError
from nanoviewer.io.basecalls import UUID
from nanoviewer.io.file_kinds import file_kind, files_in
from nanoviewer.io.read_files import format_by_name
from nanoviewer.io.reads import read_records
from nanoviewer.io.workbench_file import SavedInput, fingerprint, is_data_file

INDEX_SUFFIXES = (".bai", ".csi", ".fai", ".gzi", ".idx")
REFERENCE_NAME = re.compile(r"(?<![a-z])(ref|reference|genome|genomic|assembly|contigs)(?![a-z])", re.IGNORECASE)
RUN_ROLES = {"reads", "signal"}
DATA_ROLES = ("signal", "reads", "alignments", "reference")

Sources = tuple[SavedInput, ...]


def source(role: str, path: Path) -> SavedInput:
    return SavedInput(role, path, fingerprint(path))


def with_roles(sources: Sources, *roles: str) -> Sources:
    return tuple(each for each in sources if each.role in roles)


def without_roles(sources: Sources, *roles: str) -> Sources:
    return tuple(each for each in sources if each.role not in roles)


def paths_of(sources: Sources, *roles: str) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(each.path for each in with_roles(sources, *roles)))


def path_of(sources: Sources, role: str) -> Path | None:
    return next(iter(paths_of(sources, role)), None)


def sort_dropped(paths: Sequence[Path], already_open: Sources) -> Sources:
    """What is open after a drop. What the open run lacks is added to it; more reads or signal start afresh."""
    found = [each for path in paths for each in _roles_of(path.absolute())]
    has_run = bool(already_open) or any(role in RUN_ROLES for role, _ in found)
    roles = [(role or _fasta_role(path, has_run), path) for role, path in found]
    if not already_open and {role for role, _ in roles} == {"reference"}:
        roles = [("reads", path) for _, path in roles]
    return joined(already_open, tuple(source(role, path) for role, path in roles))


def joined(already_open: Sources, added: Sources) -> Sources:
    roles = {each.role for each in added}
    if with_roles(already_open, *roles & RUN_ROLES):
        return added
    return without_roles(already_open, *roles) + added


def _roles_of(path: Path) -> Iterator[tuple[str | None, Path]]:
    """The role of a FASTA file is left open. A folder stays a folder, so that commands stay short."""
    if path.suffix.lower() in INDEX_SUFFIXES:
        return
    files = files_in([path], is_data_file)
    if not files:
        raise DataError(f"{path}: holds no reads and no signal")
    fastas = [file for file in files if format_by_name(file) == "FASTA"]
    roles = {"signal": "signal", "alignment": "alignments", "other": "reads"}
    found = {roles[file_kind(file)] for file in set(files) - set(fastas)}
    yield from ((role, path) for role in sorted(found))
    for file in fastas:
        # Beside FASTQ or BAM, a folder's FASTA is left out of its reads, as the command line leaves it out.
        if "reads" not in found or not _holds_nanopore_reads(file):
            yield None, file


def _fasta_role(path: Path, has_run: bool) -> str:
    is_reference = not _holds_nanopore_reads(path) and (has_run or REFERENCE_NAME.search(path.name))
    return "reference" if is_reference and "reads" not in path.name.lower() else "reads"


def _holds_nanopore_reads(fasta: Path) -> bool:
    first = next(read_records(fasta), None)
    return bool(first and UUID.match(first.name))
