"""`htla` with no command, which opens the dashboard or prepares it.

Each import here takes a second or more, so it waits until the workers are on their way.
"""

import argparse
import gc
from dataclasses import replace
from typing import TYPE_CHECKING

from htla.compute import launch
from htla.dashboard.runtime import WORKER_IMPORTS
from htla.errors import InputError

if TYPE_CHECKING:
    from htla.datasets import Corpus


def dashboard(arguments: argparse.Namespace) -> None:
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise InputError(f"port must be from 1 to 65535, not {arguments.port}.")
    if arguments.prepare:
        from htla.cli.prepare import prepare

        prepare(_opening_corpus(arguments))
        return
    launch.preload(WORKER_IMPORTS)
    gc.disable()  # Collecting during the imports would be a tenth of their time, and find nothing.
    from htla.dashboard.server import serve

    gc.freeze()
    gc.enable()
    corpus = _opening_corpus(arguments)
    serve(arguments.host, arguments.port, corpus)


def _opening_corpus(arguments: argparse.Namespace) -> "Corpus | None":
    if not arguments.opening:
        return None
    from htla import datasets
    from htla.cli import output
    from htla.options import load_corpus

    with output.download_bar() as progress:
        corpus = load_corpus(vars(arguments) | {"data": arguments.opening}, progress)
    # Visitors see a table's name in their downloads, and have no business with its folder.
    return corpus if datasets.is_named(corpus.spec) else replace(corpus, spec=f"./{corpus.title}")
