"""A batch of worlds as Stable-Baselines3's own `VecEnv`, with no environment for each."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from planmend.adapters.stable_baselines.worlds import Worlds
from planmend.agents.learned.encoding import flat
from planmend.errors import InputError

_ONLY_READ = ("snapshot", "symbolic_state", "render")


class WorldsVecEnv(VecEnv):  # type: ignore[misc]
    """Without `step_infos`, an info has only what an episode's end adds, which is quicker."""

    def __init__(self, worlds: Worlds, step_infos: bool = True) -> None:
        self.worlds, self._envs, self._has_step_infos = worlds, worlds.envs, step_infos
        self.render_mode = self._envs.render_mode
        self.seconds = 0.0
        """The CPU time that it has spent in steps."""
        count = self._envs.num_envs
        self._returns, self._lengths = np.zeros(count), np.zeros(count, np.int64)
        self._made_at = time.time()
        space = _without_nesting(self._envs.single_observation_space)
        super().__init__(count, space, self._envs.single_action_space)

    @property
    def action_names(self) -> list[str]:
        return self.worlds.action_names

    def reset(self) -> Any:
        seeds, options = self._seeds, self._options
        self._reset_seeds()
        self._reset_options()
        if all(own == options[0] for own in options):
            observations, infos = self._envs.reset(seed=seeds, options=dict(options[0]) or None)
        else:
            observations, infos = self._envs.reset(seed=seeds)
            for index, own in enumerate(options):
                alone = {**own, "reset_mask": np.arange(self.num_envs) == index}
                observations, _ = self._envs.reset(seed=seeds, options=alone)
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = _listed(infos, self.num_envs)
        return self._shaped(observations)

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        started = time.thread_time()
        observations, rewards, terminated, truncated, batched = self._envs.step(self._actions)
        observations, dones = self._shaped(observations), terminated | truncated
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        if self._has_step_infos:
            infos = _listed(batched, self.num_envs)
            for info in infos:
                info["TimeLimit.truncated"] = False
        if len(ended := dones.nonzero()[0]):
            solved = self.worlds.solved(batched, terminated, rewards)
            now = round(time.time() - self._made_at, 6)
            columns = (terminated, solved, self._returns, self._lengths)
            figures = (column[ended].tolist() for column in columns)
            rows = zip(ended.tolist(), _rows(observations, ended), *figures, strict=True)
            for index, last, is_final, is_solved, total, length in rows:
                infos[index] = {
                    **infos[index],
                    "terminal_observation": last,
                    "TimeLimit.truncated": not is_final,
                    "is_success": is_solved,
                    "episode": {"r": total, "l": length, "t": now},
                }
            self._returns[ended], self._lengths[ended] = 0, 0
            fresh, opening = self._envs.reset(options={"reset_mask": dones})
            observations = self._shaped(fresh)
            if opening and self._has_step_infos:
                for index, info in enumerate(_listed(opening, self.num_envs)):
                    self.reset_infos[index] = info if dones[index] else self.reset_infos[index]
        rewards = rewards.astype(np.float32)
        self.seconds += time.thread_time() - started
        return observations, rewards, dones, infos

    def _shaped(self, observations: Any) -> Any:
        if not isinstance(observations, dict):
            return observations
        shapes = {
            key: (self.num_envs, *space.shape) for key, space in self.observation_space.items()
        }
        return {key: array.reshape(shapes[key]) for key, array in flat(observations).items()}

    def action_masks(self) -> NDArray[np.bool_]:
        return self.worlds.masks()

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> Sequence[Any]:
        return self._envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        chosen = self._get_indices(indices)
        if attr_name in ("action_names", "action_masks", "render_mode"):
            return [getattr(self, attr_name) for _ in chosen]
        if singles := self.worlds.singles:
            return [singles[index].get_wrapper_attr(attr_name) for index in chosen]
        if attr_name in ("observation_space", "action_space"):
            return [getattr(self._envs, f"single_{attr_name}") for _ in chosen]
        return [getattr(self.worlds.core, attr_name) for _ in chosen]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if not self.worlds.singles:
            raise InputError(f"{attr_name}: the worlds of a batch have no attributes to set")
        for index in self._get_indices(indices):
            self.worlds.singles[index].set_wrapper_attr(attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **named: Any) -> Any:
        """A batch's method is called once, and answers for each world."""
        chosen = list(self._get_indices(indices))
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0] if args else named["name"], chosen)
        if method_name == "action_masks":
            return list(self.action_masks()[chosen])
        if self.worlds.singles:
            return [method(*args, **named) for method in self.get_attr(method_name, chosen)]
        method = getattr(self.worlds.core, method_name)
        if method_name not in _ONLY_READ and len(set(chosen)) < self.num_envs:
            raise InputError(f"{method_name}: acts on all the worlds of a batch; give no indices")
        if (answers := method(*args, **named)) is None:
            return [None] * len(chosen)
        return list(_rows(answers, chosen))

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """It does a `Monitor`'s work itself."""
        singles = self.worlds.singles
        return [
            wrapper_class is Monitor or bool(singles and is_wrapped(singles[i], wrapper_class))
            for i in self._get_indices(indices)
        ]


def _without_nesting(space: Space[Any]) -> Space[Any]:
    """Stable-Baselines3 takes neither a dict inside a dict nor a box with no axes."""
    if not space.is_np_flattenable:
        raise InputError(f"a network cannot take observations from {space}; choose another one")
    if not isinstance(space, spaces.Dict):
        return space
    leaves = flat(space)
    for key, leaf in leaves.items():
        if isinstance(leaf, spaces.Box) and not leaf.shape:
            leaves[key] = spaces.Box(leaf.low[None], leaf.high[None], dtype=leaf.dtype.type)
    return spaces.Dict(leaves)


def _rows(batched: Any, chosen: NDArray[np.intp] | list[int]) -> Any:
    if isinstance(batched, dict):
        columns = (_rows(column, chosen) for column in batched.values())
        return [dict(zip(batched, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(batched, np.ndarray):
        return batched.take(chosen, axis=0)
    return [batched[index] for index in chosen]


def _listed(batched: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    """Turn Gymnasium's dict of columns, each with its mask, into a dict for each world."""
    infos: list[dict[str, Any]] = [{} for _ in range(count)]
    for key, column in batched.items():
        if f"_{key}" in batched:
            if isinstance(column, dict):
                column = _listed(column, count)
            elif column.ndim == 1:
                column = column.tolist()
            for index in np.flatnonzero(batched[f"_{key}"]).tolist():
                infos[index][key] = column[index]
    return infos
