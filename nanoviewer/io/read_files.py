"""Which files of reads the paths stand for: a folder is searched as a run folder."""

import re
from pathlib import Path
from typing import NamedTuple

from nanoviewer.errors import DataError
from nanoviewer.io.paths import STANDARD_STREAM, Paths, as_paths, files_under

FORMAT_OF_SUFFIX = {
    **dict.fromkeys(("fastq", "fq"), "FASTQ"),
    **dict.fromkeys(("fasta", "fa", "fna", "fas"), "FASTA"),
    **dict.fromkeys(("bam", "ubam"), "BAM"),
    "sam": "SAM",
}
READ_FILE_NAME = re.compile(rf"\.({'|'.join(FORMAT_OF_SUFFIX)})(\.(gz|bgz|bz2|xz))?$", re.IGNORECASE)
FAILED_FOLDERS = {"fastq_fail", "bam_fail", "fail"}


class ReadFiles(NamedTuple):
    """`notes` tell the user what a folder holds that was left out, and why."""

    paths: list[Path]
    notes: list[str]


def format_by_name(path: Path) -> str | None:
    match = READ_FILE_NAME.search(path.name)
    return FORMAT_OF_SUFFIX[match[1].lower()] if match else None


def find_read_files(paths: Paths) -> ReadFiles:
    """Each file once, in the order given, with a folder's files in the order of their names."""
    files: dict[Path, Path] = {}
    notes: list[str] = []
    for path in as_paths(paths):
        if path != STANDARD_STREAM and not path.exists():
            raise DataError(f"{path}: no such file or folder")
        for file in _search(path, notes) if path != STANDARD_STREAM and path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return ReadFiles(list(files.values()), notes)


def _search(folder: Path, notes: list[str]) -> list[Path]:
    found = list(filter(format_by_name, files_under(folder)))
    if not found:
        raise DataError(f"{folder}: holds no FASTQ, FASTA or BAM files")
    for reason, is_left_out in (
        ("that failed the basecaller's filter", lambda file: FAILED_FOLDERS & set(file.relative_to(folder).parts)),
        ("of FASTQ whose reads are also there as BAM", _has_bam_twin),
        ("of FASTA, taken to be references", lambda file: format_by_name(file) == "FASTA"),
    ):
        kept = [file for file in found if not is_left_out(file)]
        if 0 < len(kept) < len(found):
            notes.append(f"{folder}: left out {len(found) - len(kept):,} file(s) {reason}; name them to include them")
            found = kept
    return found


def _has_bam_twin(file: Path) -> bool:
    """MinKNOW writes each batch under one name to fastq_pass and to bam_pass. Only the BAM has every tag."""
    folder = Path(*(re.sub("^fastq_(pass|fail)$", r"bam_\1", part) for part in file.parent.parts))
    twin = folder / READ_FILE_NAME.sub(".bam", file.name)
    return format_by_name(file) == "FASTQ" and folder != file.parent and twin.is_file()
