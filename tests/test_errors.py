"""A message carries its remedy as data, and each front end names that in its own way."""

import ast
import logging
import pickle
import re

import pytest

from htla.cli.messages import log_with_flags, with_flags
from htla.dashboard.components.elements import with_labels
from htla.datasets.labels import UnknownClasses
from htla.errors import InputError, Message, Remedy
from tests.support.samples import ROOT


@pytest.mark.parametrize("kind", [InputError, UnknownClasses, Message])
@pytest.mark.parametrize(
    ("remedy", "keyword", "flag", "label"),
    [
        (Remedy("learn_on"), "the keyword learn_on", "--learn-on", "“Learn on”"),
        (Remedy("sheet"), "the keyword sheet", "--sheet", "“Sheets”"),
        (
            Remedy("columns", "id=,label=NAME"),
            "columns='id=,label=NAME'",
            "--columns id=,label=NAME",
            "“Column for id” set to None and “Column for label”",
        ),
    ],
)
def test_a_remedy_comes_back_from_a_worker_and_is_named_three_ways(
    kind, remedy, keyword, flag, label
):
    message = pickle.loads(pickle.dumps(kind("'--sheet {}': ", InputError("use ", remedy), ".")))
    assert [word(message) for word in (str, with_flags, with_labels)] == [
        f"'--sheet {{}}': use {name}." for name in (keyword, flag, label)
    ]


def test_a_logged_notice_names_the_flag_in_a_command():
    record = logging.makeLogRecord({"msg": Message("100%s: give ", Remedy("encoding"))})
    assert log_with_flags(record)
    assert record.getMessage() == "100%s: give --encoding"


def test_nothing_below_the_commands_spells_a_flag():
    scripts = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "htla").rglob("*.py")]
    spelt = []
    for script in scripts:
        if not {"cli", "reporting", "server.py"} & set(script.relative_to(ROOT).parts):
            nodes = list(ast.walk(ast.parse(script.read_text(encoding="utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
            spelt += [text for text in map(str, texts) if re.search(r"(^|\s)--[a-z]", text)]
    assert spelt == []
