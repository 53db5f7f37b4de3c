import json
import signal
import socket
import subprocess
import sys

from typer.testing import CliRunner

from planmend.cli import app
from tests.evaluation.serving.clients import PATIENCE, Client


def test_port_0_is_printed_and_ctrl_c_ends_the_server_and_its_connections():
    command = [sys.executable, "-m", "planmend", "serve", "TinyMaze", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline())
            assert address["host"] == "127.0.0.1"
            with Client(address["port"]) as client:
                assert client.raw(b"Up").keys() >= {"observation", "reward", "done"}
                server.send_signal(signal.SIGINT)
                assert client.replies.readline() == b""
            assert (*server.communicate(timeout=PATIENCE), server.returncode) == (b"", b"", 0)
        finally:
            server.kill()


def test_a_port_in_use_is_bad_input():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        result = CliRunner().invoke(app, f"serve TinyMaze --json --port {ours.getsockname()[1]}")
    assert result.exit_code == 2 and "is in use" in json.loads(result.stdout)["error"]
