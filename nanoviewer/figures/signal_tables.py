"""The numbers behind the signal figures, as tab-separated rows. A missing value is an empty cell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from nanoviewer.errors import DataError
from nanoviewer.figures.squiggle import SquiggleFigure
from nanoviewer.scrub.tables import as_cell
from nanoviewer.signal.pileup import SignalPileup
from nanoviewer.signal.regions import Region

READ_COLUMNS = (
    *("read_id", "read_position", "base", "kmer", "contig", "position", "strand", "start_sample", "end_sample"),
    *("dwell", "mean_pa", "sd_pa", "expected_pa", "level", "quality", "modifications"),
)
PILEUP_COLUMNS = (
    *("contig", "position", "strand", "base", "sample", "read_id"),
    *("mean_pa", "level", "residual", "dwell", "ks", "ks_track"),
)


def read_rows(figure: SquiggleFigure, first: int, end: int) -> Iterator[Iterable[object]]:
    """The header, then bases `first` to `end` in the order that they passed the pore."""
    values, squiggle = figure.values, figure.squiggle
    if not values:
        raise DataError(f"read {squiggle.read_id} has no per-base values: {squiggle.problem}")
    alignment = values.alignment
    placement, starts, ends, levels = alignment.placement, alignment.starts, alignment.ends, values.levels
    expected_pa = levels * np.nan if values.expected is None else values.scaling.to_current(values.expected)
    calls = defaultdict(list)
    for code, bases, probabilities in alignment.modifications:
        for base, probability in zip(bases.tolist(), probabilities.tolist(), strict=True):
            calls[base].append(f"{code}={probability:.3f}")
    name = as_cell(squiggle.read_id)
    yield READ_COLUMNS
    for base in range(first, end):
        read_position = -1 if alignment.read_positions is None else alignment.read_positions[base]
        place: tuple[object, ...] = ("", "", "")
        if placement and placement.positions[base] >= 0:
            place = as_cell(placement.contig), placement.positions[base], "-" if placement.is_reverse else "+"
        samples = squiggle.read.to_pa(squiggle.read.counts[starts[base] : ends[base]])
        numbers = values.mean_pa[base], samples.std() if len(samples) else np.nan, expected_pa[base], levels[base]
        yield (
            *(name, read_position if read_position >= 0 else "", values.letters(base, base + 1), values.kmer(base)),
            *(*place, starts[base], ends[base], len(samples), *map(_decimal, numbers)),
            alignment.quality[base] if alignment.quality is not None and read_position >= 0 else "",
            ";".join(calls.get(base, ())),
        )


def pileup_rows(pileup: SignalPileup, shown: Region) -> Iterator[Iterable[object]]:
    """The header, then a row for each read at each position where it has samples."""
    yield PILEUP_COLUMNS
    origin, contig = pileup.region.start, as_cell(shown.contig)
    for strand in (each for each in pileup.strands if shown.strand in (None, each.strand)):
        for column in range(shown.start - origin, shown.end - origin):
            place = contig, origin + column, strand.strand, strand.letters[column]
            tracks = ["" if track is None else _decimal(track[column]) for track in (strand.ks, strand.ks_track)]
            for stack in strand.stacks:
                for row in stack.rows:
                    level, residual, dwell = (values[column] for values in row.values.values())
                    if dwell > 0:
                        numbers = map(_decimal, (row.scaling.to_current(level), level, residual))
                        yield *place, as_cell(stack.sample), as_cell(row.read_id), *numbers, int(dwell), *tracks


def _decimal(value: float | np.ndarray) -> str:
    return f"{value:.3f}" if value == value else ""
