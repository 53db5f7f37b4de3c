"""What a long puzzle command is doing, and what it keeps if it is stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from planmend.cli.output import print_json

_INTERRUPTED = 130
_LOG_SECONDS = 20


@contextmanager
def showing_status(
    first: str, kept: str, as_json: bool
) -> Iterator[Callable[[str, int, int], None]]:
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
