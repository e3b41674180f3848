"""`htla compare`, `htla sweep` and what they say."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import htla
from htla import datasets
from htla.analysis.means import method_means
from htla.compute.splits import Splits
from htla.experiments import comparison, published
from htla.experiments.solvers import solver_comparison
from htla.models.methods import PAPER_METHODS
from htla.reporting import comparison_text
from htla.settings import CompletionConfig, ExperimentConfig, TuningConfig
from tests.support.samples import corpus_of, save, small_rows


@pytest.fixture
def table(tmp_path, folders):
    return save(small_rows(), tmp_path / "table.csv")


def relabelled(rows):
    labels = np.random.default_rng(0).permutation([row.label for row in rows])
    return [
        row if row.source else row._replace(label=label or "none")
        for row, label in zip(rows, labels, strict=True)
    ]


def test_one_record_for_each_method_seed_and_number_of_pairs(command, table):
    status, out, _ = command(
        "compare",
        "--data",
        table,
        "--pairs",
        "all, 30",
        "--seed",
        3,
        "--seeds",
        2,
        "--format",
        "json",
    )
    records = json.loads(out)
    assert status == 0
    assert [(r["method"], r["seed"], r["pairs"]) for r in records] == [
        (name, seed, pairs)
        for name in ("svm-sc", "lsi", "opca", "kcca", "tsl", "dmmc")
        for seed in (3, 4)
        for pairs in (30, 100)
    ]
    assert {"digest", "labelled", "pool", "target", "setting"} <= records[0].keys()
    fresh = htla.compare(table, pairs=[30, "all"], seed=3, seeds=2, cache=False)
    assert [r["accuracy"] for r in records] == fresh["accuracy"].tolist()


def test_compare_and_sweep_use_the_pairs_that_random_buys(table):
    accuracies = (
        htla.run(table, strategy="random", k=30, rounds=1, seeds=3, lam=0.5, model="dmmc"),
        htla.compare(table, method="dmmc", pairs=30, seeds=3, lam=0.5),
        htla.sweep(table, param="rank", values=[60], pairs=30, seeds=3, lam=0.5),
    )
    assert accuracies[0]["accuracy"].nunique() > 1
    assert accuracies[1]["accuracy"].tolist() == accuracies[0]["accuracy"].tolist()
    assert accuracies[2]["objective"].tolist() == pytest.approx(
        accuracies[0]["objective"].tolist(), 1e-5
    )


def test_tuning_on_pairs_sees_no_target_label_and_no_unbought_translation(tmp_path, table):
    options = {"pairs": 20, "seeds": 1, "tuning": "pairs", "method": "svm-sc,lsi,kcca"}
    bought = htla.run(table, strategy="random", k=20, rounds=1, seeds=1)["picks"][0]
    altered = [
        row._replace(target="ganz anders") if row.id[0] == "P" and row.id not in bought else row
        for row in small_rows()
    ]
    usual = htla.compare(table, **options)
    garbled = htla.compare(save(altered, tmp_path / "garbled.csv"), **options)
    shuffled = htla.compare(save(relabelled(small_rows()), tmp_path / "shuffled.csv"), **options)
    assert garbled[["setting", "accuracy"]].equals(usual[["setting", "accuracy"]])
    assert shuffled["setting"].equals(usual["setting"])
    assert shuffled["accuracy"].mean() < usual["accuracy"].mean() - 0.1


@pytest.mark.slow
def test_hindsight_bounds_the_others_and_is_marked_in_every_format(command, table):
    options = {"method": "lsi,kcca,svm-sc", "pairs": 40, "seeds": 2}
    none, pairs, best = (
        htla.compare(table, tuning=name, **options)["accuracy"]
        for name in ("none", "pairs", "hindsight")
    )
    assert (best >= np.maximum(none, pairs)).all()
    assert (best > none).any()
    for format_ in ("table", "csv", "json"):
        flags = "--method", "lsi", "--pairs", 40, "--tuning", "hindsight", "--format", format_
        _, out, err = command("compare", "--data", table, "--seeds", 1, *flags)
        assert "hindsight" in out
        assert "Best in hindsight" in err


def test_a_fixed_split_with_all_its_pairs_is_fitted_once_and_gets_no_interval(caplog):
    batch = comparison.comparison(
        Splits(corpus_of(small_rows())),
        ["kcca", "dmmc"],
        [500],
        ExperimentConfig(),
        CompletionConfig(),
        TuningConfig(),
    )
    records = batch.run()
    assert "only 100 pairs" in caplog.text
    assert (len(records), batch.progress().total) == (20, 2)
    assert "the same on every seed, so no interval" in comparison_text.comparison_summary(records)
    assert "±" not in comparison_text.method_table(records).to_string()


def made_up(accuracies, data="table.csv"):
    return pd.DataFrame(
        {"method": name, "seed": seed, "budget": "50", "pairs": 50, "accuracy": value, "data": data}
        for name, values in accuracies.items()
        for seed, value in enumerate(values)
    )


def test_the_reading_names_the_best_baseline_even_when_it_wins():
    accuracies = {"lsi": [0.5, 0.5, 0.5], "opca": [0.71, 0.82, 0.63], "dmmc": [0.66, 0.76, 0.56]}
    # The gaps are −5, −6 and −7 points, and t is 4.303.
    assert comparison_text.comparison_summary(made_up(accuracies)) == (
        "With 50 pairs, DMMC is −6.0 points against OPCA, the best baseline here "
        "(95% interval −8.5 to −3.5)."
    )
    close = made_up({"opca": [0.7, 0.6, 0.7], "dmmc": [0.6, 0.8, 0.7]})
    assert "within the noise" in comparison_text.comparison_summary(close)


def test_while_seeds_arrive_the_means_cover_only_those_that_all_methods_have():
    means = method_means(made_up({"lsi": [0.5, 0.6, 0.1], "dmmc": [0.7, 0.8]}))
    assert means["accuracy"].tolist() == pytest.approx([0.55, 0.75])


def test_published_figures_stand_only_beside_the_papers_tasks():
    accuracies = {name: [0.5] for name in PAPER_METHODS}
    assert "Published, all pairs" not in comparison_text.method_table(made_up(accuracies))
    beside = comparison_text.method_table(made_up(accuracies, "cls:books-de")).set_index("Method")
    assert beside["Published, all pairs"][["LSI", "OPCA"]].tolist() == ["72.43", "69.00"]
    assert all(datasets.find(spec) for spec in published.TASKS)


def test_a_sweep_has_a_record_for_each_value_and_seed_and_says_why(command, table):
    flags = "--param", "gamma", "--values", "1.5,0.9,50", "--seeds", 2, "--pairs", 40
    status, out, err = command("sweep", "--data", table, *flags, "--format", "csv")
    records = pd.read_csv(io.StringIO(out))
    assert status == 0
    assert records[["param", "value", "seed"]].to_numpy().tolist() == [
        ["gamma", value, seed] for value in (1.5, 0.9, 50) for seed in (0, 1)
    ]
    ranks = records.groupby("value")["solution_rank"].mean()
    assert ranks[0.9] > ranks[1.5] > ranks[50] == 0
    assert records["accuracy"].isna().tolist() == [False] * 4 + [True] * 2
    assert "zero in 2 of 6 fits" in err
    assert "In hindsight, accuracy is highest at γ" in command("sweep", "--data", table, *flags)[1]


@pytest.mark.parametrize("rank", [6, 60])
@pytest.mark.parametrize(
    ("param", "values"), [("gamma", [0.3, 1.5]), ("lam", [0, 30]), ("mu", [1e-3])]
)
def test_a_sweep_is_the_rounds_at_equal_pairs_even_where_the_cap_binds(table, param, values, rank):
    options = {"seeds": 1, "rank": rank, "cache": False}
    for point in htla.sweep(table, param=param, values=values, pairs=30, **options).itertuples():
        setting = {"strategy": "random", "model": "dmmc", param: point.value}
        rounds = htla.run(table, k=10, rounds=3, **options, **setting)
        assert (point.objective, point.accuracy) == tuple(rounds.loc[2, ["objective", "accuracy"]])
        assert rank > 6 or point.solution_rank == rank


def test_a_point_does_not_depend_on_the_rest_of_the_sweep(table):
    options = {"param": "lam", "seeds": 1, "pairs": 30, "cache": False}
    alone, among = (htla.sweep(table, values=values, **options) for values in ([9], [0, 3, 9]))
    assert alone["objective"][0] == among["objective"][2]


def test_a_sweep_over_k_uses_design_and_ends_on_the_same_number_of_pairs(table):
    records = htla.sweep(table, param="k", values="10,25,500", pairs=30, seeds=1)
    assert records["pairs"].tolist() == [30] * 3
    rounds = htla.run(table, strategy="design", k=10, rounds=3, seeds=1)
    assert records["objective"][0] == rounds["objective"][2]


def test_a_heat_map_crosses_two_parameters(table):
    crossed = {"versus": "rank", "versus_values": [3, 8], "pairs": 30, "seeds": 1}
    records = htla.sweep(table, param="lam", values=[0, 5], **crossed)
    expected = [[0, 3], [0, 8], [5, 3], [5, 8]]
    assert records[["value", "versus_value"]].to_numpy().tolist() == expected
    assert records[["lam", "solution_rank"]].to_numpy().tolist() == expected


def test_the_papers_lambda_is_put_on_our_scale(command, table):
    flags = "--param", "lam", "--values", "paper", "--seeds", 1, "--format", "json"
    _, out, err = command("sweep", "--data", table, *flags)
    expected = 2 * (1 / 188 + 1 / 62) * np.logspace(-3, 1, 5)
    assert [record["value"] for record in json.loads(out)] == pytest.approx(expected, rel=5e-3)
    assert "2‖e‖² times the paper's" in err


def test_the_solver_comparison_reads_one_objective_for_both_solvers():
    splits = Splits(corpus_of(small_rows()))
    records = solver_comparison(splits, 40, 0, CompletionConfig(kernel="rbf", passes=20)).run()
    ours, theirs = (group for _, group in records.groupby("solver"))
    assert ours["seconds"].is_monotonic_increasing
    assert theirs["objective"].iloc[-1] == pytest.approx(ours["objective"].iloc[-1], rel=0.01)

    matrix, gamma = splits.random_pairs(0, 40).matrix, splits[0].featurized.auto_gamma
    left, values, right = np.linalg.svd(dense := matrix.values.toarray(), full_matrices=False)
    start = left[:, :60] * values[:60] @ right[:60]
    error = (start - dense) * matrix.mask(np.arange(dense.shape[1]))
    gap = matrix.contrast @ start
    expected = np.sum(error**2) / 2 + gamma * values[:60].sum() + gap @ gap / 2
    assert theirs["objective"].iloc[0] == pytest.approx(expected)


def test_the_papers_solver_runs_from_the_command_line(command, table):
    flags = "--solver", "ssgd", "--kernel", "rbf", "--nonnegative", "--passes", 2, "--k", 30
    once = "--strategy", "mmd", "--rounds", 2, "--seeds", 1, "--format", "json"
    _, out, err = command("run", "--data", table, *flags, *once)
    last = json.loads(out)[-1]
    assert (last["solver"], last["kernel"], last["nonnegative"]) == ("ssgd", "rbf", True)
    assert last["pairs"] == 60
    assert not last["zero"]
    assert "Give it more passes" in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare --method svm", "Unknown method 'svm'"),
        ("compare --pairs 0", "pairs must be"),
        ("compare --pairs 1.5", "pairs must be"),
        ("compare --pairs 10,", "pairs must be"),
        ("compare --jobs 0", "jobs must be"),
        ("compare --jobs 2 --scheduler tcp://127.0.0.1:1", "either jobs or a scheduler"),
        ("compare --nonnegative", "Only the ssgd solver"),
        ("sweep", "--param"),
        ("sweep --param mu --values 0,nan", "mu must be"),
        ("sweep --param mu --values inf", "mu must be"),
        ("sweep --param rank --values 2.5", "whole number"),
        ("sweep --param lam --values some", "must be numbers"),
        ("sweep --param lam --versus lam", "two different parameters"),
        ("sweep --param lam --versus-values 1", "versus names none"),
        ("sweep --param lam --mmd-bound 0.1", "chooses λ itself"),
        ("sweep --param k --pairs 10,20", "one number of pairs"),
        ("run --summary --jobs 0", "jobs must be"),
        ("run --width 1", "Only the rbf kernel"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(command, table, line, cause):
    status, out, err = command(*line.split(), "--data", table)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("line", ["compare --method kcca", "sweep --param lam --values 1"])
def test_tables_with_no_pool_or_no_target_labels(command, tmp_path, line):
    unlabelled = [row if row.source else row._replace(label="") for row in small_rows()]
    flags = *line.split(), "--seeds", 1, "--pairs", 20, "--data"
    status, _, err = command(*flags, save(unlabelled, tmp_path / "unlabelled.csv"))
    assert (status, "No target document has a label" in err) == (0, True)
    poolless = [row for row in small_rows() if row.id[0] != "P"]
    status, _, err = command(*flags, save(poolless, tmp_path / "poolless.csv"))
    assert (status, "The pool is empty" in err) == (2, True)
