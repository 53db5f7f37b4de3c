"""Navigation grids behind the seal."""

from collections.abc import Mapping, Sequence
from typing import Any

from planmend.envs.family import WorldLike
from planmend.evaluation.arenas import grid


def open_arena(
    world: WorldLike,
    novelties: Sequence[Any],
    seed: int,
    scramble: bool,
    options: Mapping[str, Any],
) -> grid.GridArena:
    """The trial's seed also draws what the name draws once."""
    return grid.open_arena(world, novelties, seed, scramble, {"seed": seed, **options})
