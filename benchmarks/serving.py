"""`planmend serve` on loopback beside a plain echo server, each in a process of its own.

A client waits for each reply and parses it before it sends again. The rates go by the clock, so
the machine should be idle. Run `make benchmarks`. The exit status is 1 if a target is missed.
"""

import json
import random
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import psutil

import planmend

WORLD = "Pogostick-v1"
ROUNDS, STEPS = 5, 5000
CLIENTS, STEPS_A_CLIENT = 50, 300
TARGET = 5000
ECHO = """
import json, socket
listener = socket.create_server(("127.0.0.1", 0))
print(json.dumps({"port": listener.getsockname()[1]}), flush=True)
while True:
    with listener.accept()[0] as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := connection.recv(65536):
            connection.sendall(data)
"""

Address = tuple[psutil.Process, int]


@contextmanager
def started(*arguments: str) -> Iterator[Address]:
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield psutil.Process(process.pid), json.loads(process.stdout.readline())["port"]
        finally:
            process.terminate()


def connect(port: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), timeout=120)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def rates(server: Address, requests: list[bytes]) -> tuple[float, float]:
    """Return round trips a second by the clock, and by the CPU time of both ends together."""
    process, port = server
    with connect(port) as connection, connection.makefile("rb") as replies:
        clock, cpu = time.perf_counter(), time.process_time() + sum(process.cpu_times()[:2])
        for request in requests:
            connection.sendall(request)
            reply = json.loads(replies.readline())
            assert "error" not in reply
            if reply.get("done"):
                connection.sendall(b"reset\n")
                replies.readline()
        clock = time.perf_counter() - clock
        cpu = time.process_time() + sum(process.cpu_times()[:2]) - cpu
    return len(requests) / clock, len(requests) / cpu


def script(env: Any, seed: int) -> list[tuple[bytes, Any]]:
    """Return one client's requests, each with what a local environment says to it."""

    def expected(observation: Any, *rest: Any) -> Any:
        return json.loads(json.dumps([observation, *rest], default=lambda array: array.tolist()))

    observation, info = env.reset(seed=seed)
    reset = json.dumps({"request": "reset", "seed": seed}).encode() + b"\n"
    lines, draw = [(reset, expected(observation, 0, False, info))], random.Random(seed)
    for _ in range(STEPS_A_CLIENT):
        action = draw.randrange(draw.choice([4, len(env.action_names)]))
        observation, reward, terminated, truncated, info = env.step(action)
        # Every other client is the original's, which ends no line.
        request = env.action_names[action].encode() + b"\n" * (seed % 2)
        lines.append((request, expected(observation, reward, terminated or truncated, info)))
    return lines


def crowd(port: int, env: Any) -> tuple[int, int, float]:
    """Return the replies that were due, the right ones, and their rate."""
    scripts = [script(env, seed) for seed in range(CLIENTS)]
    all_connected = threading.Barrier(CLIENTS)

    def play(lines: list[tuple[bytes, Any]]) -> int:
        right = 0
        with connect(port) as connection, connection.makefile("rb") as replies:
            all_connected.wait()
            for request, expected in lines:
                connection.sendall(request)
                reply = json.loads(replies.readline())
                right += [reply[k] for k in ("observation", "reward", "done", "info")] == expected
            connection.shutdown(socket.SHUT_WR)
            return right - len(replies.readlines())

    clock = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        right = sum(pool.map(play, scripts))
    due = sum(map(len, scripts))
    return due, right, due / (time.perf_counter() - clock)


@contextmanager
def flooded(port: int) -> Iterator[None]:
    """Keep a client that sends without end and reads no reply."""

    def flood() -> None:
        with suppress(OSError):
            while True:
                connection.sendall(b"Left\n" * 10_000)

    with connect(port) as connection:
        (thread := threading.Thread(target=flood)).start()
        yield
        connection.shutdown(socket.SHUT_RDWR)
        thread.join()


def main() -> int:
    env = planmend.make(WORLD)
    names = random.Random(0).choices(env.action_names, k=STEPS)
    lines = [json.dumps({"action": name}).encode() + b"\n" for name in names]
    serving = started("-m", "planmend", "serve", WORLD, "--port", "0", "--json")
    with serving as ours, started("-c", ECHO) as echo:
        runs = {
            "Echo server": (echo, lines),
            "`serve`, JSON lines": (ours, lines),
            "`serve`, bare names": (ours, [name.encode() for name in names]),
        }
        # Interleaved, so that a busy spell slows all alike.
        rounds = [[rates(*run) for run in runs.values()] for _ in range(ROUNDS)]
        medians = [
            [statistics.median(figures) for figures in zip(*own, strict=True)]
            for own in zip(*rounds, strict=True)
        ]
        before = ours[0].memory_info().rss
        with flooded(ours[1]):
            beside_flood, _ = rates(ours, lines)
            growth = (ours[0].memory_info().rss - before) / 2**20
        due, right, crowd_rate = crowd(ours[1], env)
    print("| One client | Steps a second | Share of the echo's | By CPU time | Target |")
    print("|---|---|---|---|---|")
    for name, (clock, cpu) in zip(runs, medians, strict=True):
        target = f"{TARGET:,}" if "serve`" in name else ""
        print(f"| {name} | {clock:,.0f} | {clock / medians[0][0]:.2f} | {cpu:,.0f} | {target} |")
    print(f"\nBeside a flood: {beside_flood:,.0f} steps a second; the server grew {growth:.1f} MB.")
    print(f"{CLIENTS} clients: {right:,} of {due:,} replies right, {crowd_rate:,.0f} a second.")
    return int(right != due or any(clock < TARGET for clock, _ in medians[1:]))


if __name__ == "__main__":
    sys.exit(main())
