"""A task, compiled. It holds no world of its own, so any number of worlds can share it."""

from collections.abc import Container
from copy import copy
from math import floor, inf
from typing import TYPE_CHECKING

import numpy as np

from planmend.mechanics import kernel
from planmend.mechanics import slots as s
from planmend.mechanics.layout import Layout
from planmend.mechanics.parts import Motor, Object, Sensor, Variable
from planmend.mechanics.transitions import Program

if TYPE_CHECKING:
    from planmend.mechanics.task import Task

_NOTHING = np.zeros(0, np.uint32)
_NO_TRACE = np.zeros((0, 0, 0))
_NO_STEP, _ONE_STEP = np.zeros(1, np.uint32), np.ones(1, np.uint32)


class Machine:
    def __init__(self, task: "Task") -> None:
        layout = Layout(task)
        self.slots = layout.slots
        """The slot of each name that an expression can read."""
        self.objects = {name: layout.places[name] for name in task.named(Object)}
        self.variables = {name: layout.places[name] for name in task.named(Variable)}
        motors, sensors = task.named(Motor), task.named(Sensor)
        self.motors = {name: layout.places[name] for name, m in motors.items() if not m.hidden}
        self.sensors = {name: layout.places[name] for name, x in sensors.items() if not x.hidden}
        """These two have only what a controller is offered."""
        self.program = Program(task.placed, layout)
        self.sensor_table = layout.sensors()
        goals, relatives = layout.goals()
        self.goals = dict(zip(task.sorted_goals, goals.tolist(), strict=True))
        """Each goal's row of the table."""
        self.tables = s.Tables(
            objects=np.array([*self.objects.values()], np.uint32),
            motors=np.array([layout.places[name] for name in motors], np.uint32),
            exposed=np.array([*self.motors.values()], np.uint32),
            links=layout.links(),
            goals=goals,
            relatives=relatives,
            code=self.program.code,
            step=task.step,
            last_step=floor(task.time_budget / task.step + 1e-6) + 1e-6
            if task.time_budget
            else inf,
            # The sum of many steps' bills is a little off.
            energy_budget=task.energy_budget * (1 + 1e-9) or inf,
        )
        self.tick_steps = np.array([task.steps_in("tick", task.tick)], np.uint32)
        self.initial = np.array(layout.row, float)
        """The world with everything at the middle of its start."""
        self._last, self._subjects = (goals[:, key].astype(int) for key in (s.AT, s.SUBJECT))
        self._last += s.LAST
        self.settle(self.initial)
        starters: dict[str, Object | Variable] = {**task.named(Object), **task.named(Variable)}
        spreads = {layout.places[name]: p.spread for name, p in starters.items() if p.spread}
        self.spread_slots, self.spreads = np.array([*spreads], int), np.array([*spreads.values()])
        self._readings = np.array([*self.sensors.values()], int)
        sources = dict(self.sensor_table.tolist())
        self.sensed_slots = [_source(sources, at) for at in self.sensors.values()]
        """What each offered sensor reads, at the end of its chain."""
        self._met = self._last - s.LAST + s.MET_AT

    def moving_only(self, objects: Container[str]) -> "Machine":
        """Return a quicker copy for questions that no other object bears on."""
        twin, places = copy(self), [at for name, at in self.objects.items() if name in objects]
        twin.tables = self.tables._replace(objects=np.array(places, np.uint32))
        return twin

    def start(self, generator: np.random.Generator) -> s.Floats:
        world = self.initial.copy()
        draws = generator.random(len(self.spreads) + 1)
        if len(self.spreads):
            world[self.spread_slots] += (2 * draws[1:] - 1) * self.spreads
            self.settle(world)
        world[s.CHANCE] = floor(draws[0] * 2**52)
        return world

    def settle(self, world: s.Floats) -> None:
        """After things were put somewhere else: they did not sweep the way there."""
        world[self._last] = world[self._subjects]

    def read(self, world: s.Floats, generator: np.random.Generator) -> s.Floats:
        kernel.sense(world, self.sensor_table, generator.random(len(self.sensor_table)))
        readings: s.Floats = world[self._readings]
        return readings

    def met(self, world: s.Floats) -> list[str]:
        times = world[self._met].tolist()
        return [name for name, time in zip(self.goals, times, strict=True) if time < inf]

    def distance(self, world: s.Floats) -> float:
        """Return how far things lie outside the goals that are still to be met, in sum."""
        total, wanted = 0.0, set[int]()
        relatives = self.tables.relatives.tolist()
        for row in reversed(self.goals.values()):
            is_due = world[row[s.AT] + s.MET_AT] == inf or row[s.IS_NEEDED]
            if (row[s.IS_REQUIRED] or row[s.AT] in wanted) and is_due:
                wanted.update(relatives[row[s.NEEDS] : row[s.AFTER]])
                offset = abs(world[row[s.SUBJECT]] - world[row[s.TARGET]])
                total += max(float(offset - world[row[s.TOLERANCE]]), 0) * (row[s.KIND] == s.REACH)
        return total

    def run(
        self,
        worlds: s.Floats,
        throttles: s.Floats,
        steps: s.Indexes,
        stride: int = 1,
        is_judged: bool = True,
        watched: s.Indexes = _NOTHING,
    ) -> s.Floats:
        """Advance worlds in place, as `kernel.run` says, and return the trace."""
        trace = _NO_TRACE
        if watched is not _NOTHING:
            trace = np.empty((len(worlds), len(steps), len(watched)))
        if not self.program.has_python:
            kernel.run(worlds, self.tables, throttles, steps, stride, is_judged, watched, trace)
            return trace
        for index, tick in np.ndindex(len(worlds), len(steps)):
            one = slice(index, index + 1)
            commands = throttles[one, tick : tick + 1].copy()
            self._run_slowly(worlds[one], commands, int(steps[tick]), stride, is_judged)
            if len(watched):
                trace[index, tick] = worlds[index, watched]
        return trace

    def _run_slowly(
        self, worlds: s.Floats, throttles: s.Floats, steps: int, stride: int, is_judged: bool
    ) -> None:
        world, count = worlds[0], -(-steps // stride)
        tables = self.tables._replace(code=self.tables.code[:0])
        kernel.run(worlds, tables, throttles, _NO_STEP, 1, is_judged, _NOTHING, _NO_TRACE)
        throttles[:] = np.nan
        ends = [steps * (part + 1) // count for part in range(count)]
        for length in np.diff(ends, prepend=0).tolist():
            if world[s.ENDING] != s.ONGOING:
                return
            world[s.DT] = length * tables.step
            self.program.run_slowly(world)
            lengths = _ONE_STEP if length == 1 else np.array([length], np.uint32)
            kernel.run(worlds, tables, throttles, lengths, length, is_judged, _NOTHING, _NO_TRACE)


def _source(sources: dict[int, int], slot: int) -> int:
    while slot in sources:
        slot = sources[slot]
    return slot
