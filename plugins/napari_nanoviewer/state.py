"""What the panels share. They talk to each other only through this, and it needs no Qt."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from psygnal import Signal

from nanoviewer.io.workbench_file import SavedInput
from nanoviewer.workflows.options.score import CutOptions, ScoreOptions
from napari_nanoviewer.browsing.read_table import ReadTable
from napari_nanoviewer.observable import Value
from napari_nanoviewer.scene import Scene
from napari_nanoviewer.scrubbing.review import Review
from napari_nanoviewer.theme import Colours, colours_of

if TYPE_CHECKING:
    from nanoviewer.signal.squiggle import Squiggle
    from nanoviewer.workflows.score import ScoredReads
    from nanoviewer.workflows.signal_library import SignalLibrary
    from napari_nanoviewer.scrubbing.planner import Outcome

HISTORY_LENGTH = 200


@dataclass(frozen=True)
class Selection:
    """A read. Names can repeat, so `row` gives its place in the read table where that is known."""

    name: str
    row: int | None = None
    focus: tuple[float, float] | None = None  # The bases to show, if not the whole read.


class State:
    scoring_requested = Signal()
    region_requested = Signal(str)

    def __init__(self, theme: str = "dark") -> None:
        # What is open.
        self.sources: tuple[SavedInput, ...] = ()  # With their roles, and fingerprints from when they were opened.
        self.notes: Value[tuple[str, ...]] = Value(())  # What was left out on opening, and why.
        self.inputs: Value[tuple[Path, ...]] = Value(())
        self.reference: Value[Path | None] = Value(None)
        self.signal: Value[SignalLibrary | None] = Value(None)
        self.scored: Value[ScoredReads | None] = Value(None)
        self.simulator_model: Value[Path | None] = Value(None)

        # How it is scrubbed. `score_options` made the scores, and `next_score_options` will make the next ones.
        self.score_options: Value[ScoreOptions | None] = Value(None)
        self.next_score_options: Value[ScoreOptions] = Value(ScoreOptions(reads=()))
        self.cut_options: Value[CutOptions] = Value(CutOptions())
        self.review = Review()
        self.outcome: Value[Outcome | None] = Value(None)

        # Which reads are listed.
        self.table: Value[ReadTable] = Value(ReadTable())
        self.query: Value[str] = Value("")
        self.lasso: Value[np.ndarray | None] = Value(None)
        self.listed: Value[np.ndarray] = Value(np.empty(0, int))

        # What is in view.
        self.selected: Value[Selection | None] = Value(None)
        self.squiggle: Value[Squiggle | None] = Value(None)
        self.kmer: Value[int | None] = Value(None)  # The clicked 5-mer.
        self.read_scene = Scene(["pileup", "signal", "simulated"])
        self.span = self.read_scene.span  # In bases of the selected read, as basecalled.
        self.view: Value[str] = Value("")  # The title of the view in front.
        self.readout: Value[str] = Value("")  # What is under the mouse.
        self.colours: Value[Colours] = Value(colours_of(theme))
        self.earlier: list[Selection] = []
        self.later: list[Selection] = []

    @property
    def open_files(self) -> list[Path]:
        """What no output may replace: the inputs, and the files that were found in their folders."""
        scored, library = self.scored.value, self.signal.value
        reads = [Path(each.path) for each in scored.store.sources] if scored else []
        return [*self.inputs.value, *reads, *(library.paths if library else ())]

    @property
    def scored_row(self) -> int | None:
        """The selected read's number among the scored reads, if it is one of them."""
        row = self.selected.value.row if self.selected.value else None
        return row if row is not None and row < self.table.value.scored_count else None

    @property
    def cutoff(self) -> float:
        """The identity that the user chose, or else the one below which this run's segments are junk."""
        chosen, scored = self.cut_options.value.cutoff, self.scored.value
        return chosen if chosen is not None else scored.scores.auto_cutoff if scored else 0.0

    def select(self, name: str, row: int | None = None, focus: tuple[float, float] | None = None) -> None:
        """Go to a read, as a browser follows a link."""
        self.later.clear()
        self._go(Selection(name, self.table.value.row_of(name) if row is None else row, focus), self.earlier)

    def go_back(self) -> None:
        if self.earlier:
            self._go(self.earlier.pop(), self.later)

    def go_forward(self) -> None:
        if self.later:
            self._go(self.later.pop(), self.earlier)

    def clear_selection(self) -> None:
        self.earlier.clear()
        self.later.clear()
        self.selected.set(None)

    def _go(self, selection: Selection, history: list[Selection]) -> None:
        if left := self.selected.value:
            history.append(Selection(left.name, left.row, (self.span.start, self.span.end)))
            del history[:-HISTORY_LENGTH]
        if selection.row is not None and (length := self.table.value.number("length", selection.row)) >= 0:
            self.span.reset(0, length)
            self.span.set(*selection.focus or self.span.limits)
        self.readout.set("")
        self.selected.set(selection)
