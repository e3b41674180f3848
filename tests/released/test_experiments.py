"""The experiments of docs/commands.md, as commands and as functions."""

import json
import os
import re
import subprocess
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest

import htla
from tests.support.driver import HTLA

DATA = "data simulated digest labelled pool target"
SOLVER = "gamma mu lam rank solver kernel width mmd_bound nonnegative passes step"
FIT = f"seed pairs accuracy macro_f1 labels converged zero seconds {SOLVER} {DATA}"
SOLUTION = "objective mmd solution_rank sparsity"
FIELDS = {
    "run": f"""{FIT} {SOLUTION} strategy round words terms cost lexicon class_shares picks k model
        encoder pay without term_price""",
    "compare": f"{FIT} method budget tuning setting",
    "sweep": f"{FIT} {SOLUTION} param value versus versus_value warm k",
    "summary": f"""strategy round pairs words terms cost accuracy low high seeds gain gain_low
        gain_high saved saved_low saved_high saved_bound saved_in k mu lam rank solver kernel model
        encoder pay without labels class_shares lexicon term_price {DATA}""",
    "meta": """method task accuracy seed setting classes train test learning_tasks penalty data
        simulated digest documents topics held_out""",
    "corpora": "data corpus languages on_disk simulated credit terms",
}
DEFAULTS = {
    "data": "sim:en-de", "seed": 0, "mu": 0, "lam": 1, "rank": 60, "solver": "factored",
    "kernel": "linear", "nonnegative": False, "passes": 60, "step": 1.5,
}  # fmt: skip
SSGD = {
    "solver": "ssgd", "kernel": "rbf", "width": 0.5, "nonnegative": True, "passes": 1, "step": 1.0,
    "gamma": 2.0, "mu": 0.001, "lam": 2.0, "rank": 5, "seed": 7,
}  # fmt: skip
ONE_FIT = {
    "run": {"strategy": "random", "rounds": 1, "seeds": 1},
    "compare": {"method": "dmmc", "pairs": 20, "seeds": 1},
    "sweep": {"param": "k", "values": 20, "pairs": 20, "seeds": 1},
}

READING = "encoding delimiter sheet columns"
CORPUS = f"data overlap topic-shift noise scan-errors skew {READING}"
EXECUTION = "seed seeds jobs scheduler cache format"
FITTING = f"{CORPUS} {SOLVER.replace('_', '-')} {EXECUTION}"
FLAGS = {
    "": f"version host port data prepare {READING}",
    "run": f"""{FITTING} strategy k rounds model encoder pay without labels class-shares lexicon
        term-price summary report explore""",
    "compare": f"{FITTING} method pairs tuning",
    "sweep": f"{FITTING} param values versus versus-values pairs",
    "reproduce": f"data experiment out tuning {EXECUTION}",
    "meta": f"""data learn-on method tasks classes train test learning-tasks penalty save {READING}
        {EXECUTION}""",
    "export": f"{CORPUS} seed no-translations out",
    "corpora": "format",
    "project new": f"""data source target glossary strategy offer-labelled class-shares table-labels
        term-price seed gamma mu lam rank model encoder pay {READING}""",
    "project extend": f"source target glossary new-class {READING}",
    "project set": "strategy term-price class-shares table-labels offer-labelled",
    "project next": "k out format",
    "project label": "k out format",
    "project add": f"replace random new-class {READING}",
    "project history": "format",
    "project withdraw": "batch undo",
    "project skip": "undo",
    "project status": "format",
    "project predict": f"data out format {READING}",
    "project export": "out format",
}


def assert_has_fields(table, kind):
    assert set(pd.DataFrame(table)) >= set(FIELDS[kind].split())


def assert_all_have(table, settings):
    assert table[list(settings)].drop_duplicates().to_dict("records") == [settings]


@pytest.fixture(params=["command", "function"])
def call(request, records):
    """Gives an experiment's records. The library's keywords are the flags, with underscores."""

    def flag(name, value):
        name = name.replace("_", "-")
        return {"True": f"--{name}", "False": f"--no-{name}"}.get(str(value), f"--{name} {value}")

    def call(name, **options):
        if request.param == "function":
            return getattr(htla, name)(**options)
        return pd.DataFrame(records(" ".join([name, *map(flag, options, options.values())])))

    return call


