"""The user's own decisions about cuts, with undo. It needs no Qt."""

from collections.abc import Mapping, Sequence

from psygnal import Signal

from nanoviewer.scrub.spans import Reason, Span

Cuts = tuple[Span, ...]
# These pieces were dropped only because of a cut beside them.
FOLLOWS_FROM_A_CUT = (Reason.TOO_SHORT, Reason.NOT_LONGEST, Reason.SPLIT_READ)


class Review:
    """`edits` holds all the cuts of each reviewed read. `stepped` passes the read that an undo or redo changed."""

    changed = Signal()
    stepped = Signal(int)

    def __init__(self) -> None:
        self.edits: Mapping[int, Cuts] = {}
        self.undoable: list[tuple[int, Cuts | None]] = []
        self.redoable: list[tuple[int, Cuts | None]] = []

    def restore(self, edits: Mapping[int, Cuts]) -> None:
        """Start from these edits, with nothing to undo."""
        self.edits, self.undoable, self.redoable = edits, [], []
        self.changed.emit()

    def set_cuts(self, read: int, cuts: Cuts) -> None:
        if cuts != self.edits.get(read):
            self.redoable.clear()
            self._apply(read, cuts, self.undoable)

    def undo(self) -> None:
        self._step(self.undoable, self.redoable)

    def redo(self) -> None:
        self._step(self.redoable, self.undoable)

    def _step(self, source: list[tuple[int, Cuts | None]], target: list[tuple[int, Cuts | None]]) -> None:
        if source:
            read, cuts = source.pop()
            self._apply(read, cuts, target)
            self.stepped.emit(read)

    def _apply(self, read: int, cuts: Cuts | None, history: list[tuple[int, Cuts | None]]) -> None:
        history.append((read, self.edits.get(read)))
        # A new mapping each time, since a worker may be reading the last one.
        edits = {other: kept for other, kept in self.edits.items() if other != read}
        self.edits = edits if cuts is None else {**edits, read: cuts}
        self.changed.emit()


def reason_text(reason: Reason) -> str:
    return reason.label.replace("_", " ")


def without_cut(cuts: Sequence[Span], rejected: Span) -> Cuts:
    def goes_too(cut: Span) -> bool:
        return cut.reason in FOLLOWS_FROM_A_CUT and (cut.end == rejected.start or cut.start == rejected.end)

    return tuple(cut for cut in cuts if cut != rejected and not goes_too(cut))


def with_cut(cuts: Sequence[Span], added: Span) -> Cuts:
    """The added cut takes its bases from any cuts that it overlaps."""
    parts = [added]
    for cut in cuts:
        parts += [cut._replace(end=min(cut.end, added.start)), cut._replace(start=max(cut.start, added.end))]
    return tuple(sorted(part for part in parts if part.start < part.end))
