"""htla's commands, run in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

import pandas as pd

from htla.cli import main


def command(*words: object, **options: object) -> str:
    """What `htla WORDS --OPTION VALUE` prints. None omits an option, and a bool is a switch."""
    line = [str(word) for word in words]
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            line.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            line.append(f"--{flag}={value}")
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        status = main(line)
    if status:
        raise RuntimeError(errors.getvalue())
    return output.getvalue()


def records_of(*words: object, **options: object) -> pd.DataFrame:
    return pd.DataFrame(json.loads(command(*words, format="json", **options)))
