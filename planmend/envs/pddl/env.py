"""A PDDL domain with its problems as a Gymnasium environment."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import isnan, nan
from operator import index as as_index
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from planmend.envs.pddl import kernel
from planmend.envs.pddl.catalogue import Catalogue
from planmend.envs.pddl.snapshots import state_from
from planmend.envs.pddl.sources import PathLike, locate
from planmend.envs.pddl.unpacking import PackedState
from planmend.envs.spaces import StateSpace
from planmend.errors import InputError, unknown, whole_number
from planmend.planning.formulas import Formula
from planmend.planning.ground.stepping import Ints
from planmend.planning.model import Action
from planmend.planning.plans import Step
from planmend.planning.state import State
from planmend.planning.task import Task
from planmend.planning.writer import write, write_fact, write_number

_ARGUMENTS = (
    "problems", "observation", "action_mask", "max_steps", "operators_as_actions", "render_mode",
)  # fmt: skip
_OBSERVATIONS = ("symbolic", "vector")
_OPTIONS = ("problem", "initial")


class PddlEnv(gymnasium.Env[Any, Any]):
    """See `planmend.make` for the arguments."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: PathLike,
        *,
        problems: object = None,
        observation: str = "symbolic",
        action_mask: bool = False,
        max_steps: int | None = None,
        operators_as_actions: bool = False,
        render_mode: str | None = None,
        **others: Any,
    ) -> None:
        for name in others:
            raise InputError(f"{world}: {unknown('argument', name, _ARGUMENTS)}")
        if observation not in _OBSERVATIONS:
            raise InputError(unknown("observation", observation, _OBSERVATIONS))
        if render_mode not in (None, "ansi"):
            raise InputError(unknown("render_mode", render_mode, ["ansi"]))
        self.render_mode = render_mode
        self._max_steps = None if max_steps is None else whole_number("max_steps", max_steps, 1)
        self._is_vector, self._gives_mask = observation == "vector", action_mask
        self._catalogue = catalogue = Catalogue(*locate(world, problems), operators_as_actions)
        self.observation_space = catalogue.features.space if self._is_vector else StateSpace()
        self._index: int | None = None

    @cached_property
    def action_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """Numbering actions grounds every problem, which stepping by name never needs."""
        return gymnasium.spaces.Discrete(len(self.actions))

    @property
    def actions(self) -> Sequence[Action]:
        """Each id's name and arguments."""
        return self._catalogue.actions

    @property
    def action_names(self) -> list[str]:
        return self._catalogue.action_names

    @property
    def feature_names(self) -> list[str]:
        """What each entry of a `vector` observation is."""
        return self._catalogue.features.names

    @property
    def problem_files(self) -> list[str]:
        return self._catalogue.problem_files

    @property
    def task(self) -> Task:
        """This episode's domain and problem, as their files state them."""
        return self._catalogue.tasks[self._require_reset()]

    @property
    def goal(self) -> Formula:
        return self.task.goal

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        for name in options or ():
            if name not in _OPTIONS:
                raise InputError(f"reset: {unknown('option', name, _OPTIONS)}")
        super().reset(seed=seed)
        wanted, initial = map((options or {}).get, _OPTIONS)
        index = self._choose_problem(wanted, initial)
        self._start(index, initial)
        catalogue = self._catalogue
        info: dict[str, Any] = {"problem": index, "problem_file": catalogue.problem_files[index]}
        info["domain_file"] = catalogue.domain_file
        if self._gives_mask:
            info["action_mask"] = self.action_masks().view(np.int8)
        return self._observe(), info

    def _choose_problem(self, wanted: object, initial: object) -> int:
        count = len(self._catalogue.tasks)
        if wanted is None and initial is not None:
            wanted = initial.get("problem") if isinstance(initial, Mapping) else None
            wanted = self._index if wanted is None else wanted
            if wanted is None and count > 1:
                raise InputError("reset: give the option 'problem' too, to say whose goal applies")
        if wanted is None:
            return int(self.np_random.integers(count))
        if (index := whole_number("problem", wanted, 0)) >= count:
            raise InputError(f"problem must be an index from 0 to {count - 1}, not {index}")
        return index

    def _start(self, index: int, initial: object) -> None:
        catalogue = self._catalogue
        problem = own = catalogue.problem(index)
        packed = None
        if initial is not None:
            state = state_from(initial, problem.task)
            if (packed := problem.pack(state)) is None:
                problem = catalogue.restarted(index, state)
        if self._is_vector:
            is_own = problem is own
            self._layout = catalogue.layout(index) if is_own else catalogue.features.layout(problem)
            self._blank = self._layout.blank()
        self._index, self._problem, self._steps = index, problem, 0
        self._work = problem.workspace(*(packed or (problem.bits, problem.values)))
        problem.advance(*self._work, kernel.NO_ACTION, 0.0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action by its id or its name. One that does not apply changes nothing."""
        self._require_reset()
        problem, place, cost = self._problem, self._place_of(action), nan
        if place is not None:
            draw = self.np_random.random() if problem.has_chance else 0.0
            cost = problem.advance(*self._work, place, draw)
        self._steps += 1
        succeeded, solved = not isnan(cost), self._work.status.item(kernel.IS_GOAL) == 1
        info: dict[str, Any] = {"result": succeeded, "step_cost": cost if succeeded else 0.0}
        if self._gives_mask:
            info["action_mask"] = self.action_masks().view(np.int8)
        is_late = self._max_steps is not None and self._steps >= self._max_steps
        return self._observe(), float(solved), solved, is_late and not solved, info

    def _place_of(self, action: Any) -> int | None:
        """Return the action's place among this problem's; None if no state of it allows that."""
        own = self._problem.actions
        if type(action) is Action and (place := own.known_places.get(action)) is not None:
            return place
        if isinstance(action, str | tuple | Step):
            objects = self._problem.task.init.objects
            return own.place_of(self._catalogue.controls.named(action, objects))
        try:
            number = as_index(action)
        except TypeError:
            number = -1
        keys = self._catalogue.actions.keys
        if not 0 <= number < len(keys):
            raise InputError(
                f"the action must be an id from 0 to {len(keys) - 1} or a name such as "
                f"'{self.actions[0]}', not {action!r}"
            )
        return own.place_of_key(keys.item(number))

    def _observe(self) -> Any:
        if self._is_vector:
            return self._layout.filled(self._blank, self._work.bits, self._work.values)
        return PackedState(self._problem.unpacker, self._work.bits, self._work.values)

    def applicable_actions(self) -> list[Action]:
        """Return the actions that would succeed now, in alphabetical order."""
        self._require_reset()
        places = self._listed().tolist()
        places.sort()
        return self._problem.actions.at(places)

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which ids would succeed now, under the name that sb3-contrib calls."""
        self._require_reset()
        every = self._catalogue.actions
        # The extra entry takes the actions with no id, which only a given initial state can allow.
        mask = np.zeros(len(every) + 1, np.bool_)
        places = self._listed()
        mask[self._problem.ids_among(every).take(places)] = True
        return mask[:-1]

    def _listed(self) -> Ints:
        return self._work.listed[: self._work.status.item(kernel.ACTION_COUNT)]

    def symbolic_state(self) -> State:
        self._require_reset()
        return PackedState(self._problem.unpacker, self._work.bits, self._work.values)

    def snapshot(self) -> dict[str, Any]:
        """Return the state as JSON data, which `reset(options={"initial": ...})` restores."""
        return {"problem": self._require_reset(), **self.symbolic_state().to_json()}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        state = self.symbolic_state()
        lines = list(map(write_fact, sorted(state.atoms)))
        lines += [f"(= {write_fact(k)} {write_number(v)})" for k, v in sorted(state.values.items())]
        return "\n".join([*lines, f"goal {write(self.goal)}", ""])

    def _require_reset(self) -> int:
        if self._index is None:
            raise ResetNeeded("call reset() first")
        return self._index
