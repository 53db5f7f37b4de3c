import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from planmend.cli import app
from planmend.evaluation.serving.server import Server
from tests.evaluation.serving.clients import Client


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_port_0_is_printed_and_a_signal_ends_the_server_and_its_connections(number, monkeypatch):
    visits, run, handler = [], Server.run, signal.getsignal(number)

    def visit(port):
        with Client(port) as client:
            try:
                assert client.raw(b"Up").keys() >= {"observation", "reward", "done"}
            finally:
                signal.raise_signal(number)
            assert client.replies.readline() == b""
        return port

    def run_with_a_visitor(server):
        visits.append(pool.submit(visit, server.port))
        run(server)

    monkeypatch.setattr(Server, "run", run_with_a_visitor)
    with ThreadPoolExecutor(1) as pool:
        result = CliRunner().invoke(app, "serve TinyMaze --port 0 --json")
    address = {"world": "TinyMaze", "host": "127.0.0.1", "port": visits[0].result()}
    assert (result.exit_code, json.loads(result.output)) == (0, address)
    assert signal.getsignal(number) == handler


def test_a_port_in_use_is_bad_input():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        result = CliRunner().invoke(app, f"serve TinyMaze --json --port {ours.getsockname()[1]}")
    assert result.exit_code == 2 and "is in use" in json.loads(result.stdout)["error"]
