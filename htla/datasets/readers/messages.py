"""Disaster response messages in English with their needs, some with a Haitian Creole original."""

import csv

from htla.datasets.classes import joined
from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, Row, content_with_target
from htla.datasets.storage import CorpusFiles, FileUpstream
from htla.errors import InputError

PAIR = "english-haitian"
NEEDS = {
    "food": ["food"],
    "medical": ["medical_help", "medical_products"],
    "shelter": ["shelter"],
    "water": ["water"],
}
TARGET_SHARE = 2 / 3  # Of the messages that have an original. The others' can be bought.

_NAME = "disaster_response_validation.csv"
FILES = CorpusFiles(
    "messages",
    (_NAME,),
    FileUpstream(
        "https://raw.githubusercontent.com/rmunro/disaster_response_messages/1657e1c4",
        {_NAME: "2c6d4424e812b068ca2486a3c1b35bc0aea445643d922657e3023ae60387bc0b"},
    ),
)


def _read(_: object) -> CorpusContent:
    (path,) = FILES.local_paths()
    with path.open(encoding="utf-8-sig", newline="") as file:
        records = csv.DictReader(file, restval="")
        try:
            rows = [_row(number, record) for number, record in enumerate(records, start=1)]
        except (KeyError, ValueError, csv.Error):
            raise InputError(f"{path} is damaged near line {records.line_num}.") from None
    return content_with_target([row for row in rows if row.source], TARGET_SHARE, several=True)


def _row(number: int, record: dict[str, str]) -> Row:
    """The message under its row's number, since the file's ids repeat."""
    needs = (need for need, columns in NEEDS.items() if any(int(record[c]) for c in columns))
    original = record["original"] if record["event"] == "haiti_earthquake" else ""
    return Row(str(number), record["message"].strip(), original.strip(), joined(needs))


FAMILY = CorpusFamily(
    name="messages",
    title="Relief messages",
    about="2,337 messages from disasters, 965 of them written in Haiti. Each names any of four "
    "needs, and most name none.",
    credit="Disaster Response Messages, with their translations and labels, from Munro (2012).",
    license="CC BY 4.0.",
    pair_names=(PAIR,),
    pair={PAIR: LanguagePair("English", "Haitian Creole", _read, FILES)}.get,
)
