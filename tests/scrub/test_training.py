import numpy as np
import pytest
import torch

from nanoviewer.cli.main import main
from nanoviewer.errors import DataError
from nanoviewer.io.model_file import FORMAT_VERSION, ModelFile, read_model, write_model
from nanoviewer.io.read_writer import write_reads
from nanoviewer.io.reads import Read
from nanoviewer.jobs import run
from nanoviewer.pileup.features import FEATURES
from nanoviewer.scrub.identity_model import SHIPPED_SCRUBBER, read_scrubber
from nanoviewer.scrub.network import Neighbours, find_neighbours, predict_logits
from nanoviewer.scrub.truth import Reference
from nanoviewer.simulate.genome import random_genome
from nanoviewer.training import Checkpoint, Schedule, checkpoint_path, train
from nanoviewer.workflows.options.train_scrubber import TrainScrubberOptions
from nanoviewer.workflows.train_scrubber import train_scrubber
from tests.scrub.cases import clean_reads, mirrored

GENOME = random_genome(20_000, repeats=0)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    write_reads(folder / "reads.fastq", clean_reads(GENOME, 10, circular=False, mean_length=2000, junk=0.2))
    write_reads(folder / "genome.fasta", [Read("genome", GENOME)])
    return {"reads": folder / "reads.fastq", "reference": folder / "genome.fasta"}


def test_truth_counts_matches_over_columns_and_finds_junctions(inputs):
    reference = Reference(inputs["reference"])
    sequence = GENOME[2000:3000] + GENOME[3010:4000] + mirrored(GENOME[12_000:14_000]) + random_genome(300, 5)
    truth = reference.truth(Read("read", sequence))
    assert truth.identity(np.array([0, 500, 1490, 4010, 4290])) == pytest.approx([1, 0.99, 0.99, 0], abs=0.005)
    assert truth.junctions.ravel() == pytest.approx([1990, 1990], abs=8)
    assert reference.truth(Read("foreign", random_genome(2000, 6))) is None


def test_truth_leaves_out_what_crosses_an_origin_or_overhangs(inputs):
    reference = Reference(inputs["reference"])
    assert len(reference.truth(Read("circle", GENOME[-1500:] + GENOME[:1500])).junctions) == 0
    overhang = reference.truth(Read("edge", GENOME[-1500:] + random_genome(500, 7)))
    assert np.isnan(overhang.identity(np.array([0, 1400, 2000]))).tolist() == [False, True]


def test_training_learns_and_a_resumed_run_ends_like_an_unbroken_one(inputs, tmp_path):
    def start(name, **options):
        return train_scrubber(TrainScrubberOptions(**inputs, output=tmp_path / name, steps=60, threads=1, **options))

    seen = []
    run(start("unbroken"), seen.append)
    losses = [progress.metrics["validation loss"] for progress in seen if "validation loss" in progress.metrics]
    assert losses[-1] < 0.5 * losses[0]

    job = start("resumed")
    next(progress for progress in job if progress.stage == "Training" and progress.done >= 30)
    job.close()
    assert not (tmp_path / "resumed").exists()
    with pytest.raises(DataError, match="other inputs or settings"):
        run(start("resumed", resume=True, learning_rate=0.5))
    run(start("resumed", resume=True), (seen := []).append)
    assert min(progress.done for progress in seen if progress.stage == "Training") > 30
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert not checkpoint_path(tmp_path / "resumed").exists()


def test_a_fine_tuned_model_stays_near_its_start_and_scrubs(inputs, tmp_path):
    reads, model = str(inputs["reads"]), str(tmp_path / "model")
    assert (
        main(
            [
                "train",
                "scrubber",
                reads,
                "--reference",
                str(inputs["reference"]),
                "-o",
                model,
                "--fine-tune",
                "--steps",
                "5",
            ]
        )
        == 0
    )
    change = np.abs(read_model(tmp_path / "model").arrays["bin"] - read_model(SHIPPED_SCRUBBER).arrays["bin"])
    assert 0 < change.max() < 0.02
    assert main(["scrub", reads, "-o", str(tmp_path / "out.fastq"), "--model", model]) == 0


def test_a_wrong_reference_is_named(inputs, tmp_path):
    write_reads(tmp_path / "other.fasta", [Read("other", random_genome(20_000, 9))])
    with pytest.raises(DataError, match=r"other\.fasta: too few of the reads map"):
        run(
            train_scrubber(
                TrainScrubberOptions(reads=inputs["reads"], reference=tmp_path / "other.fasta", output=tmp_path / "m")
            )
        )


def test_a_loss_that_goes_nan_stops_with_a_message(tmp_path):
    network = torch.nn.Linear(1, 1)
    job = train(
        network, lambda _: {"loss": network.weight.sum() * np.nan}, Schedule(5, 0.1), Checkpoint(tmp_path / "c", {})
    )
    with pytest.raises(DataError, match="NaN at step 1"):
        run(job)


def test_the_network_gives_the_same_with_numpy_and_torch_and_keeps_reads_apart():
    weights, counts = read_scrubber(None).file.arrays, np.array([3, 50, 1])
    features = np.random.default_rng(0).random((4 * counts.sum(), FEATURES), np.float32)
    together = predict_logits(weights, features, find_neighbours(counts))
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    with_torch = predict_logits(
        tensors, torch.tensor(features), Neighbours(*map(torch.tensor, find_neighbours(counts)))
    )
    np.testing.assert_allclose(with_torch, together, rtol=1e-3, atol=1e-3)
    alone = predict_logits(weights, features[12:212], find_neighbours(counts[1:2]))
    np.testing.assert_allclose(alone, together[12:212], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_model_is_refused_or_unchanged(tmp_path, seed):
    rng, data = np.random.default_rng(seed), bytearray(SHIPPED_SCRUBBER.read_bytes())
    place = rng.integers(3000 if seed % 2 else len(data))
    if seed % 3:
        data[place] ^= 1 << rng.integers(8)
    else:
        del data[place:]
    (tmp_path / "model").write_bytes(data)
    try:
        assert read_scrubber(tmp_path / "model").checksum == read_scrubber(None).checksum
    except DataError as error:
        assert str(error).startswith(str(tmp_path / "model"))


def test_a_model_of_another_kind_or_a_later_format_is_refused(tmp_path, monkeypatch):
    write_model(tmp_path / "other", ModelFile("levels", {}, {}))
    with pytest.raises(DataError, match="holds a levels model"):
        read_scrubber(tmp_path / "other")
    with monkeypatch.context() as patch:
        patch.setattr("nanoviewer.io.model_file.FORMAT_VERSION", FORMAT_VERSION + 1)
        write_model(tmp_path / "later", ModelFile("scrubber", {}, {}))
    with pytest.raises(DataError, match="newer nanoviewer"):
        read_scrubber(tmp_path / "later")
