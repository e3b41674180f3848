"""The engine: the cache, stopping and resuming, and other processes."""

import json
import os
import pickle
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import diskcache
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import htla
from htla import datasets
from htla.compute import cache as caching
from htla.compute import cluster, executors, worker
from htla.compute.cache import Cache, Store, code_version
from htla.compute.executors import Workers
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Job, JobResult
from htla.compute.progress import Progress
from htla.compute.splits import Splits
from htla.experiments.active_run import ActiveRun
from htla.experiments.comparison import MethodJob, comparison
from htla.settings import (
    DEFAULT_METHODS,
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    SimulatorConfig,
    TuningConfig,
)
from tests.support.driver import HTLA
from tests.support.samples import corpus_of, save, small_rows, stored_results

pytestmark = pytest.mark.usefixtures("folders")


def experiment(corpus=None, methods=("kcca", "dmmc"), seeds=2, **config):
    splits = Splits(corpus or corpus_of(small_rows()))
    plan = ExperimentConfig(seeds=seeds)
    return comparison(splits, methods, [20, 50], plan, CompletionConfig(**config), TuningConfig())


def assert_same(records, expected):
    pd.testing.assert_frame_equal(
        *(each.drop(columns="seconds") for each in (records, expected)), check_exact=True
    )


@pytest.fixture
def computed(monkeypatch):
    """The jobs that this process computes."""
    jobs, compute = [], MethodJob.compute

    def counting(job, *arguments):
        jobs.append(job)
        return compute(job, *arguments)

    monkeypatch.setattr(MethodJob, "compute", counting)
    return jobs


