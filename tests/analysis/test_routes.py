"""What each route costs or reaches, which is taken, and every sentence about that."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from htla.analysis.routes import Routes
from htla.reporting import route_text
from htla.reporting.charts.money import routes_chart
from htla.reporting.slides import build_slides
from htla.settings.prices import Goal, Prices
from tests.support.samples import corpus_of, small_rows

POINTS = {  # Documents of 20 words, single words, labels, and the accuracy.
    "start": [(0, 0, 0, 0.3)],
    "mixed": [(0, 50, 0, 0.5), (0, 100, 0, 0.6), (20, 100, 0, 0.65)],
    "design": [(10, 0, 0, 0.5), (50, 0, 0, 0.7)],
    "random": [(10, 0, 0, 0.4), (50, 0, 0, 0.6)],
    "labels": [(0, 0, 40, 0.5), (0, 0, 120, 0.7), (0, 0, 160, 0.75)],
    "translating": [(1_000, 0, 0, 0.85)],
}


def records_of(noise=0.0, seeds=8, dictionary=None, first_labels=0, draw=0, points=POINTS):
    rng = np.random.default_rng(draw)
    points = points | ({"dictionary": [(0, 0, 0, dictionary)]} if dictionary else {})
    return pd.DataFrame(
        {
            "strategy": name, "seed": seed, "round": n + (len(own) > 1), "pairs": documents + terms,
            "words": 20 * documents + terms, "terms": terms,
            "labels": labels + first_labels * (name != "translating"),
            "accuracy": accuracy + noise * rng.normal(), "macro_f1": accuracy - 0.1,
        }
        for name, own in points.items()
        for seed in range(seeds)
        for n, (documents, terms, labels, accuracy) in enumerate(own)
    )  # fmt: skip


def routes_of(records=None, metric=None, **asked):
    prices = Prices.from_options(asked).resolved(1)
    return Routes(
        records_of() if records is None else records, prices, Goal.from_options(asked), metric
    )


def costs(**asked):
    return {
        name: each.cost for name, each in routes_of(**asked).answers.items() if each.is_possible
    }


def test_a_target_is_priced_between_points_in_whole_purchases():
    expected = {"mixed": 7.5, "design": 40, "random": 80, "labels": 15}
    assert costs(target=55) == pytest.approx(expected | {"translating": 2_000, "labelling": 250})
    assert costs(target=55.1)["labels"] == 15.25  # 60.4 labels would do.
    assert costs(target=55, volume=10)["translating"] == pytest.approx(20)


def test_a_price_for_each_document_is_never_that_of_a_single_word():
    by_document = costs(target=55, per="document", price=5)
    assert (by_document["mixed"], by_document["design"]) == pytest.approx((7.5, 100))
    assert costs(target=55, word_price=0.12)["mixed"] == pytest.approx(9)


def test_a_budget_is_never_exceeded_and_nothing_is_extrapolated():
    answers = routes_of(budget=45.2).answers
    assert (answers["design"].cost, answers["design"].accuracy.value) == pytest.approx((44, 0.56))
    assert (answers["labels"].cost, answers["labels"].is_cut_short) == (40, True)
    assert answers["labels"].accuracy.value == pytest.approx(0.75)
    assert not (answers["translating"].is_possible or answers["labelling"].is_possible)


@pytest.mark.parametrize(
    ("records", "asked", "headline"),
    [
        ({}, {"target": 55},
         "To reach 55% accuracy, the cheapest route is words first: buy 75 single words "
         "for $7.50."),
        ({}, {"target": 55, "label_price": 0.1, "currency": "EUR"},
         "To reach 55% accuracy, the cheapest route is labels alone: buy 60 labels for €6."),
        ({}, {"target": 55, "label_price": 0.125},
         "To reach 55% accuracy, words first and labels alone tie: buy 75 single words for"
         " $7.50."),
        ({}, {"target": 65, "label_price": 9},
         "To reach 65% accuracy, the cheapest route is words first: buy 100 single words "
         "and 20 chosen translations for about $50."),
        ({}, {"target": 80, "volume": 100},
         "To reach 80% accuracy, the cheapest route is labelling everything: buy 100 "
         "labels for $25."),
        ({}, {"target": 80, "label_price": 9},
         "To reach 80% accuracy, the cheapest route that we measured is translating "
         "everything: buy 1,000 translations for about $2,000."),
        ({}, {"target": 25},
         "To reach 25% accuracy, spend nothing: shared vocabulary alone is enough."),
        ({}, {"budget": 30},
         "With $30, the best route is labels alone: buy 120 labels for $30, and expect 70%"
         " accuracy."),
        ({}, {"budget": 30, "metric": "macro_f1"},
         "With $30, the best route is labels alone: buy 120 labels for $30, and expect 60%"
         " macro-F1."),
        ({"dictionary": 0.6}, {"target": 55},
         "To reach 55% accuracy, spend nothing: the free dictionary is enough."),
        ({"dictionary": 0.7, "noise": 0.03}, {"budget": 30},
         "With $30, spend nothing: the free dictionary gives 69% accuracy."),
        ({"first_labels": 100}, {"budget": 35},
         "With $35, the best route is words first: buy 100 single words and 100 labels for"
         " $35, and expect 60% accuracy."),
        ({"first_labels": 100}, {"budget": 10},
         "With $10, no route can start."),
        ({"seeds": 2}, {"target": 55},
         "To reach 55% accuracy, the cheapest route seems to be words first: buy 75 single"
         " words for $7.50."),
    ],
)  # fmt: skip
def test_one_sentence_says_what_to_buy_and_what_it_costs(records, asked, headline):
    assert route_text.statement(routes_of(records_of(**records), **asked)).headline == headline


def test_routes_tie_where_a_paired_test_cannot_tell_them_apart():
    ties = []
    for draw in range(30):
        records = records_of(0.12, draw=draw)
        scores = records.pivot(index="seed", columns=["strategy", "round"], values="accuracy")
        routes = routes_of(records, budget=10)
        ties.append(routes.ties(routes.answers["mixed"], routes.answers["labels"]))
        assert ties[-1] == (stats.ttest_rel(scores["mixed", 2], scores["labels", 1]).pvalue > 0.05)
    assert 5 < sum(ties) < 28


def test_equal_costs_mostly_tie_and_a_far_dearer_route_never_does():
    asked = {"target": 55, "label_price": 0.125}
    leading = [
        {each.name for each in routes_of(records_of(0.04, 10, draw=draw), **asked).leading}
        for draw in range(30)
    ]
    assert leading.count({"mixed", "labels"}) >= 24
    assert set().union(*leading) == {"mixed", "labels"}


def test_the_suggested_target_is_one_that_every_curve_reaches():
    routes = routes_of(records_of(0.02))
    assert 0.55 < routes.target <= 0.6
    assert all(routes.answers[name].is_possible for name in routes.curves)


def test_with_no_score_there_is_no_slide():
    routes = routes_of(records_of().assign(accuracy=np.nan))
    assert build_slides(corpus_of(small_rows()), routes) == []


PRICES = [
    {},
    {"label_price": 3},
    {"per": "document", "price": 5, "currency": "EUR"},
    {"price": 0.001, "label_price": 0.02, "currency": "GBP"},
    {"price": 15, "word_price": 50, "label_price": 40, "currency": "JPY"},
]
GOALS = [{"target": each} for each in (None, 1, 45, 62.5, 74, 80, 100)]
GOALS += [{"budget": each} for each in (0, 0.05, 1, 30, 100, 1e9)]
UNREADABLE = (
    r"\b(nan|inf|None)\b|\d[e][+-]\d| 0 [a-z]|\b1 \w+s\b|at most"
    r"|over \S+ \(over|about [$€£¥]0\b(?!\.)|\.\.|  | [.,:]|buy for"
)


@pytest.mark.parametrize(
    "records",
    [{}, {"dictionary": 0.62}, {"first_labels": 40, "dictionary": 0.5}, {"seeds": 1}, {"seeds": 3}],
    ids=str,
)
def test_every_sentence_over_a_grid_can_be_read_aloud_and_the_slides_agree(records):
    records = records_of(0.05, **records)
    for prices, goal, volume in product(PRICES, GOALS, (None, 1)):
        routes = routes_of(records, volume=volume, **prices, **goal)
        first, second = route_text.statement(routes), route_text.against_labels(routes)
        table = route_text.table(routes)
        for text in (*first, *(second or ()), *table.to_numpy().ravel()):
            assert not re.search(UNREADABLE, text), text
        assert first.uncertainty and route_text.goal(routes) in first.headline
        assert len(first.headline.split()) <= 32 and not re.search(r"\. |interval", first.headline)
        for best in routes.ranked[:1]:
            assert routes.budget is None or best.cost <= routes.budget + 1e-6
            assert table["Buy"][0] == "Nothing" or f"buy {table['Buy'][0]} for" in first.headline


@pytest.mark.parametrize("asked", [{"target": 55}, {"budget": 0}, {"budget": 1e9, "volume": 1}])
def test_the_chart_has_every_route_at_its_money_and_the_goal_in_sight(asked):
    figure = routes_chart(routes_of(records_of(dictionary=0.6), **asked))
    lines = {trace.name: trace for trace in figure.data if trace.name}
    assert lines["Labels alone"].customdata == ("$0", "$10", "$30", "$40")
    assert (lines["Free dictionary"].x, lines["Free dictionary"].y) == ((0,), pytest.approx((0.6,)))
    assert len(lines) == 6
    ticks = dict(zip(figure.layout.xaxis.ticktext, figure.layout.xaxis.tickvals, strict=True))
    assert ticks.get("$10", lines["Labels alone"].x[1]) == pytest.approx(lines["Labels alone"].x[1])
    (goal,) = figure.layout.shapes
    at, axis = (goal.y0, "yaxis") if "target" in asked else (goal.x0, "xaxis")
    assert figure.layout[axis].range[0] < at < figure.layout[axis].range[1]
