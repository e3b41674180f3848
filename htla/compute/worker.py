"""What runs inside a worker: a process of the pool, or one of a Dask cluster."""

import gc
import math
import os
import pickle
import signal
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from cachetools import LRUCache, cached
from loky import process_executor

from htla.completion.solution import StepCallback
from htla.compute.cache import code_version
from htla.compute.job import Earlier, Job, JobResult, execute
from htla.compute.splits import Splits
from htla.errors import InputError

VERSION = code_version()  # Of the code as it was imported.
ENVIRONMENT = {"OMP_NUM_THREADS": "1"}
MAX_CORPORA = 4
MAX_DOCUMENTS = 10_000  # In the featurized splits that a worker keeps of each corpus.
MAX_BACKGROUND_DOCUMENTS = 30_000  # A slider goes back to every seed.
NICENESS = 10  # So that drawing, and a browser on the same computer, come first.

_connection: Connection
_max_documents = MAX_DOCUMENTS
_turn, _cancelled_turn = 0, -1


class Interruption(Exception):
    """The jobs were given up, and are handed out again if somebody wants them."""


class MissingCorpus(Interruption):
    """The corpus did not come with the jobs, and this worker no longer has it."""


def start(connection: Connection, background: bool) -> None:
    global _connection, _max_documents
    _connection = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no other way.
    threading.Thread(target=_listen, daemon=True).start()
    os.environ.update(ENVIRONMENT)  # For the encoder, which is loaded after BLAS is limited.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # The splits that we keep are no leak.
    gc.freeze()  # Or loky's first collection would copy all that a fork shares.
    if background:
        _max_documents = MAX_BACKGROUND_DOCUMENTS
        with suppress(AttributeError, OSError):  # Each system has only some of these.
            os.nice(NICENESS)
            os.setsid()  # Linux may weigh sessions first, and their processes only then.
            Path("/proc/self/autogroup").write_text(str(NICENESS))


def _listen() -> None:
    """Take cancellations, and end with the pool's process, even if that is killed in mid-fit."""
    global _cancelled_turn
    with suppress(EOFError, OSError):
        while True:
            _cancelled_turn = _connection.recv()
    os._exit(0)


def on_step(*_: object) -> None:
    """The solver's callback, which stops a job that nobody wants any more."""
    if _turn == _cancelled_turn:
        raise Interruption


def stage(title: str) -> StepCallback:
    """Tell the pool what is being computed."""
    _connection.send(title)
    return on_step


def compute(
    turn: int,
    version: str,
    key: str,
    corpus: bytes,
    jobs: Sequence[Job],
    earlier: Earlier,
    seconds: float,
) -> list[JobResult]:
    """`execute` on the corpus with this key, which may be left empty if it was sent before."""
    global _turn
    if version != VERSION:
        raise InputError("A worker has another version of htla: install the same one everywhere.")
    _turn = turn
    return execute(_splits(key, corpus), jobs, earlier, seconds, on_step)


@cached(LRUCache(MAX_CORPORA), key=lambda key, _: key, lock=threading.Lock())
def _splits(key: str, packed: bytes) -> Splits:
    if not packed:
        raise MissingCorpus
    corpus = pickle.loads(zlib.decompress(packed))
    return Splits(corpus, keep=max(_max_documents // (len(corpus.content.split(0)) or 1), 1))
