"""One point mass as a Gymnasium environment."""

from copy import copy
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from planmend.domains.navigation.names import SLACK, STEPS_PER_CELL
from planmend.domains.world import World
from planmend.envs.bodies import Screen, demo_move, numbers
from planmend.envs.grid.env import GridEnv
from planmend.envs.grid.scene import Scene
from planmend.envs.grid.settings import check_options
from planmend.envs.point import kernel as k
from planmend.envs.point import states
from planmend.envs.point.field import HEADINGS, REASONS, Field, check_rules
from planmend.envs.point.novelties import dynamics_with, is_physical
from planmend.envs.point.settings import RENDER_MODES, Settings
from planmend.errors import whole_number
from planmend.mechanics.point import SECONDS_A_STEP
from planmend.percept import Ending
from planmend.planning.state import State

FRAMES_A_SECOND = round(1 / SECONDS_A_STEP)
_DEMO_STEPS = 20


class PointEnv(gymnasium.Env[Any, Any]):
    """docs/point.md has the arguments."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    _field: Field

    def __init__(self, world: str, **options: Any) -> None:
        settings = Settings.of(world, options)
        self.render_mode = settings.render_mode
        self._screen = Screen(self.render_mode, FRAMES_A_SECOND)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float32)
        self.action_names = ["x", "y"]
        self._action = np.zeros((1, 2))
        self._is_reset = False
        self._load(settings, GridEnv(world, **settings.for_grid()))

    def _load(self, settings: Settings, grid: GridEnv) -> None:
        """Change nothing until all that can fail is done."""
        check_rules(grid.world)
        earlier = self._field if self._is_reset else None
        field = Field(grid._batch, dynamics_with(settings.novelties), earlier)
        self._sensor = settings.sensor(field)
        self._settings, self._grid, self._field = settings, grid, field
        self._can_end = not grid.world.payoff.explore
        self.observation_space = self._sensor.space

    @property
    def world(self) -> World:
        """The grid's true rules. They are for the evaluation, and must never reach an agent."""
        return self._grid.world

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        initial = check_options(options, ["initial"]).get("initial")
        board, given = (
            (None, None) if initial is None else states.read_snapshot(self._field, initial)
        )
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        self._grid.np_random = self.np_random
        self._grid.reset(options={"initial": board})
        self._field.place(0, given)
        self._is_reset = True
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_reset:
            self._require_reset()
        is_plain = type(action) is np.ndarray and action.shape == (2,) and action.dtype.kind == "f"
        self._action[0] = action if is_plain else numbers("the action", action, (2,))
        self._field.step(self._action)
        reward, distance, reason, is_late, contact = self._field.bodies[
            0, k.REWARD : k.STEPS
        ].tolist()
        info = {"distance": distance, "contact": contact == 1}
        if reason:
            info["termination_reason"] = REASONS[int(reason)]
        terminated = self._can_end and k.ONGOING < reason < k.TIME
        return self._observe(), reward, terminated, is_late == 1, info

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self._sensor.read(self._field)[0]

    def inject(self, novelty: Any) -> Any:
        """Add a novelty now, and return the observation, if an episode has begun.

        The state is kept, so what the novelty places comes with the next reset.
        """
        grid = self._grid
        if not is_physical(novelty):
            grid = copy(grid)
            grid.inject(novelty)
        self._load(replace(self._settings, novelties=[*self._settings.novelties, novelty]), grid)
        return self._observe() if self._is_reset else None

    def snapshot(self) -> dict[str, Any]:
        """Return the state as JSON data, which `reset(options={"initial": ...})` restores."""
        self._require_reset()
        return states.snapshot_of(self._field, 0)

    def symbolic_state(self) -> State:
        return self._grid.symbolic_state()

    @property
    def ending(self) -> Ending | None:
        return states.ending_of(self._field, 0)

    @property
    def reward_range(self) -> tuple[float, float]:
        return self._grid.reward_range

    @property
    def shortest_path_length(self) -> int | None:
        """In cells, from where this episode started."""
        return self._grid.shortest_path_length

    @property
    def reward_threshold(self) -> float | None:
        cells = self.shortest_path_length
        pace = SLACK * STEPS_PER_CELL["point"]
        return None if cells is None else self.world.payoff.threshold(pace * cells)

    def graph(self) -> Any:
        return self._grid.graph()

    def demo_actions(self, number: int) -> list[Any]:
        """0 is +y, 1 +x, 2 -y and 3 -x, at full force for a fifth of a second."""
        return [demo_move(number, tuple(HEADINGS.values()))] * _DEMO_STEPS

    def scene(self) -> Scene:
        self._require_reset()
        return states.scene_in(self._field, 0)

    def render(self) -> Any:
        mode = self.render_mode
        return mode and self._screen.show(states.picture_of(self.scene(), mode))

    def close(self) -> None:
        self._screen.close()

    def _require_reset(self) -> None:
        if not self._is_reset:
            raise ResetNeeded("call reset() first")
