"""The process that does jobs: one line of JSON in, one line out. `processes` starts it."""

import faulthandler
import json
import os
import pkgutil
import signal
import sys
import threading
import time
from queue import Empty, SimpleQueue
from typing import IO, Any

from numba.core import event

_IDLE_SECONDS = 120
"""On a cluster, nobody else is left to end it when the sweep is killed."""


class _Deadline(event.Listener):  # type: ignore[misc]
    """Ends the process even while it is stuck in native code, and prints where that is.

    Compiling is not counted: it would fail the first trial on a new machine and no other.
    """

    def __init__(self) -> None:
        self._left = self._since = 0.0
        self._depth = 0

    def start(self, seconds: float) -> None:
        self._left, self._since = seconds, time.monotonic()
        faulthandler.dump_traceback_later(max(seconds, 0.01), exit=True, file=2)

    def on_start(self, _: object) -> None:
        if self._depth == 0:
            faulthandler.cancel_dump_traceback_later()
            self._left -= time.monotonic() - self._since
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.start(self._left)


def main() -> None:
    requests, replies = _private_streams()
    sys.path += sys.argv[1:]
    faulthandler.enable(2)
    jobs: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    deadline = _Deadline()
    while True:
        try:
            job = jobs.get(timeout=_IDLE_SECONDS)
        except Empty:
            return _leave()
        function = pkgutil.resolve_name(job["function"])
        deadline.start(job["seconds"])
        with event.install_listener("numba:compiler_lock", deadline):
            answer = function(**job["arguments"])
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), file=replies, flush=True)


def _private_streams() -> tuple[IO[str], IO[str]]:
    """Move the conversation off the standard streams, which an agent may print to or read."""
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _listen(requests: IO[str], jobs: SimpleQueue[dict[str, Any]]) -> None:
    try:
        for line in requests:
            jobs.put(json.loads(line))
    finally:
        _leave()


def _leave() -> None:
    """End at once, with whatever an agent started."""
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    main()
