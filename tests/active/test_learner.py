from functools import partial

import numpy as np
import pytest

from htla import InputError
from htla.active import storage
from htla.active.learner import ActiveLearner
from htla.active.strategies import TRANSLATION_STRATEGIES
from htla.completion import factored
from htla.completion.factored import StoppingCriteria, solve
from htla.datasets.corpus import Row
from htla.datasets.task import make_task
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS
from htla.models.training import Trainer
from htla.reporting import warnings
from htla.settings import ExperimentConfig, LearnerConfig
from tests.support.samples import DOCUMENT_STRATEGIES, corpus_of, run_rounds, small_rows


def run(rows, strategy="design", k=10, rounds=3, **options):
    return run_rounds(
        corpus_of(rows),
        [strategy],
        ExperimentConfig(k, rounds, seeds=1),
        LearnerConfig(**options),
    )


def start(rows):
    task, oracle, _ = make_task(rows)
    return ActiveLearner(FeaturizedTask(task), LearnerConfig(), seed=0), oracle


@pytest.mark.parametrize("strategy", DOCUMENT_STRATEGIES)
def test_hidden_translations_cannot_change_what_is_picked_before_they_are_bought(strategy):
    original = run(small_rows(), strategy)
    bought = {id_ for picks in original["picks"][:2] for id_ in picks}
    altered = run(
        [
            row._replace(target=f"Zebra Wolke {row.id}")
            if row.id[0] == "P" and row.id not in bought
            else row
            for row in small_rows()
        ],
        strategy,
    )
    assert altered["picks"].tolist() == original["picks"].tolist()
    assert altered[["accuracy", "objective"]][:2].equals(original[["accuracy", "objective"]][:2])
    assert altered["gamma"].tolist() == original["gamma"].tolist()
    # Once bought, the altered ones do count.
    assert altered["objective"][2] != original["objective"][2]


@pytest.mark.parametrize("strategy", TRANSLATION_STRATEGIES)
def test_target_labels_change_the_score_and_nothing_else(strategy):
    original = run(small_rows(), strategy)
    altered = run([r if r.source else r._replace(label="other") for r in small_rows()], strategy)
    assert altered["picks"].tolist() == original["picks"].tolist()
    assert (altered["accuracy"] == 0).all()
    assert (original["accuracy"] > 0).all()


def test_the_order_of_the_translations_does_not_matter_and_the_old_learner_is_unchanged():
    first, oracle = start(small_rows())
    proposal = first.propose("design", 10)
    one, other = (first.buy(ids, oracle) for ids in (proposal.ids, proposal.ids[::-1]))
    np.testing.assert_array_equal(one.svm.latent, other.svm.latent)
    assert first.propose("design", 10) == proposal
    assert not set(one.propose("design", 10).ids) & set(proposal.ids)


@pytest.mark.parametrize("id_", ["L1", "nowhere", "word:bread"])
def test_a_translation_that_was_not_asked_for_is_refused(id_):
    learner, oracle = start(small_rows())
    with pytest.raises(InputError, match=f"'{id_}' is not awaiting"):
        learner.receive({"bread": "Brot"}).buy([id_], oracle)


def test_it_fits_with_no_pairs_at_all():
    assert len(start(small_rows())[0].predictions()) == 62


def test_a_fit_depends_on_the_pairs_and_not_on_the_rounds_that_bought_them():
    stepwise, oracle = start(small_rows())
    ids = stepwise.propose("random", 30).ids
    for batch in (ids[20:], ids[:5], ids[5:20]):
        stepwise = stepwise.buy(batch, oracle)
        stepwise.completed()
    at_once = start(small_rows())[0].buy(ids, oracle)
    np.testing.assert_array_equal(stepwise.svm.latent, at_once.svm.latent)


def test_random_picks_with_no_fit(monkeypatch):
    monkeypatch.setattr(ActiveLearner, "solve", None)
    learner, oracle = start(small_rows())
    rounds = learner.rounds("random", [0, 60, 60, 60], oracle)
    assert [len(after.translations) for _, after in rounds] == [0, 60, 100]


def test_a_change_keeps_the_fits_that_still_hold_and_no_others():
    learner, oracle = start(small_rows())
    ((_, learner),) = learner.rounds("random", [20], oracle)
    fits = learner.completed(), learner.classifier()
    changes = {
        learner.skip([90]): [True, True],
        learner.with_labels(NO_LABELS.added({0: "food"})): [True, False],
        learner.with_config(LearnerConfig(without="strings")): [True, False],
        learner.with_config(LearnerConfig(class_shares=(("food", 0.7),))): [False, False],
        learner.with_config(LearnerConfig(lam=2)): [False, False],
        learner.receive({"bread": "Brot"}): [False, False],
        learner.without(learner.translations): [False, False],
        learner.doubting({"bread"}): [True, True],
    }
    for changed, kept in changes.items():
        assert [changed.completed() is fits[0], changed.classifier() is fits[1]] == kept


