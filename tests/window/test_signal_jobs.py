"""The tutorial's jobs on signal, from start to end in a real window."""

import numpy as np
import pod5
import pytest

from tests.window.user import point_on

MOTIF = "GATC"


@pytest.fixture(params=["sample", "r941_yeast_dorado"])
def run_folder(request):
    if request.param == "sample":
        return request.getfixturevalue("sample_run")
    return request.getfixturevalue("real_data") / "signal" / request.param


def test_find_a_motif_compare_it_with_simulation_and_export_a_figure(user, run_folder, tmp_path):
    state = user.state
    user.drop(run_folder)
    assert "paired" in user.workbench.table.count.text() and state.view.value == "Signal"
    user.type(user.workbench.table.filter, "samples>0 length>4k identity>0.85")
    user.click_row(0)
    read = state.scored.value.store.read(state.scored_row)
    assert state.squiggle.value.read_id == read.name

    search = user.click_tab("Signal").search.box
    user.type(search, MOTIF)
    user.press("Return", search)
    middle = round((state.span.start + state.span.end) / 2)
    assert state.span.width < 60 and read.sequence[middle - 2 : middle + 2] == MOTIF

    simulated = user.click_tab("Simulated")
    assert (simulated.span.start, simulated.span.end) == (state.span.start, state.span.end)
    assert len(user.workbench.viewer.layers) == 5, simulated.job_bar.message.text()
    user.choose(simulated.export_button, "Figure as SVG", answers=[tmp_path / "motif.svg"])
    assert read.name in (tmp_path / "motif.svg").read_text()


def test_a_click_on_junk_shows_its_signal_and_how_far_it_is_from_simulation(user, sample_run):
    state, review = user.state, user.workbench.below.review
    user.drop(sample_run)
    user.type(user.workbench.table.filter, "reason=junk samples>0 identity>0.75")
    user.click_row(0)
    cut = next(cut for cut in review.reviewer.cuts.value if cut.reason.label == "junk")
    user.click(review.track.viewport(), point_on(review.track, (cut.start + cut.end) / 2, 0.5))
    assert state.view.value == "Simulated" and review.reviewer.current.value == cut
    assert state.span.start <= cut.start and cut.end <= state.span.end
    difference = state.read_scene.strips[-1]
    inside = difference.render(cut.start, cut.end, 200)
    assert np.nanmedian(inside) > np.nanmedian(difference.image)


def test_train_a_simulator_cancel_resume_and_write_a_pod5(user, sample_run, tmp_path, qtbot):
    user.drop(sample_run)
    model, panel = tmp_path / "pore.safetensors", user.click_tab("Train simulator")
    for name, text in {"output": model, "steps": 60, "max_samples": "300k", "batch_size": 64}.items():
        user.type(panel.form.fields[name], text)
    user.click(panel.run_button, wait=False)
    qtbot.waitUntil(lambda: bool(panel.history) or not panel.worker.busy, timeout=120_000)
    user.click(panel.job_bar.cancel_button)
    assert "Resume" in panel.job_bar.message.text() and not model.exists()
    user.click(panel.resume_button)
    assert max(max(points) for points in panel.history.values()) == 60

    panel = user.click_tab("Simulate")
    assert panel.form.value("model") == model
    for name, text in {"output": tmp_path / "made.pod5", "reads": 3}.items():
        user.type(panel.form.fields[name], text)
    user.click(panel.run_button)
    with pod5.Reader(tmp_path / "made.pod5") as reader:
        assert [60 < read.signal_pa.mean() < 130 for read in reader.reads()] == [True] * 3
