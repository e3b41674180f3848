"""The `htla` command. Results go to standard output, and all else to standard error."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from htla.cli import compare, corpora, dashboard, export, meta, project, reproduce, run, sweep
from htla.cli.shared import Parser, tell
from htla.errors import InputError


def build_parser() -> Parser:
    parser = Parser(
        prog="htla",
        description="Cross-language text classification when translations cost money. "
        "With no command, it opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"htla {version('htla')}")
    dashboard.configure(parser)
    parser.set_defaults(execute=dashboard.execute)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")
    for module in (project, run, compare, sweep, reproduce, meta, export, corpora):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(execute=module.execute)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="htla: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        arguments = build_parser().parse_args(argv)
        if arguments.opening and arguments.execute is not dashboard.execute:
            raise InputError("--data goes after the command's name.")
        arguments.execute(arguments)
        sys.stdout.flush()
    except InputError as error:
        tell(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. This keeps Python's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
