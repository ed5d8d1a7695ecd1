"""The images that the signal views put on the napari canvas."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nanoviewer.figures.signal_colours import SCALES, ColourScale
from nanoviewer.figures.squiggle import SquiggleFigure
from nanoviewer.signal.pileup import Measure, PileupRow, SignalPileup, Stack, StrandPileup
from napari_nanoviewer.scene import Strip

_BASE_STRIP_WEIGHT, _KS_STRIP_WEIGHT = 0.1, 0.25


def read_strips(figure: SquiggleFigure) -> list[Strip]:
    """Level, dwell and residual of each base, along the read as it was basecalled."""
    values = figure.values
    if not values:
        return []
    images = {"level": values.levels, "dwell": values.alignment.dwells}
    if values.expected is not None:
        images["residual"] = values.residuals_pa / values.scaling.scale

    return [base_strip(figure, SCALES[measure], image, figure.describe_base) for measure, image in images.items()]


def base_strip(figure: SquiggleFigure, scale: ColourScale, values: np.ndarray, describe: Callable[[int], str]) -> Strip:
    """One value for each base. `values` and `describe` count the bases in pore order."""
    direction = -1 if figure.is_turned else 1
    bases = range(figure.base_count)[::direction]
    return Strip(
        scale.label,
        values[None, ::direction].astype(np.float32),
        edges=figure.read_edges,
        colormap=scale.colormap,
        limits=scale.limits_for(values),
        weight=_BASE_STRIP_WEIGHT,
        describe=lambda _row, column: describe(bases[column]),
    )


def pileup_strips(pileup: SignalPileup, measure: Measure, open_read: Callable[[PileupRow], object]) -> list[Strip]:
    """For each strand, an image of reads by positions for each sample, and their KS track."""
    strips, scale, start = [], SCALES[measure], pileup.region.start
    limits = scale.limits_for(pileup.image_of(measure))
    for strand in pileup.strands:
        for label, stack in zip("AB", strand.stacks, strict=False):
            if stack.rows:
                strips.append(
                    Strip(
                        f"Reads {strand.strand}" + (f", sample {label}" if strand.ks is not None else ""),
                        stack.images[measure],
                        start,
                        colormap=scale.colormap,
                        limits=limits,
                        describe=partial(_describe_cell, pileup, strand, stack),
                        clicked=lambda row, _column, rows=stack.rows: open_read(rows[row]),  # type: ignore[misc]
                    )
                )
        if strand.ks_track is not None:
            strips.append(
                Strip(
                    f"KS {strand.strand}",
                    strand.ks_track[None].astype(np.float32),
                    start,
                    colormap="magma",
                    weight=_KS_STRIP_WEIGHT,
                    describe=lambda _row, column, strand=strand: describe_position(pileup, strand, column),  # type: ignore[misc]
                )
            )
    return strips


def describe_position(pileup: SignalPileup, strand: StrandPileup, column: int) -> str:
    parts = [_place(pileup, strand, column)]
    for stack in strand.stacks:
        median = f", median level {stack.median_level[column]:.2f}" if stack.depth[column] else ""
        parts.append(f"{stack.sample}: {stack.depth[column]:,} reads{median}")
    if strand.ks is not None and strand.ks_track is not None and np.isfinite(strand.ks[column]):
        parts.append(f"KS {strand.ks[column]:.2f}, smoothed {strand.ks_track[column]:.2f}")
    return "  |  ".join(parts)


def _describe_cell(pileup: SignalPileup, strand: StrandPileup, stack: Stack, row: int, column: int) -> str:
    read = stack.rows[row]
    level, dwell = read.values["level"][column], read.values["dwell"][column]
    measured = f"level {level:.2f}, {read.scaling.to_current(level):.1f} pA, dwell {dwell:.0f}"
    value = f"{stack.sample}: {read.read_id}, {measured if dwell > 0 else 'no samples'}"
    return f"{_place(pileup, strand, column)}  |  {value}  |  click to open"


def _place(pileup: SignalPileup, strand: StrandPileup, column: int) -> str:
    return f"{pileup.region.contig}:{pileup.region.start + column:,} ({strand.strand}) {strand.letters[column]}"
