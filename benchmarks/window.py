"""How quickly the window answers, and how long jobs stall it. It runs in a fresh process, so imports count too."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.fresh_window import open_workbench, report_from, send_timing
from benchmarks.timing import Bench

MANY_READS, SHORT_READ_BASES = 1_000_000, 40
HEARTBEAT_MS = 5


def run(bench: Bench) -> None:
    from benchmarks.datasets import ECOLI_PACBIO, Datasets  # The timed process must not have its imports.

    many = bench.work / "million_reads.fastq"
    if not many.exists():
        _write_many_reads(many)
    ecoli = Datasets(bench.data, bench.work).real(ECOLI_PACBIO).reads
    report_from(bench, __name__, "Window", ecoli, many)


def _write_many_reads(path: Path) -> None:
    from nanoviewer.io.read_writer import write_reads
    from nanoviewer.io.reads import Read
    from nanoviewer.simulate.genome import random_genome

    random, genome = np.random.default_rng(0), random_genome(4_000_000)
    starts = random.integers(0, len(genome) - 2 * SHORT_READ_BASES, MANY_READS)
    lengths = random.integers(SHORT_READ_BASES // 2, 3 * SHORT_READ_BASES // 2, MANY_READS)
    places = enumerate(zip(starts.tolist(), lengths.tolist(), strict=True))
    write_reads(path, (Read(f"{at:08x}-{row}", genome[at : at + n], "5" * n) for row, (at, n) in places))


class Stopwatch:
    """Times an action until its jobs have ended and the window is painted, with a heartbeat that finds stalls."""

    def __init__(self) -> None:
        from qtpy.QtCore import Qt, QTimer

        self.workbench = open_workbench()
        self._workers = self.workbench.workers
        self._beats: list[float] = []
        self._heart = QTimer(interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(lambda: self._beats.append(time.perf_counter()))
        self._heart.start()
        self._wait()

    def time(self, job: str, action: Callable[[int], object], repeats: int = 1) -> None:
        times, cpu_started, self._beats = [], time.process_time(), [time.perf_counter()]
        for turn in range(repeats):
            started = time.perf_counter()
            action(turn)
            self._wait()
            times.append(time.perf_counter() - started)
        stall_ms = 1000 * np.diff([*self._beats, time.perf_counter()]).max()
        note = f"median of {repeats}, slowest {1000 * max(times):.0f} ms; " if repeats > 1 else ""
        cpu_seconds = (time.process_time() - cpu_started) / repeats
        note += f"CPU {1000 * cpu_seconds:.0f} ms; " * (repeats > 1)
        send_timing(job, statistics.median(times), cpu_seconds, f"{note}longest stall {stall_ms:.0f} ms")

    def _wait(self) -> None:
        from qtpy.QtCore import QEventLoop
        from qtpy.QtWidgets import QApplication

        idle_turns = 0
        while idle_turns < 3:  # A result is drawn in the turn after it arrives, and painted in the next.
            is_busy = any(worker.busy for worker in self._workers)
            flag = QEventLoop.ProcessEventsFlag
            QApplication.processEvents(flag.WaitForMoreEvents if is_busy else flag.AllEvents)
            idle_turns = 0 if is_busy else idle_turns + 1


def _measure(data: Path, ecoli: Path, many_reads: Path, scratch: Path) -> None:
    watch = Stopwatch()
    workbench = watch.workbench
    table, scrub, trainer = workbench.table, workbench.scrub, workbench.jobs["Train scrubber"]

    def open_path(path: Path) -> Callable[[int], None]:
        return lambda _: workbench.files.opener.open([path])

    def click(turn: int) -> None:
        table.view.selectRow(turn + 1)

    def slide(turn: int) -> None:
        scrub.slider.setValue(150 + turn)

    def zoom(turn: int) -> None:
        workbench.viewer.scene.camera.zoom *= 1.1

    watch.time("open and score lambda_r9_2017, imports included", open_path(data / "reads" / "lambda_r9_2017"))
    watch.time("click a read, until its pileup is painted", click, 50)
    watch.time("zoom the pileup and its track", zoom, 30)
    watch.time("move the cutoff", slide, 30)
    watch.time("export", lambda _: scrub.start(output=scratch / "scrubbed.fastq.gz"))
    watch.time(
        "train a scrubber for 20 steps", lambda _: trainer.start(output=scratch / "model", steps=20, max_bases=60_000)
    )
    watch.time("open and score the E. coli set", open_path(ecoli))
    watch.time("E. coli: click a read", click, 30)
    watch.time("E. coli: move the cutoff", slide, 10)
    watch.time("open and score a million short reads", open_path(many_reads))
    watch.time("a million rows: click a read", click, 20)
    watch.time("a million rows: move the cutoff", slide, 3)
    watch.time(
        "a million rows: sort by length",
        lambda _: table.view.sortByColumn(1, table.view.horizontalHeader().sortIndicatorOrder()),
    )
    watch.time("a million rows: filter by id", lambda _: table.filter.setText("abc"))
    workbench.viewer.close()


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        os.environ["NANOVIEWER_CACHE"] = folder
        data, ecoli, many_reads = map(Path, sys.argv[1:])
        _measure(data, ecoli, many_reads, Path(folder))
