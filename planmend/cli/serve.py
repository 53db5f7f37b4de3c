"""`planmend serve`."""

import json
import signal
from contextlib import suppress
from typing import Annotated

import typer

from planmend.cli import options
from planmend.cli.output import stopped_by


def serve(
    world: Annotated[str, typer.Argument(help="A world's name or file, or a PDDL domain.")],
    novelties: options.Novelties = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 9000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Whoever can reach it may connect.")
    ] = "127.0.0.1",
    problems: options.Problems = None,
    max_clients: Annotated[int, typer.Option(min=1, help="Connections at one time.")] = 256,
    size: options.Size = None,
    settings: options.Options = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Give each client over TCP a world of its own, for agents in any language."""
    from planmend.adapters.sockets import bound_socket
    from planmend.evaluation.serving.server import Server
    from planmend.evaluation.serving.worlds import ServedWorld
    from planmend.evaluation.staging import Stage

    # A world may take a while to compile, so a port that is in use is reported first.
    bound_socket(host, port).close()
    given = {"size": size, **options.read_options(settings)}
    given |= {"problems": problems} if problems else {}
    served = ServedWorld(Stage.of(world, novelties, seed, given))
    server = Server(served, host, port, max_clients)
    # A shell starts a background job with Ctrl-C's signal ignored.
    with suppress(KeyboardInterrupt), stopped_by(signal.SIGINT, signal.SIGTERM):
        if as_json:
            typer.echo(json.dumps({"world": world, "host": server.host, "port": server.port}))
        else:
            typer.echo(f"Serving {world} on {server.host}:{server.port} (Ctrl-C stops)")
        server.run()
