"""`nanoviewer train simulator` and `nanoviewer evaluate simulator`."""

import json

import numpy as np
import pytest
import torch

import nanoviewer as nv
from nanoviewer import training
from nanoviewer.io.model_file import read_model
from nanoviewer.io.signal_files import open_signal
from nanoviewer.simulate import latent_classifier
from nanoviewer.simulate.traces import is_held_out
from nanoviewer.simulate.vada_network import VadaNetwork
from nanoviewer.training import checkpoint_path


def training_job(run, output, **settings):
    options = nv.TrainSimulatorOptions(signal=run.signal, alignment=run.alignments, output=output, **settings)
    return nv.train_simulator(options)


def figures_of(run, model=None, **settings):
    options = nv.EvaluateSimulatorOptions(signal=run.signal, alignment=run.alignments, model=model, **settings)
    return nv.run(nv.evaluate_simulator(options)).figures


def test_a_model_is_perfect_on_its_own_output_and_the_table_is_not(run):
    own, table = figures_of(run), figures_of(run, "table")
    assert own["ks_mean"] == pytest.approx(own["ks_floor"], abs=0.005)
    assert own["discriminator_auc"] < 0.56
    assert own["dwell"]["ks"] < 0.03
    assert own["autocorrelation"]["simulated"] == pytest.approx(own["autocorrelation"]["real"], abs=0.03)
    assert table["ks_mean"] > table["ks_floor"] + 0.03
    assert table["discriminator_auc"] > 0.9


def test_training_aligns_unaligned_reads_and_learns_them(command, run, tmp_path):
    model = tmp_path / "model"
    command(
        "train", "simulator", run.signal, "--basecalls", run.sequences, "-o", model, "--steps", 500, "--batch-size", 256
    )
    settings = read_model(model).settings
    assert [settings[name] for name in ("chemistry", "sample_rate_hz", "k")] == ["r9.4.1", 4000, 6]
    assert settings["normalisation"] == "fitted to levels"
    assert settings["training_reads"] <= sum(not is_held_out(name) for name in open_signal(run.signal).read_ids) < 40
    assert not checkpoint_path(model).exists()
    options = nv.EvaluateSimulatorOptions(signal=run.signal, basecalls=run.sequences, model=model)
    assert nv.run(nv.evaluate_simulator(options)).figures["discriminator_auc"] < 0.7


@pytest.mark.parametrize("architecture", ["vada", "vada-unconditional", "vada-regressor", "table"])
def test_every_architecture_trains_and_writes_signal(command, run, fasta, tmp_path, architecture):
    model = tmp_path / "model"
    nv.run(training_job(run, model, architecture=architecture, steps=3, batch_size=16))
    for threads in (1, 2):
        output = ("-o", tmp_path / f"{threads}.blow5", "--threads", threads)
        command("simulate", fasta, *output, "--model", model, "--reads", 3, "--mean-length", 300)
    assert (tmp_path / "1.blow5").read_bytes() == (tmp_path / "2.blow5").read_bytes()
    assert all(40 < np.median(read.signal_pa) < 130 for read in open_signal(tmp_path / "1.blow5"))


def test_vadas_held_out_loss_falls(run, tmp_path):
    job = training_job(run, tmp_path / "model", architecture="vada", steps=60, batch_size=64, learning_rate=0.005)
    first, *_, last = filter(None, (progress.metrics.get("held-out loss") for progress in job))
    assert last < first / 2


@pytest.mark.parametrize(("noise", "low", "high"), [(0.01, 0.8, 1.0), (100.0, 0.45, 0.55)])
def test_the_latent_classifier_finds_kmers_only_where_the_latent_holds_them(
    run, tmp_path, monkeypatch, noise, low, high
):
    def encode(network, _window, kmers):
        mean = network.embedding(kmers)[:, :32]
        return mean, torch.full_like(mean, noise)

    nv.run(training_job(run, tmp_path / "model", architecture="vada", steps=1, batch_size=16))
    monkeypatch.setattr(latent_classifier, "STEPS", 300)
    monkeypatch.setattr(VadaNetwork, "encode", encode)
    assert low < figures_of(run, tmp_path / "model", max_samples=100_000, draws=2)["latent_kmer_auc"] < high


