"""The public surface of commit 5ae85f6, and the results of a few small seeded runs.

Each `observe_*` function looks at the product from outside, and `5ae85f6.json` holds what that
commit gave. A later release may add to it. No internal name appears here, so no rename can need
a change to either file.
"""

import argparse
import inspect
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import htla
from htla.cli import main

HERE = Path(__file__).parent
APP, FIXTURES = HERE.parents[1] / "app.py", HERE.parent / "fixtures"
RELEASED = json.loads((HERE / "5ae85f6.json").read_text(encoding="utf-8"))
# A wrong result, since corrected: that commit let this accuracy's interval reach 100.4%.
RELEASED["records"]["summary"][1]["high"] = 1.0

RUN = "run --k 10 --rounds 2 --seeds 2"
COMMANDS = {
    "run": RUN,
    "summary": f"{RUN} --strategy random,design --summary",
    "dmmc": f"{RUN} --data sim:en-tr --noise 0.2 --model dmmc --kernel rbf --lam 3 --seed 7",
    "sparse": "run --k 30 --rounds 1 --seeds 1 --strategy design --pay word --mu 1e-4 --rank 20",
    "ssgd": "run --k 40 --rounds 1 --seeds 1 --strategy random --solver ssgd --passes 3",
    "compare": "compare --pairs 30 --seeds 1",
    "sweep": "sweep --param lam --values 0,1 --versus k --versus-values 15 --pairs 30 --seeds 1",
    "meta": "meta --method linear,rocchio --tasks 4 --learning-tasks 10 --seeds 1",
}
# Every URL parameter, with a value that is not its default.
LINK = {
    "k": "7", "gamma": "2.5", "mu": "0.003", "lam": "0", "rank": "9", "kernel": "rbf",
    "model": "dmmc", "pay": "word", "overlap": "0.5", "topic_shift": "1", "noise": "0",
    "scan_errors": "0.1", "data": "sim:en-nl", "seeds": "3", "strategy": "random,design",
    "rounds": "9", "round": "4", "look": "random", "pin_a": "k:20",
    "pin_b": "k:5,gamma:2,overlap:0.25", "lesson": "lambda", "guess": "2", "step": "3",
    "stage": "7", "buyer": "you", "batch": "1", "sweep": "0", "document": "P7", "word": "de:küche",
    "picks": "P3.P7,P11", "basket": "P15.P19", "price": "2.5", "per": "document",
    "currency": "EUR", "aim": "budget", "target": "66.5", "budget": "1500", "slide": "2",
    "method": "none", "pairs": "50,all", "tuning": "pairs", "param": "rank", "versus": "k",
    "values": "paper", "at": "all", "measure": "mmd", "passes": "3", "topics": "r52",
    "learn_on": "sib200:deu_Latn", "classes": "4", "train": "5", "form": "linear", "topic": "2",
    "question": "penalty",
}  # fmt: skip
LINK_DEFAULTS = {
    "k": "20", "gamma": "auto", "mu": "0", "lam": "1", "rank": "60", "model": "refined",
    "pay": "document", "seeds": "10", "strategy": "random,mmd,design", "rounds": "5", "round": "1",
    "step": "1", "stage": "1", "buyer": "design", "batch": "2", "price": "0.1", "per": "word",
    "currency": "USD", "aim": "target", "slide": "1",
    "method": "svm-sc,lsi,opca,kcca,tsl,dmmc,refined", "pairs": "20,50,100,200,all",
    "tuning": "none", "param": "gamma", "versus": "none", "values": "default", "at": "100",
    "measure": "solution_rank", "passes": "60", "topics": "sim:en", "learn_on": "none",
    "classes": "10", "train": "2", "form": "kernel", "topic": "1", "question": "accuracy",
}  # fmt: skip
LESSONS = "no-pairs one-pair gamma mu lambda active failure scanning transfer"
# The released functions took these through `**`, so no signature showed them.
SOLVER_KEYWORDS = {
    "solver": "ssgd", "kernel": "rbf", "width": 0.5, "mmd_bound": None, "nonnegative": True,
    "passes": 1, "step": 1.0, "gamma": 2.0, "mu": 0.0, "lam": 2.0, "rank": 5,
}  # fmt: skip


@pytest.fixture(autouse=True)
def empty_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HTLA_DATA", "HTLA_CACHE", "HTLA_PROJECTS"):
        monkeypatch.setenv(name, str(tmp_path / name))


def output(line):
    with redirect_stdout(StringIO()) as text:
        assert main(line.split()) == 0
    return text.getvalue()


