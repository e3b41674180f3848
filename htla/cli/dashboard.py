"""`htla` with no command, which opens the dashboard."""

import argparse
from dataclasses import replace

from htla import datasets
from htla.cli import output
from htla.dashboard.server import serve
from htla.errors import InputError
from htla.options import load_corpus


def dashboard(arguments: argparse.Namespace) -> None:
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise InputError(f"port must be from 1 to 65535, not {arguments.port}.")
    corpus = None
    if arguments.opening:
        with output.download_bar() as progress:
            corpus = load_corpus(vars(arguments) | {"data": arguments.opening}, progress)
        if not datasets.is_named(corpus.spec):
            # Visitors see this name in their downloads, and have no business with its folder.
            corpus = replace(corpus, spec=f"./{corpus.title}")
    serve(arguments.host, arguments.port, corpus)
