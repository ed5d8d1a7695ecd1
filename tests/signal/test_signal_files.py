"""Every container gives the same current, and damage is named."""

import random
from dataclasses import replace

import h5py
import numpy as np
import pyslow5
import pytest

from nanoviewer import DataError, open_signal
from nanoviewer.chemistry import chemistry_of_run
from nanoviewer.io.signal_records import MAX_SAMPLES
from nanoviewer.simulate.pore import Instrument
from tests.signal.made import write_signal

SUFFIXES = (".pod5", ".fast5", ".slow5", ".blow5")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_same_current_and_leaves_nothing_behind(tmp_path, made, suffix):
    folder = tmp_path / "été 1"
    folder.mkdir()
    path = write_signal(folder / f"reads{suffix}", made).rename(folder / f"READS{suffix.upper()}")
    with open_signal(tmp_path) as signal:
        assert sorted(signal.sample_counts) == sorted(len(each.read.counts) for each in made)
        for each in reversed(made):
            read = signal.read(each.name)
            assert np.array_equal(read.signal_pa, (each.read.counts + 10) * 0.25)
            assert (read.chemistry, read.sample_rate_hz, read.metadata["run_id"]) == ("r9.4.1", 4000, "run")
    assert list(folder.iterdir()) == [path]


@pytest.mark.parametrize("suffix", [".pod5", ".blow5"])
def test_the_open_pore_current_is_read(tmp_path, made, suffix):
    with open_signal(write_signal(tmp_path / f"x{suffix}", made[:1])) as signal:
        assert Instrument.of(signal.read(made[0].name)).open_pore_pa == 220


def test_linked_folders_are_searched_and_hidden_ones_are_not(tmp_path, made):
    for name, each in zip(("run", "elsewhere", "run/.trash"), made, strict=False):
        (tmp_path / name).mkdir()
        write_signal(tmp_path / name / "x.blow5", [each])
    (tmp_path / "run/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "run/loop").symlink_to(tmp_path / "run")
    with open_signal(tmp_path / "run") as signal:
        assert signal.read_ids == [made[1].name, made[0].name]


@pytest.mark.parametrize("record_codec", ["none", "zlib", "zstd"])
@pytest.mark.parametrize("signal_codec", ["none", "svb-zd", "ex-zd"])
def test_blow5_codecs_agree_with_slow5lib(tmp_path, record_codec, signal_codec):
    generator = np.random.default_rng(0)
    calm = generator.integers(400, 500, 999)
    signals = [calm, 8 * (calm // 8), np.r_[calm, 9000], np.r_[calm, generator.integers(-9000, 9000, 30)], calm[:5]]
    writer = pyslow5.Open(str(tmp_path / "x.blow5"), "w", rec_press=record_codec, sig_press=signal_codec)
    writer.write_header(dict.fromkeys(writer.get_empty_header(), "x"))
    for number, counts in enumerate(signals):
        fixed = {"read_group": 0, "digitisation": 8192.0, "offset": 3.0, "range": 1024.0, "sampling_rate": 4000.0}
        writer.write_record(
            fixed | {"read_id": f"r{number}", "len_raw_signal": len(counts), "signal": counts.astype("i2")}
        )
    writer.close()
    with open_signal(tmp_path / "x.blow5") as signal:
        assert [read.counts.tolist() for read in signal] == [counts.tolist() for counts in signals]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_truncation_is_named(tmp_path, made, suffix):
    whole = write_signal(tmp_path / f"whole{suffix}", made[:2]).read_bytes()
    for size in {*range(0, len(whole), len(whole) // 60), *range(len(whole) - 9, len(whole))}:
        if suffix == ".slow5" and whole[:size].endswith(b"\n"):
            continue  # Text that is cut between lines cannot show it.
        (tmp_path / f"cut{suffix}").write_bytes(whole[:size])
        with pytest.raises(DataError, match=r"cut\.\w+: .*(truncated|not|incomplete)"):
            open_signal(tmp_path / f"cut{suffix}")


@pytest.mark.parametrize("suffix", [".slow5", ".blow5", ".pod5"])
def test_corruption_gives_an_error_or_whole_reads(tmp_path, made, suffix):
    whole, generator, errors = write_signal(tmp_path / f"x{suffix}", made[:2]).read_bytes(), random.Random(0), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[generator.randrange(generator.choice([1500, len(whole)]))] = generator.randrange(256)
        (tmp_path / f"x{suffix}").write_bytes(damaged)
        try:
            with open_signal(tmp_path / f"x{suffix}") as signal:
                assert [len(read.counts) for read in signal] == [len(each.read.counts) for each in made[:2]]
        except DataError:
            errors += 1
    assert errors > 30


def test_damage_to_one_read_or_file_spares_the_rest(tmp_path, made, signal):
    damaged = bytearray(signal.read_bytes())
    damaged[-200:-100] = bytes(100)
    signal.write_bytes(damaged)
    (tmp_path / "empty.pod5").touch()
    with open_signal(tmp_path) as reads:
        assert len(reads.problems) == 1 and "empty.pod5" in reads.problems[0]
        assert np.array_equal(reads.read(made[0].name).counts, made[0].read.counts)
        with pytest.raises(DataError, match=f"read {made[-1].name} is damaged"):
            reads.read(made[-1].name)


def test_a_read_past_the_limit_is_refused_unread(tmp_path, made):
    path = write_signal(tmp_path / "x.fast5", made[:2])
    with h5py.File(path, "r+") as file:
        raw = file[f"read_{made[0].name}/Raw"]
        del raw["Signal"]
        raw.create_dataset("Signal", (MAX_SAMPLES + 1,), "i2", chunks=True)
    with open_signal(path) as signal:
        assert len(signal.read(made[1].name).counts)
        with pytest.raises(DataError, match="100,000,001 samples, and the limit is 100,000,000"):
            signal.read(made[0].name)


def test_many_files_and_repeated_ids(tmp_path, made):
    for number in range(40):
        write_signal(tmp_path / f"{number:02}.fast5", [replace(made[0].read, read_id=f"r{number % 39}", offset=number)])
    with open_signal(tmp_path) as signal:
        assert [read.offset for read in (*signal, *signal)] == 2 * list(range(39))
        assert (signal.repeated_ids, len(signal.sample_counts)) == (1, 39)


@pytest.mark.parametrize(
    ("metadata", "chemistry"),
    [
        ({"flow_cell_product_code": "FLO-MIN106", "sequencing_kit": "sqk-lsk109"}, "r9.4.1"),
        ({"flow_cell_product_code": "FLO-MIN106", "sequencing_kit": "sqk-rna002"}, "rna002"),
        ({"flow_cell_product_code": "FLO-PRO114M"}, "r10.4.1"),
        ({"flow_cell_product_code": "FLO-PRO004RA"}, "rna004"),
        ({"flow_cell_product_code": "FLO-MIN111", "sequencing_kit": "sqk-lsk109"}, None),
        ({"flow_cell_product_code": "FLO-MIN106", "experiment_type": "rna"}, None),
        ({}, None),
    ],
)
def test_chemistry_is_read_and_never_guessed(metadata, chemistry):
    assert chemistry_of_run(metadata) == chemistry
