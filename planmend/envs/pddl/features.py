"""States as vectors that have the same length and meaning in all of an environment's problems."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from planmend.envs.pddl import kernel
from planmend.envs.pddl.problem import Problem
from planmend.errors import InputError
from planmend.planning.formulas import conjuncts
from planmend.planning.ground.stepping import Bits, Floats, Ints
from planmend.planning.task import TOTAL_COST
from planmend.planning.writer import write, write_fact

_ATOM, _FLUENT, _GOAL = range(3)
_Feature = tuple[int, str]
_SPENT = (_FLUENT, write(TOTAL_COST))


@dataclass(frozen=True)
class Layout:
    """Where one problem's facts and values go, and the entries that it never changes."""

    places: Ints
    fixed_places: Ints
    fixed_values: NDArray[np.float32]
    length: int

    def blank(self) -> NDArray[np.float32]:
        vector = np.zeros(self.length, np.float32)
        vector[self.fixed_places] = self.fixed_values
        return vector

    def filled(self, blank: NDArray[np.float32], bits: Bits, values: Floats) -> NDArray[np.float32]:
        vector = blank.copy()
        kernel.fill(bits, values, self.places, vector)
        return vector


class Features:
    """Atoms, then fluents, then the goal's parts; but none that is the same always and in all."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        fixed, features = [], set[_Feature]()
        for problem in problems:
            fixed.append(_fixed(problem))
            features.update(filter(None, _changing(problem)))
        self._common = set(fixed[0].items()).intersection(*(own.items() for own in fixed))
        features.update(feature for own in fixed for feature, _ in own.items() - self._common)
        self._places = {feature: n for n, feature in enumerate(sorted(features - {_SPENT}))}
        self.names = ["goal " * (kind == _GOAL) + text for kind, text in self._places]
        is_fluent = np.array([kind == _FLUENT for kind, _ in self._places], np.bool_)
        low, high = np.where(is_fluent, -kernel.LARGEST, 0), np.where(is_fluent, kernel.LARGEST, 1)
        self.space = Box(low.astype(np.float32), high.astype(np.float32))

    def layout(self, problem: Problem) -> Layout:
        changing, fixed = _changing(problem), _fixed(problem)
        unusual = {feature for feature, _ in fixed.items() ^ self._common}.union(changing)
        if missing := sorted(f for f in unusual - self._places.keys() - {_SPENT} if f):
            raise InputError(
                f"initial: the vector has no entry for {missing[0][1]}, which is the same in all "
                "the environment's problems; make this state one of them"
            )
        shown = {self._places[f]: value for f, value in fixed.items() if f in self._places}
        places = [self._places.get(feature, -1) if feature else -1 for feature in changing]
        return Layout(
            np.array(places, np.int32),
            np.array(list(shown), np.int32),
            np.clip(list(shown.values()), -kernel.LARGEST, kernel.LARGEST).astype(np.float32),
            len(self._places),
        )


def _changing(problem: Problem) -> list[_Feature | None]:
    atoms = [(_ATOM, write_fact(fact)) if fact else None for fact in problem.facts]
    return [*atoms, *((_FLUENT, write_fact(key)) for key in problem.fluents)]


def _fixed(problem: Problem) -> dict[_Feature, float]:
    return {
        **{(_ATOM, write_fact(atom)): 1.0 for atom in problem.fixed_atoms},
        **{(_FLUENT, write_fact(key)): value for key, value in problem.fixed_values.items()},
        **{(_GOAL, write(part)): 1.0 for part in conjuncts(problem.task.goal)},
    }
