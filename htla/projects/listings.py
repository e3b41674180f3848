"""A project's contents as tables and counts. None of it needs a fit."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from htla.features.text import count_words
from htla.projects.ledger import LEARNER_OPTIONS, Ledger


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


def batch_table(ledger: Ledger, documents: Sequence[int]) -> Table:
    rows = (ledger.rows[at] for at in documents)
    cells = [(row.id, row.source, "", count_words(row.source)) for row in rows]
    return Table(("id", "source", "target", "words"), cells)


def everything(ledger: Ledger) -> Table:
    """In the table format, with what became of each document in further columns."""
    states = dict.fromkeys(ledger.outstanding(), "outstanding")
    states |= dict.fromkeys(ledger.skipped, "skipped") | dict.fromkeys(ledger.versions, "owned")
    states |= dict.fromkeys(ledger.bought, "bought")
    rows = []
    for at, row in enumerate(ledger.rows):
        *earlier, current = ledger.versions.get(at, [row.target])
        replaced = json.dumps(earlier, ensure_ascii=False) if earlier else ""
        more = states.get(at, ""), ledger.bought.get(at, ""), replaced
        rows.append((*row._replace(target=current), *more))
    return Table(("id", "source", "target", "label", "state", "batch", "replaced"), rows)


def counts(ledger: Ledger) -> dict[str, Any]:
    terms = ledger.terms
    return {
        "pairs": len(ledger.versions),
        "bought": len(ledger.bought),
        "words": ledger.words_bought,
        "outstanding": len(ledger.outstanding()),
        "skipped": len(ledger.skipped - ledger.versions.keys()),
        "labelled": sum(bool(row.source and row.label) for row in ledger.rows),
        "pool": ledger.left(),
        "target": sum(not row.source for row in ledger.rows),
        "digest": ledger.digest,
        "strategy": terms.strategy,
        "seed": terms.seed,
        **{name: getattr(terms.learner, name) for name in LEARNER_OPTIONS},
    }
