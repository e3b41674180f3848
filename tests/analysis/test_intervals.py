import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import htla
from htla.analysis.curves import Curves
from htla.analysis.intervals import ACCURACY, MULTIPLE, Interval, estimate
from htla.analysis.means import paired_anova_p
from htla.reporting import round_text
from htla.reporting.charts import style
from htla.reporting.comparison_text import format_mean
from tests.support.samples import made_up_rounds


def gain(table, strategy, round_):
    return Curves(table).gain(strategy, round_)


def saving(table, strategy, round_):
    return Curves(table).savings(round_)[strategy].multiple


def learning_curves(table):
    return Curves(table).means


def records(**by_strategy):
    """Each strategy's accuracies, as seeds by rounds of 20 pairs."""
    return pd.DataFrame(
        {"strategy": name, "seed": seed, "round": n, "pairs": 20 * n, "accuracy": value}
        | dict.fromkeys(["words", "terms", "cost"], 0)
        for name, table in by_strategy.items()
        for seed, row in enumerate(table)
        for n, value in enumerate(row, start=1)
    )


def test_intervals_match_scipys():
    random, design = np.random.default_rng(0).random((2, 8, 1))
    table = records(random=random, design=design)
    mean = learning_curves(table).iloc[0]
    expected = stats.ttest_1samp(random[:, 0], 0).confidence_interval()
    assert (mean["low"], mean["high"]) == pytest.approx(expected)
    paired = stats.ttest_rel(design[:, 0], random[:, 0]).confidence_interval()
    assert gain(table, "design", 1)[1:3] == pytest.approx(paired)


def multiple(value, low, high, seeds=8, bound=None):
    return Interval(value, low, high, seeds, MULTIPLE, bound, explored=3)


@pytest.mark.parametrize(
    ("interval", "cell", "doubt"),
    [
        (estimate([0.05, 0.06, 0.07]), "+6.0 (+3.5 to +8.5)", "95% interval +3.5 to +8.5"),
        (estimate([0, -0.01, 0.01]), "+0.0 (−2.5 to +2.5)", "+2.5, within the noise"),
        (estimate([0.6, 0.1, 0.5], ACCURACY), "40.0% (0.0% to 100.0%)", "0.0% to 100.0%"),
        (estimate([0.05]), "+5.0", "one seed, so no interval"),
        (estimate([0.05, 0.05]), "+5.0", "the same on every seed, so no interval"),
        (multiple(2, 1, 2.5), "2.0× (1.0× to 2.5×)", "2.5×, within the noise"),
        (multiple(2, 1.5, 2.5, seeds=4), "2.0× (1.5× to 2.5×)", ", on too few seeds to be sure"),
        (multiple(2, 1.5, np.inf), "2.0× (1.5× to over 3.0×)", "1.5× to over 3.0×"),
        (multiple(*[np.inf] * 3, bound="at least"), "at least 3.0× (over 3.0×)", "val over 3.0×"),
    ],
)
def test_an_interval_words_its_bound_and_its_doubt(interval, cell, doubt):
    assert (interval.cell(), interval.doubt[-len(doubt) :]) == (cell, doubt)


def test_the_mean_gain_is_the_paired_area_between_the_curves():
    random, design = np.random.default_rng(0).random((2, 8, 5))
    for round_, mean_gain in (
        Curves(records(random=random, design=design)).mean_gains("design").items()
    ):
        areas = (curves[:, :round_].mean(axis=1) for curves in (design, random))
        assert mean_gain[1:3] == pytest.approx(stats.ttest_rel(*areas).confidence_interval())
    assert round_ == 5


def test_a_summary_has_the_mean_gain_of_its_records():
    table = htla.run(model="dmmc", strategy=["random", "design"], rounds=2, seeds=3, rank=10)
    areas = table.groupby(["strategy", "seed"])["accuracy"].mean()
    paired = stats.ttest_rel(areas["design"], areas["random"]).confidence_interval()
    last = htla.summarize(table).set_index(["strategy", "round"]).loc["design", 2]
    assert last["mean_gain"] == pytest.approx((areas["design"] - areas["random"]).mean())
    assert (last["mean_gain_low"], last["mean_gain_high"]) == pytest.approx(paired)


