"""Scrubbing in a real window, by mouse and keyboard."""

import shlex
import shutil

import numpy as np
import pytest
from qtpy.QtCore import QPoint

from nanoviewer.cli.main import main
from nanoviewer.io.read_writer import write_reads
from nanoviewer.io.reads import read_records
from nanoviewer.scrub.spans import Reason
from tests.window.user import point_on


def export(user, path):
    panel = user.click_tab("Scrub")
    user.type(panel.form.fields["output"], path)
    user.click(panel.run_button)
    assert panel.job_bar.message.text().startswith("Wrote")
    return path.read_bytes()


def scrubbed_by_command(folder, *arguments):
    assert main(["scrub", *map(str, arguments), "-o", str(folder / "command.fastq")]) == 0
    return (folder / "command.fastq").read_bytes()


def pileup_column_above(user, track, base):
    """The pixels that napari's camera shows right above a base of the track."""
    camera, layer = user.workbench.viewer.scene.camera, user.workbench.viewer.layers["Pileup"]
    x = user.surface.mapFromGlobal(track.mapToGlobal(point_on(track, base, 0))).x()
    world_x = camera.center[-1] + (x + 0.5 - user.surface.width() / 2) / camera.zoom
    return layer.data[:, round(layer.world_to_data((0, world_x))[1])]


def test_click_a_read_move_the_cutoff_and_export_the_commands_bytes(user, sample, tmp_path):
    workbench, state = user.workbench, user.state
    track = workbench.below.review.track
    user.drop(sample.reads, sample.reference)
    reads = list(read_records(sample.reads))
    user.click_row(3)
    user.press("Down")
    assert state.selected.value.name == reads[4].name
    assert state.span.limits == (0, len(reads[4].sequence))
    assert np.isfinite(track.true_curve.getData()[1]).any()

    # Zoomed and panned, the layer shows the true pileup and the track stays under it.
    user.scroll(user.surface, QPoint(500, 100), 20)
    zoomed_to = state.span.start
    user.drag(user.surface, QPoint(500, 100), QPoint(450, 90), QPoint(400, 80))
    assert 30 < state.span.width < 200
    assert state.span.start - zoomed_to == pytest.approx(state.span.width * 100 / 850, rel=0.1)
    layer, pileup = workbench.viewer.layers["Pileup"], state.scored.value.pileup(4)
    for share in (0.1, 0.9, 0.5):
        column = int(np.searchsorted(pileup.positions, state.span.start + share * state.span.width))
        base = pileup.positions[column : column + 2].mean()
        assert np.array_equal(pileup_column_above(user, track, base), pileup.image[:, column])
    (box,) = workbench.canvas.boxes.values()
    assert box.height() > 0.9 * user.surface.height() > 240

    # Hover names the overlapping read, a click goes to it, and Back returns to the same place.
    row = int(np.flatnonzero(pileup.partner_positions[1:, column] >= 0)[0]) + 1
    x = box.left() + (base - state.span.start) / state.span.width * box.width()
    point, view = QPoint(int(x), int(box.top() + (row + 0.5) / 24 * box.height())), (state.span.start, state.span.end)
    user.hover(user.surface, point)
    start, partner = pileup.positions[column], reads[pileup.row_reads[row]].name
    assert reads[4].sequence[start : start + 15] in state.readout.value and partner in state.readout.value
    user.click(user.surface, point)
    assert state.selected.value.name == partner
    assert state.span.start < pileup.partner_positions[row, column] < state.span.end
    user.press("Alt+Left")
    assert (state.selected.value.name, state.span.start, state.span.end) == (reads[4].name, *map(pytest.approx, view))

    by_default = export(user, tmp_path / "auto.fastq")
    assert by_default == scrubbed_by_command(tmp_path, sample.reads)
    slider, yields = workbench.scrub.slider, workbench.scrub.yield_view
    totals, histogram = yields.totals.text(), yields.after.getData()[1].sum()
    while state.cutoff < 0.83:
        user.press("PgUp", slider)
    assert yields.totals.text() != totals and yields.after.getData()[1].sum() < histogram
    by_slider = export(user, tmp_path / "cut.fastq")
    assert by_default != by_slider == scrubbed_by_command(tmp_path, sample.reads, "--cutoff", state.cutoff)
    assert sum(len(read.sequence) for read in read_records(tmp_path / "cut.fastq")) == yields.after.getData()[1].sum()

    # napari's own Save goes through the same export, and an input is never written over.
    layer.save(str(tmp_path / "saved.fastq"), plugin="nanoviewer")
    assert (tmp_path / "saved.fastq").read_bytes() == by_slider
    user.type(workbench.scrub.form.fields["output"], sample.reference)
    user.click(workbench.scrub.run_button)
    assert "is also an input" in workbench.scrub.job_bar.message.text()


