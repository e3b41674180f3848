"""Every setting that changes what a page computes is on the page, and can be reset."""

import pytest
from streamlit.testing.v1 import AppTest

from htla.compute.pool import Pool
from htla.dashboard.state import changed_settings
from htla.dashboard.state.opening import OPENING
from htla.dashboard.state.page_settings import ROUNDS, ROUTES, SHOWN, SWEEP
from htla.dashboard.state.view import View, from_query
from htla.errors import InputError
from tests.dashboard.test_view import LINK
from tests.support.samples import ROOT

SETTINGS = {name: text for name, text in LINK.items() if name not in {*SHOWN, "pin_a"}}
SETTINGS |= {"strategy": "random,mmd,mixed", "method": "tsl,dmmc", "buyer": "mmd", "at": "20"}
SETTINGS |= {"learn_on": "sim:de"}


@pytest.fixture
def asked(monkeypatch):
    """What pages ask the workers for. Nothing is computed."""
    works = []

    def submit(pool, visitor, visit):
        works.extend(each.key for each in visit.experiments)
        visit.error = InputError("Not computed.")

    monkeypatch.setattr(Pool, "submit", submit)
    return works


@pytest.mark.parametrize(
    "page", ["", "budget", "compare", "sensitivity", "solvers", "inside", "weights"]
)
def test_after_a_reset_a_page_computes_what_its_plain_link_does(page, asked):
    def open_(link):
        asked.clear()
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        app.query_params.update(link)
        return (app.switch_page(f"pages/{page}.py") if page else app).run(), set(asked)

    _, plain = open_({"data": "sim:en-de"})
    app, changed = open_(SETTINGS | ({} if page else {"model": View.model}))
    assert plain and changed and not plain & changed
    asked.clear()
    next(button for button in app.button if "Reset settings" in button.label).click().run()
    assert (plain - set(asked), list(app.exception)) == (set(), [])


def test_a_value_that_the_corpus_cannot_offer_is_not_named(asked):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update({"at": "1600", "pairs": "50,1600"})
    for page, shown in {"sensitivity": "all", "compare": "50"}.items():
        labels = [each.label for each in app.switch_page(f"pages/{page}.py").run().button]
        assert [label for label in labels if "Pairs" in label] == [rf"Reset Pairs\: {shown}"]


def texts(link, names, **options):
    return [each.text for each in changed_settings.of(from_query(link)[0], names, **options)]


def test_a_setting_with_no_effect_is_not_shown():
    idle = {"noise": "0.05", "kernel": "linear", "budget": "9"}
    assert texts({"data": "sim:en-de", **idle}, ROUTES) == []
    assert texts({"data": "sim:en-nl", **idle}, ROUTES) == ["Translation noise: 0.05"]
    assert texts({"data": "reuters:FR", "skew": "1", "mu": "1e-3"}, SWEEP) == ["μ = 0.001"]


def test_the_opening_is_usual_only_on_its_own_page():
    link = {name: str(value) for name, value in OPENING.items()}
    assert texts(link, ROUNDS, opening=True) == []
    assert texts(link, ROUNDS) == ["Model: DMMC (paper)", "k = 5", "Rounds: 12"]
    assert (
        texts(link, ROUTES) == texts({"term_price": "3", "price": "2"}, ROUNDS, opening=True) == []
    )
    (k,) = changed_settings.of(View(**OPENING | {"k": 10}), ROUNDS, opening=True)
    assert k.usual == OPENING["k"]
