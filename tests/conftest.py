import os
from pathlib import Path

import pytest

from nanoviewer.cli.main import main


@pytest.fixture(scope="session")
def real_data():
    """The folder of real public data, which is not part of the repository."""
    if "NANOVIEWER_DATA" not in os.environ:
        pytest.skip("set NANOVIEWER_DATA to run the tests on real data")
    return Path(os.environ["NANOVIEWER_DATA"])


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NANOVIEWER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def command(capfd):
    """Run the command line in this process, check its status, and give what it printed."""

    def run(*arguments, status=0):
        actual = main(list(map(str, arguments)))
        printed = capfd.readouterr()
        assert actual == status, printed.err
        return printed

    return run
