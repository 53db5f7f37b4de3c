"""Scripted skills. They know the observations and the unchanged scene, and nothing else.

A skill returns whether it could be carried out, which is not whether it hit the target. One that
could not goes back to where it began.
"""

import math
from collections.abc import Callable

import numpy as np

from planmend.envs.arm.simulator import (
    FINGERS,
    GRIPPER,
    OBJECT,
    OBJECT_VELOCITY,
    STRIDE,
    TARGET,
    Vector,
)
from planmend.envs.arm.tasks import REACHED, Task

HOVER = 0.075
"""How far above the object the gripper waits."""
_UP = np.array([0.0, 0.0, 1.0])
_OPEN, _SHUT = 1.0, -1.0
_GAIN = 1.4 / STRIDE
"""The arm covers about two thirds of what a step asks for."""
_PATIENCE = 40
_AJAR = 0.03
_LIFT = 0.04
_BEHIND = 0.065
_PUSH_STRIDE = 0.025
_ASKEW = 0.02
_PUSH_STEPS = 60

_TOUCHING = 0.0395
"""From the gripper's centre to the puck's."""
_RUN_UP = 0.008
_FULL_STRIKE = 0.63
"""How far two steps at full speed send the puck. It goes with the square of the speed."""
_SURE_STRIKE = 0.6
_LONGEST_TEE = 0.2
_CORNER = 0.011
_SLANT = 0.35
_SLOWEST_SWING = 0.45
"""A swing that covers less than this share of what it asked for is no strike."""
_AT_REST = 2e-4


def is_held(observation: Vector) -> bool:
    gap = observation[FINGERS].sum()
    return bool(_AJAR < gap < 0.08 and _length(observation[OBJECT] - observation[GRIPPER]) < 0.03)


def is_hovering(observation: Vector) -> bool:
    return _length(observation[OBJECT] + HOVER * _UP - observation[GRIPPER]) < 0.02


def is_behind(observation: Vector) -> bool:
    return _length(_stance(observation, observation[TARGET]) - observation[GRIPPER]) < 0.02


