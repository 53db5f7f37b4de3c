"""`planmend sweep`."""

import os
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from planmend.cli import options, puzzles, train
from planmend.cli.output import INTERRUPTED, print_json, stopped_by
from planmend.errors import InputError, LimitError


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
        list[str] | None, typer.Option(help="Delete this agent's stored trials, and run it again.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run every world, novelty, agent and seed of an experiment, keeping each trial as it ends."""
    if experiment == "ogre":
        # Its unit is a fold of puzzles and not a trial, so the seeds stand for folds.
        if scheduler or retry_failed or redo:
            raise InputError("ogre runs locally and has no trials; see `puzzles eval --help`")
        folds = seeds or (f"0..{first_seeds - 1}" if first_seeds else None)
        puzzles.evaluate(experiment, agents, folds, out=out, workers=workers, as_json=as_json)
        return
    from planmend.evaluation.training.plan import training_file

    if training_file(experiment):
        if scheduler or retry_failed or redo or agents or (workers or 1) > 1:
            raise InputError(f"{experiment} trains policies in one process; see `train --help`")
        own = seeds or (f"0..{first_seeds - 1}" if first_seeds else None)
        train.run(experiment, out, as_json, seed=own)
        return
    watcher = None
    try:
        # A shell starts a background job with Ctrl-C ignored, and a batch system sends SIGTERM.
        with stopped_by(signal.SIGINT, signal.SIGTERM):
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
    except (KeyboardInterrupt, LimitError) as error:
        command = _command(bool(watcher and watcher.has_begun))
        resume = f"Finished trials are kept. To resume, run:\n  {command}"
        if isinstance(error, LimitError):
            raise LimitError(f"{error}\n{resume}") from None
        typer.echo(f"Stopped. {resume}", err=True)
        if as_json:
            print_json({"error": "interrupted", "resume": command})
        # All is closed, and an orderly exit with Dask loaded would take a second more.
        os._exit(INTERRUPTED)
    if as_json:
        print_json(
            {**vars(tally), "skipped": [s._asdict() for s in tally.skipped], "out": str(out)}
        )
        return
    typer.echo(f"Trials in {out}: {tally.trials:,} ({tally.ran:,} new)")
    if tally.skipped:
        typer.echo(f"Skipped, as they do not apply: {len(tally.skipped):,}")
    if tally.failed:
        typer.echo(f"Failed: {tally.failed:,} (the report says why; --retry-failed tries again)")
    typer.echo(f"For tables and a page: planmend report {shlex.quote(str(out))}")


def _command(has_begun: bool) -> str:
    """Once the sweep has begun, `--redo` would throw its new trials away too."""
    words = sys.argv[1:]
    if has_begun:
        pairs = zip(["", *words], words, strict=False)
        words = [w for last, w in pairs if last != "--redo" and w.split("=")[0] != "--redo"]
    return shlex.join(["planmend", *words])
