"""What a signal view shows, written as a figure or, if the name ends in .tsv, as the table behind it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nanoviewer.figures.figure_file import save_figure
from nanoviewer.figures.signal_tables import pileup_rows, read_rows
from nanoviewer.figures.squiggle import SquiggleFigure, View
from nanoviewer.io.output import atomic_output
from nanoviewer.jobs import Job, Progress
from nanoviewer.signal.pileup import Measure, SignalPileup
from nanoviewer.signal.regions import Region

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from nanoviewer.figures.comparison import ComparisonFigure

_ROWS_PER_STEP = 1000


def export_read(path: Path, figure: SquiggleFigure, start: float, end: float, view: View) -> Job[Path]:
    """The stretch from x = `start` to `end`."""

    def draw() -> "Figure":
        from nanoviewer.figures.signal_drawing import draw_squiggle

        return draw_squiggle(figure, start, end, view)

    return _export(path, read_rows(figure, *figure.bases_between(start, end, view)), draw)


def export_pileup(
    path: Path, pileup: SignalPileup, shown: Region, in_pa: bool, measure: Measure, sites: Sequence[Region]
) -> Job[Path]:
    def draw() -> "Figure":
        from nanoviewer.figures.signal_drawing import draw_pileup

        return draw_pileup(pileup, shown, in_pa, measure, sites)

    return _export(path, pileup_rows(pileup, shown), draw)


def export_comparison(shown: "ComparisonFigure", start: float, end: float, stacked: bool, path: Path) -> Job[Path]:
    def draw() -> "Figure":
        from nanoviewer.figures.comparison_drawing import draw_comparison

        return draw_comparison(shown, start, end, stacked)

    return _export(path, shown.rows(start, end), draw)


def _export(path: Path, rows: Iterable[Iterable[object]], draw: Callable[[], "Figure"]) -> Job[Path]:
    """Only `draw` loads matplotlib, which is slow."""
    if path.suffix.lower() != ".tsv":
        yield Progress("Drawing")
        save_figure(draw(), path)
        return path
    with atomic_output(path) as partial, partial.open("w", encoding="utf-8", errors="surrogateescape") as file:
        for done, row in enumerate(rows):
            if done % _ROWS_PER_STEP == 0:
                yield Progress("Writing", done, None, "rows")
            file.write("\t".join(map(str, row)) + "\n")
    return path
