"""The worker processes, and how visitors share them."""

import os
import subprocess
import sys
import time
from multiprocessing import get_all_start_methods
from types import ModuleType

import pandas as pd
import psutil
import pytest

from htla.compute import executors, launch, worker
from htla.compute.cache import Cache
from htla.compute.executors import ProcessWorker, Workers
from htla.compute.pool import Pool, Visit
from htla.compute.splits import Splits
from htla.dashboard.runtime.calls import Call, project_call
from htla.errors import InputError, Remedy
from htla.experiments.active_run import ActiveRun
from htla.projects.documents import create
from htla.projects.file import ProjectFile
from htla.projects.state import ProjectSettings
from htla.settings import ExperimentConfig, LearnerConfig
from tests.support import driver
from tests.support.samples import corpus_of, small_rows
from tests.support.translator import untranslated

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folders")]
START_METHODS = [method for method in get_all_start_methods() if method != "fork"] + ["loky"]


def endless(log):
    """Notes each start, and runs until it is cancelled or its log is deleted."""
    with log.open("a") as file:
        file.write("started\n")
    on_step = worker.stage(f"Watching {log.name}")
    while log.exists():
        on_step()
        time.sleep(0.01)
    return "finished"


def refuse():
    raise InputError("The cause. Try ", Remedy("sheet"), ".")


def die(log, times):
    with log.open("a") as file:
        file.write("x")
    if len(log.read_text()) <= times:
        os._exit(1)
    return "survived"


class Server(Pool):
    """A pool with two cores, as the dashboard has it, but which only moves when it is told to."""

    def __init__(self, start_method):
        super().__init__([ProcessWorker(start_method, background=True) for _ in range(4)], 2)
        self.cache = Cache()

    def visit(self, *experiments):
        self.submit(object(), visit := Visit(self.cache, experiments))
        return visit

    def until(self, condition):
        driver.until(lambda: self.step() or condition())

    def finish(self, *visits):
        self.until(lambda: not any(visit.running for visit in visits))

    def result(self, call):
        self.finish(self.visit(call))
        return call.result


@pytest.fixture
def pool(request):
    usual = launch.preload([__name__])
    pool = Server(getattr(request, "param", usual))
    yield pool
    for each in pool.workers:
        each.kill()


def rounds(count=3, rows=None, **config):
    splits, plan = Splits(corpus_of(rows or small_rows())), ExperimentConfig(5, count, seeds=2)
    return ActiveRun(splits, ["random", "design"], plan, LearnerConfig(**config))


def assert_as_in_this_process(records):
    pd.testing.assert_frame_equal(
        *(each.drop(columns="seconds") for each in (records, rounds().run())), check_exact=True
    )


def starts(log):
    return len(log.read_text().split()) if log.exists() else 0


@pytest.fixture
def page_as_main(tmp_path, monkeypatch):
    """As Streamlit leaves it. A worker that imports it dies."""
    (page := tmp_path / "page.py").write_text("import os; os._exit(1)")
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
    main.__file__ = str(page)


@pytest.mark.parametrize("pool", START_METHODS, indirect=True)
def test_a_pages_jobs_run_report_and_stop_under_every_start_method(pool, page_as_main, tmp_path):
    call = Call(endless, tmp_path / "log")
    waiting, other = pool.visit(call), pool.visit(run := rounds())
    pool.until(lambda: call.stage == "Watching log" and not other.running)
    assert_as_in_this_process(run.records())
    waiting.expires = 0
    pool.until(lambda: not pool.turns)
    assert (call.complete, waiting.error, waiting.retried) == (False, None, [])


@pytest.mark.parametrize("method", ["spawn", "loky"])
def test_so_do_a_commands(method, page_as_main, monkeypatch):
    monkeypatch.setattr(launch, "SPAWN", method)
    monkeypatch.setattr(executors, "_idle", workers := [])
    assert_as_in_this_process(rounds().run(Workers(2)))
    for each in workers:
        each.kill()


