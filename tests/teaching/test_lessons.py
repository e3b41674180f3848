"""The lessons' conclusions, and the round that is taken apart."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from htla import InputError
from htla.compute.cache import Cache
from htla.datasets.simulator.generator import lexicon
from htla.settings import CompletionConfig
from htla.teaching import charts, inspection, repeats
from htla.teaching.catalogue import LESSONS
from htla.teaching.inspection import YOU, RoundInspection, Rounds
from htla.teaching.lesson import COMMONEST, LessonRun, splits_of
from htla.teaching.lesson_charts import lesson_chart


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.slow
def test_every_lesson_runs_to_a_conclusion(name):
    lesson = LESSONS[name]
    run = LessonRun(lesson)
    for experiment in run.experiments:
        experiment.run(cache=Cache())
    records = run.records()
    assert len(records) == len(lesson.conditions) * lesson.seeds
    assert records["converged"].all()
    assert records["accuracy"].notna().all()
    assert "95% interval" in run.conclusion().sentence


@pytest.mark.parametrize("name", LESSONS)
def test_every_answer_can_come_out_so_none_is_built_in(name):
    lesson, rng, conclusions = LESSONS[name], np.random.default_rng(0), []
    columns = pd.MultiIndex.from_tuples(
        [condition[:2] for condition in lesson.conditions], names=["line", "x"]
    )
    for noise in [0.01, 0.1, 0.4] * 20:
        scores = rng.uniform(0.25, 0.9, len(columns)) + noise * rng.normal(size=(8, len(columns)))
        conclusions.append(lesson.conclude(pd.DataFrame(scores, columns=columns)))
    assert {answer for answer, _ in conclusions} == set(range(len(lesson.choices)))
    assert len({sentence for _, sentence in conclusions}) == len(conclusions)


def test_the_lesson_on_shares_draws_the_commonest_topic_that_its_text_is_about():
    conditions = tuple(each for each in LESSONS["shares"].conditions if each.line == COMMONEST)
    run = LessonRun(replace(LESSONS["shares"], conditions=conditions, seeds=2))
    for experiment in run.experiments:
        experiment.run()
    (line,) = lesson_chart(run.lesson, run.records(), 3).data
    for condition, drawn in zip(conditions, line.y, strict=True):
        splits = map(splits_of(condition.simulation).corpus.content.split, range(2))
        labels = (pd.Series([row.label for row in rows if not row.source]) for rows in splits)
        assert drawn == pytest.approx(np.mean([each.value_counts(True).max() for each in labels]))
    assert (line.name, round(10 * drawn)) == (COMMONEST, 7)  # "Seven times in ten."


@pytest.fixture(scope="module")
def round_():
    return RoundInspection(Rounds(CompletionConfig(mu=1e-3), "design", 2))


def test_the_round_that_is_shown_is_the_round_that_was_run(round_):
    assert round_.completion.objective == round_.learner.summary.objective
    assert round_.snapshots[0].sweep == 0
    assert sum(round_.snapshots[-1].terms) == pytest.approx(round_.learner.summary.objective)
    results = round_.results()
    accuracy = (results["label"] == results["predicted"]).mean()
    assert accuracy == inspection.accuracy_of(round_.learner)
    assert inspection.principal_projection(round_, round_.completion).accuracy == accuracy
    for name, scores in round_.scores.groupby("strategy"):
        picked = scores.dropna(subset="pick").sort_values("pick")["id"]
        assert (len(scores), tuple(picked)) == (80, round_.learner.propose(name, 10).ids)


def test_the_terms_and_the_pictures_match_the_dense_matrix(round_):
    x, known = (
        round_.completion.factors.a @ round_.completion.factors.b.T,
        round_.matrix.values.toarray(),
    )
    error = (x - known) * round_.matrix.mask(np.arange(x.shape[1]))
    gap = x[:188].mean(axis=0) - x[188:].mean(axis=0)
    assert round_.snapshots[-1].terms == pytest.approx(
        (
            np.sum(error**2) / 2,
            round_.config.gamma * np.linalg.norm(x, "nuc"),
            1e-3 * abs(x).sum(),
            gap @ gap / 2 / (1 / 188 + 1 / 62),
        ),
        rel=1e-4,
    )
    missing = pd.Series(np.isnan(round_.observed_submatrix()).mean(axis=1))
    by_role = missing.groupby(round_.shown_rows["role"].to_numpy()).mean()
    assert by_role.to_dict() == {"labelled": 0.5, "pool": 0.5, "pair": 0, "target": 0.5}


def test_the_columns_carry_the_words_that_they_are_named_after(round_):
    pair = round_.matrix.pairs[0]
    words = set(round_.vocabulary[round_.matrix.values[[pair]].indices])
    text = " ".join(round_.documents.loc[pair, ["source", "target"]]).lower().replace(".", "")
    assert len(words) > 8
    assert words <= set(text.split())


def test_guesses_beat_chance_and_neighbours_are_correlations():
    late = RoundInspection(Rounds(CompletionConfig(), "design", 5))
    pool = late.documents.index[late.documents["role"] == "pool"]
    guesses = [inspection.imputed_words(late, row) for row in pool[:20]]
    hits, chance = np.mean(
        [(each.words["in_translation"].sum(), each.chance_hits) for each in guesses], axis=0
    )
    assert hits > 1.5 * chance

    x, split = late.completion.factors.a @ late.completion.factors.b.T, late.matrix.source_columns
    expected = np.corrcoef(x.T)[5, split:]
    nearest = inspection.neighbours(late, 5)
    assert nearest["weight"].tolist() == pytest.approx(np.sort(expected)[::-1][:10])
    assert nearest["word"][0] == late.vocabulary[split + expected.argmax()]


def test_a_visitor_who_copies_a_strategy_gets_its_result():
    chain = inspection.run_rounds(Rounds(CompletionConfig(), "mmd", 2))
    batches = [learner.propose("mmd", 10).ids for learner in chain[:2]]
    copied = inspection.run_rounds(Rounds(CompletionConfig(), YOU, 2, batches))
    assert copied[-1].summary == chain[-1].summary
    with pytest.raises(InputError, match="not awaiting translation"):
        inspection.run_rounds(Rounds(CompletionConfig(), YOU, 2, [batches[0]] * 2))


def test_the_kept_bars_pass_gamma_and_are_as_many_as_the_themes():
    round_ = RoundInspection(Rounds(CompletionConfig(lam=0), "design", 2))
    gamma, x = round_.config.gamma, round_.completion.factors.a @ round_.completion.factors.b.T
    kept = charts.spectrum_chart(round_.snapshots, round_.snapshots[-1], gamma).data[0].y
    assert (len(kept), min(kept) > gamma) == (round_.completion.rank, True)
    # At the optimum, they are the singular values of the matrix with its gaps filled.
    filled = np.where(round_.matrix.mask(np.arange(x.shape[1])), round_.matrix.values.toarray(), x)
    assert kept == pytest.approx(np.linalg.svd(filled, compute_uv=False)[: len(kept)], rel=0.01)


def test_a_true_translation_has_none_of_the_simulated_translators_mistakes(round_):
    pool, true = round_.documents.query("role == 'pool'"), inspection.true_translations()
    assert (pool["target"] != pool["id"].map(true)).any()
    people = {each["en"]: each["de"].split()[-1] for each in lexicon() if each["kind"] == "person"}
    for id_, english in zip(pool["id"], pool["source"], strict=True):
        assert all(people[word] in true[id_] for word in english.split() if word in people)


def test_the_mean_over_seeds_starts_with_the_seed_that_is_shown():
    rounds = Rounds(CompletionConfig(), "design", 1)
    shown = map(inspection.completion_accuracy, RoundInspection(rounds).with_and_without_matching)
    accuracies = repeats.matching_accuracies(rounds)
    assert accuracies.iloc[0].tolist() == list(shown)
    assert (len(accuracies), accuracies["with"].nunique() > 3) == (10, True)


def test_a_visitor_is_ranked_among_draws_of_as_many_pairs():
    draws = repeats.random_draws(CompletionConfig(), 11).run()
    assert draws["pairs"].tolist() == [11] * 10
    curve = pd.DataFrame({"pairs": [11], "accuracy": [draws["accuracy"].max() + 0.01]})
    assert "beats 10 of 10 random draws of 11 pairs" in repeats.manual_summary(curve, draws)
