import pytest

from tests.signal.made import make_read, write_signal


@pytest.fixture(scope="session")
def made():
    """Reads of both strands that all cover positions 300 to 700."""
    return [make_read(seed, 100 + 40 * seed, is_reverse=bool(seed % 2)) for seed in range(6)]


@pytest.fixture
def signal(tmp_path, made):
    return write_signal(tmp_path / "reads.blow5", made)
