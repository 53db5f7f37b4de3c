"""Many point masses as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from planmend.envs.autoreset import autoreset_mode_of
from planmend.envs.bodies import Screen, numbers
from planmend.envs.grid.kernel import Flags
from planmend.envs.grid.settings import check_options
from planmend.envs.grid.vector import GridVectorEnv
from planmend.envs.point import kernel as k
from planmend.envs.point import states
from planmend.envs.point.env import FRAMES_A_SECOND, PointEnv
from planmend.envs.point.field import REASONS, Field, check_rules
from planmend.envs.point.novelties import dynamics_with
from planmend.envs.point.settings import Settings
from planmend.planning.state import State

_REASONS = np.array(REASONS, object)


class PointVectorEnv(VectorEnv[Any, Any, NDArray[Any]]):
    """See `planmend.make_vec` for the arguments."""

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        settings = Settings.of(world, options)
        self._mode = autoreset_mode_of(autoreset_mode)
        self.metadata = {**PointEnv.metadata, "autoreset_mode": self._mode}
        self.render_mode = settings.render_mode
        self._screen = Screen(self.render_mode, FRAMES_A_SECOND)
        self._grids = GridVectorEnv(world, num_envs, **settings.for_grid())
        check_rules(self._grids._batch.world)
        self._field = Field(self._grids._batch, dynamics_with(settings.novelties))
        self._sensor = settings.sensor(self._field)
        self.num_envs = self._grids.num_envs
        self.action_names = ["x", "y"]
        self.single_observation_space = self._sensor.space
        self.single_action_space = spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """With one seed, world i is seeded with seed + i."""
        given = dict(check_options(options, ["initial", "reset_mask"]))
        bodies: list[Any] = [None] * self.num_envs
        if (initial := given.get("initial")) is not None:
            each = initial if isinstance(initial, list | tuple) else [initial] * self.num_envs
            read = [states.read_snapshot(self._field, snapshot) for snapshot in each]
            given["initial"], bodies = [board for board, _ in read], [body for _, body in read]
        self._grids.reset(seed=seed, options=given)
        if isinstance(seed, int):
            super().reset(seed=seed)
        for index in np.flatnonzero(given.get("reset_mask", [True] * self.num_envs)).tolist():
            self._field.place(index, bodies[index])
            self._field.resting[index] = False
        return self._observe(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        self._grids._require_reset()
        field, pushes = self._field, numbers("the actions", actions, (self.num_envs, 2))
        if field.resting.any():
            if self._mode is AutoresetMode.DISABLED:
                raise ResetNeeded(
                    f"world {field.resting.argmax()} has ended; reset it with the option reset_mask"
                )
            self._restart(field.resting)
        field.step(pushes)
        rewards, reasons = field.bodies[:, k.REWARD].copy(), field.bodies[:, k.REASON]
        terminated = (reasons == k.GOAL) | (reasons == k.FAIL)
        terminated &= not field.batch.world.payoff.explore
        truncated = field.bodies[:, k.IS_LATE] == 1
        ended, infos = terminated | truncated, self._infos(~field.resting)
        if self._mode is not AutoresetMode.SAME_STEP:
            field.resting[:] = ended
        elif ended.any():
            final, observations = np.full(self.num_envs, None, object), self._sensor.read(field)
            for index in np.flatnonzero(ended):
                final[index] = observations[index]
            last = {"final_obs": final, "final_info": self._infos(ended)}
            self._restart(ended)
            infos = self._infos(~ended) | last | {f"_{key}": ended.copy() for key in last}
        return self._observe(), rewards, terminated, truncated, infos

    def _restart(self, chosen: Flags) -> None:
        self._field.batch.reset(chosen)
        for index in np.flatnonzero(chosen).tolist():
            self._field.place(index)

    def _infos(self, shown: Flags) -> dict[str, Any]:
        bodies = self._field.bodies
        infos = {"distance": bodies[:, k.DISTANCE] * shown, "_distance": shown.copy()}
        infos |= {"contact": (bodies[:, k.CONTACT] == 1) & shown, "_contact": shown.copy()}
        if (reasons := bodies[:, k.REASON].astype(int) * shown).any():
            infos |= {"termination_reason": _REASONS[reasons], "_termination_reason": reasons > 0}
        return infos

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self._sensor.read(self._field)

    def snapshot(self) -> list[dict[str, Any]]:
        self._grids._require_reset()
        return [states.snapshot_of(self._field, index) for index in range(self.num_envs)]

    def symbolic_state(self) -> tuple[State, ...]:
        return self._grids.symbolic_state()

    def render(self) -> tuple[Any, ...] | None:
        """Return a frame for each world; the `human` window shows the first."""
        self._grids._require_reset()
        if (mode := self.render_mode) is None:
            return None
        scenes = (
            states.scene_in(self._field, i) for i in range(1 if mode == "human" else self.num_envs)
        )
        frames = tuple(self._screen.show(states.picture_of(scene, mode)) for scene in scenes)
        return None if mode == "human" else frames

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()
