"""Long studies: the cache, stopping and resuming, and other processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import htla
from htla import datasets
from htla.config import CompletionConfig, ExperimentConfig, SimulatorConfig, TuningConfig
from htla.experiments.comparison import MethodJob, comparison
from htla.experiments.engine import cache as caching
from htla.experiments.engine import cluster, executors
from htla.experiments.engine.cache import BLOCK, Cache, code_version
from htla.experiments.engine.executors import Execution, Finished
from htla.experiments.engine.experiment import Experiment, Progress, Request
from htla.experiments.splits import Splits
from htla.reporting.summaries import progress_summary
from tests.support.driver import HTLA
from tests.support.samples import corpus_of, save, small_rows

pytestmark = pytest.mark.usefixtures("folders")


def study(corpus=None, methods=("kcca", "dmmc"), seeds=2, **parameters):
    splits = Splits(corpus or corpus_of(small_rows()))
    plan = ExperimentConfig(seeds=seeds)
    return comparison(
        splits, methods, [20, 50], plan, CompletionConfig(**parameters), TuningConfig()
    )


def assert_same(found, expected):
    pd.testing.assert_frame_equal(
        *(each.drop(columns="seconds") for each in (found, expected)), check_exact=True
    )


@pytest.fixture
def computed(monkeypatch):
    """The trials that this process computes."""
    trials, compute = [], MethodJob.compute

    def counting(trial, *arguments):
        trials.append(trial)
        return compute(trial, *arguments)

    monkeypatch.setattr(MethodJob, "compute", counting)
    return trials


def test_a_stopped_study_resumes_with_only_what_is_missing(computed):
    stopped = study()

    def stop_after_three():
        if stopped.progress().done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stopped.run(cache=Cache(), on_result=stop_after_three)
    resumed = study().run(cache=Cache())
    assert len(computed) == len(set(computed)) == 8
    assert_same(resumed, study().run())


@pytest.mark.parametrize("damage", ["empty", "cut", "one digit", "another entry", "not text"])
def test_a_damaged_entry_is_computed_again(computed, damage):
    expected = study(seeds=1).run(cache=Cache())
    victim, other, *_ = Cache().folder.iterdir()
    content = victim.read_bytes()
    victim.write_bytes(
        {
            "empty": b"",
            "cut": content[:-9],
            "one digit": content.replace(b'"accuracy": 0.', b'"accuracy": 1.'),
            "another entry": other.read_bytes(),
            "not text": b"\xff\n\x00",
        }[damage]
    )
    for _ in range(2):
        assert_same(study(seeds=1).run(cache=Cache()), expected)
        assert len(computed) == 5


def test_the_key_has_the_content_the_settings_and_the_code(computed, monkeypatch, tmp_path):
    def fits(batch):
        computed.clear()
        return batch.run(cache=Cache()), len(computed)

    assert fits(study(seeds=1))[1] == 4
    copy = datasets.load(str(save(small_rows(), tmp_path / "copy.csv")))
    records, count = fits(study(copy, seeds=1))
    assert (count, set(records["data"])) == (0, {copy.spec})
    assert fits(study(seeds=1, lam=2))[1] == 2  # The baseline's still stand.
    assert fits(study(corpus_of(small_rows()[1:]), seeds=1))[1] == 4
    monkeypatch.setattr(caching, "code_version", lambda: "another")
    assert fits(study(seeds=1))[1] == 4


def test_a_simulation_is_not_confused_with_its_first_split(computed):
    simulated = datasets.load("sim:en-de", SimulatorConfig())
    exported = corpus_of(simulated.content.split(0))
    assert exported.content.digest == simulated.content.digest
    for corpus in (simulated, exported):
        study(corpus, ["svm-sc"]).run(cache=Cache())
    assert len(computed) == 8


def test_the_code_version_follows_the_computation_and_not_the_pages(tmp_path):
    def after_editing(name):
        copy = shutil.copytree(Path(htla.__file__).parent, tmp_path / Path(name).stem)
        with (copy / name).open("a") as file:
            file.write("\n")
        return code_version(copy)

    assert after_editing("dashboard/site.py") == code_version() != after_editing("models/svm.py")


def test_the_cache_is_bounded_and_keeps_what_was_used_last():
    cache = Cache(most_bytes=20 * BLOCK)
    cache.put("wanted", "kept")
    (cache.folder / "notes.txt").write_text("a user's own")
    for number in range(60):
        cache.put(str(number), [number])
        # File times are too coarse to order these writes, so each turn ages what is there.
        for path in cache.folder.iterdir():
            os.utime(path, (path.stat().st_mtime - 10,) * 2)
        assert cache.get("wanted") == "kept"
        assert len(list(cache.folder.iterdir())) <= 21
    assert (cache.get("0"), cache.get("50")) == (None, [50])
    assert (cache.folder / "notes.txt").exists()


def test_a_cache_that_cannot_be_written_costs_one_warning(folders, caplog):
    folders[1].write_text("a file where the folder should be")
    assert len(study(seeds=1).run(cache=Cache())) == 4
    assert caplog.text.count("Could not write to the cache") == 1


def test_the_estimate_knows_slow_cells_from_quick_ones(monkeypatch):
    clock = [0.0]

    def compute(splits, cell, on_step):
        clock[0] += (seconds := {"kcca": 1, "dmmc": 100}[cell.method])
        return Finished(cell, [], seconds)

    monkeypatch.setattr(executors, "_compute", compute)
    monkeypatch.setattr("htla.experiments.engine.experiment.time.perf_counter", lambda: clock[0])
    batch, seen = study(seeds=3), []
    batch.run(on_result=lambda: seen.append(batch.progress()))
    assert seen[0] == (0, 12, None)
    assert seen[5] == (5, 12, 3 + 400)
    assert progress_summary(seen[5]) == "5 of 12 done, about 7 minutes left"
    assert progress_summary(Progress(1, 2, 0.2)) == "1 of 2 done, about 1 second left"


def test_control_c_keeps_what_is_done_and_says_so(tmp_path):
    table = save(small_rows(), tmp_path / "table.csv")
    line = [*HTLA, "compare", "--data", table, "--seeds", "500", "--method", "dmmc"]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(Cache().folder.glob("*.entry"))) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "The same command resumes" in process.communicate()[1]
    assert process.returncode == 130


def test_several_processes_give_the_serial_results():
    options = {"strategy": "mmd,design", "k": 10, "rounds": 2, "seeds": 2}
    assert_same(htla.run(jobs=2, **options), htla.run(**options))
    options = {"param": "lam", "values": [0, 3], "seeds": 2, "cache": False}
    assert_same(htla.sweep(jobs=2, **options), htla.sweep(**options))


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
    batch, killed = study(corpus, list(htla.api.PAPER_METHODS), seeds=3), []
    pids = dask.run(os.getpid)

    def kill_a_busy_worker():
        busy = [address for address, tasks in dask.processing().items() if tasks]
        if batch.progress().done >= 4 and busy and not killed:
            os.kill(pids[busy[0]], signal.SIGKILL)
            killed.append(batch.progress().done)

    found = batch.run(Execution(scheduler=dask.scheduler.address), on_result=kill_a_busy_worker)
    assert 4 <= killed[0] < 30
    assert not computed
    assert_same(found, study(corpus, list(htla.api.PAPER_METHODS), seeds=3).run())


def test_a_workers_refusal_reaches_the_command_line(dask, command, monkeypatch):
    monkeypatch.setattr(executors, "code_version", lambda: "another")
    flags = "--method", "lsi", "--seeds", 1, "--scheduler", dask.scheduler.address
    status, _, err = command("compare", *flags)
    assert (status, "another version of htla" in err) == (2, True)


@pytest.mark.parametrize("where", ["jobs", "scheduler"])
def test_a_fit_that_kills_every_worker_ends_the_study_with_its_cause(dask, where, monkeypatch):
    @dataclass(frozen=True)
    class Fatal:
        seed: int = 0

        def compute(self, splits, on_step):
            os._exit(1)

    monkeypatch.setattr(dask.cluster.scheduler, "allowed_failures", 0)
    batch = Experiment(Splits(corpus_of(small_rows())), [Request(Fatal(), {}, ())], [])
    with pytest.raises(htla.InputError, match="memory"):
        batch.run(Execution(**{where: {"jobs": 2, "scheduler": dask.scheduler.address}[where]}))


def test_a_missing_scheduler_or_a_missing_dask_is_named(command, closed_port, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    line = "compare", "--scheduler", f"tcp://127.0.0.1:{closed_port}"
    status, _, err = command(*line)
    assert (status, err.count("\n"), "No Dask scheduler answers" in err) == (2, 1, True)
    monkeypatch.setitem(sys.modules, "htla.experiments.engine.cluster", None)
    assert "htla[cluster]" in command(*line)[2]
