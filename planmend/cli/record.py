"""`planmend record`."""

import signal
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from planmend.cli import options
from planmend.cli.output import INTERRUPTED, Exit, print_json, stopped_by

_AGENT_HELP = "Any that trial takes."


def record(
    world: Annotated[str, typer.Argument(help="A world's name or file, or a PDDL domain.")],
    out: Annotated[
        Path, typer.Option(help="The trace; .gz compresses it. Give it again to resume.")
    ],
    episodes: Annotated[int, typer.Option(min=1, help="How many the trace is to have.")] = 100,
    agent: Annotated[
        str | None, typer.Option(help=_AGENT_HELP, show_default="planner; oracle with a novelty")
    ] = None,
    novelties: options.Novelties = None,
    problems: options.Problems = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes.", show_default="up to one a core")
    ] = None,
    size: options.Size = None,
    settings: options.Options = None,
    timeout: options.Timeout = 60.0,
    call_limit: options.CallLimit = 60.0,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> Exit:
    """Let an agent play many episodes, and write them to a trace as demonstrations."""
    from rich.console import Console

    from planmend.detectors.offline.findings import counted
    from planmend.evaluation.recording.demonstrating import Order, demonstrate

    named = {"size": size, "problems": problems or None}
    own = options.read_options(settings) | {k: v for k, v in named.items() if v is not None}
    agent = agent or ("oracle" if novelties or "true_domain" in own else "planner")
    order = Order(world, novelties or [], own, agent, episodes, seed, timeout, call_limit)
    waiting = Console(stderr=True).status("Starting; the first run compiles the simulator")
    try:
        with stopped_by(signal.SIGINT, signal.SIGTERM), waiting, redirect_stdout(sys.stderr):
            delivery = demonstrate(
                order,
                out,
                workers,
                lambda t: waiting.update(f"{t.episodes:,}/{episodes:,} episodes"),
            )
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished episodes are kept; the same command resumes.", err=True)
        if as_json:
            print_json({"error": "interrupted", "out": str(out)})
        raise typer.Exit(INTERRUPTED) from None
    tally, new = delivery.tally, delivery.tally.episodes - delivery.kept
    if as_json:
        about = {"agent": agent, "failure": delivery.failure, "out": str(out)}
        print_json({**asdict(tally), "new": new, **about})
    else:
        told = f"{counted(tally.episodes, 'episode')} of {agent} ({new:,} new)"
        typer.echo(f"{out}: {told}, {tally.solved:,} solved, {counted(tally.steps, 'step')}")
        if delivery.failure:
            typer.echo(f"The agent failed: {delivery.failure}", err=True)
    return Exit.NEGATIVE if delivery.failure else Exit.DONE
