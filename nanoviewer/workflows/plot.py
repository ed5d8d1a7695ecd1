"""Draw the read or the region that `nanoviewer plot` asks for."""

from contextlib import ExitStack
from typing import cast

import numpy as np

from nanoviewer.errors import DataError, UsageError
from nanoviewer.figures.squiggle import SquiggleFigure, View
from nanoviewer.io.file_kinds import is_signal_file
from nanoviewer.io.output import check_outputs
from nanoviewer.jobs import Job
from nanoviewer.signal.pileup import Measure
from nanoviewer.signal.regions import Region, parse_region, read_bed
from nanoviewer.workflows.figure_export import export_pileup, export_read
from nanoviewer.workflows.options.plot import ALIGNMENT_MODES, PlotOptions
from nanoviewer.workflows.signal_library import SignalLibrary, opening_library
from nanoviewer.workflows.signal_pileup import Sample, piling_up


def plot(options: PlotOptions) -> Job[list[str]]:
    """Returns notes on what was left out."""
    check_outputs(options.paths("output"), options.paths("input"))
    region = parse_region(options.region) if options.region else None
    sites = read_bed(options.sites) if options.sites else []
    with ExitStack() as stack:
        samples = []
        for paths in filter(None, (options.files, options.compare)):
            library = yield from opening_library(paths, options.reference, options.chemistry, options.levels)
            stack.enter_context(library)
            check_outputs([options.output], library.paths)
            named = next((path for path in paths if is_signal_file(path)), paths[0]).resolve()
            samples.append(Sample(named.stem if named.is_file() else named.name, library, library.read_ids))
        if len({sample.name for sample in samples}) < len(samples):
            samples = [sample._replace(name=f"{number}: {sample.name}") for number, sample in enumerate(samples, 1)]
        notes = [note for sample in samples for note in sample.library.notes]
        if options.read or not region:
            return notes + (yield from _plot_read(samples[0].library, region, options))
        pileup = yield from piling_up(samples, region, options.max_reads, options.threads)
        measure = cast(Measure, options.image)
        yield from export_pileup(options.output, pileup, region, options.units == "pa", measure, sites)
        return notes + pileup.notes


def _plot_read(library: SignalLibrary, region: Region | None, options: PlotOptions) -> Job[list[str]]:
    names = library.find(options.read or "")
    if not names:
        raise DataError(f"read {options.read} is not in the signal files")
    if len(set(map(library.signal_id_of, names))) > 1:
        raise UsageError(f"{len(names):,} reads start with {options.read}; give more of the id")
    name = names[0]
    notes = [f"drew {name}; the same signal also holds {', '.join(names[1:])}"] if names[1:] else []
    figure = SquiggleFigure(library.open(name, ALIGNMENT_MODES[options.alignment]))
    view = View(options.axis == "base", options.units == "normalised")
    start, end = figure.limits(view)
    if (region or options.bases) and not figure.values:
        raise DataError(f"read {name} has no bases to choose from: {figure.squiggle.problem}")
    if region:
        bases = figure.find_region(region)
        if not bases:
            raise DataError(f"read {name} does not lie in {region}")
        start, end = figure.from_bases(np.array(bases), view)
    elif options.bases:
        start, end = sorted(figure.from_read(np.array(_parse_bases(options.bases)), view))
        if start == end:
            raise DataError(f"read {name} has signal for bases {figure.read_edges[0]}-{figure.read_edges[-1]} only")
    yield from export_read(options.output, figure, start, end, view)
    return notes + ([figure.warning] if figure.warning else [])


def _parse_bases(text: str) -> tuple[int, int]:
    try:
        return parse_region(f"read:{text}")[1:3]
    except UsageError as error:
        raise UsageError(f"--bases: {text!r} is not a range such as 100-200") from error
