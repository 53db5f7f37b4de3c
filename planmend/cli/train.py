"""`planmend train`."""

import shlex
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from planmend.cli import options
from planmend.cli.output import INTERRUPTED, print_json, stopped_by
from planmend.errors import InputError


def _text(about: str, *flags: str, default: str | bool = False) -> Any:
    return typer.Option(*flags, help=about, show_default=default)


def train(
    world: Annotated[
        str, typer.Argument(help="A world, a PDDL domain, or a training experiment's name or file.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the results. Give it again to resume.")],
    novelties: options.Novelties = None,
    steps: Annotated[str | None, _text("Before the novelty, as in 500k.", default="1M")] = None,
    after: Annotated[str | None, _text("Steps of each later stage.", default="--steps")] = None,
    one_by_one: Annotated[
        bool, typer.Option("--one-by-one", help="Stack the novelties, one in each stage.")
    ] = False,
    then: Annotated[list[str] | None, _text("A world to go on in. Repeat it.")] = None,
    chain: Annotated[
        bool, typer.Option("--chain", help="Start each --then where the task before it ended.")
    ] = False,
    tests: Annotated[
        list[str] | None, _text("A world to evaluate on too, but not to train on.", "--test")
    ] = None,
    algorithm: Annotated[
        str | None, _text("ppo, maskable-ppo, a2c, dqn or sac.", default="ppo")
    ] = None,
    actions: Annotated[str | None, _text("Only these, as in Forward,Left,Break.")] = None,
    mask: Annotated[
        str | None, _text("For maskable-ppo: prior or offered.", default="prior")
    ] = None,
    operators: Annotated[
        bool, typer.Option("--operators", help="Act by the abstract operators, as options.")
    ] = False,
    shape: Annotated[
        bool, typer.Option("--shape", help="In training, also reward progress along a plan.")
    ] = False,
    layers: Annotated[str | None, _text("The hidden layers' widths.", default="64,64")] = None,
    hyperparameters: Annotated[
        list[str] | None, _text("KEY=VALUE for the algorithm, as in gamma=0.995.", "--set")
    ] = None,
    num_envs: Annotated[int | None, _text("Worlds that step together.")] = None,
    evaluate_every: Annotated[
        str | None, _text("Steps between evaluations.", default="a twentieth of a stage")
    ] = None,
    episodes: Annotated[int | None, _text("Episodes of an evaluation.")] = None,
    keep_checkpoints: Annotated[
        bool, typer.Option("--keep-checkpoints", help="Keep the policy of every evaluation.")
    ] = False,
    threads: Annotated[int, typer.Option(min=1, max=1024, help="For torch.")] = 1,
    problems: Annotated[
        list[str] | None, _text("A PDDL problem, or a folder of them. Repeat it.", "--problem")
    ] = None,
    size: options.Size = None,
    settings: options.Options = None,
    seeds: Annotated[
        str | None, _text("One, or several as in 0..2.", "--seed", "--seeds", default="0")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Train a policy with Stable-Baselines3, before and after the rules change."""
    if chain and not then:
        raise InputError("--chain needs a task to go on to; name it with --then")
    stacks = [[novelty] for novelty in novelties or ()] if one_by_one else [novelties]
    stages: list[dict[str, Any]] = [{"world": name, "chain": chain} for name in then or ()]
    stages += [{"novelties": stack} for stack in stacks if stack]
    named = {"size": size, "problems": problems or None}
    world_options = options.read_options(settings)
    world_options |= {key: value for key, value in named.items() if value is not None}
    run(
        world,
        out,
        as_json,
        steps=steps,
        after=after,
        stages=stages,
        tests=tests or (),
        seed=seeds,
        keep_checkpoints=keep_checkpoints,
        threads=threads,
        algorithm=algorithm and algorithm.lower(),
        actions=None if actions is None else _words(actions),
        mask=mask,
        operators=operators or None,
        shape=shape or None,
        layers=None if layers is None else [int(w) if w.isdecimal() else w for w in _words(layers)],
        hyperparameters=_hyperparameters(hyperparameters or []),
        num_envs=num_envs,
        evaluate_every=evaluate_every,
        episodes=episodes,
        options=world_options,
    )


def _hyperparameters(settings: list[str]) -> dict[str, Any]:
    for setting in (setting for setting in settings if "=" not in setting.strip()[1:]):
        raise InputError(f"--set {setting}: write KEY=VALUE, as in gamma=0.995")
    return options.read_options(settings)


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def run(world: str, out: Path, as_json: bool, **arguments: Any) -> None:
    try:
        with stopped_by(signal.SIGINT, signal.SIGTERM):
            from planmend.evaluation.training.training import train as run_training

            results = run_training(world, out=out, progress=True, **arguments)
    except KeyboardInterrupt:
        command = shlex.join(["planmend", *sys.argv[1:]])
        typer.echo(f"Stopped. What was learnt is kept. To resume, run:\n  {command}", err=True)
        if as_json:
            print_json({"error": "interrupted", "resume": command})
        raise typer.Exit(INTERRUPTED) from None
    present(results, out, as_json)


def present(results: Mapping[str, Any], out: Path, as_json: bool) -> None:
    if as_json:
        print_json({**results, "out": str(out)})
    else:
        _tell(results, out)


def _tell(results: Mapping[str, Any], out: Path) -> None:
    from rich.console import Console
    from rich.table import Table

    def share(figures: list[float]) -> str:
        return " ± ".join(f"{100 * figure:.1f}" for figure in figures)

    shown = 1 + (len(results["seeds"]) > 1)
    published = ["Published"] * any(stage["published"] for stage in results["stages"])
    table = Table("Stage", "Solved, %", *published, "Steps to 80%", "CPU s", "In worlds", box=None)
    for stage in results["stages"]:
        runs = stage["runs"]
        seconds = sum(run["seconds"] for run in runs)
        reached = (run["steps_to_recover"] for run in runs)
        table.add_row(
            stage["name"],
            share(stage["success"][:shown]),
            *[share(stage["published"] or [])] * len(published),
            ", ".join("never" if steps is None else f"{steps / 1000:g}k" for steps in reached),
            f"{seconds / len(runs):.0f}",
            f"{sum(run['environment_seconds'] for run in runs) / seconds:.1%}",
        )
        for name, success in stage["tests"].items():
            table.add_row(f"  on {name}", share(success[:shown]))
    Console(markup=False, highlight=False).print(table)
    typer.echo(f"Learning curves: {out / 'curve.png'}")
    typer.echo(f"The last stage's policy: {out / results['policy']}")
