"""`planmend puzzles`."""

from collections.abc import Callable

import typer

from planmend.cli.output import Exit, JsonAwareGroup, reporting_errors
from planmend.cli.puzzles.attempt import show
from planmend.cli.puzzles.scoring import cache, evaluate, present
from planmend.cli.puzzles.tasks import import_tasks, list_tasks

__all__ = ["app", "evaluate", "present"]

app = typer.Typer(
    cls=JsonAwareGroup,
    help="Import the physical puzzles, look at them, and score agents on them.",
    no_args_is_help=True,
)
_COMMANDS: dict[str, Callable[..., Exit | None]] = {
    "import": import_tasks,
    "list": list_tasks,
    "show": show,
    "cache": cache,
    "eval": evaluate,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(reporting_errors(_command))