def test_a_stopped_experiment_resumes_with_only_what_is_missing(computed):
    stopped = experiment()

    def stop_after_three(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stopped.run(cache=Cache(), on_progress=stop_after_three)
    resumed = experiment().run(cache=Cache())
    assert len(computed) == len(set(computed)) == 8
    assert_same(resumed, experiment().run())


class Trap:
    def __reduce__(self):
        return pytest.fail, ("A pickle was loaded.",)


def database():
    return closing(sqlite3.connect(Cache().folder / "cache.db", isolation_level=None))


@pytest.mark.parametrize(
    "damage", ["empty", "cut", "one digit", "another entry", "not text", "a pickle"]
)
def test_a_damaged_entry_is_computed_again(computed, damage):
    expected = experiment(seeds=1).run(cache=Cache())
    with database() as rows:
        (victim, content), (_, other), *_ = rows.execute("SELECT rowid, value FROM Cache")
        damaged = {
            "empty": b"",
            "cut": content[:-9],
            "one digit": content.replace(b'"accuracy": 0.', b'"accuracy": 1.'),
            "another entry": other,
            "not text": b"\xff\n\x00",
            "a pickle": pickle.dumps(Trap()),
        }[damage]
        mode = diskcache.core.MODE_PICKLE if damage == "a pickle" else diskcache.core.MODE_RAW
        rows.execute(
            "UPDATE Cache SET value = ?, mode = ? WHERE rowid = ?", (damaged, mode, victim)
        )
    for _ in range(2):
        assert_same(experiment(seeds=1).run(cache=Cache()), expected)
        assert len(computed) == 5


def test_a_damaged_database_is_started_afresh(tmp_path):
    (tmp_path / "cache.db").write_bytes(b"not a database" * 1_000)
    assert Store(tmp_path, 1e6).read("key") is None
    Store(tmp_path, 1e6).write({"key": b"1"})
    assert Store(tmp_path, 1e6).read("key") == b"1"


def test_the_cache_can_be_deleted_while_a_server_has_it_open(tmp_path):
    store = Store(tmp_path / "store", 1e6)
    store.write({"before": b"1"})
    shutil.rmtree(store.folder)
    with ThreadPoolExecutor() as next_visitor:
        next_visitor.submit(store.write, {"after": b"2"}).result()
    assert Store(store.folder, 1e6).read("after") == b"2"


def test_the_disk_holds_json_without_the_documents():
    plan = ExperimentConfig(k=10, rounds=3, seeds=1)
    ActiveRun(Splits(corpus_of(small_rows())), ["design"], plan, LearnerConfig()).run(cache=Cache())
    with database() as rows:
        texts = [value for (value,) in rows.execute("SELECT value FROM Cache")]
    assert len([json.loads(text) for text in texts]) == 3
    assert not any(row.source.encode() in b"".join(texts) for row in small_rows() if row.source)


def test_the_key_has_the_content_the_settings_and_the_code(computed, monkeypatch, tmp_path):
    def fits(comparison):
        computed.clear()
        return comparison.run(cache=Cache()), len(computed)

    assert fits(experiment(seeds=1))[1] == 4
    copy = datasets.load(str(save(small_rows(), tmp_path / "copy.csv")))
    records, count = fits(experiment(copy, seeds=1))
    assert (count, set(records["data"])) == (0, {copy.spec})
    assert fits(experiment(seeds=1, lam=2))[1] == 2  # The baseline's still stand.
    assert fits(experiment(corpus_of(small_rows()[1:]), seeds=1))[1] == 4
    monkeypatch.setattr(caching, "code_version", lambda: "another")
    assert fits(experiment(seeds=1))[1] == 4


def test_a_simulation_is_not_confused_with_its_first_split(computed):
    simulated = datasets.load("sim:en-de", SimulatorConfig())
    exported = corpus_of(simulated.content.split(0))
    assert exported.content.digest == simulated.content.digest
    for corpus in (simulated, exported):
        experiment(corpus, ["svm-sc"]).run(cache=Cache())
    assert len(computed) == 8


def test_the_code_version_follows_the_computation_and_not_the_pages(tmp_path):
    def after_editing(name):
        copy = shutil.copytree(Path(htla.__file__).parent, tmp_path / Path(name).stem)
        with (copy / name).open("a") as file:
            file.write("\n")
        return code_version(copy)

    assert after_editing("dashboard/site.py") == code_version() != after_editing("models/svm.py")


def test_the_cache_is_bounded_and_keeps_what_was_used_last(tmp_path):
    def store():
        """As a new process has it, with nothing in memory."""
        return Store(tmp_path, max_bytes=200_000)

    store().write({"wanted": b"kept"})
    (tmp_path / "notes.txt").write_text("a user's own")
    for number in range(60):
        store().write({str(number): 8_000 * bytes([number])})
        assert store().read("wanted") == b"kept"
        assert diskcache.Cache(tmp_path, disk=diskcache.JSONDisk).volume() <= 200_000
    assert (store().read("0"), store().read("55")[0]) == (None, 55)
    assert (tmp_path / "notes.txt").exists()


def test_a_cache_that_cannot_be_written_costs_one_warning(folders, caplog):
    folders[1].write_text("a file where the folder should be")
    assert len(experiment(seeds=1).run(cache=Cache())) == 4
    assert caplog.text.count("Could not write to the cache") == 1


def test_the_estimate_knows_slow_jobs_from_quick_ones(monkeypatch):
    clock = [0.0]

    def execute(splits, jobs, earlier, turn, on_step):
        clock[0] += (seconds := {"kcca": 1, "dmmc": 100}[jobs[0].method])
        return [JobResult([], seconds=seconds)]

    monkeypatch.setattr(executors, "execute", execute)
    monkeypatch.setattr("htla.compute.progress.time.monotonic", lambda: clock[0])
    running, seen = experiment(seeds=3), []
    running.run(on_progress=seen.append)
    assert seen[0] == (0, 12, None)
    assert seen[5] == (5, 12, 3 + 400)
    assert str(seen[5]) == "5 of 12 done, about 7 minutes left"
    assert str(Progress(1, 2, 0.2)) == "1 of 2 done, about 1 second left"


@pytest.mark.slow
def test_control_c_keeps_what_is_done_and_says_so(tmp_path):
    table = save(small_rows(), tmp_path / "table.csv")
    line = [*HTLA, "compare", "--data", table, "--seeds", "500", "--method", "dmmc"]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(stored_results()) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "The same command resumes" in process.communicate()[1]
    assert process.returncode == 130


@pytest.mark.slow
def test_several_processes_give_the_serial_results():
    options = {"strategy": "mmd,design", "k": 10, "rounds": 2, "seeds": 2}
    assert_same(htla.run(jobs=2, **options), htla.run(**options))
    options = {"param": "lam", "values": [0, 3], "seeds": 2, "cache": False}
    assert_same(htla.sweep(jobs=2, **options), htla.sweep(**options))


@pytest.mark.slow
def test_a_worker_that_keeps_large_splits_is_not_taken_for_a_leak():
    @dataclass(frozen=True)
    class Growing(Job):
        seed: int

        def compute(self, splits, earlier, on_step):
            # loky takes its reference after the first job, and looks again a second later.
            splits.ballast = b"x" * 400_000_000 if hasattr(splits, "ballast") else b""
            time.sleep(1.1)
            return JobResult([{"pid": os.getpid()}])

    requests = [Request(Growing(seed), {}) for seed in range(6)]
    records = Experiment(Splits(corpus_of(small_rows())), requests, ["pid"]).run(Workers(2))
    assert records["pid"].nunique() <= 2


@pytest.mark.slow
@pytest.mark.parametrize("where", ["--jobs", "--scheduler"])
def test_a_summary_and_a_report_are_the_same_on_workers(command, request, tmp_path, where):
    def outputs(*flags):
        report, data = tmp_path / "report.html", save(small_rows(), tmp_path / "table.csv")
        line = "run --strategy random,design --k 10 --rounds 2 --seeds 3 --summary --format json"
        status, out, _ = command(*line.split(), "--data", data, "--report", report, *flags)
        return status, json.loads(out), re.sub(r"[0-9a-f-]{36}", "", report.read_text("utf-8"))

    serial = outputs()
    assert serial[1][-1]["saved_high"] > 1  # So random was extended as its results came in.
    workers = 2 if where == "--jobs" else request.getfixturevalue("dask").scheduler.address
    assert outputs(where, workers) == serial


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """Two worker processes, in an empty folder and with no data."""
    nowhere = str(tmp_path_factory.mktemp("nowhere"))
    environment = {"HTLA_DATA": nowhere, "HTLA_CACHE": nowhere}
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with (
        LocalCluster(n_workers=2, env=environment, local_directory=nowhere, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_that_loses_a_worker_gives_the_serial_results(dask, tmp_path, computed):
    path = save(small_rows(), tmp_path / "table.csv")
    corpus = datasets.load(str(path))
    path.unlink()
    running, killed = experiment(corpus, list(DEFAULT_METHODS), seeds=3), []
    pids = dask.run(os.getpid)

    def kill_a_busy_worker(progress):
        busy = [address for address, tasks in dask.processing().items() if tasks]
        if progress.done >= 4 and busy and not killed:
            os.kill(pids[busy[0]], signal.SIGKILL)
            killed.append(progress.done)

    records = running.run(Workers(scheduler=dask.scheduler.address), on_progress=kill_a_busy_worker)
    assert 4 <= killed[0] < 30
    assert not computed
    assert_same(records, experiment(corpus, list(DEFAULT_METHODS), seeds=3).run())


def test_a_workers_refusal_reaches_the_command_line(dask, command, monkeypatch):
    monkeypatch.setattr(worker, "VERSION", "another")
    flags = "--method", "lsi", "--seeds", 1, "--scheduler", dask.scheduler.address
    status, _, err = command("compare", *flags)
    assert (status, "another version of htla" in err) == (2, True)


@pytest.mark.parametrize("where", ["jobs", "scheduler"])
def test_a_fit_that_kills_every_worker_ends_the_experiment_with_its_cause(dask, where, monkeypatch):
    @dataclass(frozen=True)
    class Fatal(Job):
        seed: int = 0

        def compute(self, splits, earlier, on_step):
            os._exit(1)

    monkeypatch.setattr(dask.cluster.scheduler, "allowed_failures", 0)
    running = Experiment(Splits(corpus_of(small_rows())), [Request(Fatal(), {}, ())], [])
    with pytest.raises(htla.InputError, match="memory"):
        running.run(Workers(**{where: {"jobs": 2, "scheduler": dask.scheduler.address}[where]}))


def test_a_missing_scheduler_or_a_missing_dask_is_named(command, closed_port, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    line = "compare", "--scheduler", f"tcp://127.0.0.1:{closed_port}"
    status, _, err = command(*line)
    assert (status, err.count("\n"), "No Dask scheduler answers" in err) == (2, 1, True)
    monkeypatch.setitem(sys.modules, "htla.compute.cluster", None)
    assert "htla[cluster]" in command(*line)[2]
