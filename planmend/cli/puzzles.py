"""`planmend puzzles`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from planmend.cli import options
from planmend.cli.output import Exit, JsonAwareGroup, print_json, reporting_errors
from planmend.errors import InputError
from planmend.files import write_files

if TYPE_CHECKING:
    from planmend.envs.puzzles.puzzle import Puzzle
    from planmend.evaluation.puzzles.results import Results
    from planmend.rigid.scene import Floats

_INTERRUPTED = 130
_LOG_SECONDS = 20
_TASKS_HELP = "An id, a template, a tier such as built-in or phyre-b, or a .json file."
_AGENT_HELP = "rand, oorand, mem, mem-o, dqn, dqn-o, repair, planner, oracle or file.py:Class."

Workers = Annotated[int | None, typer.Option(min=1, help="Threads.", show_default="one a core")]
Actions = Annotated[int, typer.Option(min=1, help="How many of the fixed list are simulated.")]
ListSeed = Annotated[int, typer.Option(min=0, help="Fixes the list of actions and the agents.")]

app = typer.Typer(
    cls=JsonAwareGroup,
    help="Import the physical puzzles, look at them, and score agents on them.",
    no_args_is_help=True,
)


def import_tasks(
    wheel: Annotated[
        Path | None, typer.Argument(help="The phyre 0.2.2 wheel. Without it, pip fetches it.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Even if they are imported.")] = False,
    as_json: options.Json = False,
) -> None:
    """Convert the 6,200 tasks of PHYRE and OGRE into your cache."""
    from planmend.envs.puzzles import phyre

    with _progress("Importing the tasks", "The cache is as it was", as_json):
        index, is_new = phyre.import_tasks(wheel, again)
    path, marked = phyre.archive_path(), index.solve_themselves
    if as_json:
        counts = {"tasks": len(index.tasks), "solve_themselves": marked}
        print_json({"file": str(path), "converted": is_new, **counts})
        return
    typer.echo(f"{len(index.tasks):,} tasks are {'now' if is_new else 'already'} in {path}.")
    typer.echo(f"{len(marked)} of them solve themselves here with no ball; --json lists them.")
    typer.echo(phyre.NOTICE, nl=False)


def list_tasks(
    tasks: Annotated[str | None, typer.Argument(help=_TASKS_HELP)] = None,
    as_json: options.Json = False,
) -> None:
    """Show the tiers and the built-in templates, or the tasks that a name stands for."""
    from planmend.envs.puzzles.catalogue import BUILT_IN, TIERS, find_puzzles
    from planmend.envs.puzzles.phyre import archive_path

    if tasks is not None:
        _list_puzzles(find_puzzles(tasks), as_json)
        return
    is_imported = archive_path().exists()
    about = {name: template.__doc__ for name, template in BUILT_IN.items()}
    if as_json:
        print_json({"tiers": TIERS, "templates": about, "imported": is_imported})
        return
    for tier, names in TIERS.items():
        if names[0] in about:
            typer.echo("\n".join([tier, *(f"  {name:<11} {about[name]}" for name in names)]))
        else:
            hint = "" if is_imported else " (needs `planmend puzzles import`)"
            typer.echo(f"{tier:<13} templates {names[0]} to {names[-1]}{hint}")


def _list_puzzles(puzzles: "list[Puzzle]", as_json: bool) -> None:
    if as_json:
        keys = ("id", "balls", "about", "solves_itself")
        print_json({"tasks": [{key: getattr(each, key) for key in keys} for each in puzzles]})
        return
    for template, group in groupby(puzzles, lambda puzzle: puzzle.template):
        own = list(group)
        numbers = (each.id.partition(":")[2] + "*" * each.solves_itself for each in own)
        typer.echo(f"{template}: {own[0].about}\n  {' '.join(numbers)}")
    if any(puzzle.solves_itself for puzzle in puzzles):
        typer.echo("* solves itself with no ball")


def show(
    task: Annotated[str, typer.Argument(help="An id such as pour:003; of several, the first.")],
    action: Annotated[
        str | None, typer.Option(help="x,y,radius from 0 to 1 for each ball, as in 0.3,0.8,0.5.")
    ] = None,
    solve: Annotated[bool, typer.Option("--solve", help="Search for an action.")] = False,
    novelties: options.Novelties = None,
    out: Annotated[Path | None, typer.Option(help="A .png of the paths, or a .gif.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the search.")] = 0,
    as_json: options.Json = False,
) -> Exit:
    """Run one attempt, or the scene with no ball, and tell or draw what happens."""
    import numpy as np

    from planmend.envs.grid.pictures import encode_png
    from planmend.envs.puzzles.catalogue import find_puzzles
    from planmend.envs.puzzles.novelties import physics_with
    from planmend.envs.puzzles.pictures import animate, draw
    from planmend.rigid.actions import balls_of
    from planmend.rigid.simulator import NO_BALLS, Simulator

    if out and out.suffix.lower() not in (".png", ".gif"):
        raise InputError(f"--out {out}: the name must end in .png or .gif")
    if solve and action is not None:
        raise InputError("give --action or --solve, not both")
    puzzle, physics = find_puzzles(task)[0], physics_with(novelties or [])
    chosen = None if action is None else _read_action(action, puzzle)
    if solve:
        from planmend.agents.puzzles.search import Search

        search = Search(puzzle.scene, puzzle.balls, physics, np.random.default_rng(seed))
        chosen = search.choose(budget=10_000, variants=[])
    simulator = Simulator(puzzle.scene, physics)
    balls = NO_BALLS if chosen is None else balls_of(chosen[None])[0]
    rollout, names = simulator.rollout(balls), puzzle.scene.with_balls(balls.tolist()).names
    if out:
        is_gif, still = out.suffix.lower() == ".gif", draw(rollout, puzzle.id, rollout.verdict)
        picture = animate(rollout, puzzle.id) if is_gif else encode_png(np.array(still))
        write_files(out.parent, {out.name: picture})
    answer: dict[str, Any] = {
        "task": puzzle.id,
        "action": None if chosen is None else chosen.round(6).tolist(),
        "outcome": "solved" if rollout.solved else "not_solved",
        "stable": simulator.is_stable(balls) if rollout.solved and len(balls) else None,
        "steps": rollout.steps,
        "contacts": [[c.step, names[c.first], names[c.second], c.began] for c in rollout.contacts],
        "file": out and str(out),
    }
    if as_json:
        print_json(answer)
    else:
        added = "--action " + ",".join(map(str, answer["action"])) if len(balls) else "no ball"
        grade = {True: ", stable", False: ", unstable", None: ""}[answer["stable"]]
        typer.echo(f"{puzzle.id}: {puzzle.about}\nWith {added}: {rollout.verdict}{grade}")
        typer.echo(f"Wrote {out}" if out else "--out FILE.png or FILE.gif draws it.")
    return Exit.NEGATIVE if solve and not rollout.solved else Exit.DONE


def _read_action(text: str, puzzle: "Puzzle") -> "Floats":
    import numpy as np

    from planmend.rigid.actions import are_valid, in_bounds

    try:
        action = np.array(text.strip("[]() ").replace(",", " ").split(), float)
    except ValueError:
        action = np.empty(0)
    if len(action) != 3 * puzzle.balls or not ((action >= 0) & (action <= 1)).all():
        raise InputError(
            f"--action {text}: {puzzle.id} takes {3 * puzzle.balls} numbers from 0 to 1"
        )
    if not are_valid(puzzle.scene, action[None])[0]:
        other = "a body" if in_bounds(action[None])[0] else "a wall or another ball"
        raise InputError(f"--action {text}: is invalid, since a ball would overlap {other}")
    return action


def cache(
    tasks: Annotated[list[str], typer.Argument(help=_TASKS_HELP)],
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
        _progress("Reading the cache", "Finished tasks are kept", as_json) as report,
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
    tasks: Annotated[str, typer.Option(help=_TASKS_HELP)] = "phyre-b",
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
    from planmend.evaluation.sweep.seeds import read_seeds

    try:
        numbers = None if folds is None else read_seeds(folds)
    except ValueError as error:
        raise InputError(f"--folds: {str(error).replace('a seed', 'a fold')}") from None
    kept = f"Simulated outcomes{' and finished folds' * bool(out)} are kept; run it again to resume"
    with _progress("Reading the tasks", kept, as_json) as report, redirect_stdout(sys.stderr):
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
    present(results, out, as_json)


def present(results: "Results", out: Path | None, as_json: bool) -> None:
    from planmend.evaluation.puzzles.presenting import tables, write_report

    files = write_report(results, out) if out else []
    if as_json:
        print_json(results.to_json() | {"files": [str(path) for path in files]})
        return
    typer.echo(tables(results), nl=False)
    if files:
        typer.echo(f"In {out}: {', '.join(path.name for path in files)}")


@contextmanager
def _progress(first: str, kept: str, as_json: bool) -> Iterator[Callable[[str, int, int], None]]:
    """Show a status on standard error, or in a log a line now and then."""
    from rich.console import Console
    from rich.text import Text

    console, logged = Console(stderr=True), time.monotonic()

    def report(doing: str, done: int, total: int) -> None:
        nonlocal logged
        status.update(Text(line := f"{doing}: {done:,} of {total:,} tasks"))
        if not console.is_terminal and time.monotonic() > logged + _LOG_SECONDS:
            logged = time.monotonic()
            typer.echo(line, err=True)

    try:
        with console.status(first) as status:
            yield report
    except KeyboardInterrupt:
        typer.echo(f"Stopped. {kept}.", err=True)
        if as_json:
            print_json({"error": "interrupted"})
        raise typer.Exit(_INTERRUPTED) from None


_COMMANDS: dict[str, Callable[..., Exit | None]] = {
    "import": import_tasks,
    "list": list_tasks,
    "show": show,
    "cache": cache,
    "eval": evaluate,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(reporting_errors(_command))
