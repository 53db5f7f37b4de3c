"""`planmend puzzles cache` and `eval`."""

import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planmend.cli import options
from planmend.cli.output import print_json
from planmend.cli.puzzles.status import showing_status
from planmend.cli.puzzles.tasks import TASKS_HELP
from planmend.errors import InputError

if TYPE_CHECKING:
    from planmend.evaluation.puzzles.results import Results

_AGENT_HELP = "rand, oorand, mem, mem-o, dqn, dqn-o, repair, planner, oracle or file.py:Class."

Workers = Annotated[int | None, typer.Option(min=1, help="Threads.", show_default="one a core")]
Actions = Annotated[int, typer.Option(min=1, help="How many of the fixed list are simulated.")]
ListSeed = Annotated[int, typer.Option(min=0, help="Fixes the list of actions and the agents.")]


def cache(
    tasks: Annotated[list[str], typer.Argument(help=TASKS_HELP)],
    actions: Actions = 1000,
    novelties: options.Novelties = None,
    workers: Workers = None,
    seed: ListSeed = 0,
    as_json: options.Json = False,
) -> None:
    """Simulate the fixed list of actions ahead of time. `eval` does so itself where it must."""
    from planmend.envs.puzzles.catalogue import balls_in, find_puzzles
    from planmend.envs.puzzles.novelties import physics_with
    from planmend.evaluation.puzzles.outcomes import OutcomeCache
    from planmend.rigid.simulator import INVALID, SOLVED

    puzzles, physics = find_puzzles(tasks), physics_with(novelties or [])
    with (
        showing_status("Reading the cache", "Finished tasks are kept", as_json) as report,
        closing(OutcomeCache(balls_in(puzzles), seed, physics)) as kept,
    ):
        table = kept.table(puzzles, actions, workers, lambda *done: report("Simulating", *done))
    valid, solved = int((table != INVALID).sum()), int((table == SOLVED).sum())
    if as_json:
        counts = {"valid": valid, "solved": solved, "simulated": kept.simulated}
        print_json({"file": str(kept.path), "tasks": len(puzzles), "actions": actions, **counts})
    else:
        typer.echo(f"{valid:,} outcomes, {kept.simulated:,} of them new, are in {kept.path}.")
        typer.echo(f"{solved / max(valid, 1):.2%} of the valid actions solve their task.")


def evaluate(
    what: Annotated[
        str, typer.Argument(help="ogre, within-template, within-dataset or cross-dataset.")
    ] = "ogre",
    agents: Annotated[list[str] | None, typer.Option("--agent", help=_AGENT_HELP)] = None,
    folds: Annotated[
        str | None, typer.Option("--folds", "--fold", help="As in 0..2,5.", show_default="0..9")
    ] = None,
    tasks: Annotated[str, typer.Option(help=TASKS_HELP)] = "phyre-b",
    targets: Annotated[str, typer.Option(help="What cross-dataset tests on.")] = "virtual-tools",
    sample: Annotated[
        int | None, typer.Option(min=1, help="Test on only so many tasks of each fold.")
    ] = None,
    dev: Annotated[bool, typer.Option("--dev", help="Test on the dev tasks, for tuning.")] = False,
    skip_self_solving: Annotated[
        bool, typer.Option("--skip-self-solving", help="Leave out tasks that need no ball.")
    ] = False,
    novelties: options.Novelties = None,
    actions: Actions = 1000,
    network: Annotated[str, typer.Option(help="dqn's: small, or paper.")] = "small",
    updates: Annotated[int | None, typer.Option(min=1, help="dqn's training steps.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for tables and plots. Give it again to resume.")
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Run stored folds again.")] = False,
    workers: Workers = None,
    seed: ListSeed = 0,
    as_json: options.Json = False,
) -> None:
    """Score agents by AUCCESS on the folds of PHYRE and OGRE, or on your own puzzles."""
    from planmend.evaluation.puzzles import running
    from planmend.evaluation.puzzles.results import Results
    from planmend.evaluation.sweep.seeds import read_seeds

    try:
        numbers = None if folds is None else read_seeds(folds)
    except ValueError as error:
        raise InputError(f"--folds: {str(error).replace('a seed', 'a fold')}") from None
    kept = f"Simulated outcomes{' and finished folds' * bool(out)} are kept; run it again to resume"
    with showing_status("Reading the tasks", kept, as_json) as report, redirect_stdout(sys.stderr):
        results = running.evaluate(
            what,
            agents or (),
            folds=numbers,
            tasks=tasks,
            targets=targets,
            sample=sample,
            dev=dev,
            skip_self_solving=skip_self_solving,
            novelties=novelties,
            actions=actions,
            network=network,
            updates=updates,
            seed=seed,
            workers=workers,
            out=out,
            redo=redo,
            on_progress=report,
        )
    present(results, out, as_json, Results.read(out.expanduser()) if out else None)


def present(
    results: "Results", out: Path | None, as_json: bool, stored: "Results | None" = None
) -> None:
    """The files tell all that is `stored`, so that a run of one agent drops no other from them."""
    from planmend.evaluation.puzzles.presenting import tables, write_report

    files = write_report(stored or results, out.expanduser()) if out else []
    if as_json:
        print_json(results.to_json() | {"files": [str(path) for path in files]})
        return
    typer.echo(tables(results), nl=False)
    if files:
        typer.echo(f"In {out}: {', '.join(path.name for path in files)}")