@pytest.fixture
def small(output):
    """A quarter of a simulated split: 88 labelled, 100 pool and 62 target documents."""
    table = pd.read_csv(StringIO(output("export")))[::4]
    assert list(table) == ["id", "source", "target", "label"]
    table.to_csv("small.csv", index=False)
    return table


@pytest.mark.parametrize("name", FLAGS)
def test_the_help_explains_every_flag(command, capsys, monkeypatch, name):
    """Also those that no test here can afford to use, such as --scheduler and --prepare."""
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit, match="0"):
        command(*name.split(), "--help")
    explained = re.findall(r"^ +--([\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert set(explained) >= set(FLAGS[name].split())


@pytest.mark.parametrize("name", ONE_FIT)
def test_the_fields_and_the_default_settings(call, name):
    table = call(name, **ONE_FIT[name])
    assert_has_fields(table, name)
    assert_all_have(table, DEFAULTS | {"pairs": 20, "labelled": 350, "pool": 400, "target": 250})
    assert 0.3 < table["accuracy"].item() <= 1


@pytest.mark.parametrize("name", ONE_FIT)
@pytest.mark.parametrize("settings", [SSGD, {"mmd_bound": 0.5}], ids=["ssgd", "bound"])
def test_the_solvers_settings_and_a_table_of_ones_own(call, small, name, settings):
    with pd.ExcelWriter("own.xlsx") as book:
        small[:50].to_excel(book, sheet_name="Draft", index=False)
        small.to_excel(book, sheet_name="Final", index=False)
    small.rename(columns={"source": "English"}).to_csv("own.csv", sep=";", encoding="cp1252")
    text = {"encoding": "cp1252", "delimiter": "semicolon", "columns": "source=English"}
    reading = {"data": "own.csv", **text} if settings is SSGD else {"data": "own.xlsx"}
    table = call(name, **ONE_FIT[name], **settings, **reading, sheet="Final", jobs=1, cache=False)
    assert_all_have(table, settings | {"pool": 100, "simulated": False})


@pytest.mark.parametrize("name", ONE_FIT)
def test_the_simulators_controls(call, name):
    controls = {"overlap": 0.5, "topic_shift": 1, "noise": 0, "scan_errors": 0.1, "skew": 0.2}
    plain, changed = (call(name, data="sim:en-nl", **ONE_FIT[name], **c) for c in ({}, controls))
    assert plain["digest"].item() != changed["digest"].item()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("run", {"strategy": "random", "k": 5, "seeds": 1}, {"round": range(1, 6)}),
        ("run", {"strategy": "random", "model": "dmmc", "rounds": 1}, {"seed": range(10)}),
        (
            "run", {"rounds": 1, "seeds": 1},
            {"strategy": ["random", "mmd", "design"], "model": ["refined"], "pay": ["document"]},
        ),
        (
            "compare", {"seeds": 1},
            {"method": ["svm-sc", "lsi", "opca", "kcca", "tsl", "dmmc"], "pairs": [50, 100]},
        ),
        (
            "compare", {"method": "refined,svm-sc", "pairs": "all", "tuning": "pairs", "seeds": 1},
            {"method": ["refined", "svm-sc"], "budget": ["all"], "tuning": ["pairs"]},
        ),
        (
            "sweep",
            {"param": "lam", "values": "0,1", "versus": "rank", "versus_values": "5,9", "seeds": 1},
            {"value": [0, 1], "lam": [0, 1], "versus_value": [5, 9], "pairs": [100]},
        ),
    ],
)  # fmt: skip
def test_what_an_experiment_has_records_for(call, small, name, options, expected):
    table = call(name, data="small.csv", **options)
    for field, values in expected.items():
        assert set(table[field]) == set(values)


