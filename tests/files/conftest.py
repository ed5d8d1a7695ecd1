import pytest

from nanoviewer.io.read_writer import write_reads
from nanoviewer.simulate.genome import random_genome
from nanoviewer.simulate.reads import ReadProfile, simulate_reads


@pytest.fixture(scope="session")
def genome():
    return random_genome(15_000, seed=3, repeats=0)


@pytest.fixture(scope="session")
def reads(genome):
    """A small run in which a scrubber finds much to cut."""
    profile = ReadProfile(identity=0.92, mean_length=3_000, junk=0.25, chimeras=0.12, fold_backs=0.05)
    return [simulated.read for simulated in simulate_reads({"genome": genome}, 25, profile, seed=3, circular=True)]


@pytest.fixture
def fastq(tmp_path, reads):
    write_reads(tmp_path / "reads.fastq", reads)
    return tmp_path / "reads.fastq"
