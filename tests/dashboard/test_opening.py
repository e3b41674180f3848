"""What the bare address opens on, what is compared with what, and `htla --prepare`."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from htla.cli import prepare
from htla.compute.executors import ProcessWorker
from htla.dashboard.runtime import calls
from htla.dashboard.state import opening, session
from htla.dashboard.state.comparison import SettingHistory
from htla.dashboard.state.view import RunSetting, View
from htla.teaching.catalogue import LESSONS
from tests.support.samples import ROOT, corpus_of, save, small_rows

EXPLICIT = {"model": "dmmc", "k": "5", "rounds": "12", "round": "12"}


def open_page(script, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update(query)
    assert not app.switch_page(script).run().exception
    return app


def link(app):
    return {name: "".join(value) for name, value in app.query_params.items() if name != "data"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "query", "expected"),
    [
        ("app.py", {}, EXPLICIT),
        ("app.py", {"utm_source": "mail"}, EXPLICIT),
        ("app.py", {"data": "sim:en-de"}, {}),  # What the released bare address turned into.
        ("app.py", {"k": "20"}, {}),
        ("pages/corpora.py", {}, EXPLICIT),
        ("pages/budget.py", {}, {}),
    ],
)
def test_only_a_bare_address_leads_to_the_opening(script, query, expected):
    app = open_page(script, **query)
    if script != "app.py":
        assert link(app) == {}
        app.switch_page("app.py").run()
    assert link(app) == expected


@pytest.mark.slow
def test_with_no_dictionary_the_routes_leave_words_out_and_offer_the_choices(monkeypatch):
    monkeypatch.setattr(session, "opening_corpus", corpus_of(small_rows()))
    app = open_page("pages/budget.py", strategy="mixed", seeds="1")
    assert "Words first is left out" in app.warning[0].value
    assert any(each.label.startswith("Try Acehnese") for each in app.button)
    next(each for each in app.button if each.label.startswith("Align the words")).click().run()
    assert ["flatters" in each.value for each in app.warning] == [True]


@pytest.mark.slow
def test_with_no_dictionary_the_main_page_offers_the_choices(monkeypatch):
    monkeypatch.setattr(session, "opening_corpus", corpus_of(small_rows()))
    for label, expected in {
        "Align the words": {"lexicon": "aligned"},
        "Buy only documents": {"strategy": "random"},
        "Try Acehnese": {"data": "nusax:english-acehnese"},
    }.items():
        app = open_page("app.py", strategy="random,mixed", seeds="1", rounds="1")
        assert "Single words need a dictionary" in app.info[0].value
        next(each for each in app.button if each.label.startswith(label)).click().run()
        assert expected.items() <= {k: "".join(v) for k, v in app.query_params.items()}.items()
        assert not [*app.exception, *app.error]
        assert not any("need a dictionary" in each.value for each in app.info)


def test_the_comparison_skips_settings_that_a_slider_only_passed_through():
    view = View(data="table")
    history = SettingHistory(view.data, view.setting(), 0)
    assert history.compared_with(view, 0) is None
    for now, lam, compared in (10, 0.3, 1), (10.1, 0.1, 1), (10.2, 0, 1), (20, 3, 0), (20.1, 0, 3):
        assert history.compared_with(replace(view, lam=lam), now).lam == compared
    assert history.compared_with(replace(view, pin_a=RunSetting(k=7)), 30).k == 7
    assert history.compared_with(replace(view, pin_a=view.setting()), 40) is None
    assert history.compared_with(replace(view, data="upload", lam=9), 50) is None


@pytest.mark.slow
def test_a_prepared_server_needs_no_fit_for_a_class(command, folders, tmp_path, monkeypatch):
    monkeypatch.setitem(opening.OPENING, "rounds", 2)
    monkeypatch.setitem(opening.OPENING, "seeds", 2)
    monkeypatch.setattr(prepare, "LESSONS", {"no-pairs": LESSONS["no-pairs"]})
    table = save(small_rows(), tmp_path / "class.csv")
    status, out, err = command("--prepare", "--data", table)
    assert (status, out) == (0, "")
    assert f"Ready. The results are in {folders[1]}" in err

    submit = ProcessWorker.submit

    def refuse(worker, splits, jobs, earlier):
        if getattr(jobs[0], "function", None) is not calls.document_map:  # Of the round on show.
            raise RuntimeError("This was not prepared.")
        return submit(worker, splits, jobs, earlier)

    monkeypatch.setattr(ProcessWorker, "submit", refuse)
    monkeypatch.setattr(session, "opening_corpus", corpus_of(small_rows()))
    rehearsed = {"model": "dmmc", "k": "5", "rounds": "2", "seeds": "2"}
    for script, query, error in [
        ("app.py", {}, None),
        ("app.py", rehearsed, None),
        ("pages/slides.py", rehearsed, None),
        ("pages/slides.py", {}, None),
        ("pages/lessons.py", {"lesson": "no-pairs", "guess": "1"}, None),
        ("app.py", rehearsed | {"lam": "10"}, "This was not prepared."),
    ]:
        visit = open_page(script, **query).session_state["page_run"]
        assert (visit.error and str(visit.error)) == error, (script, query)


def test_prepare_takes_no_command_and_needs_a_cache(command, tmp_path, monkeypatch):
    assert command("--prepare", "corpora")[0] == 2
    (tmp_path / "file").touch()
    monkeypatch.setenv("HTLA_CACHE", str(tmp_path / "file"))
    status, _, err = command("--prepare")
    assert (status, err.count("\n")) == (2, 1)
    assert "Could not write" in err
