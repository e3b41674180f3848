"""The dashboard's state as a link."""

import re
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from htla.dashboard.state.view import SETTINGS, RunSetting, View, from_query, to_query
from htla.settings import ALL_SETTINGS
from htla.settings.kinds import Number
from htla.teaching.catalogue import LESSONS
from tests.support.samples import ROOT

NAMES = list(SETTINGS)
# Released links must keep working, so this only ever grows.
LINK = {
    "k": "7", "gamma": "1.07e-03", "mu": "0.003", "lam": "0", "rank": "9", "kernel": "rbf",
    "model": "dmmc", "pay": "word",
    "overlap": "0.5", "topic_shift": "1", "noise": "0", "scan_errors": "0.1",
    "skew": "0.6", "labels": "30", "term_price": "2.5",
    "data": "sib200:deu_Latn-swh_Latn", "seeds": "3", "strategy": "random,design", "rounds": "9",
    "round": "4", "metric": "macro_f1", "axis": "cost", "lexicon": "aligned",
    "look": "random", "pin_a": "k:5,gamma:2,overlap:0.25",
    "lesson": "lambda", "guess": "2", "step": "3", "stage": "7", "buyer": "you", "batch": "1",
    "sweep": "0", "document": "P7", "word": "de:küche", "picks": "P3.P7,P11", "basket": "P15.P19",
    "price": "2.5", "per": "document", "currency": "EUR", "aim": "budget", "target": "66.5",
    "budget": "1500", "label_price": "0.4", "volume": "9000", "word_price": "0.3",
    "encoder": "True",
    "slide": "2", "method": "none", "pairs": "50,all", "tuning": "pairs",
    "param": "rank", "versus": "k", "values": "paper", "at": "all", "measure": "mmd", "passes": "3",
    "topics": "r52", "learn_on": "sib200:deu_Latn", "classes": "4", "train": "5", "form": "linear",
    "topic": "2", "question": "penalty", "project": "0123456789", "tab": "score",
}  # fmt: skip


def test_every_field_survives_a_link_and_is_documented():
    view, refused = from_query(LINK)
    assert not refused
    assert (view.pin_a, view.method) == (RunSetting(k=5, gamma=2, overlap=0.25), ())
    assert to_query(view) == LINK | {"gamma": "0.00107"}
    manual = (ROOT / "docs/links.md").read_text()
    documented = set(re.findall(r"`([\w-]+)`", manual))
    assert {*LINK, *LESSONS} | (SETTINGS.keys() - ALL_SETTINGS.keys()) <= documented


@pytest.mark.parametrize("name", [name for name, each in ALL_SETTINGS.items() if each.on_pages])
def test_a_link_takes_what_a_flag_does_up_to_its_limit_on_work(name):
    setting = ALL_SETTINGS[name]
    if isinstance(setting, Number):
        highest = setting.page_limit or setting.high
        taken, refused = [setting.low, highest], [setting.low - 1, highest + 1]
    else:
        taken, refused = getattr(setting, "titles", [False, True]), ["other"]
    for value in taken:
        assert from_query({name: str(value)}) == (View(**{name: value}), [])
    for value in refused:
        assert from_query({name: str(value)}) == (View(), [name])


@pytest.mark.parametrize(
    "entry",
    [
        "data=/etc/passwd", "data=README.md", "data=sim:../../x", "data=nusax:english-../x",
        "data=", "seeds=100000", "seeds=0", "rounds=1e9", "round=-1", "k=2.5", f"k={'9' * 5_000}",
        "gamma=nan", "gamma=inf", "mu=5000", "rank=100000", "strategy=random,best", "lesson=<b>",
        "pin_a=k", "pin_a=k:0", "pin_a=data:x", "pin_a=k:1:2", "picks=P1.." , "picks=" + "P1," * 6,
        "basket=" + ".".join(["P1"] * 11), "word=en:**x**", "price=-1", "passes=1000000",
    ],
    ids=lambda entry: entry[:24],
)  # fmt: skip
def test_a_bad_value_falls_back_and_the_others_stay(entry):
    name, _, text = entry.partition("=")
    view, refused = from_query({"lam": "3", name: text, "utm_source": "mail"})
    assert (view, refused) == (View(lam=3), [name])


@given(st.dictionaries(st.sampled_from(NAMES), st.text() | st.from_regex(r"[-\d.e]{1,6}")))
def test_any_link_gives_a_view_that_its_own_link_gives_again(query):
    view, _ = from_query(query)
    assert from_query(to_query(view)) == (view, [])
    view.completion_config()


def test_the_controls_and_the_lessons_stay_within_what_a_link_can_hold():
    for name, setting in SETTINGS.items():
        for tick in getattr(setting, "ticks", ()):
            assert from_query({name: str(tick)}) == (View(**{name: tick}), [])
    for lesson in LESSONS.values():
        link = dict(parse_qsl(lesson.explore.link))
        view, refused = from_query(link)
        assert (to_query(view).keys(), refused) == (link.keys(), [])