def test_a_curve_that_is_ahead_throughout_is_not_called_noise_for_its_last_round():
    random = np.full((4, 3), 0.5)
    design = random + np.array([[0.1, 0.1, last] for last in (-0.02, 0, 0.02, 0.04)])
    table = records(random=random, design=design)
    assert gain(table, "design", 3).within_noise
    assert round_text.readings(Curves(table))[3].headline == (
        "Up to 60 translations, Active (ours) is on average 7.0 points more accurate than Random."
    )


def test_a_seed_counts_only_once_every_strategy_has_it():
    means = learning_curves(records(random=[[0.5], [0.9]], design=[[0.6]]))
    assert means["accuracy"].tolist() == [0.5, 0.6]
    assert means["seeds"].tolist() == [1, 1]
    assert means["low"].isna().all()


def test_a_first_seed_that_is_still_arriving_shows_each_curve_as_far_as_it_has_come():
    table = records(random=[[0.5]], design=[[0.6, 0.7]])
    assert Curves(table).means["accuracy"].tolist() == [0.5, 0.6]
    assert Curves(table, partial=True).means["accuracy"].tolist() == [0.5, 0.6, 0.7]


def test_a_strategy_that_had_nothing_to_buy_has_no_gain_and_no_saving():
    for name in ("random", "design"):
        curves = Curves(records(**{name: [[0.5], [0.6]]}))
        assert (curves.gain("design", 1).seeds, curves.savings(1)) == (0, {})


def test_rounds_stay_in_order_when_a_seed_lacks_one():
    assert learning_curves(records(random=[[np.nan, 0.6], [0.5, 0.6]]))["round"].tolist() == [1, 2]


def test_a_strategy_with_no_accuracy_does_not_hide_the_others():
    means = learning_curves(records(random=[[0.5]], design=[[np.nan]]))
    assert means["strategy"].tolist() == ["random"]


@pytest.mark.parametrize(
    ("random", "goal", "text"),
    [
        ([0.4, 0.5, 0.6, 0.7], 0.65, "1.8×"),  # Halfway from 60 to 80 pairs, over 40.
        ([0.4, 0.5, 0.7, 0.5, 0.9], 0.6, "1.2×"),  # The first crossing counts.
        ([0.4, 0.5, 0.6], 0.5, "1.0×"),
        ([0.4, 0.5, 0.6], 0.9, "≥ 1.5×"),
        ([0.4, 0.5], 0.3, "≤ 0.5×"),
    ],
)
def test_the_saving_by_hand(random, goal, text):
    result = saving(records(random=[random] * 3, design=[[0, goal]] * 3), "design", 2)
    assert result.brief == text
    assert result.settled == ("≥" not in text)


def test_the_bootstrap_is_paired():
    # Seeds differ hugely, but within each one random needs exactly 50 pairs.
    levels = np.linspace(0, 0.5, 10)[:, None]
    table = records(random=levels + np.arange(1, 5) / 10, design=levels + 0.25)
    assert saving(table, "design", 1)[:3] == pytest.approx([2.5] * 3)


def test_the_bootstrap_matches_scipys():
    rng = np.random.default_rng(0)
    random = np.linspace(0.3, 0.9, 10) + rng.normal(0, 0.01, (12, 10))
    design = rng.normal(0.6, 0.05, (12, 1))

    def ratio(seeds):
        return np.interp(design[seeds].mean(), random[seeds].mean(axis=0), np.arange(1, 11))

    expected = stats.bootstrap([np.arange(12)], ratio, method="percentile", rng=0)
    result = saving(records(random=random, design=design), "design", 1)
    assert result.value == pytest.approx(ratio(np.arange(12)))
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval, rel=0.02)


@given(st.integers(0, 999), st.integers(1, 9))
def test_a_settled_saving_does_not_move_when_random_runs_further(seed, rounds_run):
    rng = np.random.default_rng(seed)
    random = np.linspace(0.4, 0.9, 10) + rng.normal(0, 0.05, (6, 10))
    design = rng.normal(0.55, 0.05, (6, 1))
    early, late = (
        saving(records(random=random[:, :rounds], design=design), "design", 1)
        for rounds in (rounds_run, 10)
    )
    if early.settled:
        assert early[:3] == pytest.approx(late[:3])
    else:
        assert late.high >= early.explored


