"""The worker processes, and how visitors share them."""

import time

import pandas as pd
import pytest

from htla.config import ExperimentConfig, LearnerConfig
from htla.dashboard.runtime.demand import Call, Demand
from htla.dashboard.runtime.scheduler import LONG_SECONDS, Scheduler
from htla.experiments.active_run import ActiveRun
from htla.experiments.engine.cache import Cache
from htla.experiments.splits import Splits
from tests.support import tasks
from tests.support.driver import until
from tests.support.samples import corpus_of, small_rows

pytestmark = pytest.mark.slow


@pytest.fixture
def scheduler():
    scheduler = Scheduler(cores=2)
    yield scheduler
    scheduler.close()


@pytest.fixture
def visit(scheduler, folders):
    cache = Cache()

    def submit(*works, **more):
        scheduler.submit(object(), demand := Demand(works, cache, **more))
        return demand

    return submit


def rounds(count=3, rows=None, **config):
    splits, plan = Splits(corpus_of(rows or small_rows())), ExperimentConfig(5, count, seeds=2)
    return ActiveRun(splits, ["random", "design"], plan, LearnerConfig(**config))


def starts(log):
    return len(log.read_text().split()) if log.exists() else 0


def test_workers_give_the_librarys_records_and_compute_each_job_once(visit, monkeypatch):
    stored, store = [], ActiveRun.store
    monkeypatch.setattr(ActiveRun, "store", lambda *a, **k: (stored.append(a[1]), store(*a, **k)))
    runs = [rounds(count) for count in (3, 2, 3, 1)]
    demands = [visit(run) for run in runs]
    until(lambda: not any(demand.running for demand in demands))
    assert len(stored) == len(set(stored)) == 12
    expected = rounds().run().drop(columns="seconds")
    pd.testing.assert_frame_equal(runs[0].records().drop(columns="seconds"), expected)


def test_a_worker_is_sent_a_corpus_again_once_it_has_dropped_it(visit):
    for number, extra in enumerate([0, 1, 2, 3, 4, 0, 3]):
        demand = visit(run := rounds(1, small_rows()[extra:], lam=number))
        until(lambda demand=demand: not demand.running)
        assert (demand.error, set(run.records()["labelled"])) == (None, {88 - extra})


@pytest.mark.parametrize("heavy", [2, 3, 5])
def test_a_newcomer_is_served_while_endless_fits_go_on(visit, scheduler, tmp_path, heavy):
    logs = [tmp_path / f"{number}.log" for number in range(heavy)]
    for log in logs:
        visit(Call(tasks.endless, (log,)))
        until(lambda log=log: starts(log))
    newcomer = visit(rounds())
    until(lambda: not newcomer.running)
    assert not newcomer.error
    assert [starts(log) for log in logs[:2]] == [1, 1]  # The oldest were never interrupted.
    assert len(scheduler.workers) == 3


def test_long_tasks_leave_the_spare_worker_free(visit, scheduler, tmp_path):
    logs = [tmp_path / f"{number}.log" for number in range(6)]
    for first, second in zip(logs[:3], logs[3:], strict=True):
        visit(*(Call(tasks.endless, (log,), affinity=first) for log in (first, second)))
    until(lambda: all(map(starts, logs[:3])))
    time.sleep(LONG_SECONDS)  # Which makes them long ones.
    for log in logs[:3]:
        log.unlink()
    until(lambda: sum(map(starts, logs[3:])) >= 2)
    newcomer = visit(Call(tasks.process_id, ()))
    until(lambda: not newcomer.running)
    assert sum(map(starts, logs[3:])) == 2


@pytest.mark.parametrize("heavy", [2, 3])
def test_a_visitor_with_long_tasks_is_not_starved_by_endless_ones(visit, tmp_path, heavy):
    def long_task(name):
        return Call(tasks.pause, (1.2 * LONG_SECONDS,), affinity=name)

    for log in (tmp_path / f"{number}.log" for number in range(heavy)):
        visit(long_task(log), Call(tasks.endless, (log,), affinity=log))
        until(lambda log=log: starts(log))
    newcomer = visit(*(long_task("newcomer") for _ in range(2)))
    until(lambda: not newcomer.running)
    assert not newcomer.error


def test_a_fit_stops_when_its_last_visitor_leaves(visit, scheduler, tmp_path):
    call, present = Call(tasks.endless, (log := tmp_path / "log",)), {"first", "second"}
    for name in present:
        visit(call, is_watched=lambda name=name: name in present)
    until(lambda: starts(log))
    present.remove("first")
    other = visit(Call(tasks.process_id, ()))
    until(lambda: not other.running)
    assert sum(bool(worker.assignment) for worker in scheduler.workers) == starts(log) == 1
    present.clear()
    until(lambda: not any(worker.assignment for worker in scheduler.workers))
    assert not call.complete


def test_an_error_ends_its_own_demand_alone(visit):
    failed, other = visit(Call(tasks.refuse, ())), visit(Call(tasks.process_id, ()))
    until(lambda: not (failed.running or other.running))
    assert (failed.error, other.error) == ("The cause.", None)


def test_a_dead_workers_task_is_tried_once_more(visit, tmp_path):
    calls = [Call(tasks.die, (tmp_path / str(times), times)) for times in (1, 2)]
    once, twice = map(visit, calls)
    until(lambda: not (once.running or twice.running))
    assert (calls[0].result, once.error, len(once.deaths)) == ("survived", None, 1)
    assert "worker process died" in twice.error
    again = visit(calls[1])
    until(lambda: not again.running)
    assert calls[1].result == "survived"


def test_idle_workers_compute_ahead_but_never_while_a_visitor_waits(visit, tmp_path):
    visit(Call(tasks.endless, (log := tmp_path / "log",)))
    until(lambda: starts(log))
    demand = visit(rounds(1), speculative=[ahead := rounds(lam=3)])
    until(lambda: not demand.running)
    later = visit(rounds(lam=2))
    until(lambda: not later.running)
    assert not ahead.results
    log.unlink()
    until(lambda: ahead.complete)
    (recalled := rounds(lam=3)).recall(Cache())
    assert len(recalled.results) == 12
