"""`planmend export`."""

from pathlib import Path
from typing import Annotated

import typer

from planmend.cli import options
from planmend.cli.output import print_json
from planmend.files import write_files


def export(
    world: options.World,
    out: Annotated[Path, typer.Option(help="The folder for domain.pddl and problem.pddl.")],
    novelties: options.Novelties = None,
    level: options.LevelOption = options.Level.CELL,
    dialect: options.DialectOption = options.Dialect.NUMERIC,
    size: options.Size = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Write a world's true rules and one layout as PDDL."""
    from planmend.evaluation.exports import export_world

    domain, problem = export_world(options.started_env(world, novelties, seed, size))
    paths = write_files(out, {"domain.pddl": domain, "problem.pddl": problem})
    if as_json:
        files = {path.stem: str(path) for path in paths}
        print_json({**files, "level": level, "dialect": dialect, "seed": seed})
    else:
        typer.echo(f"Wrote {paths[0]} and {paths[1]}")
