"""The commands that list corpora and write one out: `corpora` and `export`."""

import argparse
import codecs
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from htla import datasets
from htla.cli import output
from htla.datasets.corpus import TABLE_COLUMNS
from htla.datasets.storage import search_folders
from htla.datasets.words import gatitos
from htla.options import load_corpus
from htla.settings import ExperimentConfig
from htla.tables.saving import check_distinct, save
from htla.tables.writing import table_bytes, table_text


def corpora(arguments: argparse.Namespace) -> None:
    listing = pd.DataFrame(datasets.listing())
    if arguments.format != "table":
        output.show(listing, arguments.format)
        return
    print("Looking in", " and ".join(map(str, search_folders())))
    for family in datasets.FAMILIES.values():
        family_pairs = listing[listing["corpus"] == family.title]
        print(f"\n{family.title}: {family.about}\n  {family.attribution}")
        ready = "Built in" if family.simulated else "On disk"
        for state, on_disk in {ready: True, "To download": False}.items():
            _print_list(state, family_pairs["data"][family_pairs["on_disk"] == on_disk])
    print(
        f"\n{gatitos.TITLE}, for --lexicon gatitos:CODE: {gatitos.ABOUT}\n  {gatitos.ATTRIBUTION}"
    )
    for state, on_disk in {"On disk": True, "To download": False}.items():
        _print_list(state, (c for c in gatitos.LANGUAGES if gatitos.files(c).on_disk() == on_disk))


def _print_list(state: str, names: Iterable[str]) -> None:
    if listed := " ".join(names):
        line = f"  {state}: {listed}"
        print(textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False))


def export(arguments: argparse.Namespace) -> None:
    seed = ExperimentConfig(seed=arguments.seed).seed
    with output.download_bar() as progress:
        corpus = load_corpus(vars(arguments), progress)
    rows = corpus.content.split(seed)
    if arguments.no_translations:
        rows = [row._replace(target="") if row.source else row for row in rows]

    out: Path | None = arguments.out
    if out is None:
        sys.stdout.write(table_text(TABLE_COLUMNS, rows))
    else:
        check_distinct(out, corpus.spec)
        save(out, table_bytes(out.name, TABLE_COLUMNS, rows).removeprefix(codecs.BOM_UTF8))
    output.tell(f"{corpus.title}. {corpus.credit}")
