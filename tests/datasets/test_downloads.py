import hashlib
import io
import zipfile
from dataclasses import replace
from importlib.metadata import version

import pytest
from streamlit.testing.v1 import AppTest

from htla import InputError, datasets
from htla.datasets import download
from htla.datasets.readers import bags
from htla.datasets.storage import CorpusFiles, FileUpstream
from tests.support.samples import ROOT
from tests.support.upstream import CLS, REUTERS, lay_out, mock_upstream, tar

CONTENT = bytes(range(256)) * 1_000
CLS_ARCHIVE = "cls-acl10-processed.tar.gz"
ATTEMPTS = len(download.RETRY_DELAYS) + 1


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    """The waits between attempts, recorded instead of slept."""
    seconds = []
    monkeypatch.setattr(download, "sleep", seconds.append)
    return seconds


@pytest.fixture
def server():
    with mock_upstream(CONTENT) as upstream:
        yield upstream


@pytest.fixture
def cls_upstream(server, monkeypatch):
    upstream = replace(bags._CLS_UPSTREAM, url=f"{server.url}/{CLS_ARCHIVE}")
    monkeypatch.setattr(bags, "_CLS_UPSTREAM", upstream)
    return server


def one_file(url):
    checksums = {"a/b.csv": hashlib.sha256(CONTENT).hexdigest()}
    return CorpusFiles("corpus", ("a/b.csv",), FileUpstream(url, checksums))


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_file_is_fetched_once_with_progress_and_appears_only_when_whole(server, folders):
    files, reports = one_file(server.url), []
    for _ in range(2):
        files.fetch(lambda *report: reports.append((*report, files.on_disk())))
    assert (folders[1] / "corpus/a/b.csv").read_bytes() == CONTENT
    assert len(server.requests) == 1
    assert len(reports) > 1
    assert reports[-1] == ("b.csv", len(CONTENT), len(CONTENT), False)


def test_the_data_folder_comes_before_the_cache_and_the_network(server, folders):
    for folder in folders:
        lay_out({"corpus/a/b.csv": b"mine"}, folder)
    files = one_file(server.url)
    files.fetch(print)
    assert files.local_paths() == [folders[0] / "corpus/a/b.csv"]
    assert server.requests == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("short", "cut short"), ("wrong", "checksum is wrong"), (404, "404"), ("silent", "in time")],
)
def test_a_failure_leaves_nothing_and_can_be_retried(server, folders, monkeypatch, fault, cause):
    files, server.faults = one_file(server.url), [fault] * ATTEMPTS
    with monkeypatch.context() as patch, pytest.raises(InputError, match=cause):
        patch.setattr(download, "TIMEOUT_SECONDS", 0.1 if fault == "silent" else 20)
        files.fetch(print)
    assert files_in(folders[1]) == []
    server.faults = []
    files.fetch(print)
    assert files_in(folders[1]) == ["corpus/a/b.csv"]


def test_a_download_names_htla_and_its_version(server, folders):
    one_file(server.url).fetch(print)
    assert server.requests[0]["User-Agent"] == f"htla/{version('htla')}"


@pytest.mark.parametrize("fault", ["dropped", "short", 429, 503])
def test_a_transient_failure_is_retried(server, folders, delays, fault):
    server.faults = [fault] * (ATTEMPTS - 1)
    one_file(server.url).fetch(print)
    assert files_in(folders[1]) == ["corpus/a/b.csv"]
    assert (folders[1] / "corpus/a/b.csv").read_bytes() == CONTENT
    assert (len(server.requests), delays) == (ATTEMPTS, list(download.RETRY_DELAYS))


@pytest.mark.parametrize(("fault", "attempts"), [(404, 1), (403, 1), ("wrong", 1), (503, ATTEMPTS)])
def test_a_permanent_failure_is_not_retried_and_retries_end(
    server, folders, delays, fault, attempts
):
    server.faults = [fault] * 10
    with pytest.raises(InputError, match="The download failed"):
        one_file(server.url).fetch(print)
    assert (len(server.requests), len(delays)) == (attempts, attempts - 1)


