"""The server's addresses: its owner's, which has the token, and the one for everybody else."""

import tempfile
import threading
import webbrowser
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit import cli_util, net_util
from streamlit.web import bootstrap
from streamlit.web.server.server_util import get_url

from htla.dashboard.state import owner

# Not `localhost`, at whose other address another account could be listening.
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_BROWSER_SECONDS = 120


def replace_streamlits() -> None:
    """Streamlit prints and opens an address once the port is ours. No option adds a token to it."""
    vars(bootstrap)["_print_url"] = lambda _: announce()
    vars(cli_util)["open_browser"] = lambda _: threading.Thread(target=_open, daemon=True).start()


@cache
def announce() -> None:
    lines = ["Your own address, which opens every project. Keep it to yourself:", f"  {_owners()}"]
    host = st.get_option("server.address")
    if host not in ("localhost", *_LOOPBACK_OF.values()):
        outside = net_util.get_internal_ip() if host in _LOOPBACK_OF else host
        lines += ["", "The address to hand out:", f"  {_url(outside or host)}"]
    print("", *lines, "", sep="\n", flush=True)


def _open() -> None:
    """Open the owner's address through a private file, since any account can read arguments.

    A browser from a snap can read the home folder, but no hidden folder and not /tmp.
    """
    try:
        with tempfile.TemporaryDirectory(prefix="htla-opening-", dir=Path.home()) as folder:
            page = Path(folder, "htla.html")
            page.write_text(f'<meta http-equiv="refresh" content="0; url={_owners()}">')
            webbrowser.open(page.as_uri())
            owner.has_arrived.wait(_BROWSER_SECONDS)
    except OSError:
        webbrowser.open(_local())


def _owners() -> str:
    return f"{_local()}/?token={owner.TOKEN}"


def _local() -> str:
    host = st.get_option("server.address")
    return _url(_LOOPBACK_OF.get(host, host))


def _url(host: str) -> str:
    return get_url(f"[{host}]" if ":" in host else host)
