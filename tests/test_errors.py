"""A message carries its remedy as data, and each front end names that in its own way."""

import logging
import pickle

import pytest

from htla.cli.messages import log_with_flags, with_flags
from htla.dashboard.components.elements import with_labels
from htla.datasets.labels import UnknownClasses
from htla.errors import InputError, Message, Remedy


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
