"""Values that tell their listeners when they change. Nothing here needs Qt."""

from collections.abc import Callable
from typing import Generic, TypeVar

from psygnal import Signal

Held = TypeVar("Held")


class Value(Generic[Held]):
    """One piece of shared state. `changed` passes the new value."""

    changed = Signal(object)

    def __init__(self, value: Held) -> None:
        self._value = value

    @property
    def value(self) -> Held:
        return self._value

    def set(self, value: Held) -> None:
        if value is not self._value:
            self._value = value
            self.changed.emit(value)


class Span:
    """The stretch of an axis that is in view, shared by every view of that axis. Base i covers i to i + 1."""

    changed = Signal()

    NARROWEST = 2.0

    def __init__(self) -> None:
        self.limits = (0.0, 1.0)
        self.start, self.end = self.limits
        self.cursor: Value[float | None] = Value(None)

    @property
    def width(self) -> float:
        return self.end - self.start

    def reset(self, first: float, last: float) -> None:
        """Take new limits, and show all of them."""
        self.limits = (float(first), float(max(last, first + 1)))
        self.start, self.end = self.limits
        self.changed.emit()

    def set(self, start: float, end: float) -> None:
        """Show this stretch, or the nearest one inside the limits."""
        first, last = self.limits
        width = min(max(end - start, self.NARROWEST), last - first)
        start = min(max((start + end - width) / 2, first), last - width)
        # Views echo what they are told, with rounding. Ignoring the echo ends the loop.
        if max(abs(start - self.start), abs(start + width - self.end)) > width * 1e-6:
            self.start, self.end = float(start), float(start + width)
            self.changed.emit()


class LinkedSpan(Span):
    """It moves with another span, and shares its cursor, whenever `is_linked` says so."""

    def __init__(self, other: Span, is_linked: Callable[[], bool]) -> None:
        super().__init__()
        self._other, self._is_linked = other, is_linked
        self.changed.connect(self._lead)
        other.changed.connect(self.follow)
        for span in (self, other):
            span.cursor.changed.connect(self._share_cursor)

    def follow(self) -> None:
        if self._is_linked():
            self.limits = self._other.limits
            self.set(self._other.start, self._other.end)

    def _lead(self) -> None:
        if self._is_linked():
            self._other.set(self.start, self.end)

    def _share_cursor(self, position: float | None) -> None:
        if self._is_linked():
            for span in (self, self._other):
                span.cursor.set(position)
