"""The charts' axes and scales."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from htla.analysis.intervals import estimate
from htla.experiments.grids import Axis
from htla.reporting.charts.axis import accuracy_layout, log_axis
from htla.reporting.charts.style import NEUTRAL
from htla.reporting.charts.sweep import heat_map
from htla.reporting.charts.weighting import gain_chart
from htla.teaching.catalogue import LESSONS
from htla.teaching.lesson_charts import lesson_chart

shares = st.floats(0, 1)


def means(accuracies, margin=0.01, seeds=10):
    rounds = np.arange(1, len(accuracies) + 1)
    table = pd.DataFrame({"strategy": "design", "round": rounds, "accuracy": accuracies})
    low, high = table["accuracy"] - margin, table["accuracy"] + margin
    return table.assign(pairs=5 * rounds, low=low, high=high, seeds=seeds)


@given(st.lists(shares, min_size=1), st.floats(0.001, 0.3), st.integers(1, 10), st.lists(shares))
def test_the_data_fills_the_axis_and_no_reference_is_dropped(accuracies, margin, seeds, heights):
    references = {f"Line {number}": height for number, height in enumerate(heights)}
    layout = accuracy_layout(means(accuracies, margin, seeds), references)
    (low, high), span = layout["yaxis"]["range"], np.ptp(accuracies)
    assert low < min(accuracies) <= max(accuracies) < high
    if seeds >= 5 and 2 * margin > span:  # Flat within the noise: the intervals are the data.
        span += 2 * margin
    assert span < 1e-9 or span / (high - low) >= 0.6
    assert all(low < line["y0"] < high for line in layout["shapes"])
    assert len(layout["shapes"]) + len(layout["annotations"]) == len(references)


def test_a_near_reference_is_a_line_and_a_far_one_a_note_at_its_edge():
    references = {"Near": 0.72, "Above": 0.95, "Below": 0.2}
    layout = accuracy_layout(means([0.5, 0.7]), references)
    assert [line["label"]["text"] for line in layout["shapes"]] == ["Near: 72.0%"]
    notes = {note["text"]: note["y"] for note in layout["annotations"]}
    assert notes == {"↑ Above: 95.0%": 1, "↓ Below: 20.0%": 0}


def made_up_records(lesson):
    rows = [(*condition[:2], seed) for condition in lesson.conditions for seed in range(10)]
    records = pd.DataFrame(rows, columns=["line", "x", "seed"])
    noise = np.random.default_rng(0).normal(0, 0.01, len(rows))
    return records.assign(accuracy=0.3 + np.log1p(records["x"]) / 10 + noise)


@pytest.mark.parametrize("name", [name for name in LESSONS if not LESSONS[name].every_seed])
def test_a_lessons_numbers_have_a_true_scale_or_one_that_says_it_is_logarithmic(name):
    lesson = LESSONS[name]
    chart = lesson_chart(lesson, made_up_records(lesson), len(lesson.steps))
    scale = np.log10 if "logarithmic" in chart.layout.xaxis.title.text else np.array
    assert all(list(line.x) == pytest.approx(scale(lesson.steps)) for line in chart.data)
    assert lesson.asked in (None, *lesson.steps)


def test_the_lesson_on_seeds_shades_as_many_as_its_sentence_counts():
    lesson = LESSONS["active"]
    records = made_up_records(lesson)
    shades = [
        each for each in lesson_chart(lesson, records, 3).layout.shapes if each.type == "rect"
    ]
    scores = records.pivot(index="seed", columns=["line", "x"], values="accuracy")
    assert f"differs on {len(shades)} of 10" in lesson.conclude(scores).sentence
    ranks = scores.xs(30, axis=1, level="x").rank(axis=1)
    expected = ranks.ne(scores.xs(30, axis=1, level="x").mean().rank()).any(axis=1)
    assert [round((each.x0 + each.x1) / 2) for each in shades] == list(expected.index[expected])


def test_a_logarithmic_axis_says_so_and_says_when_it_has_a_zero():
    assert log_axis([1, 10], "λ")[1]["title"] == "λ (logarithmic)"
    assert log_axis([0, 1, 10], "λ")[1]["title"] == "λ (logarithmic, but for 0)"


@pytest.mark.parametrize("name", ["lambda", "failure"])
def test_a_lessons_axes_are_the_same_at_every_step(name):
    lesson, records = LESSONS[name], made_up_records(LESSONS[name])
    first, last = (lesson_chart(lesson, records, step) for step in (1, 3))
    assert (len(first.data[-1].y), len(last.data[-1].y)) == (1, 3)
    assert first.layout == last.layout
    assert np.ptp(records["accuracy"]) > 0.6 * np.ptp(last.layout.yaxis.range)


@pytest.mark.parametrize(
    ("metric", "values", "scale"),
    [
        ("sparsity", [0, 0.01], (0, 1)),
        ("sparsity", [0.2, 0.9], (0, 1)),
        ("accuracy", [0.70, 0.71], (0.61, 0.71)),
        ("accuracy", [0.3, 0.8], (0.3, 0.8)),
        ("solution_rank", [59, 60], (50, 60)),
        ("solution_rank", [0, 1], (0, 10)),
        ("mmd", [0.9e-3, 1e-3], (-4, -3)),
    ],
)
def test_a_heat_map_does_not_spread_a_negligible_change_over_its_colours(metric, values, scale):
    cells = means([0.5, 0.5]).assign(value=[0, 1], versus_value=5, zero=0, **{metric: values})
    (colours, _) = heat_map(
        cells, Axis("lam", (0, 1)), Axis("k", (5,)), metric, simulated=False
    ).data
    assert (colours.zmin, colours.zmax) == pytest.approx(scale)


def test_an_axis_of_gains_draws_its_zero_whatever_the_theme_says():
    axis = gain_chart({"kernel": estimate([0.01, 0.03])}, simulated=False).layout.xaxis
    assert (axis.zeroline, axis.zerolinecolor) == (True, NEUTRAL.colour())
