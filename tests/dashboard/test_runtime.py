"""Many visitors on one server."""

import asyncio
import threading
import time
from contextlib import AsyncExitStack
from functools import partial

import pytest

from htla.config import CompletionConfig, ExperimentConfig, TuningConfig
from htla.dashboard.runtime.job_queue import EXPERIMENTS, JobQueue
from htla.dashboard.runtime.worker import Worker
from htla.errors import InputError
from htla.experiments.comparison import MethodJob, comparison
from htla.experiments.splits import Splits
from htla.teaching.catalogue import LESSONS
from tests.support.client import connect_client
from tests.support.driver import HTLA, serving
from tests.support.samples import corpus_of, small_rows, stored_results


def start_worker(queue, key, function, is_watched=lambda: True):
    return Worker(partial(Worker.call, key=key, function=function), queue, is_watched)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_work_queues_in_order_and_each_visitor_hears_how_much_is_ahead():
    queue, release, order = JobQueue(1), threading.Event(), []
    start_worker(queue, "slow", lambda _: (order.append("slow"), release.wait(60)))
    until(lambda: order)
    waiting = []
    for ahead, name in enumerate(["first", "leaver", "last"], start=1):
        waiting.append(start_worker(queue, name, lambda _, name=name: order.append(name)))
        until(lambda ahead=ahead: waiting[-1].jobs_ahead == ahead)
    waiting[1].stop()
    until(lambda: waiting[2].jobs_ahead == 2)
    release.set()
    assert waiting[2].finished.wait(60)
    assert (order, waiting[2].jobs_ahead, waiting[1].cancelled) == (
        ["slow", "first", "last"],
        0,
        True,
    )


def test_identical_work_is_computed_once_even_with_no_disk_cache(monkeypatch):
    computed, compute = [], MethodJob.compute
    monkeypatch.setattr(MethodJob, "compute", lambda *a: computed.append(a[0]) or compute(*a))
    splits, queue = Splits(corpus_of(small_rows())), JobQueue(4)
    experiment = comparison(
        splits,
        ["kcca", "dmmc"],
        [20],
        ExperimentConfig(seeds=3),
        CompletionConfig(),
        TuningConfig(),
    )
    workers = [Worker(experiment.run, queue, lambda: True) for _ in range(30)]
    assert all(worker.finished.wait(60) and not worker.error for worker in workers)
    assert len(computed) == len(experiment.records()) == 6


def test_a_worker_stops_inside_a_fit_once_its_visitor_has_left_and_frees_its_turn():
    queue, steps = JobQueue(1), []

    def endless(on_step):
        while True:
            steps.append(on_step())

    deserted = start_worker(queue, "endless", endless, is_watched=lambda: len(steps) < 3)
    until(lambda: deserted.cancelled)
    assert start_worker(queue, "next", lambda _: None).finished.wait(60)
    assert len(steps) == 3


def test_a_workers_error_reaches_the_page():
    def fail(_):
        raise InputError("The cause.")

    failed = start_worker(JobQueue(1), "topic", fail)
    assert failed.finished.wait(60)
    assert failed.error == "The cause."


def test_visitors_share_a_result_but_not_their_predictions_or_steps(url):
    lesson = LESSONS["no-pairs"]

    async def attend(number):
        async with connect_client(url, "lessons?lesson=no-pairs") as visitor:
            await visitor.open()
            for label in [lesson.choices[number % 3], *["Step"] * (number // 3)]:
                await visitor.press(label)
            return visitor

    async def hold_class():
        return await asyncio.gather(*map(attend, range(9)))

    visitors = asyncio.run(hold_class())
    for number, visitor in enumerate(visitors):
        text = " ".join(each.markdown.body for each in visitor.seen)
        assert [choice in text for choice in lesson.choices] == [n == number % 3 for n in range(3)]
        assert f"guess={number % 3 + 1}" in visitor.query
    assert len({visitor.showing("plotly_chart")[0].spec for visitor in visitors}) == 3


def test_a_busy_server_says_so_and_lessons_do_not_wait(url):
    async def crowd():
        async with AsyncExitStack() as stack:
            for rank in range(EXPERIMENTS.slots + 2):
                path = f"sensitivity?param=lam&mu=0.03&rank={200 + rank}"
                last = await stack.enter_async_context(connect_client(url, path))
                await last.open()
            while not any("server is busy" in each.progress.text for each in last.seen):
                await last.tick()
            student = await stack.enter_async_context(
                connect_client(url, "lessons?lesson=one-pair")
            )
            await student.open()
            await student.press("Among the first few")
            return student.showing("plotly_chart")

    assert asyncio.run(asyncio.wait_for(crowd(), 120))


@pytest.mark.slow
def test_work_stops_when_its_visitor_leaves(folders, tmp_path):
    async def leave(url):
        async with connect_client(url, "sensitivity?param=lam&seeds=30&at=20") as visitor:
            await visitor.open()
            until(stored_results)
        await asyncio.sleep(3)
        left = stored_results()
        await asyncio.sleep(3)
        return stored_results() - left

    with serving(HTLA, tmp_path) as url:
        assert not asyncio.run(leave(url))
