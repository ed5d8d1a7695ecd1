"""The Signal and Region views, and the Align job."""

import shlex
import threading
from dataclasses import replace

import numpy as np
import pytest
from qtpy.QtCore import Qt

from nanoviewer import open_library
from nanoviewer.cli.main import main
from napari_nanoviewer.squiggle.region_view import RegionView
from napari_nanoviewer.squiggle.signal_view import SignalView
from tests.signal.made import make_read, write_sam, write_signal, write_text
from tests.window.user import point_on

MADE = [make_read(seed, is_reverse=seed % 4 == 3, shifted_position=400 if seed >= 8 else None) for seed in range(16)]
FIRST = MADE[0]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signal")
    records = [FIRST.sam([*FIRST.move_tags, "MM:Z:C+m?,0;", "ML:B:C,230"]), *(each.sam() for each in MADE[1:])]
    signal = [write_signal(folder / "plain.blow5", MADE[:8]), write_signal(folder / "modified.pod5", MADE[8:])]
    return [*signal, write_sam(folder / "calls.bam", records)]


@pytest.fixture
def show(qtbot, state, settle):
    """Make a view of some files, with one read selected."""

    def make(paths, name):
        view = SignalView(state)
        qtbot.addWidget(view)
        view.resize(950, 260)
        view.show()
        state.signal.set(open_library(paths))
        state.select(name)
        settle(view)
        return view

    yield make
    state.signal.value.close()


@pytest.fixture
def view(show, files):
    return show(files, FIRST.name)


@pytest.fixture
def enter(qtbot, settle):
    def type_and_enter(view, box, text):
        box.setText(text)
        qtbot.keyClick(box, Qt.Key.Key_Return)
        settle(view)

    return type_and_enter


@pytest.fixture
def export(monkeypatch, settle):
    def choose(view, path):
        monkeypatch.setattr("napari_nanoviewer.widgets.dialogs.ask_where_to_save", lambda *_: path)
        next(
            action for action in view.export_button.menu().actions() if path.suffix[1:].upper() in action.text()
        ).trigger()
        settle(view)
        return path

    return choose


def test_the_trace_follows_the_shared_span_in_every_mode(view, state):
    assert [strip.name for strip in state.read_scene.strips] == ["Level", "Dwell (samples)", "Residual"]
    assert np.array_equal(state.read_scene.strips[1].image[0], np.diff(FIRST.boundaries))
    assert state.squiggle.value.read_id == FIRST.name and not view.plot.bands.letters
    state.span.set(100, 130)
    assert view.plot.x_range == tuple(FIRST.boundaries[[100, 130]]) == view.overview.shown.getRegion()
    x, y = view.plot.trace.getData()
    assert np.allclose(y, FIRST.read.signal_pa[x.astype(int)])
    view.axis.setCurrentText("Bases")
    view.units.setCurrentText("Normalised")
    assert view.plot.x_range == (100, 130) and view.plot.bands.letters == FIRST.sequence[100:130]
    x, y = view.plot.trace.getData()
    expected = view.plot.expected.getData()[1][::2]
    assert np.median(np.abs(y - expected.take(x.astype(int) - 100, mode="clip"))) < 0.2


def test_the_overview_strip_moves_the_span(view, state):
    view.overview.shown.setRegion(FIRST.boundaries[[200, 260]])
    assert (state.span.start, state.span.end) == pytest.approx((200, 260))


def test_hover_names_the_base_and_its_modification(view, state):
    base = FIRST.sequence.index("C")
    state.span.set(0, 30)
    assert view.plot.modifications.getData()[0][0] == FIRST.boundaries[base : base + 2].mean()
    view.plot.scene().sigMouseMoved.emit(view.plot.mapToScene(point_on(view.plot, FIRST.boundaries[base] + 1.5, 90)))
    dwell = np.diff(FIRST.boundaries)[base]
    for part in (f"base {base},", f"chr:{100 + base} (+)", f"dwell {dwell} ", "Q20", "C+m 90%", " pA"):
        assert part in state.readout.value
    assert int(state.span.cursor.value) == base


def test_search_by_motif_region_and_id(view, state, enter):
    matches = [at for at in range(600) if FIRST.sequence[at : at + 3] in ("GAA", "GAG")]
    for at in matches[:2]:
        enter(view, view.search.box, "gar")
        assert view.plot.marked.getRegion() == tuple(FIRST.boundaries[[at, at + 3]])
    enter(view, view.search.box, "chr:300-320")
    assert (state.span.start, state.span.end) == pytest.approx((200, 220))
    enter(view, view.search.box, MADE[5].name[:10])
    assert state.squiggle.value.read_id == MADE[5].name
    enter(view, view.search.box, "<b>x")
    assert view.job_bar.message.text() == "No read id starts with <b>x."


def test_realigning_keeps_the_span(view, state, settle):
    state.span.set(100, 130)
    view.alignment.setCurrentText("To reference")
    settle(view)
    assert "reference bases, fit score 0.9" in view.caption.text() and (state.span.start, state.span.end) == (100, 130)


def test_bad_tags_and_damage_are_explained(tmp_path, show, state, settle):
    signal = write_signal(tmp_path / "x.blow5", MADE[:2])
    signal.write_bytes(signal.read_bytes()[:-100] + bytes(95) + b"5WOLB")
    view = show([signal, write_sam(tmp_path / "x.sam", [FIRST.sam([*FIRST.move_tags[:2], "ns:i:99999"])])], FIRST.name)
    assert "No bases are shown: its tags give samples" in view.job_bar.message.text()
    assert len(view.plot.trace.getData()[0]) and not state.read_scene.strips
    assert "run_id: run" in view.metadata.toPlainText()
    state.select(MADE[1].name)
    settle(view)
    assert "is damaged" in view.job_bar.message.text() and state.squiggle.value is None


