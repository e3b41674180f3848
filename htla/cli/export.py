"""`htla export`."""

import argparse
import codecs
import sys
from pathlib import Path

from htla.cli import output
from htla.config import ExperimentConfig
from htla.datasets.corpus import TABLE_COLUMNS
from htla.errors import InputError
from htla.io.writing import save, table_bytes, table_text
from htla.options import load_corpus


def execute(arguments: argparse.Namespace) -> None:
    seed = ExperimentConfig(seed=arguments.seed).seed
    with output.download_bar() as progress:
        corpus = load_corpus(vars(arguments), progress)
    rows = corpus.content.split(seed)
    if arguments.no_translations:
        rows = [row._replace(target="") if row.source else row for row in rows]

    out: Path | None = arguments.out
    if out is None:
        sys.stdout.write(table_text(TABLE_COLUMNS, rows))
    elif out.exists() and Path(corpus.spec).exists() and out.samefile(corpus.spec):
        raise InputError(f"{out} is the input too: writing the split there would destroy it.")
    else:
        save(out, table_bytes(out.name, TABLE_COLUMNS, rows).removeprefix(codecs.BOM_UTF8))
    output.tell(f"{corpus.title}. {corpus.credit}")
