"""How every command answers: JSON or text on standard output, errors on standard error."""

import json
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import wraps
from typing import Any

import typer
from typer.core import TyperGroup

from planmend.errors import InputError, LimitError


class Exit(IntEnum):
    DONE = 0
    NEGATIVE = 1
    BAD_INPUT = 2
    LIMIT = 3


INTERRUPTED = 130


@contextmanager
def stopped_by(*numbers: int) -> Iterator[None]:
    """Let these signals act as Ctrl-C does, so that all is put in order on the way out."""
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2))


class JsonAwareGroup(TyperGroup):
    """Answers in JSON also where the arguments are refused before any command runs."""

    def invoke(self, ctx: Any) -> Any:
        wants_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except Exception as error:
            # Only usage errors have this method; their class differs between versions of typer.
            if wants_json and hasattr(error, "format_message"):
                print_json({"error": error.format_message()})
            raise


def reporting_errors(command: Callable[..., Exit | None]) -> Callable[..., None]:
    """Turn a command's result, or its error, into an exit status."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        try:
            status = command(**arguments) or Exit.DONE
        except (InputError, LimitError, MemoryError) as error:
            status = Exit.BAD_INPUT if isinstance(error, InputError) else Exit.LIMIT
            message = "out of memory" if isinstance(error, MemoryError) else str(error)
            typer.echo(f"error: {message}", err=True)
            if arguments.get("as_json"):
                print_json({"error": message})
        raise typer.Exit(status)

    return run
