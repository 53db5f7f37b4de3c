"""A PDDL domain as the generator tries it: on its problems, with the oracle's plans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple, Self

from planmend.envs.family import WorldLike
from planmend.envs.pddl.sources import locate
from planmend.errors import InputError
from planmend.evaluation.generation.variant import Run, Variant
from planmend.files import read_text
from planmend.planning.determinisation import outcomes
from planmend.planning.mutation.budget import plan_within_budget
from planmend.planning.mutation.dice import Dice
from planmend.planning.mutation.draft import Draft
from planmend.planning.mutation.kinds import KINDS
from planmend.planning.mutation.survey import Survey
from planmend.planning.naming import unused
from planmend.planning.plans import Step
from planmend.planning.reading import parse_task, read_domain
from planmend.planning.simulation import is_goal, plan_cost, successor
from planmend.planning.state import State
from planmend.planning.task import TOTAL_COST, Task
from planmend.planning.writer import write_domain, write_problem

_EFFORTS = (1, 10)
_MOST_PATHS = 64


class _Path(NamedTuple):
    states: tuple[State, ...]
    cost: float


class PddlVariant(Variant):
    kinds = KINDS

    def __init__(self, tasks: Sequence[Task], files: Sequence[str]) -> None:
        self.tasks, self.files = tasks, files
        self._efforts: dict[int, int] = {}
        """For each task that has a run, how much search it is given."""
        self.runs: list[Run] = []

    @classmethod
    def original(cls, world: WorldLike, options: Mapping[str, Any]) -> Self:
        domain_file, paths = locate(world, options.get("problems"))
        domain = read_domain(domain_file)
        tasks = [parse_task(read_text(path), domain, str(path)) for path in paths]
        variant = cls(tasks, list(map(str, paths)))
        for index in range(len(tasks)):
            any(variant._solve(index, effort) for effort in _EFFORTS)
        if not any(run.steps for run in variant.runs):
            raise InputError(
                f"{world}: novelties are aimed at the domain's plans, but no problem got a plan "
                "of one step or more; give problems that it can solve, or smaller ones"
            )
        return variant

    @property
    def unjudged(self) -> list[str]:
        return [file for index, file in enumerate(self.files) if index not in self._efforts]

    def mutated(self, novelty_class: str, kind: str, dice: Dice) -> Self | None:
        draft = Draft(self._survey, dice)
        about = KINDS[novelty_class][kind](draft)
        new = self._solved(draft.tasks())
        if new:
            new.about = about
        return new

    def compared_with(self, new: Self) -> Self | None:
        """A new constant changes the problems too, so the old rules are tried on the new ones."""
        vocabulary, domain = new.tasks[0].domain.vocabulary, self.tasks[0].domain
        if vocabulary == domain.vocabulary:
            return self
        domain = replace(domain, vocabulary=vocabulary)
        return self._solved([replace(task, domain=domain) for task in new.tasks])

    def cost_of(self, index: int, steps: Sequence[Step]) -> float | None:
        path = self._path(self._task(index), steps)
        return None if path is None or isnan(path.cost) else path.cost

    def surprises(self, believer: Self, index: int, steps: Sequence[Step]) -> bool:
        task = self._task(index)
        path = self._path(task, steps)
        return path is None or any(
            _results(task, state, step) != _results(believer._task(index), state, step)
            for state, step in zip(path.states, steps, strict=False)
        )

    def written(self, name: str, about: str, original: Self) -> dict[str, str]:
        """Return the true domain's file and, if they have changed, those of the problems."""
        domain = self.tasks[0].domain
        files = {f"{name}.pddl": f"; {about}\n{write_domain(domain)}"}
        if domain.vocabulary != original.tasks[0].domain.vocabulary:
            stems: dict[str, Task] = {}
            for file, task in zip(self.files, self.tasks, strict=True):
                stems[unused(Path(file).stem, stems)] = task
            files |= {f"{name}/{stem}.pddl": write_problem(task) for stem, task in stems.items()}
        return files

    @cached_property
    def _survey(self) -> Survey:
        plans = {}
        for index, run in zip(self._efforts, self.runs, strict=True):
            path = self._path(self.tasks[index], run.steps)
            assert path is not None
            plans[index] = zip(path.states, run.steps, strict=False)
        return Survey(self.tasks, plans)

    def _task(self, run: int) -> Task:
        return self.tasks[list(self._efforts)[run]]

    def _solved(self, tasks: Sequence[Task]) -> Self | None:
        new = type(self)(tasks, self.files)
        return new if all(new._solve(*entry) for entry in self._efforts.items()) else None

    def _solve(self, index: int, effort: int) -> bool:
        steps = plan_within_budget(self.tasks[index], effort)
        path = None if steps is None else self._path(self.tasks[index], steps)
        if steps is None or path is None or isnan(path.cost):
            return False
        self._efforts[index] = effort
        self.runs.append(Run(steps, path.cost))
        return True

    def _path(self, task: Task, steps: Sequence[Step]) -> _Path | None:
        """Return the cheapest way in which chance lets the steps reach the goal."""
        sign = -1 if task.maximizes else 1
        paths = [_Path((task.init,), sign * plan_cost(task, task.init, 0))]
        for step in steps:
            longer: dict[State, _Path] = {}
            for states, cost in paths:
                results = _results(task, states[-1], step)
                changed = [after for after in results if not _is_miss(states[-1], after)]
                tries = 1 / (sum(results[after] for after in changed) or 1)
                for after in changed or results:
                    price = sign * (plan_cost(task, after, 1) - plan_cost(task, states[-1], 0))
                    longer.setdefault(after, _Path((*states, after), cost + tries * price))
            paths = list(longer.values())[:_MOST_PATHS]
        solved = (path for path in paths if is_goal(task, path.states[-1]))
        return min(solved, key=lambda path: path.cost, default=None)


def _results(task: Task, state: State, step: Step) -> dict[State, float]:
    """Return each state that a step can lead to, with its probability."""
    totals: dict[State, float] = {}
    if operator := task.domain.operators.get(step.operator):
        for effects, chance in outcomes(step.operator, operator, state.objects).items():
            certain = {step.operator: replace(operator, effects=effects)}
            one = replace(task, domain=replace(task.domain, operators=certain))
            if after := successor(one, state, step):
                totals[after] = totals.get(after, 0) + chance
    return totals


def _is_miss(before: State, after: State) -> bool:
    change = before.change_to(after)
    return not (change.added or change.deleted or change.values.keys() - {(TOTAL_COST.function,)})
