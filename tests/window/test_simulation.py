"""The Simulated, K-mers and Latent views, and the two job tabs."""

import shlex

import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication

import nanoviewer as nv
from nanoviewer.cli.main import main
from nanoviewer.io.signal_files import open_signal
from nanoviewer.simulate.sequences import kmer_text
from nanoviewer.workflows.sample_signal import write_sample_signal
from nanoviewer.workflows.signal_library import open_library
from napari_nanoviewer.simulation.job_panels import SimulatePanel, TrainSimulatorPanel
from napari_nanoviewer.simulation.kmer_view import KmerView
from napari_nanoviewer.simulation.latent_view import LatentView
from napari_nanoviewer.simulation.simulated_view import SimulatedView
from napari_nanoviewer.widgets import dialogs
from tests.window.user import point_on


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    profile = nv.ReadProfile(mean_length=2000, length_spread=0, junk=1, noise_reads=0)
    reads = list(nv.simulate_reads({"genome": nv.random_genome(10_000)}, 3, profile, circular=True))
    files = nv.run(write_sample_signal(reads, folder / "sample.blow5", folder / "sample.paf")).files
    return reads, (files.signal, files.alignments)


@pytest.fixture
def show(qtbot, state, settle, sample):
    """Opens the sample with its first read selected, and brings a panel to the front."""

    def show_panel(panel_class):
        panel = panel_class(state)
        qtbot.addWidget(panel)
        panel.resize(950, 260)
        panel.show()
        state.inputs.set(sample[1])
        state.signal.set(library)
        state.span.reset(0, len(sample[0][0].read.sequence))
        state.squiggle.set(library.open(sample[0][0].read.name))
        state.view.set(panel.title)
        settle(panel)
        return panel

    with open_library(sample[1]) as library:
        yield show_panel


def test_junk_differs_from_its_simulation_and_the_rest_does_not(show, state, sample):
    view = show(SimulatedView)
    (strip,) = state.read_scene.strips
    junk = next(part for part in sample[0][0].parts if part.kind == "junk")
    chance_pa = view.figure.comparison.chance_pa
    assert strip.image[0, junk.start : junk.end].mean() > 3 * chance_pa
    assert np.median(np.delete(strip.image[0], slice(junk.start, junk.end))) == pytest.approx(chance_pa, rel=0.5)


def test_draws_follow_the_shared_span_superimposed_or_stacked(show, state, settle, sample):
    view = show(SimulatedView)
    view.draws.value = 3
    settle(view)
    state.span.set(100, 140)
    assert view.plots.bands.letters == sample[0][0].read.sequence[100:140]

    def heights():
        return [np.median(y) for _, y in (curve.getData() for curve in view.plots.traces) if len(y)]

    assert len(heights()) == 4
    view.span.set(0, 2000)
    assert state.span.start == 0
    assert np.ptp(heights()) < 5
    view.stacked.value = True
    assert (np.diff(heights()) < -40).all()


def test_changing_a_base_changes_its_signal_until_restored(show, state, qtbot, settle):
    view = show(SimulatedView)
    state.span.set(100, 140)
    before = view.figure.comparison
    plot = view.plots.signal
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=point_on(plot, 120.5, 80))
    assert view.editor.kmer_button.text() == view.figure.sequence[118:123]
    view.editor.base.value = "T" if view.editor.base.value in "AG" else "A"
    settle(view)
    moved_pa = np.abs(view.figure.comparison.residual_pa - before.residual_pa)
    assert moved_pa[118:123].max() > 8
    assert np.median(moved_pa) < 0.2
    view.editor.kmer_button.click()
    assert (state.view.value, kmer_text(state.kmer.value)) == ("K-mers", view.figure.sequence[118:123])
    view.editor.restore_button.click()
    settle(view)
    np.testing.assert_array_equal(view.figure.comparison.draws, before.draws)


def test_a_pasted_sequence_is_simulated_in_place_of_the_read(show, state, settle):
    view = show(SimulatedView)
    state.span.set(100, 140)
    QApplication.clipboard().setText(">a header\nacgu tgca\nGGATCC\n")
    view.sequence.native.paste()
    settle(view)
    assert view.plots.bands.letters == "ACGTTGCAGGATCC"
    assert (state.span.start, state.read_scene.strips) == (100, [])
    view.sequence.value = "ACGT!"
    settle(view)
    assert view.figure is None and "'!' at position 4" in view.job_bar.message.text()
    view.sequence.value = ""
    settle(view)
    assert len(view.plots.bands.letters) == 40


