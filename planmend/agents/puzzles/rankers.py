"""OGRE's baselines that need no network. Each puts one fixed list of actions in order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planmend.rigid.scene import SIDE, Floats, Scene
from planmend.rigid.simulator import INVALID, SOLVED, Outcomes

Indices = NDArray[np.intp]

_REACH = 5
"""How far to either side of a body an action still counts as over or under it."""


@dataclass(frozen=True, eq=False)
class Training:
    """All that a ranking agent is told before the test."""

    actions: Floats
    """The fixed list, by row."""
    scenes: Sequence[Scene]
    templates: Sequence[str]
    """Those of the training scenes."""
    outcomes: Callable[[], Outcomes]
    """By scene, those of the list's first actions: 1 solved, 0 invalid, -1 not solved."""
    is_within_template: bool

    @property
    def balls(self) -> int:
        return int(self.actions.shape[1]) // 3


class Random:
    def __init__(self, training: Training) -> None:
        self._actions = training.actions

    def rank(self, scene: Scene, template: str) -> Indices:
        return np.arange(len(self._actions))


class ObjectRandom(Random):
    def rank(self, scene: Scene, template: str) -> Indices:
        x = SIDE * self._actions[:, ::3]
        is_near = np.zeros(x.shape, bool)
        for number in scene.moving:
            left, _, right, _ = scene.bodies[number].bounds
            is_near |= (left - _REACH < x) & (x < right + _REACH)
        return np.flatnonzero(is_near.all(axis=1))


class Memory:
    """It ignores the scene. Within a template, it keeps a ranking for each."""

    def __init__(self, training: Training) -> None:
        self._is_by_template, outcomes = training.is_within_template, training.outcomes()
        self._counts: dict[str, Floats] = defaultdict(lambda: np.zeros((2, outcomes.shape[1])))
        for template, row in zip(training.templates, outcomes, strict=True):
            self._counts_of(template)[:] += row == SOLVED, row != INVALID

    def rank(self, scene: Scene, template: str) -> Indices:
        solved, tried = self._counts_of(template)
        return np.argsort(-solved / (tried + 1), kind="stable")

    def _counts_of(self, template: str) -> Floats:
        return self._counts[template if self._is_by_template else ""]


class OnlineMemory(Memory):
    def __init__(self, training: Training) -> None:
        super().__init__(training)
        self._weight = 0 if training.is_within_template else 10 if training.balls == 1 else 1

    def learn(self, scene: Scene, indices: Indices, solved: NDArray[np.bool_]) -> None:
        if self._weight:
            self._counts_of("")[:, indices] += self._weight * np.array([solved, solved | True])
