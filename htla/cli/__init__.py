"""The `htla` command. Results go to standard output, and all else to standard error."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module

from htla.cli import stdout
from htla.cli.messages import log_with_flags, with_flags
from htla.cli.parser import build_parser
from htla.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    handler = logging.StreamHandler()
    handler.addFilter(log_with_flags)
    logging.basicConfig(format="htla: %(message)s", handlers=[handler])
    try:
        stdout.check_writes()
        arguments = build_parser().parse_args(argv)
        if arguments.opening and arguments.command:
            raise InputError("--data goes after the command's name.")
        if arguments.prepare and arguments.command:
            raise InputError("--prepare is for the dashboard, and takes no command.")
        # Imported only now, since the libraries behind a command take seconds to load.
        module = import_module(f"htla.cli.{arguments.module}")
        getattr(module, arguments.command or "dashboard")(arguments)
    except InputError as error:
        print(f"htla: {with_flags(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader has left, as `head` does.
        return 141
    return 0
