"""The identity track, and the buttons that step through the cuts and overrule them."""

from qtpy.QtWidgets import QWidget

from napari_nanoviewer.scrubbing.identity_track import IdentityTrack
from napari_nanoviewer.scrubbing.review import reason_text
from napari_nanoviewer.scrubbing.reviewer import Reviewer
from napari_nanoviewer.state import State
from napari_nanoviewer.widgets.controls import button, fill, plain_label, row


class ReviewPanel(QWidget):
    """`keys` maps each shortcut to its button."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.reviewer = reviewer = Reviewer(state)
        self.track = IdentityTrack(state, reviewer)
        commands = {
            "P": ("◂ Cut", "Go to the previous cut", lambda: reviewer.step(-1)),
            "N": ("Cut ▸", "Go to the next cut, on through the listed reads", lambda: reviewer.step(1)),
            "A": ("Accept", "Fix this read's cuts as they are, whatever the cutoff, and go on", reviewer.accept),
            "R": ("Reject", "Keep the bases of the chosen cut. To move it instead, drag its edges", reviewer.reject),
            "C": ("Add", "Add a cut in the middle of the view, then drag its edges", reviewer.add),
            "Ctrl+Z": ("Undo", "Undo the last edit", state.review.undo),
            "Ctrl+Shift+Z": ("Redo", "Make the last undone edit again", state.review.redo),
            "W": ("Whole", "Zoom out to the whole read", lambda: state.span.set(*state.span.limits)),
        }
        self.keys = {key: button(text, f"{tip} ({key})", action) for key, (text, tip, action) in commands.items()}
        self.status = plain_label(wrap=False)
        fill(
            self,
            self.track,
            row(*self.keys.values(), self.status, stretch=self.status),
            stretch=self.track,
        )
        for signal in (reviewer.cuts.changed, reviewer.current.changed, state.review.changed, state.selected.changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        cuts, cut, review = self.reviewer.cuts.value, self.reviewer.current.value, self._state.review
        if cut in cuts:
            text = f"Cut {cuts.index(cut) + 1} of {len(cuts)}: {reason_text(cut.reason)}, {cut.start:,} to {cut.end:,}"
        else:
            text = {0: "No cuts", 1: "1 cut"}.get(len(cuts), f"{len(cuts):,} cuts")
        self.status.setText(f"{text} (reviewed)" if self._state.scored_row in review.edits else text)
        for key, is_possible in (("R", cut), ("Ctrl+Z", review.undoable), ("Ctrl+Shift+Z", review.redoable)):
            self.keys[key].setEnabled(bool(is_possible))
