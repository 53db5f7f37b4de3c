"""The arguments that several commands share."""

import tomllib
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from planmend.errors import InputError

if TYPE_CHECKING:
    from planmend.evaluation.staging import Stage


class Level(StrEnum):
    CELL = "cell"
    ABSTRACT = "abstract"


class Dialect(StrEnum):
    NUMERIC = "numeric"
    STRIPS = "strips"


def _positive(seconds: float) -> float:
    if not 0 < seconds < 1e9:
        raise typer.BadParameter(f"give seconds above 0 and below 1e9, not {seconds:g}")
    return seconds


World = Annotated[str, typer.Argument(help="A built-in world's name, or a world file.")]
Novelties = Annotated[
    list[str] | None,
    typer.Option("--novelty", help="NAME[:WORD...] or a novelty file. Repeat it to stack them."),
]
Seed = Annotated[int, typer.Option(min=0, help="Fixes the layouts and what novelties draw.")]
Size = Annotated[int | None, typer.Option(help="The grid's side, in place of the world's own.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Timeout = Annotated[float, typer.Option(callback=_positive, help="Seconds for one search.")]
CallLimit = Annotated[
    float, typer.Option(callback=_positive, help="Seconds for one call of your own agent.")
]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", help="KEY=VALUE for the world, as in max_steps=200. Repeat it."),
]
Problems = Annotated[
    list[str] | None, typer.Option("--problem", help="A PDDL problem file, or a folder of them.")
]
LevelOption = Annotated[
    Level, typer.Option(help="Whether a plan moves cell by cell, or approaches kinds of block.")
]
DialectOption = Annotated[
    Dialect, typer.Option(help="Whether counts are numbers, or objects for classical planners.")
]


def read_options(settings: list[str] | None) -> dict[str, Any]:
    """Read each value as TOML, such as `3`, `true` or `["@.", ".F"]`, or else take it as text."""
    options = {}
    for setting in settings or []:
        key, sign, text = (part.strip() for part in setting.partition("="))
        if not (key and sign):
            raise InputError(f"--option {setting}: write KEY=VALUE, as in max_steps=200")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = {"true": True, "false": False, "none": None}.get(text.lower(), text)
        options[key.replace("-", "_")] = value
    return options


def stage_of(
    world: str, novelties: list[str] | None, seed: int, size: int | None, settings: list[str] | None
) -> "Stage":
    from planmend.evaluation.staging import Stage

    return Stage.of(world, novelties, seed, {"size": size, **read_options(settings)})
