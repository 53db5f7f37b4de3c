"""Runs a scene forward with balls added, and says whether that solves it."""

import hashlib
import platform
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planmend.rigid import fast
from planmend.rigid import physics as settings
from planmend.rigid import tables as t
from planmend.rigid.actions import are_valid, balls_of, have_room
from planmend.rigid.physics import MOST_STEPS, STEP, TOUCH_STEPS, Physics
from planmend.rigid.scene import Floats, Scene
from planmend.rigid.tables import Tables, Whole, tables_of

Outcomes = NDArray[np.int8]
NOT_SOLVED, INVALID, SOLVED = -1, 0, 1

NO_BALLS = np.empty((0, 3))
_NO_POSES, _NO_LOG = np.empty((0, 0, 3)), np.empty((0, 4), np.int64)
_NUDGES = np.array([(x, y, 0) for x, y in product((0, -0.5, 0.5), repeat=2)][1:])


def engine_key() -> str:
    """Return a hash of all that outcomes depend on, beside the scene and its physics."""
    constants = {name: value for name, value in vars(settings).items() if name.isupper()}
    del constants["BOUNDS"]
    described = repr((version("pymunk"), platform.system(), platform.machine(), constants))
    return hashlib.sha256(described.encode()).hexdigest()[:12]


class Contact(NamedTuple):
    """Two bodies began or ceased to touch. Their numbers index `Scene.names`."""

    step: int
    first: int
    second: int
    began: bool


@dataclass(frozen=True, eq=False)
class Rollout:
    solved: bool
    poses: Floats
    """x, y and angle by step and dynamic body, from step 0 until it is solved or time is up."""
    rest: int
    """The step after which nothing moves."""
    _added: Floats
    _given: Scene
    _log: Whole

    @cached_property
    def scene(self) -> Scene:
        """As it began, with the added balls last."""
        return self._given.with_balls(self._added.tolist())

    @cached_property
    def contacts(self) -> tuple[Contact, ...]:
        return _contacts(self._log)

    @property
    def steps(self) -> int:
        return len(self.poses) - 1

    @property
    def verdict(self) -> str:
        return f"solved after {self.steps * STEP:.1f} s" if self.solved else "not solved"

    def at(self, step: int) -> Scene:
        return self.scene.posed(self.poses[step])

    def frames(self, stride: int = 60) -> list[Scene]:
        """Return the scene after steps 1, 1 + stride, and so on."""
        return [self.at(step) for step in range(1, len(self.poses), stride)]


class Simulator:
    def __init__(self, scene: Scene, physics: Physics | None = None) -> None:
        self.scene, self.physics = scene, physics or Physics()
        self._tables: dict[int, Tables] = {}

    def solves(self, balls: Floats = NO_BALLS) -> bool:
        """Simulate balls, each as x, y and radius, only until the outcome is settled."""
        step, streak, _ = _run(self._with(balls), MOST_STEPS, TOUCH_STEPS, _NO_POSES, _NO_LOG)
        return _is_solved(step, streak)

    def outcomes(self, actions: Floats) -> Outcomes:
        valid = are_valid(self.scene, actions)
        outcomes = np.full(len(actions), INVALID, np.int8)
        outcomes[valid] = np.where(self._solves_each(balls_of(actions[valid])), SOLVED, NOT_SOLVED)
        return outcomes

    def is_stable(self, balls: Floats) -> bool:
        """Whether every shift by half a pixel solves the scene too, or does not fit."""
        nudged = balls + _NUDGES[:, None]
        return all(self.solves(each) for each in nudged[have_room(self.scene, nudged)])

    def paths(self, balls: Floats, steps: int = MOST_STEPS) -> Floats:
        """Return `Rollout.poses` for exactly so many steps, whether it is solved or not."""
        poses = _blank_poses(tables := self._with(balls), steps)
        step, _, _ = _run(tables, steps, steps + 1, poses, _NO_LOG)
        poses[step:] = poses[step]
        return poses

    def rollout(self, balls: Floats = NO_BALLS) -> Rollout:
        poses, room = _blank_poses(tables := self._with(balls), MOST_STEPS), 1024
        while True:
            log = np.empty((room, 4), np.int64)
            step, streak, room = _run(tables, MOST_STEPS, TOUCH_STEPS, poses, log)
            if room <= len(log):
                break
        poses[step:] = poses[step]
        end = step + TOUCH_STEPS - streak if streak else MOST_STEPS + 1
        return Rollout(end <= MOST_STEPS, poses[: end + 1], step, balls, self.scene, log[:room])

    def _solves_each(self, choices: Floats) -> list[bool]:
        if not len(choices) or not fast.is_available():
            return list(map(self.solves, choices))
        tables, density = self._with(choices[0]), float(self.physics.red_density)
        ends = fast.run_each(tables, choices, density, (MOST_STEPS, TOUCH_STEPS))
        return [_is_solved(*end) for end in ends.tolist()]

    def _with(self, balls: Floats) -> Tables:
        """Return the tables with these balls. They are made once, and only the balls change."""
        count = len(balls)
        if count not in self._tables:
            self._tables[count] = tables_of(self.scene.with_balls(balls.tolist()), self.physics)
        shared = self._tables[count]
        tables = shared._replace(movers=shared.movers.copy(), points=shared.points.copy())
        density = float(self.physics.red_density)
        fast.place(tables.movers, tables.points, np.ascontiguousarray(balls, float), density)
        return tables


def _is_solved(step: int, streak: int) -> bool:
    """A run that stops early has gone to sleep, so a touch would last."""
    return streak > 0 and step + TOUCH_STEPS - streak <= MOST_STEPS


def _blank_poses(tables: Tables, steps: int) -> Floats:
    poses = np.empty((steps + 1, len(tables.movers), 3))
    poses[0] = tables.movers[:, : t.ANGLE + 1]
    return poses


def _run(tables: Tables, steps: int, hold: int, poses: Floats, log: Whole) -> tuple[int, int, int]:
    if fast.is_available():
        return fast.run(tables, steps, hold, poses, log)
    from planmend.rigid import plain

    return plain.run(tables, steps, hold, poses, log)


def _contacts(log: Whole) -> tuple[Contact, ...]:
    """Merge the contacts of a body's several shapes."""
    counts: Counter[tuple[int, int]] = Counter()
    contacts = []
    for step, first, second, change in log.tolist():
        counts[first, second] += change
        if counts[first, second] == (change > 0):
            contacts.append(Contact(step, first, second, change > 0))
    return tuple(contacts)
