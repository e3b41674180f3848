"""A worker process: it computes one task at a time, and ends with the server."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache
from threadpoolctl import threadpool_limits

from htla.completion.solution import StepCallback
from htla.compute.job import Chain, JobResult, execute
from htla.compute.splits import Splits
from htla.datasets import Corpus
from htla.errors import InputError
from htla.numerics import BLAS_THREADS

log = logging.getLogger(__name__)

MAX_CORPORA = 3  # That a worker keeps. The server tracks which, and sends only the others.
MAX_DOCUMENTS = 30_000  # In the featurized splits that it keeps of each.
TURN_SECONDS = 0.3  # After this long, the rest of a chain waits for its visitor's next turn.
NICENESS = 10  # So that drawing, and a browser on the same computer, come first.


class Order(NamedTuple):
    """What the server sends: `function(context, *arguments)` is to be computed."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    corpus_key: str | None
    corpus: Corpus | None  # None if the worker has it already.


class Stage(NamedTuple):
    """A worker's note on what it is doing. Any other message is its answer."""

    title: str


class Interruption(Exception):
    """Nobody wants this task any more."""


class Context:
    """What a task may use of its worker."""

    splits: Splits  # Of the task's corpus, if it has one.

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def on_step(self, *_: object) -> None:
        """The solver's callback. A message in the middle of a task interrupts it."""
        if self._connection.poll():
            raise Interruption

    def stage(self, title: str) -> StepCallback:
        """Tell the page what is being computed."""
        self._connection.send(Stage(title))
        return self.on_step


def serve(connection: Connection) -> None:
    """The process's main loop. It answers each order with its result or its exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, it is the server that stops us.
    threading.Thread(target=_exit_with_server, daemon=True).start()
    _lower_priority()
    os.environ["OMP_NUM_THREADS"] = "1"  # For the encoder, which is loaded after BLAS is limited.
    threadpool_limits(BLAS_THREADS)
    corpora: LRUCache[str, Splits] = LRUCache(MAX_CORPORA)
    try:
        while True:
            if order := connection.recv():  # None is an interruption that came too late.
                connection.send(_answer(order, Context(connection), corpora))
    except (EOFError, OSError):
        return


def _answer(order: Order, context: Context, corpora: LRUCache[str, Splits]) -> Any:
    try:
        if order.corpus_key:
            if order.corpus:
                keep = MAX_DOCUMENTS // len(order.corpus.content.split(0))
                corpora[order.corpus_key] = Splits(order.corpus, max(keep, 1))
            context.splits = corpora[order.corpus_key]
        return order.function(context, *order.arguments)
    except (InputError, Interruption) as error:
        return error
    except Exception as error:
        log.exception("A fit failed.")
        return RuntimeError(str(error) or type(error).__name__)  # Which can always be pickled.


def _lower_priority() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
        with suppress(OSError):  # Linux may weigh sessions first, and their processes only then.
            os.setsid()
            Path("/proc/self/autogroup").write_text(str(NICENESS))


def _exit_with_server() -> None:
    """Even if the server is killed, and in the middle of a fit."""
    server = parent_process()
    assert server
    server.join()
    os._exit(0)


def compute_chain(context: Context, chain: Chain) -> list[JobResult]:
    return execute(context.splits, chain, TURN_SECONDS, context.on_step)
