"""The selected read's pileup on the canvas, with its legend, read-out and links to the overlapping reads."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from qtpy.QtCore import QObject

from napari_nanoviewer.scene import Strip
from napari_nanoviewer.state import State
from napari_nanoviewer.worker import Worker

if TYPE_CHECKING:
    from nanoviewer.pileup.image import Pileup
    from nanoviewer.workflows.score import ScoredReads

LAYER_NAME = "Pileup"
LEGEND = (
    ("#ff601e", "minimizer shared"),
    ("#46601e", "not shared"),
    ("#000000", "no overlap"),
    ("#ffd21e", "higher quality"),
    ("#ff60ff", "longer gap"),
)


class PileupStrip(QObject):
    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._state = state
        self._worker.failed.connect(self._report)
        state.selected.changed.connect(self._load)

    def _load(self) -> None:
        scored, row = self._state.scored.value, self._state.scored_row
        if scored is None or row is None:
            self._worker.abandon()
            self._show([])
        else:
            self._worker.call(lambda: [self._strip(scored, row)], self._show)

    def _show(self, strips: list[Strip]) -> None:
        self._state.read_scene.set_strips("pileup", strips)

    def _report(self, message: str) -> None:
        self._show([])
        self._state.readout.set(message)

    def _strip(self, scored: "ScoredReads", row: int) -> Strip:
        pileup, sequence = scored.pileup(row), scored.store.read(row).sequence
        # The last minimizer's column ends with its k-mer.
        edges = np.append(pileup.positions, pileup.positions[-1:] + pileup.kmer_length)
        describe = partial(_describe, scored, pileup, sequence)
        clicked = partial(self._follow, scored, pileup)
        return Strip(LAYER_NAME, pileup.image, edges=edges, legend=LEGEND, describe=describe, clicked=clicked)

    def _follow(self, scored: "ScoredReads", pileup: "Pileup", row: int, column: int) -> None:
        """Go to the read in this row, at the matching base and the same zoom."""
        read, position = int(pileup.row_reads[row]), int(pileup.partner_positions[row, column])
        if row and read >= 0 and position >= 0:
            span = self._state.span
            is_zoomed = (span.start, span.end) != span.limits
            focus = (position - span.width / 2, position + span.width / 2) if is_zoomed else None
            self._state.select(scored.store.name(read), read, focus)


def _describe(scored: "ScoredReads", pileup: "Pileup", sequence: str, row: int, column: int) -> str:
    from nanoviewer.pileup.image import HELD

    position = int(pileup.positions[column])
    place = f"Base {position:,} · minimizer {sequence[position : position + pileup.kmer_length]}"
    read, partner_position = int(pileup.row_reads[row]), pileup.partner_positions[row, column]
    if row == 0:
        return f"{place} · this read"
    if read < 0 or partner_position < 0:
        return f"{place} · no overlap"
    verdict = "shared with" if pileup.image[row, column, 0] == HELD else "not in"
    strand = "opposite" if pileup.row_reversed[row] else "same"
    return (
        f"{place} · {verdict} {scored.store.name(read)} (base {partner_position:,}, {strand} strand); click to go there"
    )
