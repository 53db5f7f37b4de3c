"""A grid world as the generator tries it: on a few seeded layouts, with the oracle's plans."""

import atexit
import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self, cast

from planmend.domains.lifting import lift, lift_goal
from planmend.domains.mutation import KINDS
from planmend.domains.mutation.draft import Draft
from planmend.domains.mutation.survey import Survey
from planmend.domains.mutation.wording import Table, toml
from planmend.domains.source import FORMAT_VERSION
from planmend.envs.family import WorldLike
from planmend.envs.grid.env import GridEnv
from planmend.envs.registry import make
from planmend.errors import InputError
from planmend.evaluation.generation.variant import Run, Variant
from planmend.files import write_files
from planmend.planning.export import Export
from planmend.planning.matching import holds
from planmend.planning.model import Action
from planmend.planning.mutation.budget import plan_within_budget
from planmend.planning.mutation.dice import Dice
from planmend.planning.prediction import Outcome, predict
from planmend.planning.state import Change, State

_LAYOUTS = 3
_LAYOUTS_TRIED = 12


class GridVariant(Variant):
    kinds = KINDS

    def __init__(
        self, world: WorldLike, options: Mapping[str, Any], patches: Sequence[Table] = ()
    ) -> None:
        self.patches = patches
        self._source, self._options = world, options
        novelties = [as_novelty("draft", toml(patch)) for patch in patches]
        self._env = cast(GridEnv, make(world, novelties=novelties, **options))
        self.world = self._env.world
        self._model, self._goal = lift(self.world), lift_goal(self.world)
        self._export = Export(self._model, takes_risks=False)
        self._seeds: list[int] = []
        self._starts: list[State] = []
        self.runs: list[Run] = []

    @classmethod
    def original(cls, world: WorldLike, options: Mapping[str, Any]) -> Self:
        variant = cls(world, options)
        for seed in range(_LAYOUTS_TRIED):
            if variant._solve(seed, effort=10) and len(variant.runs) == _LAYOUTS:
                break
        if not variant.runs:
            raise InputError(
                f"{world}: novelties are aimed at the world's plans, "
                f"but no safe plan was found on {_LAYOUTS_TRIED} layouts"
            )
        return variant

    def mutated(self, novelty_class: str, kind: str, dice: Dice) -> Self | None:
        draft = Draft(self._survey, dice)
        about = KINDS[novelty_class][kind](draft)
        try:
            new = type(self)(self._source, self._options, [*self.patches, draft.tables])
            is_solvable = all(map(new._solve, self._seeds))
        except InputError:
            # The draw clashes with the world's own rules, or finds no room in a layout.
            return None
        new.about = about[0].upper() + about[1:]
        return new if is_solvable else None

    def cost_of(self, index: int, steps: Sequence[Action]) -> float | None:
        cost, length = 0.0, 0.0
        for state, action, outcome in self._walk(index, steps):
            possible = predict(self._model, state, action)
            if any(other.died for other in possible):
                return None
            tries = 1 / (sum(other.chance for other in possible if other.state != state) or 1)
            cost += tries * sum(other.chance * other.cost for other in possible)
            length += tries
            if holds(self._goal, outcome.state):
                return cost if length <= self.world.max_steps else None
        return None

    def surprises(self, believer: Self, index: int, steps: Sequence[Action]) -> bool:
        return any(
            action.name not in believer._model.actions
            or predict(believer._model, state, action) != predict(self._model, state, action)
            for state, action, _ in self._walk(index, steps)
        )

    def written(self, name: str, novelty_class: str, label: str) -> str:
        """Return the file of the last mutation."""
        head = {"version": FORMAT_VERSION, "name": name, "about": self.about}
        return toml({**head, "classes": [novelty_class], "types": [label], **self.patches[-1]})

    @cached_property
    def _survey(self) -> Survey:
        walks = (self._walk(index, run.steps) for index, run in enumerate(self.runs))
        return Survey(self.world, ([(s, a.name, o.state) for s, a, o in walk] for walk in walks))

    def _solve(self, seed: int, effort: int = 1) -> bool:
        self._env.reset(seed=seed)
        start = self._env.symbolic_state().after(Change(values=self._model.hidden))
        plan = plan_within_budget(self._export.task(start, self._goal), effort) or ()
        steps = tuple(filter(None, (self._export.action(s.operator, s.args) for s in plan)))
        self._starts[len(self.runs) :] = [start]
        cost = self.cost_of(len(self.runs), steps)
        if cost is not None:
            self._seeds.append(seed)
            self.runs.append(Run(steps, cost))
        return cost is not None

    def _walk(self, index: int, steps: Sequence[Action]) -> Iterator[tuple[State, Action, Outcome]]:
        """Follow the likeliest outcome that changes something: a miss is only tried again."""
        state = self._starts[index]
        for action in steps:
            if action.name not in self._model.actions:
                return
            possible = predict(self._model, state, action)
            outcome = max(possible, key=lambda o: (o.state != state, o.chance))
            yield state, action, outcome
            if outcome.died:
                return
            state = outcome.state


def as_novelty(name: str, text: str) -> str:
    """Return what `load_world` takes for a novelty that has no file."""
    folder = _scratch() / hashlib.sha256(text.encode()).hexdigest()[:16]
    return str(write_files(folder, {f"{name}.toml": text})[0])


@cache
def _scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="planmend-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
