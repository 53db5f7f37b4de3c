import json
import socket
from math import inf

import numpy as np
import pytest

from planmend import InputError
from planmend.adapters.sockets import Channel, encoded, listen

NAMES = ["Forward", "Select_iron", "Select_iron_axe", "go ", "Öffne", "reset"]


class Packets:
    """A connection that follows a script: bytes arrive, and a number is seconds of silence."""

    def __init__(self, *script):
        self.script, self.timeout, self.now = list(script), None, 0.0

    def settimeout(self, seconds):
        self.timeout = seconds

    def recv(self, size):
        if self.script and not isinstance(self.script[0], bytes):
            if self.timeout is not None and self.timeout < self.script[0]:
                self.script[0] -= self.timeout
                self.now += self.timeout
                raise TimeoutError
            self.now += self.script.pop(0)
        return self.script.pop(0) if self.script else b""


@pytest.fixture
def received(monkeypatch):
    def read(*script):
        """Return each request with the time at which it was taken."""
        packets, taken = Packets(*script), []
        monkeypatch.setattr("planmend.adapters.sockets.monotonic", lambda: packets.now)
        channel = Channel(packets, lambda: NAMES)
        while True:
            try:
                if (line := channel.read()) is None:
                    return taken
                taken.append((line.decode(), packets.now))
            except InputError as error:
                taken.append((str(error), packets.now))

    return read


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([b"Forward", 9, b" Forward ", 9], [("Forward", 0), ("Forward", 9)]),
        ([b"Forward", 9, b"\r", b"\n", b"\n"], [("Forward", 0), ("", 9)]),
        ([b"For", 9, b"ward", 9], [("Forward", 9)]),
        ([b"Select_iron", 0.25, b"_axe", 9], [("Select_iron_axe", 0.25)]),
        ([b"Select_iron", 9], [("Select_iron", 0.5)]),
        ([b"Select_iron ", 9], [("Select_iron", 0)]),
        ([b"reset\nSelect_iron", 1, b"_axe\n"], [("reset", 0), ("Select_iron_axe", 1)]),
        ([b"reset\nForward", 0.01, b"s\n"], [("reset", 0), ("Forwards", 0.01)]),
        ([b"Forward", 1, b"[1]\n", b"Forward", 9], [("Forward", 0), ("[1]", 1), ("Forward", 1)]),
        ([b"Forward", 1, b"\nForward", 0.01, b"s\n"], [("Forward", 0), ("Forwards", 1.01)]),
        ([b"Select", 99], [("Select", 10)]),
        ([b"reset\nFor", 99, b"ward\n"], [("reset", 0), ("Forward", 99)]),
        ([b"Fly", 9], [("Fly", 0.5)]),
        ([b"Select iron", 9], [("Select iron", 0.5)]),
        ([b"go", 99, b" a", 9, b"b\n"], [("go ab", 108)]),
        ([b"1", 9, b"2\n"], [("12", 9)]),
        ([b'{"action":', 9, b'"Forward"}', 9, b"\n"], [('{"action":"Forward"}', 18)]),
        ([b"\xc3", 9, b"\x96ffne", 9], [("Öffne", 9)]),
        ([b"a\r\nb\n[1]"], [("a", 0), ("b", 0), ("[1]", 0)]),
    ],
)
def test_requests_are_told_apart_however_they_are_cut(received, script, expected):
    assert received(*script) == expected


def test_a_line_over_the_limit_is_refused_at_once_and_skipped(received, monkeypatch):
    full, refused = (
        b"x" * 65536,
        "the line is longer than 64 KB; PLANMEND_MAX_LINE_KB raises the limit",
    )
    assert received(full, b"\r", b"\n") == [(full.decode(), 0)]
    assert received(full, b"x\nok\n") == [(refused, 0), ("ok", 0)]
    assert received(full, b"x", 9, full, b"Forward", 9, b"\nok\n") == [(refused, 0), ("ok", 18)]
    monkeypatch.setenv("PLANMEND_MAX_LINE_KB", "65")
    assert received(full, b"x\n") == [(full.decode() + "x", 0)]


def test_a_reply_is_one_line_of_strict_json():
    line = encoded({"a": np.array([1.5, inf]), "b": np.int8(2), "c": "é\n\ud800"})
    assert line.isascii() and line.count(b"\n") == 1
    assert json.loads(line) == {"a": [1.5, None], "b": 2, "c": "é\n\ud800"}


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port} of 127.0.0.1 is in use"):
            listen("127.0.0.1", port)