@pytest.fixture(params=["sample", "lambda_r9_2017"])
def reads_file(request, tmp_path):
    if request.param == "sample":
        original = request.getfixturevalue("sample").reads
    else:
        original = request.getfixturevalue("real_data") / "reads" / request.param / "reads.fastq.gz"
    return shutil.copy(original, tmp_path / "run 1, réads.fastq.gz")


def test_overrule_a_cut_save_reopen_and_export(new_user, reads_file, tmp_path):
    user = new_user()
    state, review = user.state, user.workbench.below.review
    user.drop(reads_file)
    user.type(user.workbench.scrub.form.fields["cutoff"], "0.75")
    unedited = export(user, tmp_path / "unedited.fastq")

    user.type(user.workbench.table.filter, "cuts=1 length>2k")
    user.click_row(0)
    user.press("N")
    restored, cut = state.selected.value.name, review.reviewer.current.value
    assert state.span.start <= cut.start and cut.end <= state.span.end
    user.press("R")
    user.press("Ctrl+Z")
    assert review.reviewer.cuts.value == (cut,) and not state.review.edits
    user.press("Ctrl+Shift+Z")
    assert review.reviewer.cuts.value == () and state.listed.value[0] == state.scored_row

    user.type(user.workbench.table.filter, "cuts=0 length>3k")
    user.click_row(1)
    user.press("C")
    split, added = state.selected.value.name, review.reviewer.current.value
    edge = point_on(review.track, added.end, 0.5)
    user.drag(review.track.viewport(), edge, edge + QPoint(20, 0), edge + QPoint(60, 0))
    moved = review.reviewer.current.value
    assert (moved.start, moved.reason) == (added.start, Reason.MANUAL) and moved.end > added.end + 50
    user.click(user.workbench.files.save_button, answers=[tmp_path / "work"])
    user.close()

    user = new_user()
    user.drop(tmp_path / "work.nanoviewer")
    assert (user.state.selected.value.name, user.state.cutoff) == (split, 0.75)
    edited = export(user, tmp_path / "edited.fastq")
    names = {read.name for read in read_records(tmp_path / "edited.fastq")}
    assert edited != unedited and {restored, f"{split}_0_{moved.start}"} <= names
    assert edited == scrubbed_by_command(tmp_path, reads_file, "--edits", tmp_path / "work.nanoviewer")
    user.click(user.workbench.scrub.command_button)
    (tmp_path / "edited.fastq").unlink()
    assert main(shlex.split(user.workbench.scrub.job_bar.message.text().removeprefix("Copied: nanoviewer"))) == 0
    assert (tmp_path / "edited.fastq").read_bytes() == edited


def test_unsaved_edits_survive_closing_and_moved_or_changed_inputs_are_asked_for(new_user, sample, tmp_path):
    reads = shutil.copy(sample.reads, tmp_path / "reads.fastq.gz")
    user = new_user()
    user.drop(reads)
    user.press("C")
    edits = user.state.review.edits
    user.answers.append("Cancel")
    user.workbench.window().close()
    assert user.workbench.isVisible() and user.questions == ["Some edits are not saved."]
    user.close()

    user = new_user()
    user.answers.append("Cancel")
    user.drop(reads)
    assert "unsaved edits from before" in user.questions[-1]
    user.click(user.workbench.welcome.backup_button)
    assert user.state.review.edits == edits and user.workbench.files.saver.has_unsaved_edits
    work = tmp_path / "work.nanoviewer"
    user.click(user.workbench.files.save_button, answers=[work])

    moved = reads.rename(tmp_path / "moved.fastq.gz")
    user.answers.extend(["Find the file…", moved])
    user.drop(work)
    assert "no longer there" in user.questions[-2]
    assert user.state.inputs.value == (moved,) and user.state.review.edits == edits

    first, *others = read_records(moved)
    write_reads(reads, [*others, first])
    user.answers.append("Use it as it is")
    user.drop(work)
    assert "has changed" in user.questions[-1]
    assert user.state.review.edits == {len(others): edits[0]}

    # A damaged file is named, and what was open stays open.
    (tmp_path / "broken.fastq").write_text("@read\nACGT\n+\n!!")
    user.drop(tmp_path / "broken.fastq")
    assert "broken.fastq" in user.workbench.files.job_bar.message.text()
    assert user.state.inputs.value == (reads,) and user.state.review.edits


