"""`planmend report`."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planmend.cli import options, puzzles, train
from planmend.evaluation.plain_text import plain_text

if TYPE_CHECKING:
    from planmend.evaluation.report.building import Report

_MOST_ROWS = 40
_MOST_CAUSES = 5
_FORMAT_HELP = "Write only html, csv, json, markdown, latex or pdf, or none. Repeat it for several."
_REPLAY_HELP = "Trials for the page to replay: any of WORLD,NOVELTY,AGENT,SEED. Repeat it for more."


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Nearly all that a report makes is kept, and searching it takes a tenth of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def report(
    folder: Annotated[Path, typer.Argument(help="A sweep's folder. The sweep may still run.")],
    out: Annotated[
        Path | None, typer.Option(help="A folder for the files.", show_default="the sweep's")
    ] = None,
    formats: Annotated[list[str] | None, typer.Option("--format", help=_FORMAT_HELP)] = None,
    metrics: Annotated[
        list[str] | None, typer.Option("--metric", help="Tabulate this by world and novelty.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Print every cell, also of a long table.")
    ] = False,
    replay: Annotated[list[str] | None, typer.Option(help=_REPLAY_HELP)] = None,
    replays: Annotated[int, typer.Option(min=0, help="How many trials the page replays.")] = 6,
    as_json: options.Json = False,
) -> None:
    """Print a sweep's tables, and write them as a page, plots, CSV, JSON, Markdown and LaTeX."""
    from rich.console import Console

    from planmend.evaluation.puzzles.results import FILE_NAME, Results
    from planmend.evaluation.report.building import FORMATS, write_report
    from planmend.evaluation.training.records import is_training, read_results

    if (folder / FILE_NAME).exists():
        puzzles.present(Results.read(folder), out or folder, as_json)
        return
    if is_training(folder) and not any(folder.glob("*.sqlite")):
        train.present(read_results(folder), folder, as_json)
        return
    with Console(stderr=True).status("Building the report"):
        result = write_report(
            folder,
            out,
            formats=[name for name in map(str.lower, formats or FORMATS) if name != "none"],
            metrics=metrics or (),
            replay=replay or (),
            most_replays=replays,
        )
    if as_json:
        typer.echo(result.json(), nl=False)
    else:
        _show(result, None if full else _MOST_ROWS)


def _show(result: "Report", most_rows: int | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        # In a file or a pipe, a row is better long than wrapped.
        console.width = 1000

    def line(text: str, style: str = "") -> None:
        console.print(plain_text(text), style=style, soft_wrap=True)

    for table in result.tables(most_rows):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, heading in enumerate(table.header):
            side = "left" if index < table.labels else "right"
            grid.add_column(plain_text(heading), justify=side, overflow="fold")  # type: ignore[arg-type]
        for row in table.rows:
            grid.add_row(*map(plain_text, row))
        line(table.title, "bold")
        console.print(grid, "")
    for note in result.notes():
        line(note)
    failures = result.results.failures
    for (agent, cause), count in Counter((f.key.agent, f.cause) for f in failures).most_common(
        _MOST_CAUSES
    ):
        line(f"  {count:,} of {agent}: {cause}", "red")
    for skip in result.results.skipped[:most_rows]:
        line(f"Skipped {skip}")
    if result.files:
        line(f"In {result.files[0].parent}: {', '.join(path.name for path in result.files)}")
