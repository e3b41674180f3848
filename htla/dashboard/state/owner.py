"""The server's owner, who sees every project, is whoever has its token.

Each start has a new token. Browsers send a host's cookies to all its ports, so one that lasted
would be worth taking for whoever serves on this port next.
"""

import secrets
import threading

import streamlit as st

from htla.dashboard.state import cookies

TOKEN = secrets.token_hex(24)
has_arrived = threading.Event()
# In place of the address with the token, so that Back does not lead to that.
_REOPEN = """{
  const address = new URL(location);
  address.searchParams.delete("token");
  location.replace(address);
}"""


def take_token() -> None:
    """Turn an address's token into a cookie. The page then stops, and opens again without it."""
    if _is_token(st.query_params.get("token")):
        has_arrived.set()
        cookies.write("owner", {_cookie(): TOKEN}, then=_REOPEN)
        st.stop()


def is_visiting() -> bool:
    return _is_token(st.context.cookies.get(_cookie()))


def _cookie() -> str:
    """Named by the port, so that two servers on one computer keep a cookie each."""
    return f"htla_owner_{st.get_option('server.port')}"


def _is_token(text: object) -> bool:
    return secrets.compare_digest(str(text).encode(errors="replace"), TOKEN.encode())
