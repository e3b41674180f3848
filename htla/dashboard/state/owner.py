"""Whether a visitor sits at the computer that serves the dashboard, and may see all its projects.

A proxy's visitors also arrive from loopback, and can forge every header. So the browser must
fetch a secret from a second loopback port, which a proxy in front of the first does not forward.
"""

import os
import secrets
import threading
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import streamlit as st

LOOPBACK = "127.0.0.1", "localhost", "::1"
_PROXY_HEADERS = "forwarded", "x-forwarded-", "x-real-ip", "via"
_SECRET = secrets.token_hex(16)


def may_be_local() -> bool:
    """Whether the server listens on loopback alone, and nothing shows that a proxy is between."""
    if os.environ.get("HTLA_SHARED") or st.get_option("server.address") not in LOOPBACK:
        return False
    headers = st.context.headers
    is_forwarded = any(name.lower().startswith(_PROXY_HEADERS) for name in headers)
    return not is_forwarded and headers.get("Origin") in _own_origins()


def is_secret(text: object) -> bool:
    return secrets.compare_digest(str(text).encode(errors="replace"), _SECRET.encode())


@cache
def secret_port() -> int:
    """Start serving the secret, once."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _SecretHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


def _own_origins() -> set[str]:
    port = st.get_option("server.port")
    return {f"http://{host}:{port}" for host in ("127.0.0.1", "localhost", "[::1]")}


class _SecretHandler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if (origin := self.headers.get("Origin", "")) not in _own_origins():
            self.send_error(HTTPStatus.FORBIDDEN)  # Another site, open in the owner's browser.
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Access-Control-Allow-Origin", origin)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(_SECRET.encode())

    def log_message(self, *_: object) -> None:
        pass