def test_the_stretch_in_view_is_exported(show, state, settle, sample, tmp_path, monkeypatch):
    view = show(SimulatedView)
    state.span.set(100, 140)
    monkeypatch.setattr(dialogs, "ask_where_to_save", lambda _parent, _caption, name, _types: tmp_path / name)
    for action in view.export_button.menu().actions():
        action.trigger()
        settle(view)
    assert QApplication.clipboard().text().startswith("nanoviewer simulate")
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".png", ".svg", ".tsv"]
    rows = [line.split("\t") for line in next(tmp_path.glob("*.tsv")).read_text().splitlines()[1:]]
    assert [(int(row[0]), row[1]) for row in rows] == list(enumerate(sample[0][0].read.sequence))[100:140]


def test_kmers_are_listed_worst_first_and_can_be_sorted_and_clicked(show, state, capsys):
    view = show(KmerView)
    table = view.table

    def column(number):
        return [table.item(row, number).data(Qt.ItemDataRole.DisplayRole) for row in range(table.rowCount())]

    assert column(1) == sorted(column(1), reverse=True) and len(column(1)) > 50
    table.sortByColumn(3, Qt.SortOrder.AscendingOrder)
    assert column(3) == sorted(column(3))
    table.setCurrentCell(7, 0)
    assert kmer_text(state.kmer.value) == column(0)[7]
    np.testing.assert_array_equal(view.curves[1].getData()[1], view.realism.level_densities.simulated[state.kmer.value])
    state.kmer.set(table.item(20, 0).data(Qt.ItemDataRole.UserRole))
    assert table.currentRow() == 20
    view.command_button.click()
    assert main(shlex.split(QApplication.clipboard().text())[1:]) == 0
    assert f" {np.nanmean(view.realism.ks):.3f} +- " in capsys.readouterr().out


def test_the_shown_command_names_the_levels_in_use(show, state, tmp_path):
    view = show(KmerView)
    state.signal.value.levels_path = tmp_path / "levels.tsv"
    view.command_button.click()
    assert f"--levels {tmp_path / 'levels.tsv'}" in view.job_bar.message.text()


def test_kmers_are_scored_again_once_the_cause_of_a_failure_is_gone(show, state, settle):
    view, library = show(KmerView), state.signal.value
    library.chemistry = "rna004"
    view.invalidate()
    settle(view)
    assert "no simulator ships for rna004" in view.job_bar.message.text()
    library.chemistry = None
    for title in ("Signal", view.title):
        state.view.set(title)
    settle(view)
    assert view.table.rowCount() > 50


def test_latent_points_are_coloured_and_show_their_signal(show, state, settle):
    view = show(LatentView)
    (layer,) = view.scene.layers
    colours = {}
    for colouring in ("GC", "Residual", "Sample", "Base"):
        view.colouring.value = colouring
        colours[colouring] = len(np.unique(layer.face_color, axis=0))
    assert (colours["Base"], colours["Sample"]) == (4, 1) and colours["Residual"] > colours["GC"] > 4
    layer.selected_data = {5}
    start, end = view.latents.spans[5]
    x, y = view.curve.getData()
    signal_pa = view.latents.traces[view.latents.reads[5]].signal_pa
    np.testing.assert_array_equal(y[(x >= 0) & (x < end - start)], signal_pa[start:end])
    view.model_choice.box.value = "Table"
    settle(view)
    assert not view.scene.layers and "no latent space" in view.job_bar.message.text()


def test_a_training_is_cancelled_resumed_and_then_used(show, state, qtbot, settle, tmp_path):
    train, view, simulate = show(TrainSimulatorPanel), show(SimulatedView), show(SimulatePanel)
    model = tmp_path / "mine.safetensors"
    train.form.set(output=model, steps=400, batch_size=32)
    state.view.set(train.title)
    train.run_button.click()
    assert train.worker.busy, train.job_bar.message.text()
    qtbot.waitUntil(lambda: bool(train.history), timeout=120_000)
    train.job_bar.cancel_button.click()
    settle(train)
    assert not model.exists()
    train.resume_button.click()
    settle(train)
    assert max(train.history["loss"]) == 400
    assert view.model_choice.box.value == model.name
    state.view.set(view.title)
    settle(view)
    assert view.figure
    (tmp_path / "g.fa").write_text(">a\nACGTTGCAGGATCC\n")
    simulate.form.set(fasta=tmp_path / "g.fa", output=tmp_path / "out.pod5", reads=2)
    simulate.run_button.click()
    settle(simulate)
    assert [read.chemistry for read in open_signal(tmp_path / "out.pod5")] == ["r9.4.1"] * 2
