"""The Signal view: panning a read of 2 M samples, and the first read of a 2 GB POD5. It runs in a fresh process."""

import statistics
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.fresh_window import open_workbench, report_from, send_timing
from benchmarks.timing import Bench

POD5_BYTES, FRAMES = 2e9, 40


def run(bench: Bench) -> None:
    large = bench.work / "two_gigabytes.pod5"
    if not large.exists():
        _write_large_pod5(bench.data / "signal/r941_yeast_dorado/ang_0_downsampled.pod5", large)
    report_from(bench, __name__, "Signal view", large)


def _write_large_pod5(source: Path, path: Path) -> None:
    """Real reads, repeated under new ids."""
    import pod5
    from pod5.signal_tools import vbz_compress_signal_chunked

    from nanoviewer.io.output import atomic_output

    with pod5.Reader(source) as reader:
        reads = []
        for read in (record.to_read() for record in reader):
            chunks, lengths = vbz_compress_signal_chunked(read.signal)
            fields = {name: value for name, value in vars(read).items() if name != "signal"}
            reads.append(pod5.CompressedRead(**fields, signal_chunks=chunks, signal_chunk_lengths=lengths))
    with atomic_output(path) as partial, pod5.Writer(partial) as writer:
        for _ in range(int(POD5_BYTES / sum(len(chunk) for read in reads for chunk in read.signal_chunks)) + 1):
            for read in reads:
                read.read_id = uuid.uuid4()
            writer.add_reads(reads)


def _measure(data: Path, large: Path) -> None:
    from qtpy.QtWidgets import QApplication

    from nanoviewer.figures.squiggle import SquiggleFigure
    from nanoviewer.io.signal_records import SignalAlignment
    from nanoviewer.signal.levels import shipped_levels
    from nanoviewer.simulate.genome import random_genome

    workbench = open_workbench()
    view, workers = workbench.below.views["Signal"], workbench.workers

    def wait(is_done: Callable[[], object]) -> None:
        while QApplication.processEvents() or not is_done():
            time.sleep(0.002)

    def open_first_read(path: Path) -> None:
        earlier = view.plot.figure
        workbench.files.opener.open([path])
        workbench.state.view.set(view.title)
        wait(lambda: view.plot.figure not in (None, earlier))
        view.plot.viewport().repaint()

    def pan(job: str) -> None:
        """The slowest zoom's median frame, from the change of range to the end of painting."""
        first, end = view.plot.figure.limits(view.plot.view)
        medians = {}
        for width in ((end - first) / 2, 100_000, 10_000, 2500, 500, 50):
            frames = []
            for start in first + (end - first) / 4 + np.arange(FRAMES) * width / 100:
                began = time.perf_counter(), time.process_time()
                view.plot.go_to(start, start + width)
                for _ in range(2):  # The scene asks for its paint in one turn, and gets it in the next.
                    QApplication.processEvents()
                frames.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            medians[width] = [statistics.median(column) for column in zip(*frames, strict=True)]
        slowest = max(medians, key=lambda width: medians[width][1])
        note = f"median at the slowest of 6 zooms ({slowest:,.0f} samples); {1000 * medians[slowest][1]:.0f} ms of CPU"
        send_timing(job, *medians[slowest], note)

    wait(lambda: workbench.canvas and not any(worker.busy for worker in workers))
    began = time.perf_counter(), time.process_time()
    open_first_read(large)
    note = f"{len(workbench.state.signal.value):,} reads; imports included"
    send_timing("first read of a 2 GB POD5", time.perf_counter() - began[0], time.process_time() - began[1], note)

    open_first_read(next((data / "signal/formats/blow5_ultralong").iterdir()))
    wait(lambda: not any(worker.busy for worker in workers))
    pan("pan a read of 2 M samples")
    squiggle = view.plot.figure.squiggle
    boundaries = np.arange(0, len(squiggle.read.counts), 12)
    made_up = SignalAlignment(squiggle.read_id, random_genome(len(boundaries) - 1), boundaries)
    view.plot.show_read(
        SquiggleFigure(replace(squiggle, alignment=made_up, model=shipped_levels("r10.4.1"))), view.plot.view
    )
    pan("the same, under made-up bases")
    # Docked, each frame also has Qt compose the whole window with OpenGL, which is slow where there is no GPU.
    workbench.below.parent().setFloating(True)
    workbench.below.parent().resize(950, 400)
    pan("the same, undocked")
    workbench.viewer.close()


if __name__ == "__main__":
    _measure(*map(Path, sys.argv[1:]))