def test_a_script_needs_no_guard_and_its_own_strategy_travels(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import htla\n"
        "def first(query): return query.candidates[:SIZE]\n"
        "SIZE = 3\n"
        "print(*htla.run(strategy=first, rounds=2, seeds=2, jobs=2)['pairs'])\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("3 6 3 6\n", "")


def test_visitors_with_the_same_jobs_have_each_computed_once(pool, monkeypatch):
    stored, store = [], ActiveRun.store

    def note(run, results, cache):
        stored.extend(results)
        store(run, results, cache)

    monkeypatch.setattr(ActiveRun, "store", note)
    runs = [rounds(count) for count in (3, 2, 3, 1)]
    pool.finish(*map(pool.visit, runs))
    assert len(stored) == len(set(stored)) == 12
    assert_as_in_this_process(runs[0].records())


def test_a_worker_is_sent_a_corpus_again_once_it_has_dropped_it(pool):
    pool = Pool(pool.workers[:1])
    for number, extra in enumerate([0, 1, 2, 3, 4, 0, 3]):
        run = rounds(1, small_rows()[extra:], lam=number)
        pool.submit("visitor", visit := Visit(None, [run]))
        while visit.running:
            pool.step()
        assert (visit.error, set(run.records()["labelled"])) == (None, {88 - extra})


def test_jobs_of_one_affinity_go_back_to_their_worker_and_never_run_at_once(pool, tmp_path):
    busy = pool.visit(Call(endless, log := tmp_path / "log", affinity="first project"))
    pool.until(lambda: starts(log))
    blocked = pool.visit(Call(os.getpid, affinity="first project"))
    second = pool.result(Call(os.getpid, affinity="second project"))
    assert blocked.running
    log.unlink()
    pool.finish(busy, blocked)
    assert pool.result(Call(os.getpid, affinity="second project")) == second
    assert blocked.experiments[0].result != second


@pytest.mark.parametrize("heavy", [1, 2])
def test_a_newcomer_goes_first(pool, tmp_path, monkeypatch, heavy):
    monkeypatch.setattr("htla.compute.pool.LONG_SECONDS", 1_000)
    logs = [tmp_path / f"{number}.log" for number in range(6)]
    for visitor in range(heavy):
        pool.visit(*(Call(endless, log) for log in logs[visitor::heavy]))
    pool.until(lambda: sum(map(starts, logs)) == 2)
    pool.visit(call := Call(os.getpid))
    next(filter(starts, logs)).unlink()
    pool.until(lambda: sum(map(starts, logs)) == 2)
    assert call.complete


def test_nobody_waits_for_the_end_of_another_visitors_long_fits(pool, tmp_path):
    logs = [tmp_path / f"{number}.log" for number in range(4)]
    pool.visit(*(Call(endless, log) for log in logs))
    pool.until(lambda: sum(map(starts, logs)) == 2)
    assert pool.result(Call(os.getpid)) != os.getpid()
    assert sum(map(starts, logs)) == 2


def test_a_fit_stops_when_its_last_visitor_leaves(pool, tmp_path):
    call = Call(endless, log := tmp_path / "log")
    first, second = pool.visit(call), pool.visit(call)
    pool.until(lambda: starts(log))
    first.expires = 0
    pool.result(Call(os.getpid))
    assert len(pool.turns) == starts(log) == 1
    second.expires = 0
    pool.until(lambda: not pool.turns)
    assert not call.complete
    pool.visit(call)
    pool.until(lambda: starts(log) == 2)
    log.unlink()
    assert pool.result(call) == "finished"


def test_an_error_ends_its_own_visit_alone_and_keeps_its_setting(pool):
    pool.finish(failed := pool.visit(Call(refuse)), other := pool.visit(Call(os.getpid)))
    assert (type(failed.error), other.error) == (InputError, None)
    assert failed.error.args == ("The cause. Try ", Remedy("sheet"), ".")


def test_so_does_a_result_that_cannot_be_stored(pool, monkeypatch):
    monkeypatch.setattr(Cache, "write", lambda *_: 1 / 0)
    pool.finish(failed := pool.visit(rounds(1)))
    assert str(failed.error) == "division by zero"
    assert pool.result(Call(abs, -1)) == 1


def test_a_dead_workers_job_is_tried_once_more_and_no_other_is_disturbed(pool, tmp_path):
    pool.visit(Call(endless, log := tmp_path / "log"))
    calls = [Call(die, tmp_path / str(times), times) for times in (1, 2)]
    once, twice = map(pool.visit, calls)
    pool.finish(once, twice)
    assert (calls[0].result, once.error, len(once.retried)) == ("survived", None, 1)
    assert "worker process died" in str(twice.error)
    assert (pool.result(calls[1]), starts(log)) == ("survived", 1)


def test_a_worker_that_dies_while_idle_is_replaced(pool):
    psutil.Process(first := pool.result(Call(os.getpid))).kill()
    driver.until(lambda: not psutil.pid_exists(first))
    assert pool.result(Call(os.getpid)) != first


def test_a_commands_worker_serves_the_next_experiment_even_after_it_has_idled_out(monkeypatch):
    monkeypatch.setattr(executors, "_idle", [])
    (first := Call(os.getpid)).run(Workers(2))
    (second := Call(os.getpid)).run(Workers(2))
    assert first.result == second.result
    monkeypatch.setattr(executors, "_idle", [])
    monkeypatch.setattr(executors, "IDLE_SECONDS", 1)
    (first := Call(os.getpid)).run(Workers(2))
    driver.until(lambda: not psutil.pid_exists(first.result))
    (second := Call(os.getpid)).run(Workers(2))
    assert first.result != second.result


def test_a_projects_stages_reach_its_call(pool, tmp_path):
    store = ProjectFile(tmp_path / "own.htla")
    create(store, untranslated(small_rows()), ProjectSettings("Own"))
    batch = pool.result(call := project_call(store, "next_batch", k=3))
    assert (len(batch.rows), call.stage) == (3, "Choosing the batch")
