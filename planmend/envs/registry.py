"""Makes environments by name, and registers them with Gymnasium. It imports no simulator."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv

from planmend.domains.catalogue import built_in_names

_ENV = "planmend.envs.grid.env:GridEnv"
_VECTOR_ENV = "planmend.envs.grid.vector:GridVectorEnv"


def make(world: str | PathLike[str], **options: Any) -> gymnasium.Env[Any, Any]:
    """Make an environment from a built-in world's name or the path of a world file.

    Args:
        novelties: Each is `NAME[:WORD...]`, a novelty file's path, or a dict
            `{name, difficulty, args}`. They are applied in order.
        novelty_seed: Fixes what novelties draw once, such as a remapping. Default 0.
        observation: `dict` (default), `lidar`, `local`, `raster` or `symbolic`.
        size: The grid's side, or `(rows, columns)`.
        max_steps: Where episodes are truncated. Default: the world's own limit.
        beams: The number of LIDAR beams. Default 8.
        spare_items, spare_actions: Slots that keep the spaces fixed when novelties add things.
        overrides: A dict with the keys of a world file, laid over the world.
        chain: An environment whose present state each `reset` starts from.
        render_mode: `ansi`, `rgb_array` or `human`.

    Raises:
        InputError: An argument or a file is wrong.
    """
    from planmend.envs.grid.env import GridEnv

    env = GridEnv(world, **_settled(options))
    env.spec = _spec(world, options)
    return env


def make_vec(
    world: str | PathLike[str], num_envs: int = 1, **options: Any
) -> VectorEnv[Any, Any, Any]:
    """Make `num_envs` copies of a world that step together in one compiled call.

    It takes `make`'s arguments but `chain`, and Gymnasium's `autoreset_mode`: `NextStep`
    (default), `SameStep` or `Disabled`.
    """
    from planmend.envs.grid.vector import GridVectorEnv

    envs = GridVectorEnv(world, num_envs, **_settled(options))
    envs.spec = _spec(world, options)
    return envs


def register_worlds() -> None:
    for name in built_in_names("world"):
        if f"planmend/{name}" not in gymnasium.registry:
            gymnasium.register(
                f"planmend/{name}", _ENV, vector_entry_point=_VECTOR_ENV, kwargs={"world": name}
            )


def _settled(options: dict[str, Any]) -> dict[str, Any]:
    """Turn a one-shot iterator of novelties into a list, which the spec can use again."""
    novelties = options.get("novelties")
    if isinstance(novelties, Iterable) and iter(novelties) is novelties:
        options["novelties"] = list(novelties)
    return options


def _spec(world: str | PathLike[str], options: dict[str, Any]) -> EnvSpec:
    name = world if world in built_in_names("world") else "WorldFile"
    return EnvSpec(
        f"planmend/{name}",
        _ENV,
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"world": world, **options},
        vector_entry_point=_VECTOR_ENV,
    )
