"""Files that release 0.1 wrote, from the reads below: its shipped model, and 10 of 20 steps of fine-tuning it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from nanoviewer import Read, run, write_reads
from nanoviewer.scrub.identity_model import read_scrubber
from nanoviewer.simulate.genome import random_genome
from nanoviewer.workflows.options.train_scrubber import TrainScrubberOptions
from nanoviewer.workflows.train_scrubber import train_scrubber
from tests.scrub.cases import clean_reads, scored

RELEASED = Path(__file__).parent / "release-0.1"
MODEL = RELEASED / "scrubber.safetensors"
GENOME = random_genome(10_000, repeats=0)
READS = clean_reads(GENOME, 30, mean_length=2000)


def test_a_model_predicts_what_it_did(tmp_path):
    with scored(tmp_path, READS, model=MODEL) as result:
        as_released = [0.88409, 0.96302, 0.95285, 0.91277, 0.93768, 0.90253]
        assert result.scores.read_identity[:6] == pytest.approx(as_released, abs=2e-5)


@pytest.mark.parametrize("start", [{"fine_tune": True}, {"model": MODEL}])
def test_a_checkpoint_resumes(tmp_path, start):
    inputs = {"reads": tmp_path / "reads.fastq", "reference": tmp_path / "genome.fasta"}
    write_reads(inputs["reads"], READS)
    write_reads(inputs["reference"], [Read("genome", GENOME)])
    shutil.copy(RELEASED / "tuned.checkpoint", tmp_path)
    options = TrainScrubberOptions(**inputs, **start, output=tmp_path / "tuned", steps=20, threads=1, resume=True)
    run(train_scrubber(options), (seen := []).append)
    assert min(progress.done for progress in seen if progress.stage == "Training") == 11
    change = read_scrubber(options.output).file.arrays["bin"] - read_scrubber(MODEL).file.arrays["bin"]
    assert 0 < np.abs(change).max() < 0.02
