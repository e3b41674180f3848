"""The worker processes, and how visitors share them."""

import pandas as pd
import pytest

from htla.compute.cache import Cache
from htla.compute.splits import Splits
from htla.dashboard.runtime.demand import Call, Demand
from htla.dashboard.runtime.scheduler import Scheduler
from htla.experiments.active_run import ActiveRun
from htla.settings import ExperimentConfig, LearnerConfig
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
def visit(scheduler, folders, monkeypatch):
    """Visitors who stay, until their demand's `seen` is set far back."""
    monkeypatch.setattr("htla.dashboard.runtime.demand.ABANDONED_SECONDS", 1_000)
    cache = Cache()

    def submit(*works):
        (demand := Demand(cache)).works = works
        scheduler.submit(object(), demand)
        return demand

    return submit


def rounds(count=3, rows=None, **config):
    splits, plan = Splits(corpus_of(rows or small_rows())), ExperimentConfig(5, count, seeds=2)
    return ActiveRun(splits, ["random", "design"], plan, LearnerConfig(**config))


def starts(log):
    return len(log.read_text().split()) if log.exists() else 0


def test_workers_give_the_librarys_records_and_compute_each_job_once(visit, monkeypatch):
    stored, store = [], ActiveRun.store

    def note(run, chain, results, cache):
        stored.extend(chain.jobs[: len(results)])
        store(run, chain, results, cache)

    monkeypatch.setattr(ActiveRun, "store", note)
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


@pytest.mark.parametrize("heavy", [1, 2])
def test_a_newcomer_goes_first(visit, scheduler, tmp_path, monkeypatch, heavy):
    monkeypatch.setattr("htla.dashboard.runtime.scheduler.LONG_SECONDS", 1_000)
    logs = [tmp_path / f"{number}.log" for number in range(6)]
    with scheduler.changed:  # They arrive together, so that each is served.
        for visitor in range(heavy):
            visit(*(Call(tasks.endless, (log,)) for log in logs[visitor::heavy]))
    until(lambda: sum(map(starts, logs)) == 2)
    visit(call := Call(tasks.process_id, ()))
    next(filter(starts, logs)).unlink()
    until(lambda: sum(map(starts, logs)) == 2)
    assert call.complete


def test_nobody_waits_for_the_end_of_another_visitors_long_fits(visit, tmp_path):
    logs = [tmp_path / f"{number}.log" for number in range(4)]
    visit(*(Call(tasks.endless, (log,)) for log in logs))
    until(lambda: sum(map(starts, logs)) == 2)
    visit(call := Call(tasks.process_id, ()))
    until(lambda: call.complete)
    assert sum(map(starts, logs)) == 2


def test_a_fit_stops_when_its_last_visitor_leaves(visit, scheduler, tmp_path):
    call = Call(tasks.endless, (log := tmp_path / "log",))
    first, second = visit(call), visit(call)
    until(lambda: starts(log))
    first.seen -= 1_000
    other = visit(Call(tasks.process_id, ()))
    until(lambda: not other.running)
    assert sum(bool(worker.assignment) for worker in scheduler.workers) == starts(log) == 1
    second.seen -= 1_000
    until(lambda: not any(worker.assignment for worker in scheduler.workers))
    assert not call.complete


def test_an_error_ends_its_own_demand_alone(visit):
    failed, other = visit(Call(tasks.refuse, ())), visit(Call(tasks.process_id, ()))
    until(lambda: not (failed.running or other.running))
    assert (failed.error, other.error) == ("The cause.", None)


def test_so_does_a_result_that_cannot_be_stored(visit, monkeypatch):
    monkeypatch.setattr(Cache, "put", lambda *_: 1 / 0)
    failed = visit(rounds(1))
    until(lambda: not failed.running)
    other = visit(Call(tasks.process_id, ()))
    until(lambda: not other.running)
    assert (failed.error, other.error) == ("division by zero", None)


def test_a_dead_workers_task_is_tried_once_more(visit, tmp_path):
    calls = [Call(tasks.die, (tmp_path / str(times), times)) for times in (1, 2)]
    once, twice = map(visit, calls)
    until(lambda: not (once.running or twice.running))
    assert (calls[0].result, once.error, len(once.deaths)) == ("survived", None, 1)
    assert "worker process died" in twice.error
    again = visit(calls[1])
    until(lambda: not again.running)
    assert calls[1].result == "survived"
