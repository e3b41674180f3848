"""Write one seed's split of a corpus as a table."""

import argparse
import sys
from pathlib import Path

from htla.cli import shared
from htla.corpora.table import write_table
from htla.errors import InputError
from htla.settings import Plan, Simulation


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument("--seed", type=int, default=Plan.seed, help="fixes the split (%(default)s)")
    parser.add_argument(
        "--no-translations", action="store_true", help="leave the pool's translations out"
    )
    parser.add_argument("--out", type=Path, help="the file to write (standard output)")


def execute(arguments: argparse.Namespace) -> None:
    seed = Plan(seed=arguments.seed).seed
    corpus = shared.load_corpus(arguments.data, shared.read_options(arguments, Simulation))
    rows = corpus.content.split(seed)
    if arguments.no_translations:
        rows = [row._replace(target="") if row.source else row for row in rows]

    out: Path | None = arguments.out
    if out is None:
        write_table(rows, sys.stdout)
    elif out.exists() and Path(corpus.spec).exists() and out.samefile(corpus.spec):
        raise InputError(f"{out} is the input too: writing the split there would destroy it.")
    else:
        try:
            with out.open("w", encoding="utf-8", newline="") as file:
                write_table(rows, file)
        except OSError as error:
            raise InputError(f"Could not write {out}: {error.strerror}.") from None
    shared.tell(f"{corpus.title}. {corpus.credit}")
