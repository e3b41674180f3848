"""Open the dashboard."""

import argparse
from dataclasses import replace

from htla import datasets
from htla.cli import shared
from htla.errors import InputError


def configure(parser: shared.Parser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (loopback)")
    parser.add_argument(
        "--port", type=int, help="the port to serve on (8501, or the next free one)"
    )
    parser.add_argument(
        "--data", dest="opening", metavar="DATA", help=f"what to open on: {shared.DATA_HELP}"
    )
    shared.add_hints(parser)


def execute(arguments: argparse.Namespace) -> None:
    # Imported here, so that the other commands never load Streamlit.
    from htla.dashboard.server import serve

    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise InputError(f"port must be from 1 to 65535, not {arguments.port}.")
    first = None
    if arguments.opening:
        first = shared.load_corpus(
            arguments.opening, datasets.DEFAULT_SIMULATION, shared.read_hints(arguments)
        )
        # Visitors see this name in their downloads, and have no business with its folder.
        first = first if datasets.is_named(first.spec) else replace(first, spec=f"./{first.title}")
    serve(arguments.host, arguments.port, first)
