"""Write one seed's split of a corpus as a table."""

import argparse
import codecs
import sys
from pathlib import Path

from htla.cli import shared
from htla.config import ExperimentConfig
from htla.datasets.corpus import Row
from htla.errors import InputError
from htla.io.writing import as_file, as_text, save


def configure(parser: shared.Parser) -> None:
    shared.add_data(parser)
    parser.add_argument(
        "--seed", type=int, default=ExperimentConfig.seed, help="fixes the split (%(default)s)"
    )
    parser.add_argument(
        "--no-translations", action="store_true", help="leave the pool's translations out"
    )
    parser.add_argument("--out", type=Path, help="the file to write (standard output)")


def execute(arguments: argparse.Namespace) -> None:
    seed = ExperimentConfig(seed=arguments.seed).seed
    corpus = shared.read_corpus(arguments)
    rows = corpus.content.split(seed)
    if arguments.no_translations:
        rows = [row._replace(target="") if row.source else row for row in rows]

    out: Path | None = arguments.out
    if out is None:
        sys.stdout.write(as_text(Row._fields, rows))
    elif out.exists() and Path(corpus.spec).exists() and out.samefile(corpus.spec):
        raise InputError(f"{out} is the input too: writing the split there would destroy it.")
    else:
        save(out, as_file(out.name, Row._fields, rows).removeprefix(codecs.BOM_UTF8))
    shared.tell(f"{corpus.title}. {corpus.credit}")
