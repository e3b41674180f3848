import hashlib
import http.server
import io
import threading
import zipfile
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from htla import InputError, datasets
from htla.datasets import download
from htla.datasets.readers import cls
from htla.datasets.storage import CorpusFiles, FileUpstream
from tests.support.samples import ROOT
from tests.support.upstream import CLS, REUTERS, lay_out, tar

CONTENT = bytes(range(256)) * 1_000
CLS_ARCHIVE = "cls-acl10-processed.tar.gz"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests += 1
        if server.fault == "silent":
            server.released.wait(10)
        elif server.fault == "404":
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(server.content)))
            self.end_headers()
            spoiled = {"short": server.content[:100_000], "wrong": server.content[::-1]}
            self.wfile.write(spoiled.get(server.fault, server.content))

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.content, served.fault, served.requests = CONTENT, None, 0
        served.url, served.released = f"http://127.0.0.1:{served.server_port}", threading.Event()
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.released.set()
        served.shutdown()


@pytest.fixture
def cls_upstream(server, monkeypatch):
    monkeypatch.setattr(cls, "_UPSTREAM", replace(cls._UPSTREAM, url=f"{server.url}/{CLS_ARCHIVE}"))
    return server


def one_file(url):
    checksums = {"a/b.csv": hashlib.sha256(CONTENT).hexdigest()}
    return CorpusFiles("corpus", ("a/b.csv",), FileUpstream(url, checksums))


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_file_is_fetched_once_with_progress_and_appears_only_when_whole(server, folders):
    files, seen = one_file(server.url), []
    for _ in range(2):
        files.fetch(lambda *report: seen.append((*report, files.on_disk())))
    assert (folders[1] / "corpus/a/b.csv").read_bytes() == CONTENT
    assert server.requests == 1
    assert len(seen) > 1
    assert seen[-1] == ("b.csv", len(CONTENT), len(CONTENT), False)


def test_the_data_folder_comes_before_the_cache_and_the_network(server, folders):
    for folder in folders:
        lay_out({"corpus/a/b.csv": b"mine"}, folder)
    files = one_file(server.url)
    files.fetch(print)
    assert files.found() == [folders[0] / "corpus/a/b.csv"]
    assert server.requests == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("short", "cut short"), ("wrong", "checksum is wrong"), ("404", "404"), ("silent", "in time")],
)
def test_a_failure_leaves_nothing_and_can_be_retried(server, folders, monkeypatch, fault, cause):
    files, server.fault = one_file(server.url), fault
    with monkeypatch.context() as patch, pytest.raises(InputError, match=cause):
        patch.setattr(download, "TIMEOUT_SECONDS", 0.3 if fault == "silent" else 20)
        files.fetch(print)
    assert files_in(folders[1]) == []
    server.fault = None
    files.fetch(print)
    assert files_in(folders[1]) == ["corpus/a/b.csv"]


def test_with_no_network_one_sentence_says_what_to_get_and_where_to_put_it(folders, closed_port):
    url = f"http://127.0.0.1:{closed_port}"
    with pytest.raises(InputError) as caught:
        one_file(url).fetch(print)
    assert str(caught.value) == (
        f"The download failed because the server could not be reached, so get {url}/a/b.csv "
        f"yourself and save it as {folders[0]}/corpus/a/b.csv."
    )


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
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as outer:
            outer.writestr("._rcv1rcv2aminigoutte.tar.bz2", b"junk")
            outer.writestr("rcv1rcv2aminigoutte.tar.bz2", content)
        content = packed.getvalue()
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
    assert cls_upstream.requests == 0
    app.button[0].click().run()
    assert len(files_in(folders[1])) == len(CLS)
    # The sample is too small to learn from, which shows that it was read.
    assert "No word appears in two of the target" in app.error[0].value
