from types import SimpleNamespace

import pytest

from htla.dashboard.state import owner

DIRECT = {"Origin": "http://localhost:8501"}


@pytest.mark.parametrize(
    ("address", "headers", "expected"),
    [
        ("127.0.0.1", DIRECT, True),
        ("0.0.0.0", DIRECT, False),
        (None, DIRECT, False),  # Streamlit then listens everywhere.
        ("127.0.0.1", {}, False),
        ("127.0.0.1", {"Origin": "http://localhost:8080"}, False),
        ("127.0.0.1", {"Origin": "https://example.invalid"}, False),
        ("127.0.0.1", DIRECT | {"Forwarded": "for=127.0.0.1"}, False),
        ("127.0.0.1", DIRECT | {"X-Real-Ip": "127.0.0.1"}, False),
    ],
)
def test_only_a_direct_visitor_of_a_loopback_server_is_asked_for_the_secret(
    monkeypatch, address, headers, expected
):
    options = {"server.address": address, "server.port": 8501}
    streamlit = SimpleNamespace(get_option=options.get, context=SimpleNamespace(headers=headers))
    monkeypatch.setattr(owner, "st", streamlit)
    assert owner.may_be_local() == expected
