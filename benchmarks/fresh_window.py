"""Timings that are taken in a window of a fresh process, and passed back as lines of JSON."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.timing import Bench, Timing

if TYPE_CHECKING:
    from napari_nanoviewer.workbench import Workbench

WIDTH_PX, HEIGHT_PX = 1366, 768


def report_from(bench: Bench, module: str, title: str, *inputs: Path) -> None:
    """Run a module on the folder of data and these inputs, and report each of its `send_timing` calls."""
    results = bench.work / f"{module}.jsonl"
    display = [] if os.environ.get("DISPLAY") else ["xvfb-run", "-a", "-s", f"-screen 0 {WIDTH_PX}x{HEIGHT_PX}x24"]
    bench.command([*display, sys.executable, "-m", module, bench.data, *inputs], results)
    for job, seconds, cpu_seconds, note in map(json.loads, results.read_text().splitlines()):
        bench.report(f"{title}: {job}", Timing(seconds, cpu_seconds), note=note)


def open_workbench() -> "Workbench":
    import napari

    from napari_nanoviewer.launch import dock_workbench

    return dock_workbench(napari.Viewer(), WIDTH_PX, HEIGHT_PX)


def send_timing(job: str, seconds: float, cpu_seconds: float, note: str) -> None:
    print(json.dumps([job, seconds, cpu_seconds, note]), flush=True)
