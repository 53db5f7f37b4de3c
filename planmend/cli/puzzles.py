"""`planmend puzzles`."""

import typer

app = typer.Typer(help="Import the physical puzzles, and score agents on them.")
