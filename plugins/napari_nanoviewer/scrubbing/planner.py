"""Keeps the plan and its totals in step with the cutoff and the edits, from cached scores."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QObject, QTimer

from nanoviewer.workflows.options.score import CutOptions
from napari_nanoviewer.worker import Worker

if TYPE_CHECKING:
    from nanoviewer.scrub.plan import Edits, Plan
    from nanoviewer.workflows.score import ScoredReads
    from napari_nanoviewer.state import State


@dataclass(frozen=True, eq=False)
class Outcome:
    """What an export would keep, under these options and edits."""

    options: CutOptions
    edits: "Edits"
    plan: "Plan"
    summary: dict[str, Any]
    histogram: dict[str, list]


def outcome_of(scored: "ScoredReads", options: CutOptions, edits: "Edits") -> Outcome:
    from nanoviewer.scrub.summary import identity_histogram, summarise

    plan = scored.plan(options, edits)
    return Outcome(options, edits, plan, summarise(scored.scores, plan), identity_histogram(scored.scores, plan))


class Planner(QObject):
    def __init__(self, state: "State", parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._state = state
        # Opening sets the scores, the options and the edits one by one, and only the last state is worth a plan.
        self._timer = QTimer(self, singleShot=True, interval=0, timeout=self._replan)
        self._worker.failed.connect(state.readout.set)
        for signal in (state.scored.changed, state.cut_options.changed, state.review.changed):
            signal.connect(self._schedule)

    def _schedule(self) -> None:
        self._timer.start()

    def _replan(self) -> None:
        scored, options, edits = self._state.scored.value, self._state.cut_options.value, self._state.review.edits
        shown = self._state.outcome.value
        is_current = shown is not None and (shown.options, shown.edits) == (options, edits)
        # A running plan is left to finish, so that a long drag of the slider still shows results on its way.
        if scored and not is_current and not self._worker.busy:
            self._worker.call(lambda: outcome_of(scored, options, edits), lambda made: self._publish(scored, made))

    def _publish(self, scored: "ScoredReads", outcome: Outcome) -> None:
        if scored is self._state.scored.value:
            self._state.outcome.set(outcome)
            self._state.table.set(self._state.table.value.with_cuts(outcome.plan.removed))
        self._replan()
