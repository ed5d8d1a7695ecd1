"""A real read, or a typed sequence, beside its simulations."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nanoviewer.chemistry import is_rna
from nanoviewer.errors import DataError
from nanoviewer.figures.comparison import ComparisonFigure
from nanoviewer.figures.squiggle import SquiggleFigure
from nanoviewer.io.signal_records import SignalAlignment
from nanoviewer.jobs import Job
from nanoviewer.signal.squiggle import Squiggle
from nanoviewer.simulate.comparison import compare
from nanoviewer.simulate.models import SHIPPED_CHEMISTRIES, is_shipped, load_simulator
from nanoviewer.simulate.sequences import check_bases, decode_bases, encode_bases
from nanoviewer.simulate.simulator import Simulator
from nanoviewer.simulate.traces import Trace
from nanoviewer.workflows.real_traces import simulator_for
from nanoviewer.workflows.signal_library import SignalLibrary

MOST_TYPED_BASES = 100_000


class Subject(NamedTuple):
    """What is compared with its simulations, ready for any number of changes and draws."""

    read: SquiggleFigure
    trace: Trace
    simulator: Simulator
    names: tuple[str, str]

    def compare(self, changes: Mapping[int, int], draws: int, seed: int) -> Job[ComparisonFigure]:
        comparison = yield from compare(self.simulator, self.trace, changes, draws, seed)
        return ComparisonFigure(self.read, comparison, self.names)


def real_subject(library: SignalLibrary, squiggle: Squiggle, model: Path | None) -> Subject:
    simulator = simulator_for(squiggle.read, model)
    if squiggle.alignment and squiggle.alignment.is_from_basecaller and squiggle.model:
        # A read that fits its calls badly is the one most worth seeing, so none is rejected.
        squiggle = library.open(squiggle.read_id, "basecalls", min_fit=0)
    if not squiggle.alignment or not squiggle.alignment.dwells.any():
        raise DataError(f"this read cannot be simulated: {squiggle.problem or 'none of its bases holds samples'}")
    trace = Trace.of(squiggle.read, squiggle.alignment)
    return Subject(SquiggleFigure(squiggle), trace, simulator, ("real", "simulated"))


def typed_subject(text: str, model: Path | None, chemistry: str | None, seed: int) -> Subject:
    """`text` may be pasted from a FASTA or GenBank file. The first draw of `compare` repeats this subject's noise."""
    lines = (line for line in text.splitlines() if not line.lstrip().startswith(">"))
    sequence = "".join(letter for line in lines for letter in line if not (letter.isspace() or letter.isdigit()))
    if not 0 < len(sequence) <= MOST_TYPED_BASES:
        raise DataError(f"type from 1 to {MOST_TYPED_BASES:,} bases, not {len(sequence):,}")
    check_bases(sequence)
    simulator = load_simulator(model, chemistry if is_shipped(model) and chemistry in SHIPPED_CHEMISTRIES else None)
    instrument, rng = simulator.pore.instrument, np.random.default_rng(seed)
    rna = is_rna(instrument.chemistry)
    bases = encode_bases(sequence[:: -1 if rna else 1], rng)
    dwells = simulator.pore.dwells.draw(bases, 0.0, rng)
    name = f"Typed sequence, {instrument}"
    trace = replace(simulator.simulate(bases, np.random.default_rng([seed, 0]), dwells), read_id=name)
    squiggle = Squiggle(
        name,
        instrument.record(name, trace.signal_pa),
        (0, len(trace.signal_pa)),
        SignalAlignment(name, decode_bases(bases), trace.boundaries, is_rna=rna),
    )
    return Subject(SquiggleFigure(squiggle), trace, simulator, ("typed", "simulated"))
