"""The parts that panels are built from, with no napari window."""

import threading
from pathlib import Path

import numpy as np
import pytest

from nanoviewer.errors import DataError, UsageError
from nanoviewer.jobs import Progress
from nanoviewer.scrub.spans import Reason, Span, Spans
from nanoviewer.workflows.options.scrub import ScrubOptions
from napari_nanoviewer.browsing.read_table import ReadTable
from napari_nanoviewer.files.roles import sort_dropped
from napari_nanoviewer.scene import Strip
from napari_nanoviewer.scrubbing.review import with_cut, without_cut
from napari_nanoviewer.widgets.form import OptionsForm
from napari_nanoviewer.widgets.job_bar import JobBar

UUID = "fa9ad683-35c5-4dad-a3af-de7a86b1ffa8"


@pytest.fixture
def job_bar(state, qtbot):
    made = JobBar(state)
    qtbot.addWidget(made)
    return made


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (DataError("a.fastq: truncated"), "a.fastq: truncated"),
        (RuntimeError("CUDA error"), "RuntimeError: CUDA error"),
        (OSError(28, "No space left on device"), "No space left on device"),
        (MemoryError(), "out of memory"),
        (SystemExit(3), "SystemExit: 3"),
    ],
)
def test_every_kind_of_error_reaches_the_widget(job_bar, settle, error, shown):
    def job():
        yield Progress("Working")
        raise error

    job_bar.worker.start(job, pytest.fail)
    settle(job_bar)
    assert job_bar.message.text() == shown


def test_a_job_shows_time_left_and_cleans_up_on_cancel(job_bar, settle, qtbot):
    closed = threading.Event()

    def job():
        try:
            yield Progress("Scoring", 0, 4)
            while True:
                yield Progress("Scoring", 1, 4)
        finally:
            closed.set()

    job_bar.worker.start(job, pytest.fail)
    qtbot.waitUntil(lambda: job_bar.message.text().startswith("Scoring: 25%") and "left" in job_bar.message.text())
    job_bar.cancel_button.click()
    settle(job_bar)
    assert closed.is_set() and job_bar.message.text() == "Cancelled."


def test_only_the_newest_request_is_answered(job_bar, settle):
    answers = []
    for number in range(50):
        job_bar.worker.call(lambda number=number: number, answers.append)
    settle(job_bar)
    assert answers == [49]


def test_an_abandoned_job_is_never_heard_of(job_bar, qtbot):
    began = threading.Event()
    job_bar.worker.call(began.set, pytest.fail)
    began.wait()
    job_bar.worker.abandon()
    qtbot.wait(100)
    assert not job_bar.worker.busy and job_bar.message.text() == ""


def test_a_form_gives_the_commands_options(qapp):
    form = OptionsForm(ScrubOptions)
    with pytest.raises(UsageError, match="Reads is needed"):
        form.options()
    reads = (Path("/runs/a, b.fastq"), Path("/runs/c.fastq"))
    form.set(reads=reads, output=Path("/out.fastq"))
    assert form.options() == ScrubOptions(reads=reads, output=Path("/out.fastq"))
    form.set(cutoff=" auto", target_bases="1.5M")
    assert (form.options().cutoff, form.options().target_bases) == (None, 1_500_000)
    form.set(cutoff="80")
    with pytest.raises(UsageError, match="at most 1"):
        form.options()


def test_a_strip_shows_each_base_its_own_column():
    random = np.random.default_rng(0)
    edges = np.cumsum(random.integers(1, 6, 201))
    image = random.integers(0, 256, (4, 200, 3), np.uint8)
    by_base = np.zeros((4, 900, 3), np.uint8)
    for column in range(200):
        by_base[:, edges[column] : edges[column + 1]] = image[:, column, None]
    strip = Strip("pileup", image, edges=edges)
    assert np.array_equal(strip.render(0, 900, 900), by_base)
    assert np.array_equal(strip.render(100, 110, 40), by_base[:, 100:110].repeat(4, axis=1))
    assert np.array_equal(strip.render(0, 900, 300), by_base.reshape(4, 300, 3, 3).mean(axis=2).astype(np.uint8))
    levels = Strip("level", np.array([[1, np.nan, np.nan, np.nan, 2, 4]]), start=10)
    np.testing.assert_array_equal(levels.render(8, 16, 4), [[np.nan, 1, np.nan, 3]])


@pytest.mark.parametrize(
    ("query", "sort_by", "expected"),
    [
        ("", "id", [2, 3, 0, 1]),
        ("", "length", [2, 0, 1, 3]),
        ("READ", None, [0, 1]),
        ("length > 5k", None, [0, 1]),
        ("length>=6,000 identity<80%", None, [1]),
        ("identity>0.8 cuts=0", None, [0]),
        ("reason=junction", None, [1]),
    ],
)
def test_the_table_filters_and_sorts(query, sort_by, expected):
    columns = {"length": np.array([6000, 9000, 100, np.nan]), "identity": np.array([0.9, 0.7, 0.6, np.nan])}
    table = ReadTable(["read1", "read2", "a", "b"], columns, 3)
    table = table.with_cuts(Spans.from_rows([(1, 5, 9, Reason.CHIMERIC_JUNCTION), (2, 0, 9, Reason.JUNK)]))
    assert table.listed(query, None, sort_by, False).tolist() == expected
    with pytest.raises(UsageError, match="cannot filter by size"):
        table.listed("size>3", None, None, False)


def test_rejecting_a_cut_restores_the_short_piece_beside_it_and_added_cuts_never_overlap():
    junk, short, adapter = Span(100, 200, Reason.JUNK), Span(200, 250, Reason.TOO_SHORT), Span(250, 280, Reason.ADAPTER)
    assert without_cut([junk, short, adapter], junk) == (adapter,)
    added = Span(120, 150, Reason.MANUAL)
    assert with_cut([junk, adapter], added) == (junk._replace(end=120), added, junk._replace(start=150), adapter)


@pytest.mark.parametrize(
    ("drops", "expected"),
    [
        ([["a.fastq", "lambda.fa"]], {"a.fastq": "reads", "lambda.fa": "reference"}),
        ([["lambda.fa"]], {"lambda.fa": "reads"}),
        ([["reads.fa", "reference.fa"]], {"reads.fa": "reads", "reference.fa": "reference"}),
        ([["a.pod5", "called.fa", "a.bam.bai"]], {"a.pod5": "signal", "called.fa": "reads"}),
        ([["a.pod5"], ["a.fastq"], ["lambda.fa"]], {"a.pod5": "signal", "a.fastq": "reads", "lambda.fa": "reference"}),
        ([["a.fastq", "lambda.fa"], ["b.fastq"]], {"b.fastq": "reads"}),
    ],
)
def test_dropped_files_get_their_roles(tmp_path, drops, expected):
    sources = ()
    for names in drops:
        for name in names:
            (tmp_path / name).write_text(f">{UUID if name == 'called.fa' else 'chr1'}\nACGT\n")
        sources = sort_dropped([tmp_path / name for name in names], sources)
    assert {each.path.name: each.role for each in sources} == expected
