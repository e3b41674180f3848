import os
import socket
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from htla import datasets
from htla.cli import main
from tests.support.driver import HTLA, serving

REAL_DATA = Path(os.environ.get("HTLA_DATA") or Path(__file__).parents[2] / "shared/data").resolve()
SLOW_FIXTURES = {"browser", "url", "dask", "real"}

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--htla", help="an installed `htla` command for the launch tests to start")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def closed_port():
    """A loopback port that is ours and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session", autouse=True)
def fresh_offline_machine(tmp_path_factory, closed_port, worker_id):
    """No data, an empty cache, and no way to reach a real upstream."""
    base = tmp_path_factory.getbasetemp()
    # One cache for all of pytest's workers, so that each lesson is fitted once.
    whole_run = base if worker_id == "master" else base.parent
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        patch.delenv("HTLA_DATA", raising=False)
        patch.setenv("HTLA_CACHE", str(whole_run / "cache"))
        patch.setenv("HTLA_PROJECTS", str(tmp_path_factory.mktemp("projects")))
        for case in (str.upper, str.lower):
            patch.setenv(case("https_proxy"), f"http://127.0.0.1:{closed_port}")
            patch.setenv(case("no_proxy"), "127.0.0.1,localhost")
        yield


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a new Dask worker would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    """A dashboard that was started in an empty folder."""
    with serving(HTLA, tmp_path_factory.mktemp("empty")) as address:
        yield address


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """An empty data folder and an empty cache, for this test alone."""
    data, cache = tmp_path / "data", tmp_path / "cache"
    data.mkdir()
    monkeypatch.setenv("HTLA_DATA", str(data))
    monkeypatch.setenv("HTLA_CACHE", str(cache))
    return data, cache


@pytest.fixture
def real(monkeypatch):
    """Loads a real corpus, or skips the test where it is not on disk."""
    monkeypatch.setenv("HTLA_DATA", str(REAL_DATA))

    def load(spec):
        if not datasets.find(spec)[1].on_disk():
            pytest.skip(f"{spec} is not under HTLA_DATA")
        return datasets.load(spec)

    return load


@pytest.fixture
def command(capsys):
    """Runs `htla …`, and gives its status, standard output and standard error."""
    return lambda *arguments: (main([str(each) for each in arguments]), *capsys.readouterr())
