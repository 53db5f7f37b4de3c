"""The command line. Commands import what they need when they run, so `--help` is instant."""

import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Annotated

import typer

from planmend import __version__
from planmend.cli import (
    dataset,
    execute,
    export,
    generate,
    learn,
    listing,
    plan,
    play,
    profile,
    puzzles,
    record,
    render,
    repair,
    replay,
    report,
    serve,
    sweep,
    train,
    trial,
    validate,
)
from planmend.cli.output import Exit, JsonAwareGroup, reporting_errors

app = typer.Typer(
    cls=JsonAwareGroup,
    help="Agents that plan with PDDL, notice when the world changes, and mend their model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, Callable[..., Exit | None]] = {
    "trial": trial.trial,
    "sweep": sweep.sweep,
    "report": report.report,
    "train": train.train,
    "generate": generate.generate,
    "repair": repair.repair,
    "learn": learn.learn,
    "serve": serve.serve,
    "list": listing.list_everything,
    "export": export.export,
    "plan": plan.plan,
    "validate": validate.validate,
    "execute": execute.execute,
    "render": render.render,
    "play": play.play,
    "record": record.record,
    "replay": replay.replay,
    "dataset": dataset.dataset,
    "profile": profile.profile,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(reporting_errors(_command))
app.add_typer(puzzles.app, name="puzzles")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"planmend {__version__}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """typer declares an option of the program itself through a callback."""


def main() -> None:
    # Users' names may be in any script, and a terminal may not be able to show them.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="planmend")