class Skills:
    """`step` takes an action and returns the next observation. It may raise to end a skill."""

    def __init__(self, task: Task, observation: Vector, step: Callable[[Vector], Vector]) -> None:
        self._task, self._seen, self._step = task, observation, step

    def reach(self) -> bool:
        """Move to the target or, where there is an object, to just above that."""
        if self._task.things is None:
            return self._go(lambda: self._seen[TARGET], REACHED / 2)
        return self._go_over(lambda: self._seen[OBJECT], 0.008)

    def grasp(self) -> bool:
        """Close the fingers on the object, and lift it to see that they hold it."""
        self._act(np.zeros(3), _OPEN)
        has_opened = self._seen[FINGERS].sum() > _AJAR
        if not (has_opened and self._go(lambda: self._seen[OBJECT], 0.008, _OPEN, patience=12)):
            return self._back_off()
        self._wait(3)
        lifted = self._seen[GRIPPER] + _LIFT * _UP
        self._go(lambda: lifted, 0.01)
        return is_held(self._seen) or self._back_off()

    def place(self) -> bool:
        seen = self._seen
        goal = seen[TARGET] + seen[GRIPPER] - seen[OBJECT]
        return self._go(lambda: goal, 0.01)

    def align(self) -> bool:
        """Come down behind the object, as seen from the target."""
        self._get_behind(self._seen[TARGET])
        return is_behind(self._seen) or self._back_off()

    def push(self) -> bool:
        self._push_to(self._seen[TARGET], REACHED / 2)
        self._let_it_stop()
        self._rise()
        return True

    def strike(self) -> bool:
        """Swing back, which shows whether the arm is quick enough, and hit the puck.

        For a long shot, push it forward first.
        """
        way, distance = _line(self._seen, self._seen[TARGET])
        raised = self._seen[GRIPPER]
        self._act(-way)
        if _length(self._seen[GRIPPER] - raised) < _SLOWEST_SWING * STRIDE:
            return self._back_off()
        if distance > _SURE_STRIKE:
            forward = min(distance - _SURE_STRIKE + REACHED, _LONGEST_TEE)
            self._push_to(self._seen[OBJECT] + way * forward, 0.03)
            self._let_it_stop()
            way, distance = _line(self._seen, self._seen[TARGET])
        # A flat side of the fingers would turn a slanting shot, so that is played off the corner.
        longer, shorter = np.argsort(-abs(way[:2]))
        slant = abs(way[shorter] / way[longer])
        stance = self._seen[OBJECT] - way * (_TOUCHING + _RUN_UP + 0.006 * slant)
        stance[shorter] -= math.copysign(_CORNER * min(slant, _SLANT), way[shorter])
        self._go_over(lambda: stance, 0.004)
        self._go(lambda: stance, 0.002, patience=8)
        swing = way * math.sqrt(distance / _FULL_STRIKE)
        for _ in range(2):
            self._act(swing)
        self._let_it_stop()
        self._rise()
        return True

    def rest(self) -> None:
        """Let one step pass, without sagging away from the object."""
        seen = self._seen
        hovers = self._task.things is not None and is_hovering(seen)
        self._act((seen[OBJECT] + HOVER * _UP - seen[GRIPPER]) * _GAIN if hovers else np.zeros(3))

    def _push_to(self, goal: Vector, tolerance: float) -> None:
        for _ in range(_PUSH_STEPS):
            way, distance = _line(self._seen, goal)
            if distance < tolerance or not self._task.can_reach(self._seen[OBJECT]):
                return
            offset = self._seen[OBJECT] - self._seen[GRIPPER]
            ahead = float(offset @ way)
            askew = offset - ahead * way
            if ahead < 0 or _length(askew) > _ASKEW:
                self._get_behind(goal)
            else:
                self._act((way * min(_PUSH_STRIDE, distance / 3) + askew * 1.4) / STRIDE)

    def _get_behind(self, goal: Vector) -> None:
        self._go_over(lambda: _stance(self._seen, goal), 0.01)
        self._go(lambda: _stance(self._seen, goal), 0.008, patience=12)

    def _back_off(self) -> bool:
        self._go_over(lambda: self._seen[OBJECT], 0.008, _OPEN)
        return False

    def _go_over(
        self, place: Callable[[], Vector], tolerance: float, fingers: float = _SHUT
    ) -> bool:
        self._rise(fingers)
        return self._go(lambda: place() + HOVER * _UP, tolerance, fingers)

    def _rise(self, fingers: float = _SHUT) -> None:
        clear = np.append(self._seen[GRIPPER][:2], self._seen[OBJECT][2] + HOVER)
        if self._seen[GRIPPER][2] < clear[2]:
            self._go(lambda: clear, 0.02, fingers)

    def _go(
        self,
        place: Callable[[], Vector],
        tolerance: float,
        fingers: float = _SHUT,
        patience: int = _PATIENCE,
    ) -> bool:
        for _ in range(patience):
            error = place() - self._seen[GRIPPER]
            if _length(error) < tolerance:
                return True
            self._act(error * _GAIN, fingers)
        return False

    def _let_it_stop(self) -> None:
        for _ in range(_PATIENCE):
            if _length(self._seen[OBJECT_VELOCITY]) < _AT_REST:
                return
            self._wait(1)

    def _wait(self, steps: int) -> None:
        for _ in range(steps):
            self._act(np.zeros(3))

    def _act(self, move: Vector, fingers: float = _SHUT) -> None:
        self._seen = self._step(np.append(move / max(1, abs(move).max()), fingers))


def _line(observation: Vector, goal: Vector) -> tuple[Vector, float]:
    """Return the direction along the table from the object, and the distance."""
    line = (goal - observation[OBJECT]) * (1, 1, 0)
    distance = _length(line)
    return line / max(distance, 1e-9), distance


def _stance(observation: Vector, goal: Vector) -> Vector:
    return observation[OBJECT] - _line(observation, goal)[0] * _BEHIND


def _length(vector: Vector) -> float:
    return math.hypot(*vector)
