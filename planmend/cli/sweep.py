"""`planmend sweep`."""

import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from planmend.cli import options
from planmend.cli.output import print_json
from planmend.errors import LimitError

_INTERRUPTED = 130


def sweep(
    experiment: Annotated[
        str, typer.Argument(help="An experiment file, or a named one such as novelgridworlds.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the results. Give it again to resume.")],
    workers: Annotated[
        int | None, typer.Option(min=1, help="Local processes.", show_default="one a core")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler to run on instead.")
    ] = None,
    agents: Annotated[
        list[str] | None, typer.Option("--agent", help="Run this in place of the file's agents.")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option("--seeds", "--seed", help="In place of the file's, as in 0..4,9.")
    ] = None,
    first_seeds: Annotated[
        int | None, typer.Option(min=1, help="Run only so many of each block's seeds.")
    ] = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Run the trials that failed again.")
    ] = False,
    redo: Annotated[
        list[str] | None, typer.Option(help="Run this agent's stored trials again.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run every world, novelty, agent and seed of an experiment, keeping each trial as it ends."""
    resume = f"Finished trials are kept. To resume, run the same command again:\n  {_command()}"
    # A shell starts a background job with Ctrl-C ignored, and a batch system sends SIGTERM.
    stops = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, signal.default_int_handler) for number in stops]
    try:
        from planmend.cli.progress import watching
        from planmend.evaluation.sweep import run_sweep

        with watching() as watcher:
            tally = run_sweep(
                experiment,
                out,
                workers=workers,
                scheduler=scheduler,
                agents=agents or (),
                seeds=seeds,
                first_seeds=first_seeds,
                retry_failed=retry_failed,
                redo=redo or (),
                watcher=watcher,
            )
    except KeyboardInterrupt:
        typer.echo(f"Stopped. {resume}", err=True)
        if as_json:
            print_json({"error": "interrupted", "resume": _command()})
        raise typer.Exit(_INTERRUPTED) from None
    except LimitError as error:
        raise LimitError(f"{error}\n{resume}") from None
    finally:
        for number, handler in zip(stops, handlers, strict=True):
            signal.signal(number, handler)
    if as_json:
        print_json(
            {**vars(tally), "skipped": [s._asdict() for s in tally.skipped], "out": str(out)}
        )
        return
    typer.echo(f"{tally.trials:,} trials are in {out}, {tally.ran:,} of them new.")
    if tally.skipped:
        typer.echo(f"{len(tally.skipped):,} pairs do not apply and were skipped.")
    if tally.failed:
        typer.echo(f"{tally.failed:,} failed: the report says why; --retry-failed runs them again.")
    typer.echo(f"For tables and a page: planmend report {shlex.quote(str(out))}")


def _command() -> str:
    return shlex.join(["planmend", *sys.argv[1:]])