def records(line):
    """Timings and prose may change, so only their fields are held."""
    table = json.loads(output(f"{line} --format json"))
    for record in table:
        record.update(dict.fromkeys(record.keys() & {"seconds", "reading"}))
        if record.get("strategy") == "mmd":  # Its scores tie, so rounding orders its batch.
            record["picks"].sort()
    return table


def assert_holds(now, released, where=""):
    """Mappings may gain keys. Numbers may differ by rounding."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in now, f"{where}/{key} is gone"
            assert_holds(now[key], value, f"{where}/{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), where
        for place, value in enumerate(released):
            assert_holds(now[place], value, f"{where}/{place}")
    elif isinstance(released, float):
        assert now == pytest.approx(released, rel=1e-3, abs=1e-6), where
    else:
        assert now == released, where


def observe_flags():
    """By command, each flag's default and how many values it takes."""
    with (
        patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse,
        pytest.raises(SystemExit),
    ):
        parse.side_effect = SystemExit
        main([])
    parsers, flags = [parse.call_args.args[0]], {}
    for parser in parsers:
        described = flags[parser.prog] = {}
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                parsers += action.choices.values()
                continue
            for name in action.option_strings or [action.metavar]:
                described[name] = f"{action.default} nargs={action.nargs} {action.required=}"
    return flags


def observe_signatures():
    def parameters(function):
        return {
            name: f"{each.kind.name} {each.default!r}"
            for name, each in inspect.signature(function).parameters.items()
            if each.kind != each.VAR_KEYWORD
        }

    members = {
        "CrossLanguageClassifier": "fit propose receive predict decision_function transform score",
        "WeightingClassifier": "learn load save fit predict decision_function score",
    }
    signatures = {name: parameters(getattr(htla, name)) for name in ("run", "compare", "sweep")}
    for name, methods in members.items():
        signatures[name] = parameters(getattr(htla, name))
        for method in methods.split():
            signatures[f"{name}.{method}"] = parameters(getattr(getattr(htla, name), method))
    return signatures


def project_contents(path):
    with closing(sqlite3.connect(path)) as database:
        pragmas = ("application_id", "user_version")
        return {
            "pragmas": [database.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas],
            "schema": dict(database.execute("SELECT name, sql FROM sqlite_master")),
            "settings": {
                name: json.loads(text) for name, text in database.execute("SELECT * FROM settings")
            },
        }


def observe_new_project():
    output("export --no-translations --out table.csv")
    output("project new new.htla --data table.csv")
    return project_contents("new.htla") | {"batch": records("project next new.htla --k 3")}


def observe_stored_project():
    shutil.copy(FIXTURES / "project-1.htla", "old.htla")
    return {
        "status": records("project status old.htla"),
        "predict": records("project predict old.htla")[:5],
        "export": records("project export old.htla")[:3],
    }


def observe_estimator():
    rows = records("project export new.htla")
    sources = [row for row in rows if row["source"]]
    targets = [row for row in rows if not row["source"]]
    texts = [row["target"] for row in targets]
    model = htla.CrossLanguageClassifier().fit(
        [row["source"] for row in sources], [row["label"] for row in sources], target=texts
    )
    picks = model.propose(10).tolist()
    model.receive({row: sources[row]["target"] for row in picks})
    score = model.score(texts, [row["label"] for row in targets])
    return {"picks": picks, "score": score, "classes": model.classes_.tolist()}


def observe_weighting(form):
    texts = ["red ripe apple", "a green apple", "red fast car", "an old car car"]
    model = htla.WeightingClassifier.load(FIXTURES / f"weighting-1-{form}.json")
    model.fit(texts, ["fruit", "fruit", "car", "car"]).save("again.json")
    return {
        "keys": dict.fromkeys(json.loads(Path("again.json").read_text())),
        "scores": model.decision_function(["green apple", "old red car"]).tolist(),
        "coef_": list(model.coef_.shape),
    }


def open_page(path, query):
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.query_params.update(query)
    app.switch_page(f"pages/{path}.py").run()
    assert not app.exception
    return app


def address(app):
    return {name: "".join(value) for name, value in app.query_params.items()}


def test_subcommands_flags_and_defaults():
    assert_holds(observe_flags(), RELEASED["flags"])


def test_python_names_and_arguments():
    assert set(htla.__all__) >= {name.partition(".")[0] for name in RELEASED["signatures"]}
    assert "InputError" in htla.__all__
    assert issubclass(htla.InputError, ValueError)
    assert_holds(observe_signatures(), RELEASED["signatures"])


