"""Each strategy's and method's colour and line."""

import pandas as pd
import pytest

import htla
from htla.active.strategies import STRATEGIES
from htla.models.methods import METHODS
from htla.reporting.charts import style
from htla.reporting.charts.style import style_of
from htla.weighting.classifiers import CLASSIFIERS
from tests.support.samples import made_up_rounds


@pytest.mark.parametrize("kind", [STRATEGIES, METHODS, CLASSIFIERS])
def test_a_new_entry_gets_a_colour_of_its_own_and_moves_no_other(kind, monkeypatch):
    before = list(map(style_of, kind))
    monkeypatch.setitem(kind, "new", next(iter(kind.values())))
    assert list(map(style_of, kind))[:-1] == before
    assert len({style_of(name).rgb for name in kind}) == len(kind)


def lines_of(*names):
    one = made_up_rounds().query("strategy == 'design'")
    records = pd.concat(one.assign(strategy=name, money=one["cost"]) for name in names)
    return [trace.line for trace in htla.plot(records).data if trace.name]


def test_a_new_strategy_looks_the_same_on_every_chart(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "new", STRATEGIES["design"])
    assert lines_of("new")[0] == lines_of("mine", "random", "new")[-1]
    assert lines_of("new")[0].color == style_of("new").colour() != style.BLUE.colour()


def test_users_strategies_differ_from_ours_and_from_each_other():
    names = *STRATEGIES, "one", "two", "three"
    assert len({line.color for line in lines_of(*names)}) == len(names)
