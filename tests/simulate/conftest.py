import numpy as np
import pytest

import nanoviewer as nv


@pytest.fixture(scope="session")
def genome():
    return nv.random_genome(20_000, repeats=0)


@pytest.fixture(scope="session")
def fasta(genome, tmp_path_factory):
    path = tmp_path_factory.mktemp("genome") / "genome.fasta"
    path.write_text(f">chr1\n{genome}\n")
    return path


@pytest.fixture(scope="session")
def run(fasta, tmp_path_factory):
    """A small simulated R9 run, which stands in for real reads with known boundaries."""
    output = tmp_path_factory.mktemp("run") / "run.blow5"
    options = nv.SimulateOptions(fasta=fasta, output=output, chemistry="r9.4.1", reads=40, mean_length=800, seed=5)
    return nv.run(nv.simulate_signal(options)).files


@pytest.fixture(scope="session")
def r9():
    return nv.load_simulator(chemistry="r9.4.1")


@pytest.fixture
def rng():
    return np.random.default_rng(0)
