"""Gives each client a thread and a world of its own."""

import logging
import socket
import threading
from contextlib import suppress

from planmend.adapters.sockets import LOOPBACK, Channel, encoded, line_limit, listen
from planmend.errors import InputError, LimitError
from planmend.evaluation.serving.requests import read_request, refusal
from planmend.evaluation.serving.worlds import Copy, ServedWorld

DEFAULT_MAX_CLIENTS = 256

_POLL_SECONDS = 0.1


class Server:
    """A client's next request is read only once its last reply has gone out.

    So one that floods, or never reads, is held back by TCP and stalls only its own thread.
    """

    def __init__(
        self,
        world: ServedWorld,
        host: str = LOOPBACK,
        port: int = 0,
        max_clients: int = DEFAULT_MAX_CLIENTS,
    ) -> None:
        line_limit()  # A wrong value is the user's error, and not the first client's.
        self._world, self._max_clients = world, max_clients
        self._listener = listen(host, port)
        self._listener.settimeout(_POLL_SECONDS)
        self.host, self.port = self._listener.getsockname()[:2]
        self._clients: dict[Channel, threading.Thread] = {}
        self._stopped = threading.Event()
        # Copies of an environment share caches, which were not made for threads.
        self._turn = threading.Lock()

    @property
    def client_count(self) -> int:
        return len(self._clients)

    def run(self) -> None:
        """Serve until `stop` or an interruption, and then end every connection."""
        try:
            while not self._stopped.is_set():
                try:
                    self._admit(self._listener.accept()[0])
                except TimeoutError:
                    pass
                except OSError:  # The client has gone already, or no descriptor is free for now.
                    self._stopped.wait(_POLL_SECONDS)
        finally:
            self._listener.close()
            clients = self._clients.copy()
            for channel in clients:
                channel.close()
            for thread in filter(threading.Thread.is_alive, clients.values()):
                thread.join()

    def stop(self) -> None:
        self._stopped.set()

    def _admit(self, connection: socket.socket) -> None:
        channel = Channel(connection, self._world.offer.bare_names)
        complaint = f"the server has {self._max_clients} clients; --max-clients raises the limit"
        if len(self._clients) < self._max_clients:
            thread = threading.Thread(target=self._attend, args=(channel,), daemon=True)
            self._clients[channel] = thread
            with suppress(RuntimeError):
                return thread.start()
            del self._clients[channel]
            complaint = "the server can start no more threads"
        return channel.close(encoded(refusal(complaint)))

    def _attend(self, channel: Channel) -> None:
        world = self._world
        own: Copy | None = None
        try:
            while True:
                try:
                    if (line := channel.read()) is None:
                        return
                    with self._turn:
                        request = read_request(line, world.offer)
                        own = own or world.copy()
                        reply = encoded(world.answer(own, request))
                except (InputError, LimitError) as error:
                    reply = encoded(refusal(error))
                except Exception as error:
                    logging.getLogger(__name__).exception("A request failed")
                    reply = encoded(refusal(f"the server failed with {type(error).__name__}"))
                channel.send(reply)
        finally:
            del self._clients[channel]
            channel.close()
