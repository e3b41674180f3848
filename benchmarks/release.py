"""The released commit, which the present code is measured against within one run."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

RELEASE, ROOT = "3fbb63d", Path(__file__).parents[1]

# A tiny run comes first, so that no import is on the clock.
_PROGRAM = """
import json, sys, time
import htla
htla.run(model="dmmc", rounds=2, seeds=1, rank=5)
started = time.process_time()
records = htla.run(**json.loads(sys.argv[1]))
print(records.assign(total=time.process_time() - started).to_json(orient="records"))
"""


@contextmanager
def released() -> Iterator[Path]:
    """A folder with the release's files."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        yield Path(folder)


def environment(folder: Path) -> dict[str, str]:
    """The variables under which `python -m htla`, started in this folder, is the one there."""
    data = {"HTLA_DATA": str(Path(given).resolve())} if (given := os.getenv("HTLA_DATA")) else {}
    return data | {"PYTHONPATH": str(folder)}


def run(folder: Path, **options: object) -> pd.DataFrame:
    """`htla.run` by the version in this folder. Each record has the run's `total` seconds."""
    line = [sys.executable, "-c", _PROGRAM, json.dumps(options)]
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    variables = os.environ | environment(folder) | threads
    return pd.DataFrame(json.loads(subprocess.check_output(line, cwd=folder, env=variables)))
