"""Squiggles and signal pileups, drawn by matplotlib with no display."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import FuncFormatter, MaxNLocator

from nanoviewer.errors import printable
from nanoviewer.figures.signal_colours import (
    BAND_OPACITY,
    BASE_COLOURS,
    MODIFICATION_COLOUR,
    SAMPLE_COLOURS,
    SCALES,
    ColourScale,
)
from nanoviewer.figures.signal_overlay import median_line, overlay_lines
from nanoviewer.figures.squiggle import BAND_PIXELS, LETTER_PIXELS, SquiggleFigure, View
from nanoviewer.signal.pileup import Measure, SignalPileup, Stack, StrandPileup
from nanoviewer.signal.regions import Region

WIDTH_INCHES, PIXELS = 12, 1200


def draw_squiggle(read: SquiggleFigure, start: float, end: float, view: View) -> Figure:
    """The stretch from x = `start` to `end`."""
    figure = Figure((WIDTH_INCHES, 3.6), layout="constrained")
    axes = figure.subplots()
    frame = read.frame(start, end, PIXELS, view)
    draw_bases(axes, frame.edges, frame.letters, end - start)
    axes.plot(frame.x, frame.y, color="#222222", linewidth=0.6, label="Signal")
    if len(frame.expected):
        axes.hlines(frame.expected, frame.edges[:-1], frame.edges[1:], "#c24a00", linewidth=1.4, label="Expected level")
    if len(frame.modified_x):
        heights, along_x = 0.12 * frame.modified_probability, axes.get_xaxis_transform()
        axes.vlines(
            frame.modified_x, 0, heights, MODIFICATION_COLOUR, transform=along_x, label="Modification probability"
        )
    axes.set_xlim((end, start) if read.is_turned else (start, end))
    axes.margins(y=0.14)
    axes.set_ylabel(view.y_label)
    direction = ", drawn 5' to 3'" if read.is_turned else ""
    if view.by_base and read.values:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{read.to_read(x, view):,.0f}"))
        axes.set_xlabel(f"Position in the read (bases{direction})")
    else:
        rate = read.squiggle.read.sample_rate_hz
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.secondary_xaxis(-0.2, (lambda x: np.asarray(x) / rate, lambda x: np.asarray(x) * rate)).set_xlabel(
            f"Time (s{direction})"
        )
        axes.set_xlabel("Sample")
    title = "\n".join(printable(line) for line in (f"{read.squiggle.read_id}  ({read.caption})", read.warning) if line)
    axes.set_title(title, loc="left", fontsize="medium", parse_math=False)
    if len(frame.expected) or len(frame.modified_x):
        figure.legend(loc="outside lower right", ncols=3, frameon=False, fontsize="small")
    return figure


def draw_pileup(pileup: SignalPileup, shown: Region, in_pa: bool, measure: Measure, sites: Sequence[Region]) -> Figure:
    """For each strand: the reads overlaid, an image of each sample, and the KS track of two samples."""
    strands = [each for each in pileup.strands if shown.strand in (None, each.strand)]
    heights = [
        height for each in strands for height in (2.2, *[0.9] * len(each.stacks), *[0.8] * (each.ks is not None))
    ]
    figure = Figure((WIDTH_INCHES, 0.8 + sum(heights)), layout="constrained")
    all_axes = list(figure.subplots(len(heights), sharex=True, height_ratios=heights))
    unused, origin, scale = iter(all_axes), pileup.region.start, SCALES[measure]
    scale = scale._replace(limits=scale.limits_for(pileup.image_of(measure)))
    first, end = shown.start - origin, shown.end - origin
    for strand in strands:
        axes = next(unused)
        _draw_overlay(axes, strand, origin, first, end, in_pa)
        for stack in strand.stacks:
            image = _draw_image(next(unused), stack, stack.images[measure][:, first:end], shown, scale)
        if strand.ks_track is not None and strand.ks is not None:
            axes, edges = next(unused), np.arange(shown.start, shown.end + 1)
            axes.stairs(np.nan_to_num(strand.ks[first:end]), edges, fill=True, color="#cccccc")
            axes.plot(edges[:-1] + 0.5, strand.ks_track[first:end], color="#222222", linewidth=1)
            axes.set(ylim=(0, 1.05), ylabel="KS")
        marked = [site for site in sites if shown.overlaps(*site[:3]) and site.strand in (None, strand.strand)]
        if marked:
            middles = [(site.start + site.end) / 2 for site in marked]
            axes.plot(
                middles, [0.06] * len(marked), "^", color=MODIFICATION_COLOUR, transform=axes.get_xaxis_transform()
            )
    figure.colorbar(image, ax=all_axes, label=scale.label, shrink=min(1, 3 / sum(heights)), pad=0.01)
    all_axes[-1].set_xlim(shown.start, shown.end)
    all_axes[-1].xaxis.set_major_locator(MaxNLocator(8, integer=True))
    all_axes[-1].xaxis.set_major_formatter("{x:,.0f}")
    all_axes[-1].set_xlabel(f"Position on {printable(shown.contig)} (from 0)", parse_math=False)
    return figure


def _draw_overlay(axes: Axes, strand: StrandPileup, origin: int, first: int, end: int, in_pa: bool) -> None:
    if (end - first) * BAND_PIXELS <= PIXELS:
        draw_bases(axes, np.arange(origin + first, origin + end + 1), strand.letters[first:end], end - first)
    lines = []
    for stack, colour in zip(strand.stacks, SAMPLE_COLOURS, strict=False):
        x, y = overlay_lines(stack, first, end, in_pa)
        axes.plot(origin + x, y, color=colour, linewidth=0.4, alpha=0.4)
        x, y = median_line(stack, first, end, in_pa)
        lines += axes.plot(origin + x, y, color=colour, linewidth=1.4, zorder=3)
    labels = [f"{printable(stack.sample)}: {len(stack.rows):,} reads" for stack in strand.stacks]
    legend = axes.legend(lines, labels, loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set_title(f"Strand {strand.strand}", loc="left", fontsize="medium")
    axes.set_ylabel(View(normalised=not in_pa).y_label)
    axes.margins(y=0.1)


def _draw_image(axes: Axes, stack: Stack, image: np.ndarray, shown: Region, scale: ColourScale) -> AxesImage:
    _, colormap, limits = scale
    axes.set_ylabel(printable(stack.sample)[:14], fontsize="small", parse_math=False)
    axes.set(yticks=[], facecolor="#dddddd")
    rows = image if len(image) else np.full((1, 1), np.nan)
    extent = (shown.start, shown.end, len(rows), 0)
    return axes.imshow(rows, colormap, aspect="auto", interpolation="nearest", clim=limits, extent=extent)


def draw_bases(axes: Axes, edges: np.ndarray, letters: str, x_width: float) -> None:
    if not letters or len(letters) * BAND_PIXELS > PIXELS:
        return
    along_x = axes.get_xaxis_transform()
    bands = [[(left, 0), (left, 1), (right, 1), (right, 0)] for left, right in pairwise(edges)]
    colours = [BASE_COLOURS.get(letter, BASE_COLOURS["N"]) for letter in letters]
    collection = PolyCollection(bands, facecolors=colours, alpha=BAND_OPACITY, edgecolors="white", transform=along_x)
    axes.add_collection(collection, autolim=False)
    for letter, (left, right) in zip(letters, pairwise(edges), strict=True):
        if (right - left) * PIXELS >= LETTER_PIXELS * x_width:
            axes.text((left + right) / 2, 0.98, letter, transform=along_x, ha="center", va="top", size=8, clip_on=True)