def test_reopened_work_shows_its_own_totals_and_no_others(user, sample, tmp_path):
    files, work = user.workbench.files, tmp_path / "work.nanoviewer"
    user.drop(sample.reads)
    unedited = user.state.outcome.value.summary
    user.press("C")
    edited = user.state.outcome.value.summary
    user.click(files.save_button, answers=[work])
    user.choose(files.menu_button, "Close all files")
    shown = []
    user.state.outcome.changed.connect(lambda outcome: shown.append(outcome.summary))
    user.drop(work)
    assert edited != unedited and shown == [edited]


def test_discarded_edits_are_not_offered_again(user, sample, tmp_path):
    files, work = user.workbench.files, tmp_path / "work.nanoviewer"
    user.drop(sample.reads)
    user.click(files.save_button, answers=[work])
    user.press("C")
    user.answers.append("Discard them")
    user.drop(work)
    assert not user.state.review.edits
    user.choose(files.menu_button, "Close all files")
    assert user.workbench.welcome.isVisible() and not user.workbench.welcome.backup_button.isVisible()


def test_the_lasso_filters_the_table_and_exports(user, sample, tmp_path):
    user.drop(sample.reads)
    overview, columns = user.click_tab("Overview"), user.state.table.value.columns
    left, right, bottom, top = np.log10(3000), np.log10(8000), 0.8, 0.99
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    user.drag(overview.scatter.viewport(), *(point_on(overview.scatter, *corner) for corner in corners))
    listed, length, identity = user.state.listed.value, columns["length"], columns["identity"]
    surely = np.flatnonzero((length > 3100) & (length < 7800) & (identity > 0.81) & (identity < 0.98))
    assert len(surely) > 20 and set(surely) <= set(listed)
    assert length[listed].min() > 2900 and length[listed].max() < 8200 and identity[listed].min() > 0.79

    user.click(overview.export_button, answers=[tmp_path / "lasso.fastq"])
    reads = list(read_records(sample.reads))
    assert list(read_records(tmp_path / "lasso.fastq")) == [reads[row] for row in listed]
    user.click(overview.clear_button)
    assert user.workbench.table.model.rowCount() == len(reads)

    yields = overview.sweep.yield_curve.getData()[1]
    assert yields[0] > 80 and yields[-1] < 30 and np.all(np.diff(yields) <= 0)
    reason = next(iter(user.state.outcome.value.summary["removed"]))
    user.click(overview.reasons.viewport(), point_on(overview.reasons, 1, 0))
    removed = user.state.outcome.value.plan.removed
    assert set(user.state.listed.value) == set(removed.read[removed.reason == Reason[reason.upper()]])


def test_train_a_scrubber_cancel_resume_and_score_with_it(user, sample, tmp_path, qtbot):
    user.drop(sample.reads, sample.reference)
    shipped = user.state.scored.value.scores.segment_identity
    panel = user.click_tab("Train scrubber")
    for name, text in {"output": tmp_path / "own.safetensors", "steps": 40, "max_bases": "200k"}.items():
        user.type(panel.form.fields[name], text)
    user.click(panel.run_button, wait=False)
    qtbot.waitUntil(lambda: bool(panel.history), timeout=120_000)
    user.click(panel.job_bar.cancel_button)
    assert "Resume" in panel.job_bar.message.text() and not (tmp_path / "own.safetensors").exists()
    user.click(panel.resume_button)
    assert max(max(points) for points in panel.history.values()) == 40

    scrub = user.click_tab("Scrub")
    user.type(scrub.form.fields["output"], tmp_path / "own.fastq")
    user.click(scrub.run_button)
    assert "Score again" in scrub.job_bar.message.text()
    user.click(scrub.rescore_button)
    assert not np.array_equal(user.state.scored.value.scores.segment_identity, shipped)
    expected = scrubbed_by_command(tmp_path, sample.reads, "--model", tmp_path / "own.safetensors")
    assert export(user, tmp_path / "own.fastq") == expected

    # The same reads, dropped again, keep their scores, so the saved work must still name the model.
    user.drop(sample.reads)
    user.click(user.workbench.files.save_button, answers=[tmp_path / "work.nanoviewer"])
    assert scrubbed_by_command(tmp_path, sample.reads, "--edits", tmp_path / "work.nanoviewer") == expected
