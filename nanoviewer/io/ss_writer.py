"""Alignments as PAF rows and SAM records with an `ss` tag.

Each step is one base, with the samples that it dominates, so other tools need no base shift.
The `sq` tag holds the bases, so a row can be read without its basecalls or its reference.
"""

import re
from collections.abc import Generator, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pysam

from nanoviewer import __version__
from nanoviewer.errors import DataError
from nanoviewer.io.bam_reads import ALIGNMENT_TAGS
from nanoviewer.io.basecalls import Basecall
from nanoviewer.io.mapping import spread_over
from nanoviewer.io.sequences import COMPLEMENT, plain_bases, reverse_complement
from nanoviewer.io.signal_records import Placement, SignalAlignment

_OWN_TAGS = ("sq:Z", "fs:f", "sc:f", "sh:f", "pi:Z")
_STEP_OF_DWELL = np.array(["D", *(f"{dwell}," for dwell in range(1, 512))], object)


def paf_row(
    alignment: SignalAlignment, signal_length: int, target_length: int | None = None, extra_tags: Sequence[str] = ()
) -> str:
    """One line. The target is the reference if every base has a place there, and otherwise the read itself."""
    target, is_reverse, positions = _target(alignment)
    first_sample, end_sample, first, last = _extent(alignment, positions)
    columns = [
        *(alignment.read_id, signal_length, first_sample, end_sample, "-" if is_reverse else "+"),
        *(target, target_length or max(first, last), first, last),
        *(np.count_nonzero(alignment.dwells), abs(last - first), 255),
    ]
    return "\t".join([*map(str, columns), *extra_tags, *_tags(alignment, positions, is_reverse)]) + "\n"


def sam_record(alignment: SignalAlignment, basecall: Basecall, extra_tags: Sequence[str] = ()) -> str:
    """The basecall's own record with `si` and `ss` added. It is mapped only if the alignment is to the reference."""
    target, is_reverse, positions = _target(alignment)
    sequence, quality = plain_bases(basecall.read.sequence).tobytes(), basecall.read.quality or "*"
    tags = [tag for tag in basecall.tags.as_sam() if not tag.startswith(ALIGNMENT_TAGS + _OWN_TAGS)]
    place: list[object] = [int(pysam.FUNMAP), "*", 0, 0, "*"]
    if target != alignment.read_id and (mapping := basecall.mapping):
        cigar = "".join(f"{size}{'MIDNSHP=X'[kind]}" for kind, size in mapping.cigar)
        place = [pysam.FREVERSE * is_reverse, target, mapping.start + 1, mapping.quality, cigar]
        tags += [f"MD:Z:{mapping.md}"] if mapping.md else []
    if is_reverse:
        sequence, quality = reverse_complement(sequence), quality[::-1]
    tags += [*extra_tags, "si:Z:" + ",".join(map(str, _extent(alignment, positions)))]
    columns = [alignment.read_id, *place, "*", 0, 0, sequence.decode(), quality]
    return "\t".join([*map(str, columns), *tags, *_tags(alignment, positions, is_reverse)])


def sam_header(contig_lengths: Mapping[str, int], read_group_lines: Sequence[str]) -> str:
    contigs = [f"@SQ\tSN:{name}\tLN:{length}" for name, length in contig_lengths.items() if length]
    program = f"@PG\tID:nanoviewer\tPN:nanoviewer\tVN:{__version__}"
    return "\n".join(["@HD\tVN:1.6\tSO:unsorted", *contigs, *read_group_lines, program, ""])


def write_bam(path: Path, header_text: str, records: Iterable[str], threads: int) -> Generator[None, None, None]:
    """Write SAM records, pausing after each. An empty text is no record."""
    pysam.set_verbosity(0)  # htslib would print its own account of each error.
    header = pysam.AlignmentHeader.from_text(header_text)
    with pysam.AlignmentFile(str(path), "wb", header=header, threads=threads) as bam:
        for text in records:
            try:
                if text:
                    bam.write(pysam.AlignedSegment.fromstring(text, header))
            except ValueError as error:
                raise DataError(f"read {text.split()[0][:80]} has a name or a tag that BAM cannot hold") from error
            yield


def _target(alignment: SignalAlignment) -> Placement:
    if alignment.placement and alignment.is_on_reference:
        return alignment.placement
    positions = alignment.read_positions
    if positions is None:
        positions = np.arange(len(alignment.sequence))[:: -1 if alignment.is_rna else 1]
    return Placement(alignment.read_id, False, positions)


def _extent(alignment: SignalAlignment, positions: np.ndarray) -> tuple[int, int, int, int]:
    first, last = (int(positions.min()), int(positions.max()) + 1)[:: -1 if alignment.is_rna else 1]
    return int(alignment.boundaries[0]), int(alignment.boundaries[-1]), first, last


def _tags(alignment: SignalAlignment, positions: np.ndarray, is_reverse: bool) -> list[str]:
    dwells = alignment.dwells
    steps = _STEP_OF_DWELL.take(dwells, mode="clip").tolist()
    for base in np.flatnonzero(dwells >= len(_STEP_OF_DWELL)):
        steps[base] = f"{dwells[base]},"
    if alignment.skipped is not None:
        for base in np.flatnonzero(alignment.skipped):
            steps[base] += f"{alignment.skipped[base]}I"
    introns = np.abs(np.diff(positions)) - 1
    for base in np.flatnonzero(introns):
        steps[base] += "D" * introns[base]
    walk = "".join(steps)
    letters = alignment.sequence.encode()
    forward = np.frombuffer(letters.translate(COMPLEMENT) if is_reverse else letters, np.uint8)
    return [
        *([f"pi:Z:{alignment.parent_id}"] if alignment.parent_id else []),
        *([f"fs:f:{alignment.fit_score:.4f}"] if alignment.fit_score is not None else []),
        f"sq:Z:{spread_over(positions, forward).sequence}",
        "ss:Z:" + (re.sub("D+", lambda run: f"{len(run[0])}D", walk) if "D" in walk else walk),
    ]
