"""Remakes the manual's screenshots from real data: NANOVIEWER_DATA=... xvfb-run -a python scripts/screenshots.py"""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import napari
from PIL import Image
from qtpy.QtTest import QTest

from napari_nanoviewer.launch import dock_workbench
from napari_nanoviewer.workbench import Workbench

FOLDER = Path(__file__).parent.parent / "resources" / "screenshots"
YEAST = "r941_yeast_dorado"
TRAINING_POINTS = 12


def wait(workbench: Workbench, is_ready: Callable[[], bool] = lambda: False) -> None:
    """Until the jobs have ended and the window has caught up, or until `is_ready`."""
    quiet_since = time.monotonic()
    while time.monotonic() < quiet_since + 1 and not is_ready():
        QTest.qWait(50)
        if any(worker.busy for worker in workbench.workers):
            quiet_since = time.monotonic()


def save(workbench: Workbench, name: str) -> None:
    pixels = workbench.viewer.window.screenshot(canvas_only=False, flash=False)
    image = Image.fromarray(pixels[..., :3]).quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    image.save(FOLDER / f"{name}.png", optimize=True)


def show_first(workbench: Workbench, paths: Iterable[Path], query: str) -> None:
    workbench.files.opener.open(list(paths))
    wait(workbench)
    workbench.table.filter.setText(query)
    wait(workbench)
    workbench.table.view.selectRow(0)
    wait(workbench)


def scrubbing(workbench: Workbench, data: Path) -> None:
    show_first(workbench, sorted((data / "reads" / "lambda_r9_2017").glob("*.gz")), "reason=junk length>5k length<10k")
    workbench.table.filter.setText("cuts>0 length>3k")
    workbench.scrub.form.fields["output"].line_edit.value = "scrubbed.fastq.gz"
    wait(workbench)
    save(workbench, "workbench")


def comparing(workbench: Workbench, data: Path) -> None:
    show_first(workbench, [data / "signal" / YEAST], "samples>0 depth>5 length>4k")
    search = workbench.below.views["Signal"].search
    search.box.setText("GATC")
    search.find()
    workbench.state.view.set("Simulated")
    wait(workbench)
    save(workbench, "simulated")


def training(workbench: Workbench, scratch: Path) -> None:
    workbench.viewer.theme = "light"
    workbench.state.view.set("Signal")
    panel = workbench.jobs["Train simulator"]
    workbench.job_tabs.setCurrentWidget(panel)
    panel.form.set(output=scratch / "pore.safetensors", steps=2000)
    panel.start()
    for name, typed in (("signal", YEAST), ("output", "pore.safetensors")):  # In place of the full paths.
        panel.form.fields[name].line_edit.value = typed
    wait(workbench, lambda: any(len(points) >= TRAINING_POINTS for points in panel.history.values()))
    save(workbench, "training")


def main() -> None:
    data = Path(os.environ["NANOVIEWER_DATA"])
    FOLDER.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        os.environ["NANOVIEWER_CACHE"] = scratch
        workbench = dock_workbench(napari.Viewer(), 1366, 768)
        workbench.viewer.theme = "dark"
        scrubbing(workbench, data)
        comparing(workbench, data)
        training(workbench, Path(scratch))
        workbench.viewer.close()


if __name__ == "__main__":
    main()
