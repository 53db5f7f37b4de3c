"""Tabular SARSA, as in the FraMoTEC thesis. An action sets one motor to off, forward or reverse."""

from collections import defaultdict, deque
from math import isfinite
from typing import Any

import numpy as np

from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy, can_rest
from planmend.mechanics.task import Task
from planmend.percept import Percept

_RATE, _DISCOUNT, _EXPLORATION = 0.2, 0.9, 0.05
_STAGES, _EPISODES_A_STAGE, _LONGEST_PRACTICE = 7, 100, 500
_LEVELS = (0.0, 1.0, -1.0)
_POSITION_BINS, _SPEED_BIN = 15, 0.4
"""The second is in position bins a second: 10 m and 4 m/s for a cart."""


class Sarsa:
    """It first practises on its prior, from starts ever further from the goals. It never stops
    learning. Its state is the binned readings, and how fast the first one changes."""

    def __init__(self, prior: Task, seed: int = 0) -> None:
        self._task, machine = prior, prior.machine
        self._random = np.random.default_rng(seed)
        spans = (
            machine.initial[at + s.HIGH] - machine.initial[at + s.LOW]
            if at in machine.objects.values()
            else 0
            for at in machine.sensed_slots
        )
        self._widths = np.array(
            [span / _POSITION_BINS if span and isfinite(span) else 1 for span in spans]
        )
        self._values: defaultdict[tuple[float, ...], list[float]] = defaultdict(self._zeros)
        self._seen, self._throttles = machine.initial.copy(), np.zeros(len(machine.motors))
        self._practise()

    def _zeros(self) -> list[float]:
        return [0.0] * (len(_LEVELS) * len(self._throttles))

    def _practise(self) -> None:
        machine = self._task.machine
        conditions = [c for visit in Anatomy(self._task).wanted[::-1] for c in visit.conditions]
        objects = set(machine.objects.values())
        targets = {
            at: to for at, to, _ in conditions if at in objects and can_rest(machine.initial, at)
        }
        for stage in np.arange(1, _STAGES + 1).repeat(_EPISODES_A_STAGE):
            worlds = machine.start(self._random)[None]
            world = worlds[0]
            for at, target in targets.items():
                place = world[target] + (world[at] - world[target]) * stage / (_STAGES + 1)
                world[at] = min(max(place, world[at + s.LOW]), world[at + s.HIGH])
            machine.settle(world)
            self._begin(machine.read(world, self._random))
            for _ in range(_LONGEST_PRACTICE):
                machine.run(worlds, self.act()[None, None], machine.tick_steps, 5)
                self._learn(machine.read(world, self._random), world[s.ENDING] == s.SOLVED)
                if world[s.ENDING] != s.ONGOING:
                    break

    def start(self, percept: Percept) -> None:
        self._begin(percept.observation)

    def act(self) -> s.Floats:
        motor, level = divmod(self._choice, len(_LEVELS))
        self._throttles[motor] = _LEVELS[level]
        return self._throttles.copy()

    def observe(self, action: Any, percept: Percept) -> None:
        self._learn(percept.observation, percept.ending == "goal")

    def _begin(self, readings: s.Floats) -> None:
        self._throttles[:] = 0
        self._recent = deque([readings] * 2, maxlen=2)
        self._choose(readings)

    def _choose(self, readings: s.Floats) -> None:
        # Over one tick, the sensor's noise would be as large as a bin of speed.
        moved = (readings - self._recent[0])[:1] / self._widths[:1]
        speed = moved / (2 * self._task.tick * _SPEED_BIN)
        self._recent.append(readings)
        state = (*np.floor(readings / self._widths).tolist(), *np.rint(speed).tolist())
        self._row = self._values[state]
        best = max(self._row)
        is_exploring = self._random.random() < _EXPLORATION
        options = [
            choice for choice, value in enumerate(self._row) if is_exploring or value == best
        ]
        self._choice = options[int(self._random.random() * len(options))]

    def _learn(self, readings: s.Floats, is_solved: bool) -> None:
        """A spent budget is not in the state, so it ends the episode but not the return."""
        machine, row, choice = self._task.machine, self._row, self._choice
        self._seen[machine.sensed_slots] = readings
        self._choose(readings)
        future = 0.0 if is_solved else self._row[self._choice]
        row[choice] += _RATE * (_DISCOUNT * future - machine.distance(self._seen) - row[choice])
