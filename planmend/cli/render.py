"""`planmend render`."""

from pathlib import Path
from typing import Annotated

import typer

from planmend.cli import options
from planmend.cli.output import print_json
from planmend.errors import InputError
from planmend.files import write_files
from planmend.planning.plans import read_plan


def render(
    world: options.World,
    out: Annotated[
        Path | None, typer.Option(help="A .png or .gif file. Without it, the world is printed.")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(help="A plan to run: a GIF shows each step, others the end.")
    ] = None,
    novelties: options.Novelties = None,
    level: options.LevelOption = options.Level.CELL,
    dialect: options.DialectOption = options.Dialect.NUMERIC,
    size: options.Size = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Draw a world, or a plan running in it."""
    from planmend.envs.grid.animation import animate
    from planmend.envs.grid.pictures import draw_scene, draw_text, encode_png
    from planmend.evaluation.execution import execute

    if out and out.suffix.lower() not in (".png", ".gif"):
        raise InputError(f"--out {out}: the name must end in .png or .gif")
    env = options.started_env(world, novelties, seed, size)
    scenes = [env.scene()]
    if plan:
        result = execute(env, read_plan(plan), level, on_step=lambda: scenes.append(env.scene()))
        if result.first_failure:
            typer.echo(result.first_failure, err=True)
    if out:
        is_gif = out.suffix.lower() == ".gif"
        picture = animate(scenes) if is_gif else encode_png(draw_scene(scenes[-1]))
        write_files(out.parent, {out.name: picture})
    text = draw_text(scenes[-1])
    if as_json:
        print_json({"file": out and str(out), "text": text, "snapshot": env.snapshot()})
    else:
        typer.echo(f"Wrote {out}" if out else text.rstrip("\n"))
