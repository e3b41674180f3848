"""The scripts in examples/, run as a user would."""

import re
import runpy

import pytest

from tests.support.samples import ROOT

EXPECTED = {
    "first_curve": "design",
    "own_strategy": r"(?s)confident 20%.*decisive_words +word:",
    "sensitivity": "mmd",
    "own_documents": (
        "happy: Das Zimmer war sauber und gut.\nhappy: Das Personal war nett, das Essen gut.\n"
        "unhappy: Das Zimmer war schmutzig und schlecht.\nunhappy: Das Personal war grob"
    ),
    "words_first": "mixed",
}


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_an_example_prints_its_result_and_saves_its_figure(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    assert re.search(EXPECTED[script.stem], capsys.readouterr().out)
    if script.stem != "own_documents":
        assert "Simulated data" in (tmp_path / f"{script.stem}.html").read_text(encoding="utf-8")
