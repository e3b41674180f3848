"""The dashboard's logic, without a browser. See tests/browser for the pages themselves."""

import asyncio
import re
import shutil
import sys
from functools import partial
from types import ModuleType

import numpy as np
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.testing.v1 import AppTest

import htla
from htla.completion import factored
from htla.completion.factored import StoppingCriteria, solve
from htla.dashboard import site
from htla.dashboard.runtime import callbacks
from htla.dashboard.state.view import View
from htla.experiments.grids import gamma_ticks
from htla.settings import ALL_SETTINGS, LearnerConfig
from tests.support.client import connect_client
from tests.support.samples import ROOT


def test_gammas_ticks_follow_the_spectrum():
    for scale in (1, 30):
        spectrum = scale * np.geomspace(6, 1.6, 50)
        ticks = np.array([tick for tick in gamma_ticks(spectrum, None) if tick])
        assert ticks[0] == 0.01
        assert ticks[-1] > np.sqrt(2) * spectrum[0]
        assert np.sum(abs(ticks / spectrum[-1] - 1) < 0.2) >= 7


def test_three_ticks_of_mu_reach_a_value_that_matters():
    assert ALL_SETTINGS["mu"].ticks[:4] == [0, 1e-4, 3e-4, 1e-3]


def test_the_pages_and_the_command_have_one_default_kernel():
    for data in ("sim:en-de", "sib200:eng_Latn-deu_Latn", "cls:books-de"):
        assert View(data=data).learner_config() == LearnerConfig()


def test_two_modules_alone_use_streamlits_internals():
    scripts = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "htla").rglob("*.py")]
    private = re.compile(
        r"from streamlit import|streamlit\.(?!components\.v1|web import cli)\w|\bst\._"
    )
    users = [each.name for each in scripts if private.search(each.read_text(encoding="utf-8"))]
    assert sorted(users) == ["addresses.py", "callbacks.py"]


def test_the_patch_is_skipped_where_its_names_are_missing(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "streamlit.runtime.state", ModuleType("renamed"))
    callbacks.run_to_their_end.__wrapped__()
    assert "can be lost" in caplog.text


@pytest.mark.slow
def test_a_solve_that_did_not_converge_gets_a_notice_on_the_page(monkeypatch, folders):
    monkeypatch.setattr(factored, "solve", partial(solve, stopping=StoppingCriteria(max_steps=2)))
    htla.run(seeds=1, rounds=1, cache=True)  # Here, since the page's workers have the real solver.
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update(seeds="1", rounds="1")
    assert "did not converge" in app.run().warning[0].value


def test_a_browser_that_lags_cannot_bring_back_the_last_languages_controls(url):
    async def choose_turkish():
        async with connect_client(url, "?seeds=1") as visitor:
            await visitor.open()
            (noise,) = (each for each in visitor.showing("slider") if "noise" in each.label)
            pair = visitor.showing("selectbox")[1]
            (turkish,) = (title for title in pair.options if "Turkish" in title)
            for _ in range(2):  # The second time, the slider is no longer on the server's page.
                await visitor.send(
                    WidgetState(id=pair.id, string_value=turkish),
                    WidgetState(id=noise.id, double_array_value={"data": noise.default}),
                )
            return visitor.query

    assert asyncio.run(choose_turkish()) == "data=sim%3Aen-tr&seeds=1"


def test_every_page_has_its_title():
    scripts = [ROOT / "app.py", *(ROOT / "pages").glob("*.py")]
    assert {script.stem for script in scripts} == set().union(*site.SECTIONS.values())


def test_a_changed_copy_of_a_page_joins_the_site(tmp_path):
    shutil.copy(ROOT / "app.py", tmp_path)
    pages = shutil.copytree(ROOT / "pages", tmp_path / "pages")
    script = (pages / "corpora.py").read_text(encoding="utf-8")
    (pages / "mine.py").write_text(script.replace('"Corpora"', '"Mine"'), encoding="utf-8")
    app = AppTest.from_file(str(tmp_path / "app.py"), default_timeout=60)
    app.query_params["k"] = "0"
    app.switch_page("pages/mine.py").run()
    assert [title.value for title in app.subheader] == ["Mine"]
    assert "unusable value for `k`" in app.warning[0].value
