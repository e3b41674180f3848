import json

import pytest

from tests.browser.conftest import browser, page, tab  # noqa: F401


@pytest.fixture(autouse=True)
def empty_machine(folders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def output(command):
    """What a command line prints. It must succeed."""

    def output(line):
        status, printed, errors = command(*line.split())
        assert status == 0, errors
        return printed

    return output


@pytest.fixture
def records(output):
    return lambda line: json.loads(output(f"{line} --format json"))
