"""The library: its keywords, its documentation, and how little it imports."""

import doctest
import inspect
import re
import subprocess
import sys

import pandas as pd
import pytest

import htla
from htla import datasets, keywords
from htla.active.strategies import STRATEGIES
from htla.cli.parser import build_parser
from htla.models.methods import METHODS
from htla.settings import SimulatorConfig
from htla.tables.files import DELIMITERS
from htla.weighting.classifiers import CLASSIFIERS
from tests.support.samples import save, small_rows

CALLS = {
    "run": {"strategy": "random", "rounds": 1, "seeds": 1},
    "compare": {"method": "kcca", "pairs": 20, "seeds": 1, "cache": False},
    "sweep": {"param": "lam", "values": [1], "pairs": 20, "seeds": 1, "cache": False},
}
PUBLIC = {name: getattr(htla, name) for name in htla.__all__}
PUBLIC |= {
    f"{name}.{method}": getattr(owner, method)
    for name, owner in PUBLIC.items()
    if inspect.isclass(owner)
    for base in owner.__mro__
    if base.__module__.startswith("htla")
    for method, member in vars(base).items()
    if (inspect.isfunction(member) or isinstance(member, classmethod)) and method[0] != "_"
}


@pytest.mark.parametrize("name", PUBLIC)
def test_everything_public_documents_its_parameters_and_has_an_example_that_runs(
    name, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    member, text = PUBLIC[name], inspect.getdoc(PUBLIC[name])
    entries = " ".join(re.findall(r"^([\w, ]+)(?: : .*)?\n    \S", text, re.MULTILINE))
    if member is not htla.InputError:
        parameters = inspect.signature(member).parameters
        assert not any(each.kind == each.VAR_KEYWORD for each in parameters.values())
        public = {name for name in parameters if name != "self" and name[0] != "_"}
        assert public <= set(re.findall(r"\w+", entries))
    names = dict(vars(inspect.getmodule(member)))
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert not failed
    assert attempted or "." in name  # A class's example may show its methods.


@pytest.mark.parametrize("name", CALLS)
def test_the_keywords_are_the_flags(name):
    flags = vars(build_parser().parse_args([name, *["--param", "k"] * (name == "sweep")]))
    output_flags = {"module", "command", "format", "summary", "report", "explore"}
    output_flags |= keywords.PRESENTING.keys() if name == "run" else set()
    output_flags |= {"host", "port", "opening", "prepare"}  # The dashboard's.
    assert inspect.signature(PUBLIC[name]).parameters.keys() == flags.keys() - output_flags


@pytest.mark.parametrize("name", CALLS)
def test_a_misspelt_keyword_names_the_function_that_was_called(name):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument 'lamda'"):
        PUBLIC[name](lamda=1, **CALLS[name])


@pytest.mark.parametrize("name", CALLS)
def test_a_table_is_read_as_the_keywords_say(name, tmp_path):
    table = pd.DataFrame(small_rows()).rename(columns={"source": "English", "target": "German"})
    table.to_csv(tmp_path / "t.csv", sep="!", encoding="cp850", index=False)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        table[:50].to_excel(workbook, sheet_name="Draft", index=False)
        table.to_excel(workbook, sheet_name="Final", index=False)

    def digest(path, **keywords):
        return PUBLIC[name](path, **CALLS[name], **keywords)["digest"][0]

    clean, columns = digest(save(small_rows(), tmp_path / "a.csv")), "source=English,target=German"
    assert digest(tmp_path / "t.csv", encoding="cp850", delimiter="!", columns=columns) == clean
    assert digest(tmp_path / "t.xlsx", sheet="Final", columns=columns) == clean
    with pytest.raises(htla.InputError, match="like source=English"):
        digest(tmp_path / "t.csv", columns={"source": "English"})


@pytest.mark.parametrize("name", CALLS)
def test_the_simulators_controls_are_keywords(name):
    controls = {"overlap": 0.5, "topic_shift": 0.5, "noise": 0.5, "scan_errors": 0.05}
    expected = datasets.load("sim:en-de", SimulatorConfig(**controls)).content.digest
    assert PUBLIC[name](**CALLS[name], **controls)["digest"][0] == expected


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["project", "new", "--help"]])
def test_the_package_and_its_help_import_no_library(arguments):
    line = [sys.executable, "-X", "importtime", "-m", "htla", *arguments]
    process = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", process.stderr, re.MULTILINE))
    assert "usage: htla" in process.stdout
    assert "htla" in imported
    assert not imported & {"numpy", "pandas", "scipy", "sklearn", "streamlit", "plotly"}


@pytest.mark.parametrize(
    ("name", "known"),
    [("run", STRATEGIES), ("compare", METHODS), ("meta", CLASSIFIERS), ("export", DELIMITERS)],
)
def test_the_help_lists_every_name_that_a_flag_takes(name, known, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit):
        build_parser().parse_args([name, "--help"])
    assert known.keys() <= set(re.findall(r"[\w-]+", capsys.readouterr().out))
