"""Stopping `htla` in the middle of a fit, as a terminal or a service manager does."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.support.client import kept_busy
from tests.support.driver import HTLA, accepts, until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not psutil.POSIX, reason="it signals a group of processes"),
    pytest.mark.usefixtures("folders"),
]
LONG_RUN = "run --cache --jobs 2 --mu 0.001 --gamma 0.01 --rank 300 --seeds 500"
SIGNALS = [
    pytest.param(signal.SIGINT, True, id="Ctrl-C"),
    pytest.param(signal.SIGTERM, False, id="SIGTERM"),
    pytest.param(signal.SIGTERM, True, id="SIGTERM to the group"),
]


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            process = psutil.Popen(
                [*HTLA, *map(str, arguments)],
                cwd=tmp_path,
                env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            stack.enter_context(process)
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        yield start


def has_computed(process, seconds):
    """Whether two processes below this one have each used so much of a processor."""
    assert process.poll() is None
    with suppress(psutil.NoSuchProcess):
        below = [each for each in process.children(recursive=True) if not each.children()]
        return sum(each.cpu_times().user > seconds for each in below) >= 2


def stop(process, number, to_group):
    """Its standard error, which ends only when every worker has."""
    (os.killpg if to_group else os.kill)(process.pid, number)
    return process.communicate(timeout=120)[1]


@pytest.mark.parametrize(("number", "to_group"), SIGNALS)
def test_the_server_stops_quietly(start, number, to_group):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = start("--port", port)
    until(lambda: accepts("127.0.0.1", port))
    with kept_busy(f"http://127.0.0.1:{port}"):
        until(lambda: has_computed(server, 0.5))
        lines = stop(server, number, to_group).splitlines()
    assert ([line for line in lines if "server started" not in line], server.returncode) == ([], 0)


@pytest.mark.parametrize("seconds", [0.3, 4], ids=["while workers start", "in a fit"])
@pytest.mark.parametrize(("number", "to_group"), SIGNALS)
def test_a_command_stops_with_one_line(start, number, to_group, seconds):
    command = start(*LONG_RUN.split())
    until(lambda: has_computed(command, seconds))
    lines = stop(command, number, to_group).splitlines()
    lines = [line for line in lines if line.strip() and "% |" not in line]
    assert len(lines) == 1 and "The same command resumes" in lines[0], lines
    assert command.returncode == 128 + number