@pytest.mark.parametrize(
    ("design", "verdict"),
    [
        ([[0.60], [0.71], [0.80]], "round 1, over 3 seeds (95% interval +8.9 to +11.8)."),
        ([[0.40], [0.51], [0.60]], "9.7 points less accurate than Random."),
        ([[0.45], [0.70], [0.72]], "Random, which could be chance."),
        ([[0.9]], "in round 1 (one seed, so no interval)."),
    ],
)
def test_the_summary_follows_the_numbers(design, verdict):
    table = records(random=[[0.5], [0.6], [0.7]], design=design)
    sentence = " ".join(round_text.readings(Curves(table))[1])
    assert verdict in sentence
    assert f"{np.mean(design):.1%}" in sentence
    comparison = gain(table, "design", 1).against()
    assert ("within the noise" in comparison) == ("chance" in verdict)


def test_a_change_of_setting_is_paired_by_seed_at_the_same_number_of_pairs():
    old, new = np.random.default_rng(0).uniform(size=(2, 6, 4))
    before, after = records(design=old), records(design=new[:5])
    doubled = after.assign(pairs=2 * after["pairs"])
    for table, round_, columns in (after, 3, (2, 2)), (doubled, 4, (3, 1)), (doubled, 1, (1, 0)):
        change = Curves(table).changes_from(Curves(before), "design")[round_]
        test = stats.ttest_rel(new[:5, columns[1]], old[:5, columns[0]])
        assert change.gain[1:4] == pytest.approx((*test.confidence_interval(), 5))
        assert change.amount == before["pairs"].unique()[columns[0]]
    assert not round_text.change_summaries(Curves(before), Curves(after.assign(accuracy=np.nan)))


def test_on_an_axis_of_cost_a_change_compares_at_equal_cost():
    before = made_up_rounds().query(
        "strategy == 'design'"
    )  # 50, 70 and 75% at 3,000 words a round.
    after = before.assign(cost=1.5 * before["cost"])
    assert round_text.change_summaries(Curves(before), Curves(after))[1].startswith(
        "With 10 translations: Active (ours) +0.0 points"
    )
    by_cost = round_text.change_summaries(Curves(before), Curves(after), by_cost=True)
    assert by_cost[1].startswith("At a cost of 4,500 words: Active (ours) −10.0 points")
    assert by_cost[3].startswith("At a cost of 9,000 words: Active (ours) −5.0 points")
    words = Curves(before.assign(terms=before["pairs"], cost=before["pairs"], labels=100))
    assert round_text.readings(words)[3].headline.startswith("With 30 words and 100 labels,")
    assert "the same 30 words and 100 labels" in round_text.refined_summary(
        words, words, "design", 3
    )


def test_the_analysis_of_variance_is_the_paired_t_test_and_is_calibrated():
    rng = np.random.default_rng(0)
    two = rng.normal([0, 0.7], size=(8, 2))
    assert paired_anova_p(two) == pytest.approx(stats.ttest_rel(*two.T).pvalue)
    flat = rng.normal(size=(1_000, 5, 9)) + 10 * rng.normal(size=(1_000, 5, 1))
    assert stats.kstest([paired_anova_p(table) for table in flat], "uniform").pvalue > 0.01
    assert np.isnan(paired_anova_p(np.tile([0.5, 0.7], (3, 1))))


def test_an_interval_is_cut_to_what_is_possible_in_records_sentences_and_charts():
    table = records(random=[[1.0], [0.7]], design=[[0.1], [0.9]])
    curve = learning_curves(table).iloc[:1]
    assert (curve["low"][0], curve["high"][0]) == (0, 1)
    assert gain(table, "design", 1)[1:3] == (-1, 1)
    assert format_mean(table["accuracy"][:2]) == "85.0 (0.0 to 100.0)"
    whiskers = style.mean_line(curve["pairs"], curve, style.style_of("random"), "")["error_y"]
    assert [*whiskers["arrayminus"], *whiskers["array"]] == pytest.approx([0.85, 0.15])