@pytest.mark.parametrize("architecture", ["samplewise", "vada"])
def test_a_resumed_run_ends_as_an_unbroken_one(run, tmp_path, architecture):
    settings = {"architecture": architecture, "steps": 4, "batch_size": 16}
    nv.run(training_job(run, tmp_path / "whole", **settings))
    job = training_job(run, tmp_path / "broken", **settings)
    next(progress for progress in job if progress.stage == "Training" and progress.done == 2)
    job.close()
    with pytest.raises(nv.DataError, match="other inputs or settings"):
        nv.run(training_job(run, tmp_path / "broken", resume=True, seed=1, **settings))
    resumed = training_job(run, tmp_path / "broken", resume=True, **settings)
    assert [progress.done for progress in resumed if progress.stage == "Training"] == [3, 4]
    assert read_model(tmp_path / "broken").checksum() == read_model(tmp_path / "whole").checksum()


def test_a_loss_that_goes_nan_keeps_the_last_checkpoint(run, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(nv.DataError, match="NaN"):
        nv.run(training_job(run, tmp_path / "model", steps=50, batch_size=16, learning_rate=1e6))
    assert [path.name for path in tmp_path.iterdir()] == ["model.checkpoint"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_an_absent_gpu_is_named(command, run, fasta, tmp_path):
    for arguments in (("train", "simulator", run.signal), ("simulate", fasta)):
        assert "no cuda device" in command(*arguments, "-o", tmp_path / "a.pod5", "--device", "cuda", status=1).err


def test_other_runs_are_learned_from_but_chemistries_are_not_mixed(command, run, fasta, tmp_path):
    def train_with(chemistry, status):
        other = tmp_path / f"{chemistry}.blow5"
        command("simulate", fasta, "-o", other, "--chemistry", chemistry, "--reads", 40, "--mean-length", 300)
        tables = ("--alignment", run.alignments, other.with_suffix(".truth.paf"))
        arguments = (run.signal, "--also", other, *tables, "-o", tmp_path / "model", "--steps", 2)
        return command("train", "simulator", *arguments, status=status).err

    message = train_with("r10.4.1", status=1)
    assert "r9.4.1 at 4000 Hz" in message and "r10.4.1 at 5000 Hz" in message
    train_with("r9.4.1", status=0)
    assert read_model(tmp_path / "model").settings["training_reads"] > 60


def test_a_first_read_whose_table_does_not_fit_is_only_left_out(run, tmp_path):
    (tmp_path / "damaged.paf").write_text(run.alignments.read_text().replace("ss:Z:", "ss:Z:9,", 1))
    job = training_job(run._replace(alignments=tmp_path / "damaged.paf"), tmp_path / "model", architecture="table")
    (note,) = nv.run(job).notes
    assert note.startswith("left out 1 of 40 reads: tags or tables that do not fit")


def test_too_little_signal_is_refused(command, run, fasta, tmp_path):
    assert "no basecalls" in command("train", "simulator", run.signal, "-o", tmp_path / "model", status=1).err
    command("simulate", fasta, "-o", tmp_path / "a.blow5", "--reads", 1, "--mean-length", 60, "--length-spread", 0)
    assert "are needed" in command("train", "simulator", tmp_path, "-o", tmp_path / "model", status=1).err
    assert "too little aligned signal" in command("evaluate", "simulator", tmp_path, status=1).err


def test_the_report_and_the_json_agree(command, run, tmp_path):
    report = tmp_path / "<b>report.html"
    real = (run.signal, "--alignment", run.alignments, "--max-samples", "100k")
    figures = json.loads(command("evaluate", "simulator", *real, "-o", report, "--json").out)
    page, worst = report.read_text(), next(iter(figures["by_kmer"]))
    assert figures["by_kmer"][worst]["ks"] == max(each["ks"] for each in figures["by_kmer"].values())
    assert f"{figures['ks_mean']:.3f} ± {figures['ks_sd']:.3f}" in page and worst in page
    assert page.count("data:image/svg+xml") == 2
    assert "<b>report" not in page
    assert "--max-samples" in figures["notes"][0]


def test_the_shipped_r9_model_stays_close_to_real_reads(real_data):
    options = nv.EvaluateSimulatorOptions(signal=real_data / "signal/r941_lambda_tombo/test")
    figures = nv.run(nv.evaluate_simulator(options)).figures
    assert figures["ks_mean"] < 0.09
    assert figures["discriminator_auc"] < 0.6
