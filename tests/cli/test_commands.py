import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import htla
from htla.datasets.table import TABLE, parse_table
from htla.tables import read
from tests.support.samples import ROOT, save, small_rows

QUICK = ("--rounds", 2, "--seeds", 1, "--k", 10)
FIELDS = {
    "strategy",
    "seed",
    "round",
    "pairs",
    "words",
    "accuracy",
    "picks",
    "converged",
    "seconds",
}


@pytest.fixture
def table(tmp_path):
    return save(small_rows(), tmp_path / "table.csv")


@pytest.fixture
def records(command):
    def run(*arguments):
        status, out, _ = command("run", *arguments, "--format", "json")
        assert status == 0
        return json.loads(out)

    return run


def outcomes(records):
    return [(record["picks"], record["accuracy"], record["words"]) for record in records]


def test_one_record_for_each_strategy_seed_and_round(records, table):
    rows = records("--data", table, "--k", 5, "--rounds", 2, "--seed", 3, "--seeds", 2)
    assert [(r["strategy"], r["seed"], r["round"], r["pairs"]) for r in rows] == [
        (name, seed, round_, 5 * round_)
        for name in ("random", "mmd", "design")
        for seed in (3, 4)
        for round_ in (1, 2)
    ]
    assert FIELDS | {"digest", "labelled", "pool", "target"} <= rows[0].keys()


def test_the_formats_and_the_library_agree(command, records, table):
    expected = records("--data", table, *QUICK)
    as_csv = pd.read_csv(
        io.StringIO(command("run", "--data", table, *QUICK, "--format", "csv")[1]),
        converters={"picks": json.loads, "accuracy": float},
    )
    for frame in (as_csv, htla.run(table, k=10, rounds=2, seeds=1)):
        assert outcomes(frame.to_dict("records")) == outcomes(expected)
    status, out, err = command("run", "--data", table, *QUICK)
    assert (status, err) == (0, "")
    assert all(" ".join(record["picks"]) in out for record in expected)


@pytest.mark.slow
def test_two_processes_with_one_seed_pick_the_same():
    def run(hash_seed):
        arguments = [sys.executable, "-m", "htla", "run", *map(str, QUICK), "--format", "json"]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return outcomes(json.loads(subprocess.check_output(arguments, env=environment)))

    assert run("1") == run("2")


@pytest.mark.parametrize(
    "spec", ["sim:en-tr", "nusax:english-javanese", "reuters:FR", "cls:books-de"]
)
def test_an_exported_split_runs_exactly_like_its_corpus(command, records, real, tmp_path, spec):
    real(spec)
    path = tmp_path / "split.csv"
    assert command("export", "--data", spec, "--seed", 4, "--out", path)[0] == 0
    flags = (*QUICK, "--seed", 4, "--strategy", "design")
    assert outcomes(records("--data", path, *flags)) == outcomes(records("--data", spec, *flags))


def test_without_translations_nothing_can_be_bought(command, tmp_path):
    path = tmp_path / "split.csv"
    status, out, err = command("export", "--no-translations")
    path.write_bytes(out.encode())
    assert status == 0
    assert "Simulated" in err
    assert not any(row.source and row.target for row in parse_table(read(path, TABLE)).rows)
    for extra in ([], ["--summary"]):
        status, out, err = command("run", "--data", path, "--format", "json", *extra)
        assert (status, json.loads(out)) == (0, [])
        assert "pool is empty" in err


def test_export_never_overwrites_its_input(command, table):
    before = table.read_bytes()
    assert command("export", "--data", table, "--no-translations", "--out", table)[0] == 2
    assert table.read_bytes() == before


def test_a_fully_parallel_table_is_split_by_seed(records, tmp_path):
    rows = [row._replace(label=row.id[-1]) for row in small_rows() if row.id[0] == "P"]
    path = save(rows, tmp_path / "parallel.csv")
    one, two = records("--data", path, "--strategy", "design", "--rounds", 1, "--seeds", 2)
    assert (one["labelled"], one["pool"], one["target"]) == (35, 40, 25)
    assert set(one["picks"]) != set(two["picks"])


@pytest.mark.parametrize("extra", [[], ["--summary"]])
def test_accuracy_is_null_without_target_labels(records, tmp_path, extra):
    path = save([r if r.source else r._replace(label="") for r in small_rows()], tmp_path / "t.csv")
    rows = records("--data", path, *QUICK, *extra)
    assert [record["accuracy"] for record in rows] == ([] if extra else [None] * 6)


def test_the_summary_is_the_mean_of_the_records(records, table):
    flags = ("--data", table, "--k", 10, "--rounds", 2, "--seeds", 3, "--rank", 20)
    means = pd.DataFrame(records(*flags)).groupby(["strategy", "round"])["accuracy"].mean()
    summary = records(*flags, "--summary")
    assert len(summary) == 6
    for row in summary:
        assert row["accuracy"] == pytest.approx(means[row["strategy"], row["round"]])
        if row["strategy"] != "random":
            assert row["gain"] == pytest.approx(row["accuracy"] - means["random", row["round"]])
            assert row["saved"] > 0


def test_the_simulators_flags_reach_it(records):
    flags = ("--strategy", "random", "--k", 100, "--rounds", 1, "--seeds", 1)
    clean, noisy = (records(*flags, "--noise", noise)[0] for noise in (0, 1))
    assert clean["digest"] != noisy["digest"]
    assert clean["accuracy"] > noisy["accuracy"] + 0.2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --k 0", "k must be a whole number"),
        ("run --k many", "--k"),
        ("run --gamma 0", "gamma must be"),
        ("run --gamma big", "neither a number nor auto"),
        ("run --mu nan", "mu must be"),
        ("run --lam -1", "lam must be"),
        ("run --strategy best", "Unknown strategy 'best'"),
        ("run --data nusax:english-javnese", "Try nusax:english-javanese"),
        ("run --data missing.csv", "neither a file nor a corpus"),
        ("run --data .", "Could not read"),
        ("run --data reuters:FR --noise 0.1", "only to simulated"),
        ("run --data nusax:english-javanese", "english/test.csv yourself and save it as"),
        ("export --seed -1", "seed must be"),
        ("export --out no/such/folder.csv", "Could not write"),
        ("--data sim:en-tr run", "after the command"),
        ("--port 99999", "port must be"),
        ("dance", "invalid choice"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(command, arguments, cause):
    status, out, err = command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_corpora_lists_what_is_on_disk_with_credit_and_terms(command):
    listed = {row["data"]: row for row in json.loads(command("corpora", "--format", "json")[1])}
    assert len(listed) == 11 + 204 + 1 + 9 + 4 + 4
    assert all(row["on_disk"] == row["simulated"] for row in listed.values())
    shown = command("corpora")[1]
    assert all(row[key] in shown for row in listed.values() for key in ("data", "credit", "terms"))


def test_the_manuals_python_example_runs(capsys):
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0])
    assert "design" in capsys.readouterr().out
