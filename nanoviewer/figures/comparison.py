"""Real and simulated signal on one overlay of bases, as plain data. x counts bases along the read, 5' to 3'."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nanoviewer.figures.envelope import Envelope
from nanoviewer.figures.squiggle import LEVEL_PIXELS, SquiggleFigure, View
from nanoviewer.simulate.comparison import Comparison
from nanoviewer.simulate.sequences import KMERS, centred_kmers, decode_bases
from nanoviewer.simulate.traces import median_and_mad

Line = tuple[np.ndarray, np.ndarray]
ROW_MADS = 7.0  # The height that one trace needs.
_BY_SAMPLE, _BY_BASE = View(), View(by_base=True)


class ComparisonFrame(NamedTuple):
    """What is in view. `traces` starts with the read's own. `letters` is empty when zoomed far out."""

    traces: list[Line]
    residual: Line
    difference: Line
    edges: np.ndarray
    letters: str


class ComparisonFigure:
    """`names` says what the read's own trace is, and what the draws are."""

    def __init__(self, read: SquiggleFigure, comparison: Comparison, names: tuple[str, str]) -> None:
        assert read.squiggle.alignment, "only an aligned read can be simulated"
        self.read, self.comparison, self.names = read, comparison, names
        self.median_pa, mad_pa = median_and_mad(comparison.trace.signal_pa)
        self.row_pa = ROW_MADS * mad_pa
        self._first_sample = read.squiggle.alignment.boundaries[0]
        self._traces = [Envelope(signal) for signal in (comparison.trace.signal_pa, *comparison.draws)]
        self._tracks = [Envelope(np.nan_to_num(each)) for each in (comparison.residual_pa, comparison.difference_pa)]
        self._kmers = centred_kmers(comparison.bases)
        self.sequence = decode_bases(comparison.bases).replace("T", "U" if read.is_turned else "T")

    def frame(self, start: float, end: float, pixels: int, stacked: bool) -> ComparisonFrame:
        """Stacked, each draw lies a row below the trace before it."""
        read, ends = self.read, np.array([start, end])
        first_sample, end_sample = np.sort(read.from_read(ends, _BY_SAMPLE)) - self._first_sample
        traces = []
        for row, envelope in enumerate(self._traces):
            samples, signal_pa = envelope.points(first_sample, end_sample, pixels)
            traces.append(
                (read.to_read(samples + self._first_sample, _BY_SAMPLE), signal_pa - stacked * row * self.row_pa)
            )
        first, last = self.bases_between(start, end)
        residual, difference = (
            (read.to_read(bases, _BY_BASE), values)
            for bases, values in (track.points(first, last, pixels) for track in self._tracks)
        )
        last = last if (last - first) * LEVEL_PIXELS <= pixels else first
        edges = read.to_read(np.arange(first, last + 1), _BY_BASE)
        return ComparisonFrame(traces, residual, difference, edges, self.sequence[first:last])

    def row_labels(self) -> list[tuple[float, str]]:
        """The height and name of each row of a stack."""
        names = [self.names[0], *(f"draw {number}" for number in range(1, len(self._traces)))]
        return [(self.median_pa - row * self.row_pa, name) for row, name in enumerate(names)]

    def bases_between(self, start: float, end: float) -> tuple[int, int]:
        first, last = np.sort(self.read.from_read(np.array([start, end]), _BY_BASE))
        return int(first), int(np.ceil(last))

    def base_at(self, x: float) -> int:
        return min(int(self.read.from_read(np.array(x), _BY_BASE)), len(self.sequence) - 1)

    def span_of(self, base: int) -> list[float]:
        return sorted(self.read.to_read(np.array([base, base + 1]), _BY_BASE).tolist())

    def kmer_at(self, base: int) -> int | None:
        return int(self._kmers[base]) if self._kmers[base] < KMERS else None

    def describe(self, base: int) -> str:
        residual_pa, around = self.comparison.residual_pa[base], self.sequence[max(base - 2, 0) : base + 3]
        place = (
            f"{self.sequence[base]} in {around[:: -1 if self.read.is_turned else 1]}, base {self.span_of(base)[0]:,.0f}"
        )
        if np.isnan(residual_pa):
            return f"{place}: no samples"
        return (
            f"{place}: {self.names[0]} less {self.names[1]} {residual_pa:+.1f} pA; nearby bases differ by"
            f" {self.comparison.difference_pa[base]:.1f} pA, and by chance {self.comparison.chance_pa:.1f}"
        )

    def rows(self, start: float, end: float) -> Iterator[Iterable[object]]:
        """The header, then the values of each base in view."""
        comparison = self.comparison
        yield "position", "base", "dwell", "residual_pa", "difference_pa"
        bases = np.arange(*self.bases_between(start, end))[:: -1 if self.read.is_turned else 1]
        for base, place in zip(bases, self.read.to_read(bases + self.read.is_turned, _BY_BASE), strict=True):
            values_pa = f"{comparison.residual_pa[base]:.2f}", f"{comparison.difference_pa[base]:.2f}"
            yield f"{place:.0f}", self.sequence[base], comparison.trace.dwells[base], *values_pa