def test_the_other_strategies_and_the_settings_of_a_run(call):
    names = "uncertainty,coreset,words,mixed"
    settings = {
        "k": 6, "pay": "word", "without": "strings", "labels": 10, "class_shares": "food=0.3",
        "lexicon": "aligned", "term_price": 2,
    }  # fmt: skip
    table = call("run", strategy=names, rounds=1, seeds=1, **settings).set_index("strategy")
    assert_all_have(table, settings | {"pairs": 6})
    assert set(table.index) == set(names.split(","))
    assert table.loc["words", ["terms", "words", "cost"]].tolist() == [6, 6, 12]
    assert [pick[:5] for pick in table["picks"]["words"]] == ["word:"] * 6


def test_a_summary_and_a_report(records, output, small):
    line = "run --data small.csv --strategy random,design --k 40 --rounds 2 --seeds 2 --cache"
    summary = pd.DataFrame(records(f"{line} --summary --report report.html"))
    assert_has_fields(summary, "summary")
    rounds = pd.read_csv(StringIO(output(f"{line} --format csv")))
    means = rounds.groupby(["strategy", "round"])["accuracy"].mean().to_dict()
    assert summary.set_index(["strategy", "round"])["accuracy"].to_dict() == pytest.approx(means)
    assert len(json.loads(rounds["picks"][0])) == 40
    assert "<html" in Path("report.html").read_text(encoding="utf-8")


def test_the_library_takes_a_frame_and_a_strategy_and_summarizes_and_plots(small):
    def longest(query):
        given = """k candidates bought translations texts features labels classes scores latent
            target_latent prices rng"""
        assert isinstance(query, htla.Query)
        assert all(hasattr(query, name) for name in given.split())
        return sorted(query.candidates, key=lambda row: -len(query.texts[row]))[: query.k]

    unused = {"encoder": False, "scheduler": None, "gamma": "auto", "width": "auto"}
    table = htla.run(small, strategy=["random", longest], k=10, rounds=1, seeds=2, **unused)
    summary = htla.summarize(table)
    assert_has_fields(summary, "summary")
    assert summary.set_index("strategy")["words"].idxmax() == "longest"
    assert "longest" in {trace.name for trace in htla.plot(table, x="pairs").data}


def test_meta_saves_a_weighting(records):
    settings = {"classes": 3, "train": 3, "test": 2, "learning_tasks": 10, "penalty": 0.25}
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())
    line = f"meta --learn-on sim:de --tasks 4 --seeds 1 --save g.json {flags}"
    table = pd.DataFrame(records(line))
    assert_has_fields(table, "meta")
    assert_all_have(table, settings | {"data": "sim:en", "held_out": "corpus"})
    methods = "linear kernel naive-bayes rocchio svm multiclass-svm softmax"
    assert table["method"].value_counts().to_dict() == dict.fromkeys(methods.split(), 4)
    model = htla.WeightingClassifier.load("g.json").fit(["ripe apple", "fast car"], ["a", "b"])
    assert model.predict(["a car"]).tolist() == ["b"]


def test_bad_input_is_one_line_and_status_2_or_an_input_error(command):
    status, printed, errors = command("run", "--k", 0)
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    with pytest.raises(htla.InputError):
        htla.run(k=0)
    assert issubclass(htla.InputError, ValueError)


def test_htla_data_is_where_corpora_are_found(records):
    def on_disk():
        assert_has_fields(corpora := records("corpora"), "corpora")
        return {record["data"]: record["on_disk"] for record in corpora}["reuters:FR"]

    assert not on_disk()
    for view in ("EN", "FR"):
        path = Path(os.environ["HTLA_DATA"], "rcv1rcv2aminigoutte", view, f"Index_EN-{view}")
        path.parent.mkdir(parents=True)
        path.touch()
    assert on_disk()


def test_htla_cache_is_where_results_are_kept(records):
    line = "compare --method svm-sc --pairs 20 --seeds 1"
    assert records(line) == records(line)  # Down to the seconds.
    assert any(path.is_file() for path in Path(os.environ["HTLA_CACHE"]).rglob("*"))


def test_htla_encoder_names_the_model(monkeypatch):
    monkeypatch.setenv("HTLA_ENCODER", "my-own-encoder")
    Path("sentence_transformers.py").write_text(
        "def SentenceTransformer(name): raise OSError(name)"
    )
    line = [*HTLA, "compare", "--method", "encoder", "--seeds", "1"]
    assert "my-own-encoder" in subprocess.run(line, capture_output=True, text=True).stderr
