"""Arenas: each family's worlds as a trial uses them, behind the seal."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from planmend.envs.family import WorldLike
from planmend.envs.registry import family_of
from planmend.evaluation.arenas.base import Arena
from planmend.evaluation.recording.packing import Origin
from planmend.files import recording_reads


def open_arena(
    world: WorldLike,
    novelties: Sequence[Any],
    seed: int,
    scramble: bool,
    options: Mapping[str, Any],
) -> Arena:
    """Each family has a module of its name here, with a function `open_arena`."""
    module = import_module(f"{__name__}.{family_of(world, options).name}")
    with recording_reads() as reads:
        arena: Arena = module.open_arena(world, novelties, seed, scramble, options)
    arguments = {"world": world, "novelties": list(novelties), "options": dict(options)}
    arena.origin = Origin(arguments, reads)
    return arena
