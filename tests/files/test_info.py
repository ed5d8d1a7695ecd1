import json

import numpy as np
import pytest

from nanoviewer import Read, write_reads
from nanoviewer.io.model_file import ModelFile, write_model

READS = [Read("a", "A" * 10, "+" * 10, "\tqs:f:10"), Read("b", "C" * 20, "5" * 20), Read("c", "G" * 70, "?" * 70)]


@pytest.mark.parametrize(("name", "quality"), [("reads.fastq.gz", 20), ("reads.bam", 20), ("reads.fasta", None)])
def test_figures_of_a_file(tmp_path, command, name, quality):
    write_reads(tmp_path / name, READS)
    found = json.loads(command("info", tmp_path / name, "--json").out)
    expected = {"reads": 3, "bases": 100, "n50": 70, "median_length": 20, "median_quality": quality, "tags": ["qs"]}
    assert {key: found[key] for key in expected} == expected
    assert found["format"] == name.split(".")[1].upper()


def test_several_files_are_listed_and_added_up(tmp_path, command):
    write_reads(tmp_path / "one.fastq", READS)
    (tmp_path / "empty\x1b[2J.fastq").touch()
    paths = sorted(tmp_path.iterdir())
    found = json.loads(command("info", *paths, tmp_path, "--json").out)
    assert (found["reads"], [entry["bases"] for entry in found["files"]]) == (6, [0, 100, 100])
    text = command("info", *paths).out
    assert text.split()[-5:] == ["total", "reads", "3", "bases", "100"]
    assert "\x1b" not in text


def test_model_is_described_and_verified(tmp_path, command):
    write_model(tmp_path / "model", ModelFile("scrubber", {"rows": 24}, {"weights": np.ones((3, 4), np.float32)}))
    found = json.loads(command("info", tmp_path / "model", "--json").out)
    assert (found["kind"], found["parameters"], found["settings"]) == ("scrubber", 12, {"rows": 24})
    whole = (tmp_path / "model").read_bytes()
    for at in range(1, len(whole)):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            (tmp_path / "model").write_bytes(damaged)
            assert command("info", tmp_path / "model", status=1).err.count("\n") == 1


def test_an_unknown_setting_is_null_in_the_json(tmp_path, command):
    write_model(tmp_path / "model", ModelFile("simulator", {"open_pore_pa": float("nan")}, {}))
    assert json.loads(command("info", tmp_path / "model", "--json").out)["settings"] == {"open_pore_pa": None}


def test_real_run_with_signal_and_basecalls(command, real_data):
    found = json.loads(command("info", real_data / "signal" / "r941_human_rfc1", "--json").out)
    assert (found["reads"], found["bases"]) == (35, 392_949)  # One read has signal but no basecalls.
    assert found["samples"] == pytest.approx(4.6e6, rel=0.02)