def test_progress_counts_the_bytes_where_the_server_gives_no_total(server, folders):
    server.faults, reports = ["no length"], []
    one_file(server.url).fetch(lambda *report: reports.append(report))
    assert max(reports) == reports[-1] == ("b.csv", len(CONTENT), None)


def test_what_is_downloaded_or_unpacked_is_private(cls_upstream, folders):
    one_file(cls_upstream.url).fetch(print)
    cls_upstream.content = tar(CLS, "", "gz")
    datasets.load("cls:books-de")
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in folders[1].rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_a_cache_that_cannot_be_written_is_named(server, folders):
    folders[1].touch()
    with pytest.raises(InputError, match=r"The download failed because .*cache"):
        one_file(server.url).fetch(print)


def test_with_no_network_one_sentence_says_what_to_get_and_where_to_put_it(
    folders, closed_port, delays
):
    url = f"http://127.0.0.1:{closed_port}"
    with pytest.raises(InputError) as caught:
        one_file(url).fetch(print)
    assert str(caught.value) == (
        f"The download failed because the server could not be reached, so get {url}/a/b.csv "
        f"yourself and save it as {folders[0]}/corpus/a/b.csv."
    )
    assert delays == []


def test_an_archive_is_downloaded_and_only_its_useful_files_are_kept(cls_upstream, folders):
    extra = {"de/books/unlabeled.processed": b"large"}
    cls_upstream.content = tar(CLS | extra, "cls-acl10-processed/", "gz")
    assert len(datasets.load("cls:books-de").content.split(0)) == 4
    assert files_in(folders[1]) == sorted(f"cls-acl10-processed/{path}" for path in CLS)


@pytest.mark.parametrize("name", ["../../out", "top/../../../out", "{root}/out", "..\\..\\out"])
def test_an_archive_with_a_path_that_escapes_is_refused_whole(cls_upstream, folders, name):
    root = folders[0].parent
    cls_upstream.content = tar(CLS | {name.format(root=root): b"x"}, "", "gz")
    with pytest.raises(InputError, match="escapes"):
        datasets.load("cls:books-de")
    assert files_in(root) == []


@pytest.mark.parametrize("content", [b"<html>Moved</html>", tar(CLS, "", "gz")[:-60]])
def test_a_broken_archive_is_not_kept(cls_upstream, folders, content):
    cls_upstream.content = content
    with pytest.raises(InputError, match="Could not unpack"):
        datasets.load("cls:books-de")
    assert files_in(folders[1]) == []


def test_an_archive_without_the_pair_says_so(cls_upstream, folders):
    cls_upstream.content = tar(CLS, "", "gz")
    with pytest.raises(InputError, match="does not hold en/dvd/train"):
        datasets.load("cls:dvd-de")


@pytest.mark.parametrize("name", ["rcv1rcv2aminigoutte.zip", "rcv1rcv2aminigoutte.tar.bz2"])
def test_a_users_own_archive_is_read_and_left_alone(folders, name):
    content = tar(REUTERS, "./rcv1rcv2aminigoutte/", "bz2")
    if name.endswith(".zip"):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as outer:
            outer.writestr("._rcv1rcv2aminigoutte.tar.bz2", b"junk")
            outer.writestr("rcv1rcv2aminigoutte.tar.bz2", content)
        content = buffer.getvalue()
    lay_out({name: content}, folders[0])
    assert datasets.find("reuters:FR")[1].on_disk()
    assert len(datasets.load("reuters:FR").content.split(0)) == 3
    assert files_in(folders[0]) == [name]


def test_the_command_shows_a_progress_bar(cls_upstream, folders, command):
    cls_upstream.content = tar(CLS, "", "gz")
    status, out, err = command("export", "--data", "cls:books-de")
    assert (status, out.count("\n")) == (0, 5)
    assert "B/s" in err


def test_the_dashboard_downloads_when_asked_and_goes_on_to_read_it(cls_upstream, folders):
    cls_upstream.content = tar(CLS, "", "gz")
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params["data"] = "cls:books-de"
    app.run()
    assert cls_upstream.requests == []
    app.button[0].click().run()
    assert len(files_in(folders[1])) == len(CLS)
    # The sample is too small to learn from, which shows that it was read.
    assert "No word appears in two of the target" in app.error[0].value