@pytest.mark.parametrize(
    ("function", "keywords"),
    [
        ("run", {"strategy": "random", "rounds": 1, "pay": "word", "without": "pairs"}),
        ("compare", {"method": "dmmc", "pairs": 20}),
        ("sweep", {"param": "k", "values": [20], "pairs": 20}),
    ],
)
def test_keywords_that_no_released_signature_showed(function, keywords):
    more = {"encoder": False} if function == "run" else {}
    table = getattr(htla, function)(seeds=1, **keywords, **SOLVER_KEYWORDS, **more)
    assert table.iloc[0][list(SOLVER_KEYWORDS)].to_dict() == SOLVER_KEYWORDS
    assert set(table) >= set(RELEASED["records"][function][0])


def test_the_sampling_keywords_of_a_learned_weighting():
    texts = [f"{topic} {topic}{n % 2} word{n}" for topic in ("sea", "sky", "ice") for n in range(4)]
    sampling = {"classes": 2, "train": 2, "test": 1, "learning_tasks": 5, "penalty": 0.25}
    model = htla.WeightingClassifier.learn(texts, [text[:3] for text in texts], **sampling)
    model.save("g.json")
    assert json.loads(Path("g.json").read_text())["penalty"] == 0.25


@pytest.mark.parametrize("name", COMMANDS)
def test_record_fields_picks_and_accuracies(name):
    now, released = records(COMMANDS[name]), RELEASED["records"][name]
    assert_holds(now, released)
    assert [field for field in now[0] if field in released[0]] == list(released[0])


def test_the_fields_of_the_corpus_listing_and_of_an_export():
    assert set(records("corpora")[0]) >= set(RELEASED["corpora"])
    assert output("export").splitlines()[0] == "id,source,target,label"


def test_a_new_project_has_format_version_1():
    assert_holds(observe_new_project(), RELEASED["new project"])


def test_a_stored_project_opens():
    assert_holds(observe_stored_project(), RELEASED["stored project"])


def test_the_estimators_picks_and_accuracy():
    output("export --out table.csv")
    output("project new new.htla --data table.csv")
    assert_holds(observe_estimator(), RELEASED["estimator"])


@pytest.mark.parametrize("form", ["linear", "kernel"])
def test_a_saved_weighting_opens_and_is_saved_alike(form):
    assert_holds(observe_weighting(form), RELEASED["weighting"][form])


def test_url_paths():
    with patch.object(st, "navigation", wraps=st.navigation) as navigation:
        open_page("corpora", {})
    pages = navigation.call_args.args[0]
    sections = pages.values() if isinstance(pages, dict) else [pages]
    assert {page.url_path for section in sections for page in section} >= set(RELEASED["paths"])


def test_url_parameters_and_their_defaults():
    app = open_page("corpora", LINK)
    assert not app.warning
    assert address(app) == LINK
    app = open_page("corpora", LINK_DEFAULTS)
    assert not app.warning
    assert address(app) == {"data": "sim:en-de"}
    for lesson in LESSONS.split():
        assert address(open_page("corpora", {"lesson": lesson}))["lesson"] == lesson


def test_htla_data_is_where_corpora_are_found():
    def on_disk():
        return {record["data"]: record["on_disk"] for record in records("corpora")}["reuters:FR"]

    assert not on_disk()
    for view in ("EN", "FR"):
        path = Path(os.environ["HTLA_DATA"], "rcv1rcv2aminigoutte", view, f"Index_EN-{view}")
        path.parent.mkdir(parents=True)
        path.touch()
    assert on_disk()


def test_htla_cache_is_where_results_are_kept():
    line = "compare --method svm-sc --pairs 20 --seeds 1 --format json"
    assert output(line) == output(line)  # Down to the seconds.
    assert any(path.is_file() for path in Path(os.environ["HTLA_CACHE"]).rglob("*"))


def test_htla_projects_holds_the_project_that_a_cookie_names(monkeypatch):
    key, folder = "0123456789abcdef" * 2, Path(os.environ["HTLA_PROJECTS"])
    folder.mkdir()
    shutil.copy(FIXTURES / "project-1.htla", folder / f"{key}.htla")
    monkeypatch.setattr(type(st.context), "cookies", {f"htla_project_{key}": "1"})
    assert any("Bought:" in each.value for each in open_page("documents", {}).markdown)


def test_htla_encoder_names_the_model():
    Path("sentence_transformers.py").write_text(
        "def SentenceTransformer(name): raise OSError(name)"
    )
    line = [sys.executable, "-m", "htla", "compare", "--method", "encoder", "--seeds", "1"]
    environment = os.environ | {"HTLA_ENCODER": "my-own-encoder"}
    assert (
        "my-own-encoder"
        in subprocess.run(line, env=environment, capture_output=True, text=True).stderr
    )
