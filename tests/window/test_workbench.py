"""The workbench as a guest in napari: opening, fitting in, leaving others alone, and going away."""

import gc
import subprocess
import sys
import threading

import napari
import numpy as np
import psutil
import pytest
from qtpy.QtCore import QAbstractAnimation, QObject, QPoint, Qt
from qtpy.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QSlider, QTabBar, QTableView

from nanoviewer.cli.main import main
from nanoviewer.io.output import atomic_output
from nanoviewer.io.read_writer import write_reads
from nanoviewer.io.reads import read_records
from nanoviewer.jobs import Progress
from napari_nanoviewer.state import HISTORY_LENGTH
from tests.window.user import close_viewer

MARKUP = "<b>bold</b><img/src=x>&amp;"


def test_napari_finds_the_plugin_without_loading_anything_heavy():
    script = """
import sys
from npe2 import PluginManager
manager = PluginManager.instance()
manager.discover()
(reader,) = (each for each in manager.iter_compatible_readers(["RUN.FASTQ.GZ"]) if each.plugin_name == "nanoviewer")
assert reader.exec(kwargs={"path": ["RUN.FASTQ.GZ"], "stack": False})
import napari_nanoviewer.workbench
assert not {"torch", "tensorflow", "pod5"} & set(sys.modules)
assert not [name for name, module in sys.modules.items() if "nanoviewer" in name and "njit" in vars(module)]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_command_refuses_a_missing_file_before_any_window_opens(capsys):
    assert main(["scurb"]) == 1
    assert "scurb: no such file, folder or command" in capsys.readouterr().err


def test_naparis_own_open_and_sample_menu_reach_the_workbench(settle, sample):
    viewer = napari.Viewer()
    viewer.open([str(sample.reads), str(sample.reference)], plugin="nanoviewer")
    workbench = viewer.window.dock_widgets["Workbench (nanoviewer)"]
    settle(workbench, workbench.below)
    assert workbench.state.inputs.value == (sample.reads, sample.reference)
    assert "Pileup" in viewer.layers

    # Closing the dock takes all that we added with it.
    viewer.window.remove_dock_widget(workbench)
    assert not viewer.layers and not viewer.window.dock_widgets
    viewer.open_sample("nanoviewer", "simulated")
    workbench = viewer.window.dock_widgets["Workbench (nanoviewer)"]
    settle(workbench, workbench.below)
    assert "Pileup" in viewer.layers
    close_viewer(viewer)


def test_every_tab_fits_a_small_screen_follows_the_theme_and_has_tooltips(user):
    workbench = user.workbench
    assert workbench.welcome.isVisible()
    user.click(workbench.welcome.sample_button)
    for title in (*workbench.jobs, *workbench.below.views):
        user.click_tab(title)
        assert workbench.window().size().width() <= 1366 and workbench.window().size().height() <= 768, title
        assert user.surface.width() > 850 and user.surface.height() > 240, title
    for dock in (workbench, workbench.below):
        for control in dock.findChildren((QAbstractButton, QLineEdit, QComboBox, QSlider)):
            parent = control.parentWidget()
            if not isinstance(parent, QTabBar | QTableView | QLineEdit):
                assert control.toolTip() or parent.toolTip(), (control, parent, getattr(control, "text", str)())

    form = user.click_tab("Scrub").form
    user.click(form.more_button)
    user.scroll(form.fields["split_reads"].native, QPoint(5, 5), -1)
    assert form.value("split_reads") == "split"

    user.click_tab("Overview")
    for theme, is_light in (("light", True), ("dark", False)):
        workbench.viewer.theme = theme
        assert (workbench.below.review.track.grab().toImage().pixelColor(1, 1).lightness() > 128) == is_light


def test_other_layers_are_left_alone(user, sample):
    viewer = user.workbench.viewer
    theirs = viewer.add_image(np.eye(8), name="Pileup")
    user.drop(sample.reads)
    user.click_row(1)
    assert viewer.layers[0] == theirs and theirs.visible and np.array_equal(theirs.data, np.eye(8))

    viewer.layers.selection.active = theirs
    view, camera = (user.state.span.start, user.state.span.end), viewer.scene.camera
    camera.zoom, camera.center = 30, (0, 4, 4)
    user.wait()
    assert (camera.zoom, user.state.span.start, user.state.span.end) == (30, *view)
    # Choosing a read takes the canvas back, and so it does after our layer was deleted.
    user.click_row(2)
    assert user.workbench.canvas.boxes
    viewer.layers.remove(viewer.layers[1])
    user.click_row(3)
    assert user.workbench.canvas.boxes and viewer.layers[0] == theirs


def test_names_stay_text(user, sample, tmp_path):
    reads = list(read_records(sample.reads))[:150]
    write_reads(tmp_path / "<i>.fastq", [read._replace(name=f"={MARKUP}{row}") for row, read in enumerate(reads)])
    user.drop(tmp_path / "<i>.fastq")
    (box,) = user.workbench.canvas.boxes.values()
    column = int(np.flatnonzero(user.state.scored.value.pileup(0).partner_positions[1] >= 0).mean())
    share = user.state.scored.value.pileup(0).positions[column] / user.state.span.width
    user.hover(user.surface, QPoint(int(box.left() + share * box.width()), int(box.top() + box.height() * 1.5 / 24)))
    model = user.workbench.table.model
    assert model.data(model.index(0, 0)) == f"={MARKUP}0"
    assert "<b>" not in model.data(model.index(0, 0), Qt.ItemDataRole.ToolTipRole)
    assert "<i>" not in user.workbench.files.names.toolTip()
    labels = [
        label
        for label in user.workbench.window().findChildren(QLabel)
        if "<i>" in label.text() or MARKUP in label.text()
    ]
    assert len(labels) >= 2 and all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    user.click(user.click_tab("Overview").export_button, answers=[tmp_path / "table.tsv"])
    assert (tmp_path / "table.tsv").read_text().splitlines()[1].startswith(f"'={MARKUP}0\t{len(reads[0].sequence)}\t")


def test_switching_reads_500_times_leaks_nothing(user):
    user.click(user.workbench.welcome.sample_button)
    state, window = user.state, user.workbench.window()

    def switch(times):
        for turn in range(times):
            state.select(state.table.value.names[turn % 10], turn % 10)
            user.wait()

    def census():
        gc.unfreeze()  # Frozen objects are not listed, so a freeze on the way would hide a leak.
        gc.collect()
        return {
            "layers": len(user.workbench.viewer.layers),
            "threads": threading.active_count(),
            # Qt makes and drops animations as it lays out the docks.
            "qt": sum(not isinstance(each, QAbstractAnimation) for each in window.findChildren(QObject)),
            "python": len(gc.get_objects()),
            "bytes": psutil.Process().memory_info().rss,
        }

    # Two things grow up to a limit, and are taken there first. The history fills, and each worker starts its thread
    # on its first job, which for the signal's preview comes only when a read happens to load slowly.
    for _ in range(HISTORY_LENGTH):
        state.select(state.table.value.names[0], 0)
    for worker in user.workbench.workers:
        worker.call(list, len)
    switch(20)
    census()  # Counting makes objects too, the first time.
    before = census()
    switch(500)
    growth = {kind: count - before[kind] for kind, count in census().items()}
    assert (growth["layers"], growth["threads"], growth["qt"]) == (0, 0, 0)
    assert growth["python"] < 25  # One object for each twenty switches.
    assert growth["bytes"] < 40 * 2**20  # The allocator's slack. A pileup kept at each switch would be over 100 MB.


def test_closing_mid_job_leaves_no_output_no_thread_and_no_process(user, sample, tmp_path, qtbot):
    earlier_children, earlier_threads = set(psutil.Process().children()), set(threading.enumerate())
    user.drop(sample.reads, sample.reference)
    assert set(psutil.Process().children()) > earlier_children
    output = tmp_path / "out.fastq"
    output.write_text("earlier")
    began = threading.Event()

    def endless_export():
        with atomic_output(output) as partial:
            partial.write_text("half")
            while True:
                began.set()
                yield Progress("Writing")

    user.workbench.scrub.worker.start(endless_export, pytest.fail)
    qtbot.waitUntil(began.is_set)
    user.close()
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "earlier"
    assert not [
        thread for thread in set(threading.enumerate()) - earlier_threads if thread.name.startswith("nanoviewer")
    ]
    assert set(psutil.Process().children()) <= earlier_children
    assert gc.isenabled() and not gc.get_freeze_count()
