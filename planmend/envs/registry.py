"""Makes environments by name, and registers them with Gymnasium. It imports no simulator."""

from collections.abc import Iterable
from copy import deepcopy
from os import PathLike
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

from planmend.domains.catalogue import built_in_names
from planmend.envs.autoreset import autoreset_mode_of
from planmend.envs.pddl.sources import is_pddl
from planmend.errors import InputError, whole_number

_ENV = "planmend.envs.grid.env:GridEnv"
_VECTOR_ENV = "planmend.envs.grid.vector:GridVectorEnv"
_PDDL_ENV = "planmend.envs.pddl.env:PddlEnv"


def make(world: str | PathLike[str], **options: Any) -> gymnasium.Env[Any, Any]:
    """Make an environment from a built-in world's name, a world file or a PDDL domain.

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

    A PDDL domain is a `.pddl` file, or `pddlgym:NAME` for one of PDDLGym's. It takes:
        problems: A problem file, a folder of them, or a list of either. `reset` draws one.
        observation: `symbolic` (default) or `vector`.
        action_mask: Whether `info["action_mask"]` marks the actions that apply.
        max_steps: Where episodes are truncated. Default: never.
        operators_as_actions: Whether to ignore a `; (:actions ...)` comment.
        render_mode: `ansi`.

    Raises:
        InputError: An argument or a file is wrong.
    """
    if is_pddl(world) or "problems" in options:
        return _make_pddl(world, _settled(options))
    from planmend.envs.grid.env import GridEnv

    env = GridEnv(world, **_settled(options))
    env.spec = _spec(world, options)
    return env


def make_vec(
    world: str | PathLike[str], num_envs: int = 1, **options: Any
) -> VectorEnv[Any, Any, Any]:
    """Make `num_envs` copies of a world that step together in one compiled call.

    It takes `make`'s arguments but `chain`, and Gymnasium's `autoreset_mode`: `NextStep`
    (default), `SameStep` or `Disabled`. Copies of a PDDL environment share their ground tables,
    but step in turn.
    """
    if is_pddl(world) or "problems" in options:
        count = whole_number("num_envs", num_envs, 1)
        mode = autoreset_mode_of(options.pop("autoreset_mode", AutoresetMode.NEXT_STEP))
        first = make(world, **options)
        return SyncVectorEnv([lambda: deepcopy(first)] * count, autoreset_mode=mode)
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


def _make_pddl(world: str | PathLike[str], options: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    from planmend.envs.pddl.env import PddlEnv

    if world in built_in_names("world"):
        raise InputError(f"{world} takes no problems; only a PDDL domain does")
    env = PddlEnv(world, **options)
    kwargs = {"world": world, **options}
    env.spec = EnvSpec(
        "planmend/Pddl", _PDDL_ENV, order_enforce=False, disable_env_checker=True, kwargs=kwargs
    )
    return env


def _settled(options: dict[str, Any]) -> dict[str, Any]:
    """Turn one-shot iterators into lists, which the spec can use again."""
    for name in ("novelties", "problems"):
        given = options.get(name)
        if isinstance(given, Iterable) and iter(given) is given:
            options[name] = list(given)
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