def test_a_slow_read_is_not_shown_under_the_next_ones_name(view, state, settle, qtbot, monkeypatch):
    library, began, may_end = state.signal.value, threading.Event(), threading.Event()
    open_read = library.open
    monkeypatch.setattr(library, "open", lambda *read: (began.set(), may_end.wait(), open_read(*read))[-1])
    state.select(MADE[1].name)
    began.wait()
    state.select("a read with no signal")
    may_end.set()
    with qtbot.assertNotEmitted(view.plot.getViewBox().sigXRangeChanged, wait=500):
        settle(view)
    assert state.squiggle.value is None and view.caption.text() == "This read has no signal in the open files."


def test_two_folders_are_compared_as_two_samples(tmp_path, files, show, state, qtbot, enter):
    for number, folder in enumerate(["plain", "plain", "modified", "modified"]):
        (tmp_path / folder).mkdir(exist_ok=True)
        write_signal(tmp_path / folder / f"{number}.blow5", MADE[4 * number : 4 * number + 4])
    show([tmp_path / "plain", tmp_path / "modified", files[-1]], FIRST.name)
    region = RegionView(state)
    qtbot.addWidget(region)
    enter(region, region.region, "chr:360-440")
    assert [(stack.sample, len(stack.rows)) for stack in region.pileup.strands[0].stacks] == [
        ("plain", 6),
        ("modified", 6),
    ]


def test_an_unknown_chemistry_is_asked_for(tmp_path, show, state, settle):
    signal = write_signal(tmp_path / "x.fast5", [replace(FIRST.read, chemistry=None)])
    view = show([signal, write_text(tmp_path / "x.fastq", FIRST.fastq())], FIRST.name)
    assert view.chemistry.isVisible() and state.squiggle.value.alignment is None
    view.chemistry.setCurrentText("r9.4.1")
    settle(view)
    assert state.squiggle.value.alignment.fit_score > 0.97


def test_rna_reads_five_prime_first_like_the_canvas(tmp_path, show, state):
    rna = make_read(0, chemistry="rna002")
    view = show([write_signal(tmp_path / "x.blow5", [rna]), write_sam(tmp_path / "x.sam", [rna.sam()])], rna.name)
    state.span.set(0, 20)
    assert view.plot.x_range == tuple(rna.boundaries[[580, 600]]) and view.plot.getViewBox().xInverted()
    assert state.read_scene.strips[0].describe(0, 7).startswith(rna.sequence[7].replace("T", "U") + " in")


def test_exports_hold_what_is_in_view(tmp_path, view, state, export):
    state.span.set(100, 130)
    rows = export(view, tmp_path / "x.tsv").read_text().splitlines()[1:]
    assert "".join(row.split("\t")[2] for row in rows) == FIRST.sequence[100:130]
    assert FIRST.name in export(view, tmp_path / "x.svg").read_text()
    assert export(view, tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")


def test_the_shown_command_exports_the_same_table(tmp_path, view, state, export, qapp):
    state.span.set(100, 130)
    view.export_button.menu().actions()[-1].trigger()
    assert main([*shlex.split(qapp.clipboard().text())[1:], "-o", str(tmp_path / "command.tsv")]) == 0
    assert (tmp_path / "command.tsv").read_text() == export(view, tmp_path / "window.tsv").read_text()


def test_from_dropped_files_to_a_pileup_and_back_to_a_read(tmp_path, user, files, enter, export):
    state = user.state
    user.drop(*files)
    view = user.click_tab("Signal")
    enter(view, view.search.box, FIRST.name)
    user.scroll(view.plot.viewport(), point_on(view.plot, FIRST.boundaries[300], 90), 8)
    assert state.span.start < 300 < state.span.end and state.span.width < 100
    assert {"Level", "Dwell (samples)", "Residual"} <= {layer.name for layer in user.workbench.viewer.layers}

    region = user.click_tab("Region")
    enter(region, region.region, "chr:360-440")
    forward, reverse = region.pileup.strands
    assert [len(stack.rows) for strand in (forward, reverse) for stack in strand.stacks] == [6, 6, 2, 2]
    x, track = region.plots.ks_curves[1].getData()
    assert abs(x[np.nanargmax(track)] - 400.5) <= 1
    user.hover(region.plots.overlay.viewport(), point_on(region.plots.overlay, 400.5, 0))
    assert state.readout.value.startswith(f"chr:400 (+) {FIRST.sequence[300]}  |  plain: 6 reads")
    assert len(export(region, tmp_path / "x.tsv").read_text().splitlines()) == 1 + 16 * 80
    user.press("C", user.surface)
    assert not state.review.edits  # The read that it would cut is out of sight.
    strip, box = next(iter(user.workbench.canvas.boxes.items()))
    assert strip.name == "Reads +, sample A"
    user.click(user.surface, box.center().toPoint())
    assert state.view.value == "Signal" and state.selected.value.name in [row.read_id for row in forward.stacks[0].rows]
    assert (state.span.start, state.span.end) == (260, 340)

    panel = user.click_tab("Align")
    user.type(panel.form.fields["output"], tmp_path / "x.paf")
    user.click(panel.run_button)
    assert "Aligned 16 of 16" in panel.job_bar.message.text()
    assert len((tmp_path / "x.paf").read_text().splitlines()) == 16