def test_stored_fits_give_the_same_picks_and_scores_with_no_fitting(monkeypatch):
    fresh, oracle = start(small_rows())
    fresh = fresh.receive({"bread": "Brot"}).with_labels(NO_LABELS.added({0: "food", 1: "sport"}))
    ids = fresh.propose("random", 20).ids
    learner, restored = (fresh.buy(ids, oracle) for _ in range(2))
    for fit in (learner.completed(), learner.classifier(), learner.calibration()):
        restored = restored.with_fit(storage.load(type(fit), storage.dump(fit)))
    monkeypatch.setattr(ActiveLearner, "solve", None)
    monkeypatch.setattr(Trainer, "fit", None)
    one, other = (
        (each.propose("design", 5), each.predictor().scores(["Das Brot"]), each.calibration())
        for each in (learner, restored)
    )
    np.testing.assert_equal(one, other)


def test_what_is_translated_or_skipped_takes_its_duplicates_off_offer():
    pool = [row for row in small_rows() if row.id[0] == "P"][:2]
    copies = [Row(f"copy {row.id}", row.source.upper(), "", "food") for row in pool]
    learner, _ = start([*copies, *small_rows()])
    changed = learner.receive({0: "Text"}).skip([1])
    gone = set(learner.candidates()) - set(changed.candidates())
    assert {learner.featurized.task.ids[row] for row in gone} == {row.id for row in pool}


@pytest.mark.parametrize("strategy", DOCUMENT_STRATEGIES)
def test_two_documents_in_five_copies_are_each_bought_once(strategy):
    pool = [row for row in small_rows() if row.id[0] == "P"][:2]
    copies = [row._replace(id=f"{row.id}.{copy}") for row in pool for copy in range(5)]
    records = run([row for row in small_rows() if row.id[0] != "P"] + copies, strategy, k=6)
    assert [sorted(picks) for picks in records["picks"]] == [sorted(f"{r.id}.0" for r in pool)]
    assert "pool is empty after round 1" in warnings.of_rounds(records, 3)[0]


def test_source_only_rows_cannot_be_bought_and_labelled_pairs_can():
    rows = [*small_rows(), Row("alone", "The cook eats.", "", ""), Row("both", "A.", "B.", "food")]
    (picks,) = run(rows, k=500)["picks"]
    assert "both" in picks
    assert "alone" not in picks


def test_a_class_of_one_document_works():
    records = run([*small_rows(), Row("rare", "The pilot sees the moon.", "", "space")])
    assert records["accuracy"].between(0.2, 1).all()


@pytest.mark.parametrize("strategy", DOCUMENT_STRATEGIES)
@pytest.mark.parametrize("rank", [1, 60])
def test_a_handful_of_documents_works(strategy, rank):
    rows = [
        Row("1", "good film", "", "yes"), Row("2", "bad film", "", "no"),
        Row("3", "good book", "gutes Buch", ""), Row("4", "bad book", "schlechtes Buch", ""),
        Row("5", "", "gutes Stück", "yes"), Row("6", "", "schlechtes Stück", "no"),
    ]  # fmt: skip
    records = run(rows, strategy, k=1, rank=rank)
    assert records["pairs"].tolist() == [1, 2]
    assert records["accuracy"].notna().all()
    assert rank == 1 or records["accuracy"].iloc[-1] == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda row: row._replace(label=row.label and "food"), "label 'food'; two classes"),
        (lambda row: row._replace(label=""), "no labelled documents"),
        (lambda row: row._replace(source=row.source or "text"), "no target documents"),
        (lambda row: row._replace(source=row.source and "! ?"), "No word .* source"),
        (lambda row: row._replace(target=row.target and "…"), "No word .* target"),
    ],
)
def test_an_impossible_task_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        run([change(row) for row in small_rows()])


@pytest.mark.parametrize("strategy", TRANSLATION_STRATEGIES)
@pytest.mark.parametrize("setting", [{"gamma": 100}, {"mu": 1}])
def test_a_zero_completion_has_no_accuracy_and_a_warning(strategy, setting):
    records = run(small_rows(), strategy, rounds=2, **setting)
    assert records["accuracy"].isna().all()
    assert records["pairs"].tolist() == [10, 20]
    assert "completion is zero in 2 of 2" in warnings.of_rounds(records, 2)[0]


def test_a_solve_that_stops_short_is_recorded_with_a_warning(monkeypatch):
    monkeypatch.setattr(factored, "solve", partial(solve, stopping=StoppingCriteria(max_steps=2)))
    records = run(small_rows())
    assert not records["converged"].any()
    assert "did not converge in 3 of 3" in warnings.of_rounds(records, 3)[0]


def test_a_sound_run_has_no_warning_even_if_it_uses_up_the_pool():
    assert warnings.of_rounds(run(small_rows(), k=50, rounds=2), 2) == []
