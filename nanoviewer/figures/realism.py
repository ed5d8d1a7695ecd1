"""The report on a simulator as one HTML page, with VADA's Figure 4."""

from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from nanoviewer.figures.page import STYLE, as_uri, render_page
from nanoviewer.figures.signal_colours import SAMPLE_COLOURS
from nanoviewer.simulate.realism import LEVEL_EDGES, Pair, Realism
from nanoviewer.simulate.sequences import kmer_text

COLOURS = Pair(*SAMPLE_COLOURS)
KMERS_PER_ROW = 4
WORST_LISTED = 20


def render_realism(realism: Realism, figures: Mapping[str, Any]) -> str:
    with matplotlib.rc_context(STYLE):
        charts = {"kmers": as_uri(draw_kmers(realism)), "overview": as_uri(draw_overview(realism))}
    return render_page("realism.html", figures, charts=charts, worst=list(figures["by_kmer"].items())[:WORST_LISTED])


def draw_kmers(realism: Realism) -> Figure:
    """Real and simulated current of the best k-mers, above that of the worst."""
    figure = Figure((9.4, 4), layout="constrained")
    ranked = realism.ranked_kmers
    for row, kmers in zip(figure.subplots(2, KMERS_PER_ROW), (ranked, ranked[::-1]), strict=True):
        for axes, kmer in zip(row, kmers, strict=False):
            for name, densities, colour in zip(Pair._fields, realism.level_densities, COLOURS, strict=True):
                axes.stairs(densities[kmer], LEVEL_EDGES, fill=True, alpha=0.55, color=colour, label=name)
            axes.set(title=f"{kmer_text(kmer)}: $D_{{KS}}$ {realism.ks[kmer]:.3f}", xlim=realism.level_range(kmer))
        row[0].set_ylabel("Density")
    figure.axes[0].legend(frameon=False, handlelength=1)
    figure.supxlabel("Current, in MADs from the read's median", size="medium")
    return figure


def draw_overview(realism: Realism) -> Figure:
    figure = Figure((9.4, 4.6), layout="constrained")
    (scores, signal), (dwells, dwell_lags) = figure.subplots(2, 2)
    ranked = realism.ranked_kmers
    edges = np.linspace(0, max(realism.ks[ranked].max(), realism.floor[ranked].max()), 41)
    scores.hist(realism.floor[ranked], edges, color="#9aa3ad", label="between two simulations")
    scores.hist(realism.ks[ranked], edges, histtype="step", linewidth=1.5, color=COLOURS.simulated, label="from real")
    scores.set(xlabel="$D_{KS}$", ylabel="5-mers")
    for axes, pair, first, labels in (
        (signal, realism.autocorrelation, 1, ("Lag, in samples", "Autocorrelation of the residual")),
        (dwells, realism.dwell_shares, 0, ("Dwell, in samples", "Share of bases")),
        (dwell_lags, realism.dwell_autocorrelation, 1, ("Lag, in bases", "Autocorrelation of log dwell")),
    ):
        for name, values, colour in zip(Pair._fields, pair, COLOURS, strict=True):
            axes.plot(first + np.arange(len(values)), values, ".-", color=colour, label=name)
        axes.set(xlabel=labels[0], ylabel=labels[1])
    for axes in figure.axes:
        axes.legend(frameon=False)
    return figure
