"""Jobs off the window's thread. napari's own workers swallow a RuntimeError, which is what torch raises."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from qtpy.QtCore import QCoreApplication, QObject, Signal

from nanoviewer.errors import NanoviewerError, describe
from nanoviewer.jobs import Job, Progress, Result, run
from napari_nanoviewer.interpreter import shared_interpreter

REPORT_INTERVAL_S = 0.05


class _CancelledError(Exception):
    """Raised between two steps of a job, which closes it."""


class Worker(QObject):
    """Runs one job at a time. A new job abandons the one before.

    Callbacks and signals arrive on the window's thread. The job is stopped when the parent is destroyed.
    """

    started = Signal()
    progressed = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    ended = Signal()  # After a result, a failure or a cancellation, and on abandoning a job.
    _posted = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.busy = False
        self._thread = _JobThread()
        self._posted.connect(self._receive)
        self.destroyed.connect(self._thread.stop)
        QCoreApplication.instance().aboutToQuit.connect(self.stop)

    def start(self, make_job: Callable[[], Job[Result]], on_done: Callable[[Result], object]) -> None:
        """Run a job. `make_job` is called on the worker's thread, so slow imports belong inside it."""
        self._submit(lambda report: run(make_job(), report), on_done)

    def call(self, function: Callable[[], Result], on_done: Callable[[Result], object]) -> None:
        """Run a plain function."""
        self._submit(lambda _report: function(), on_done)

    def cancel(self) -> None:
        """A job that is past its last step still gives its result."""
        self._thread.cancelling.set()

    def abandon(self) -> None:
        """Cancel, and never hear of the job again."""
        self._disown()
        if self.busy:
            self._end(lambda: None)

    def stop(self) -> None:
        """Cancel, and wait until the job has cleaned up."""
        self._thread.stop()

    def _disown(self) -> None:
        self.cancel()
        self._thread.cancelling = threading.Event()

    def _submit(self, task: Callable[[Callable[[Progress], None]], Any], on_done: Callable[[Any], object]) -> None:
        self._disown()
        self.busy = True
        self.started.emit()
        shared_interpreter().watch(self._thread.pool.submit(self._run, task, on_done, self._thread.cancelling))

    def _run(self, task: Callable[..., Any], on_done: Callable[[Any], object], cancelling: threading.Event) -> None:
        stage, due = "", 0.0

        def post(action: Callable[[], object]) -> None:
            if not self._thread.stopping:
                self._posted.emit(cancelling, action)

        def report(progress: Progress) -> None:
            nonlocal stage, due
            if cancelling.is_set():
                raise _CancelledError
            if progress.metrics or progress.stage != stage or time.monotonic() > due:
                stage, due = progress.stage, time.monotonic() + REPORT_INTERVAL_S
                post(lambda: self.progressed.emit(progress))

        outcome: Callable[[], object]
        try:
            if cancelling.is_set():
                raise _CancelledError
            outcome = partial(on_done, task(report))
        except _CancelledError:
            outcome = lambda: self.cancelled.emit()  # noqa: E731
        except BaseException as error:
            message = _message(error)
            outcome = lambda: self.failed.emit(message)  # noqa: E731
        post(partial(self._end, outcome))

    def _receive(self, cancelling: threading.Event, action: Callable[[], object]) -> None:
        if cancelling is self._thread.cancelling:
            action()

    def _end(self, outcome: Callable[[], object]) -> None:
        self.busy = False
        self.ended.emit()
        outcome()


class _JobThread:
    """The part of a worker that outlives its Qt object."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(1, "nanoviewer")
        self.cancelling = threading.Event()
        self.stopping = False

    def stop(self) -> None:
        self.stopping = True
        self.cancelling.set()
        self.pool.shutdown(cancel_futures=True)
        self.pool, self.stopping = ThreadPoolExecutor(1, "nanoviewer"), False


def _message(error: BaseException) -> str:
    if isinstance(error, NanoviewerError | OSError | MemoryError):
        return describe(error)
    logging.getLogger(__name__).error("A job failed unexpectedly", exc_info=error)
    return f"{type(error).__name__}: {describe(error)}"
