"""A control task as a Gymnasium environment."""

from math import ceil
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from planmend.domains.loading import as_list
from planmend.envs.action_ids import action_id
from planmend.envs.control import pictures
from planmend.envs.control.loading import TaskLike, task_of
from planmend.envs.control.novelties import read_novelty
from planmend.envs.control.world import RunningTask
from planmend.envs.grid.settings import RENDER_MODES, check_options
from planmend.envs.spaces import StateSpace
from planmend.errors import InputError, unknown, whole_number
from planmend.mechanics import slots as s
from planmend.mechanics.checks import LARGEST
from planmend.mechanics.symbols import Symbols
from planmend.mechanics.task import Task
from planmend.planning.state import State

_LEVELS = {"off": 0.0, "forward": 1.0, "reverse": -1.0}
DECISIONS_WITHOUT_A_BUDGET = 1000
_CHOICES = {
    "observation": ("sensors", "dict", "raster", "symbolic"),
    "actions": ("continuous", "discrete"),
    "reward": ("sparse", "distance"),
    "render_mode": (None, *RENDER_MODES),
}


class ControlEnv(gymnasium.Env[Any, Any]):
    """docs/control.md has the arguments. Further ones go to `load_task`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: TaskLike,
        novelties: Any = (),
        novelty_seed: int = 0,
        max_steps: int | None = None,
        **options: Any,
    ) -> None:
        chosen = {key: options.pop(key, choices[0]) for key, choices in _CHOICES.items()}
        for key, choice in chosen.items():
            if choice not in _CHOICES[key]:
                raise InputError(f"{world}: {unknown(key, choice, filter(None, _CHOICES[key]))}")
        # These novelties draw nothing, but every family takes the seed.
        whole_number("novelty_seed", novelty_seed, 0)
        self._observation, self._reward = chosen["observation"], chosen["reward"]
        self._is_discrete = chosen["actions"] == "discrete"
        self.render_mode = chosen["render_mode"]
        self._max_steps = None if max_steps is None else whole_number("max_steps", max_steps, 1)
        self._window: Any = None
        self._seeded_by: np.random.Generator | None = None
        task = task_of(world, options, [*_CHOICES, "novelties", "max_steps"])
        self.load(task, novelties)

    def load(self, task: Task, novelties: Any) -> None:
        """Take up another task, from the next reset on."""
        self.running = RunningTask(task, [read_novelty(task, n) for n in as_list(novelties)])
        self.novelties_asked = as_list(novelties)
        self.task, self._symbols = task, Symbols(task)
        machine = task.machine
        self.motor_names, self.sensor_names = list(machine.motors), list(machine.sensors)
        self._throttles = np.zeros((1, 1, len(self.motor_names)))
        self._is_reset, self._decisions, self._seeded_by = False, 0, None
        unlimited = np.inf if task.time_budget else DECISIONS_WITHOUT_A_BUDGET
        self._last_decision = self._max_steps or unlimited
        self.metadata = {**self.metadata, "render_fps": ceil(1 / task.tick)}
        if not machine.motors:
            raise task.error("it needs a motor that is not hidden, or nothing can be controlled")
        if self._is_discrete:
            self.action_names = [f"{m}:{level}" for m in self.motor_names for level in _LEVELS]
            self.action_space = spaces.Discrete(len(self.action_names))
        else:
            self.action_names = self.motor_names
            low = [-machine.initial[at + s.REVERSE] + 0.0 for at in machine.motors.values()]
            self.action_space = spaces.Box(np.array(low, np.float32), 1.0)
        self.observation_space = self._observation_space()

    def _observation_space(self) -> spaces.Space[Any]:
        readings = spaces.Box(-LARGEST, LARGEST, (len(self.sensor_names),), np.float64)
        if self._observation == "dict":
            spent = spaces.Box(0, LARGEST, (2,), np.float64)
            met = spaces.MultiBinary(len(self.task.machine.goals))
            return spaces.Dict({"sensors": readings, "met": met, "spent": spent})
        if self._observation == "raster":
            return spaces.Box(0, 255, pictures.RASTER_SHAPE, np.uint8)
        return StateSpace() if self._observation == "symbolic" else readings

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        initial = check_options(options, ["initial"]).get("initial")
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        running = self.running
        if seed is not None:
            running.ages = dict.fromkeys(running.ages, 0.0)
        running.start(self.np_random, self.np_random is not self._seeded_by)
        self._seeded_by = self.np_random
        if initial is not None:
            running.restore(initial)
        self._is_reset, self._decisions = True, 0
        return self._observe(), {"time": running.time, "energy": running.energy}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_reset()
        running, throttles = self.running, self._throttles
        if self._is_discrete:
            self._set_level(action)
        else:
            self._set_throttles(action)
        spent, was_over = running.energy, running.reason is not None
        running.advance(throttles, running.machine.tick_steps)
        self._decisions += 1
        reason, energy = running.reason, running.energy
        info: dict[str, Any] = {"time": running.time, "energy": energy, "step_cost": energy - spent}
        truncated = reason is None and self._decisions >= self._last_decision
        if reason or truncated:
            info |= {"termination_reason": reason or "time", "is_success": reason == "goal"}
        reward = float(reason == "goal" and not was_over)
        if self._reward == "distance":
            reward = -running.machine.distance(running.rows[0])
        return self._observe(), reward, reason is not None, truncated, info

    def _set_level(self, action: Any) -> None:
        number = action_id(action, len(self.action_names), "env.unwrapped.action_names")
        self._throttles[:] = np.nan
        self._throttles[0, 0, number // len(_LEVELS)] = [*_LEVELS.values()][number % len(_LEVELS)]

    def _set_throttles(self, action: Any) -> None:
        try:
            given = np.asarray(action, float)
            is_valid = given.size == self._throttles.size and given.ndim <= 1
        except (TypeError, ValueError, OverflowError):
            is_valid = False
        if not (is_valid and sum(map(abs, given.ravel().tolist())) < LARGEST):
            raise InputError(
                f"the action must be one finite throttle for each motor "
                f"({', '.join(self.motor_names):.200}), not {action!r:.60}"
            )
        self._throttles[0, 0] = given

    def _observe(self) -> Any:
        running = self.running
        running.sense()
        if self.render_mode == "human":
            self.render()
        if self._observation == "sensors":
            return running.readings.copy()
        if self._observation == "raster":
            return pictures.draw_raster(self.task, running.rows[0])
        if self._observation == "symbolic":
            return self.symbolic_state()
        met = set(running.machine.met(running.rows[0]))
        return {
            "sensors": running.readings.copy(),
            "met": np.array([goal in met for goal in running.machine.goals], np.int8),
            "spent": np.array([running.time, running.energy]),
        }

    def inject(self, novelty: Any) -> None:
        """Add a novelty now. The state is kept."""
        self.running.put_in_force([*self.running.novelties, read_novelty(self.task, novelty)])
        self.novelties_asked.append(novelty)

    def snapshot(self) -> dict[str, Any]:
        """Return the true state as JSON data, which `reset(options={"initial": ...})` restores."""
        self._require_reset()
        return self.running.snapshot()

    def symbolic_state(self) -> State:
        """Return the goals that are met, the last readings, and the time and energy spent."""
        self._require_reset()
        running = self.running
        met = running.machine.met(running.rows[0])
        return self._symbols.state(met, running.readings.tolist(), running.time, running.energy)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        self._require_reset()
        row = self.running.rows[0]
        title = " + ".join([self.task.name, *(novelty.text for novelty in self.running.novelties)])
        if self.render_mode == "ansi":
            return pictures.draw_text(self.task, row, title)
        frame = np.array(pictures.draw_scene(self.task, row, title))
        if self.render_mode == "rgb_array":
            return frame
        from planmend.envs.grid.pictures import Window

        self._window = self._window or Window()
        self._window.show(frame, self.task.tick)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()

    def _require_reset(self) -> None:
        if not self._is_reset:
            raise ResetNeeded("call reset() first")
