"""The addresses that a server prints. See tests/browser/test_access.py for what they open."""

import re
from types import SimpleNamespace

import pytest

from htla.dashboard import addresses
from htla.dashboard.state.owner import TOKEN


@pytest.mark.parametrize(
    ("host", "own", "handed_out"),
    [
        ("127.0.0.1", "127.0.0.1", []),
        ("::1", "[::1]", []),
        ("0.0.0.0", "127.0.0.1", ["http://192.0.2.7:8501"]),
        ("class.example", "class.example", ["http://class.example:8501"]),
    ],
)
def test_the_address_to_hand_out_has_no_token(monkeypatch, capsys, host, own, handed_out):
    monkeypatch.setattr(addresses, "st", SimpleNamespace(get_option=lambda _: host))
    monkeypatch.setattr(addresses.net_util, "get_internal_ip", lambda: "192.0.2.7")
    addresses.announce.__wrapped__()
    private, _, public = capsys.readouterr().out.partition("The address to hand out")
    assert re.findall(r"http\S+", private) == [f"http://{own}:8501/?token={TOKEN}"]
    assert re.findall(r"http\S+", public) == handed_out
