"""Writes the listed reads as they came, or their rows of the table."""

from collections.abc import Sequence
from contextlib import closing
from operator import length_hint
from pathlib import Path

import numpy as np

from nanoviewer.errors import UsageError
from nanoviewer.io.output import atomic_output, check_outputs
from nanoviewer.io.read_block import to_bytes
from nanoviewer.io.read_store import ReadStore
from nanoviewer.io.read_writer import is_gzip_name, output_format, write_blocks, write_chunks
from nanoviewer.io.reads import gather_blocks
from nanoviewer.jobs import Job, Progress
from napari_nanoviewer.browsing.read_table import ReadTable

FILE_TYPES = "Reads (*.fastq *.fastq.gz *.fasta *.fasta.gz *.bam);;Table (*.tsv)"


def export_listed(
    path: Path, table: ReadTable, rows: np.ndarray, store: ReadStore | None, inputs: Sequence[Path]
) -> Job[int]:
    """Returns the number of reads written. Reads that have only signal go only into a table."""
    check_outputs([path], inputs)
    is_table = path.suffix.lower() == ".tsv"
    wanted = (rows if is_table else rows[rows < table.scored_count]).tolist()
    remaining = iter(wanted)
    with atomic_output(path) as partial, partial.open("wb") as file:
        if is_table:
            file.write(to_bytes("\t".join(["id", *table.columns]) + "\n"))
            steps = write_chunks(file, (_line(table, row) for row in remaining), False, 1)
        elif store:
            blocks = gather_blocks(map(store.read, remaining))
            steps = write_blocks(file, blocks, output_format(path, "FASTQ"), is_gzip_name(path), 1, store.sam_header)
        else:
            raise UsageError(f"{path}: these reads have no bases; name a .tsv file to write the table")
        with closing(steps):
            for _ in steps:
                yield Progress("Writing", len(wanted) - length_hint(remaining), len(wanted), "reads")
    return len(wanted)


def _line(table: ReadTable, row: int) -> bytes:
    from nanoviewer.scrub.tables import as_cell  # Its module loads numba.

    cells = [as_cell(table.names[row]), *(table.text(key, row).replace(",", "") for key in table.columns)]
    return to_bytes("\t".join(cells) + "\n")
