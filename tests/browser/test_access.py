"""Who finds a project: its owner always, and nobody else."""

import asyncio
import json
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from streamlit.proto.WidgetStates_pb2 import WidgetState

from htla.dashboard.state import project_storage
from tests.support.client import connect_client
from tests.support.documents import Translator, stored_project
from tests.support.driver import HTLA, serving


@contextmanager
def proxy(url):
    """A proxy that hides itself: it adds no header, and rewrites Host and Origin."""
    port = urlsplit(url).port

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                threading.Thread(target=pipe, args=(server, self.request), daemon=True).start()
                pipe(self.request, server)

    def pipe(source, sink):
        with suppress(OSError):
            while data := source.recv(65_536):
                sink.sendall(data.replace(b"1:%d" % front.server_address[1], b"1:%d" % port))
            sink.shutdown(socket.SHUT_WR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as front:
        front.daemon_threads = True
        threading.Thread(target=front.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{front.server_address[1]}"
        front.shutdown()


def is_shut_out(page, url, project):
    visitor = Translator(page, url)
    page.goto(url + project.link)
    visitor.sees("a project that this browser does not have")
    expect(page.get_by_text(project.title)).to_have_count(0)
    expect(page.get_by_text(str(project_storage.folder()))).to_have_count(0)
    return visitor


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_at_the_computer_itself_no_cookie_is_needed(page, url, host):
    project = stored_project(f"Made on {host}")
    visitor = Translator(page, url.replace("127.0.0.1", host))
    visitor.sees(f"Their files are in {project_storage.folder()}")
    visitor.button(project.title).click()
    visitor.press("Step", "Keep")
    visitor.sees(str(project.store.path))


def test_behind_a_proxy_only_the_key_opens_a_project(page, url):
    project = stored_project("Behind a proxy")
    with proxy(url) as address:
        visitor = is_shut_out(page, address, project)
        for key, answer in {"f" * 32: "has that key", f" {project.key.upper()}": "Bought:"}.items():
            page.get_by_role("textbox", name="Project key").fill(key)
            visitor.button("Open").click()
            visitor.sees(answer)
        assert project.key not in page.url
        page.reload()
        visitor.press("Step", "Keep")
        visitor.sees(project.key)
        expect(page.get_by_text(str(project_storage.folder()))).to_have_count(0)


def test_a_server_that_is_declared_shared_lists_nothing(page, tmp_path, monkeypatch):
    monkeypatch.setenv("HTLA_SHARED", "1")
    with serving(HTLA, tmp_path) as url:
        is_shut_out(page, url, stored_project("On a shared server"))


def test_headers_alone_never_make_an_owner(url):
    project = stored_project("Not for the forger")

    async def visit(**headers):
        async with connect_client(url, "documents", {"Origin": url} | headers) as client:
            await client.open()
            components = client.showing("bidi_component")
            if not (checks := [each for each in components if '"port"' in each.json]):
                return None
            guess = json.dumps({"secret": "0" * 32})
            await client.send(WidgetState(id=checks[0].id, json_value=guess))
            assert project.title not in [button.label for button in client.showing("button")]
            return json.loads(checks[0].json)["port"]

    with ThreadPoolExecutor() as threads:  # Playwright may hold this thread's event loop.
        assert (
            threads.submit(asyncio.run, visit(**{"X-Forwarded-For": "127.0.0.1"})).result() is None
        )
        port = threads.submit(asyncio.run, visit()).result()
    for origin, status in {url: 200, "http://example.invalid": 403}.items():
        answer = requests.get(f"http://127.0.0.1:{port}", headers={"Origin": origin}, timeout=30)
        assert answer.status_code == status
