"""Gives each part and goal of a task its slots, and builds the tables that point to them."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf, nan
from typing import TYPE_CHECKING

import numpy as np

from planmend.errors import InputError, unknown
from planmend.mechanics import slots as s
from planmend.mechanics.checks import Checked
from planmend.mechanics.expressions import as_table
from planmend.mechanics.goals import Goal, sources_first
from planmend.mechanics.interpreter import STORE, STORE_NON_NEGATIVE, STORE_POSITIVE
from planmend.mechanics.names import Names
from planmend.mechanics.parts import Motor, Object, Part, Sensor, System, Transition, Variable

if TYPE_CHECKING:
    from planmend.mechanics.task import Task

_OBJECT_KEYS = {
    "": (s.POSITION, STORE),
    ".position": (s.POSITION, STORE),
    ".velocity": (s.VELOCITY, STORE),
    ".mass": (s.MASS, STORE_POSITIVE),
    ".gravity": (s.GRAVITY, STORE_NON_NEGATIVE),
    ".slope": (s.SLOPE, STORE),
    ".friction": (s.FRICTION, STORE_NON_NEGATIVE),
    ".static_friction": (s.STATIC, STORE_NON_NEGATIVE),
    ".force": (s.FORCE, STORE),
    ".locked": (s.LOCKED, STORE),
}
_MOTOR_KEYS = {
    "": (s.OUTPUT, None),
    ".output": (s.OUTPUT, None),
    ".command": (s.COMMAND, STORE),
    ".power": (s.POWER, STORE_NON_NEGATIVE),
    ".reverse": (s.REVERSE, STORE_NON_NEGATIVE),
    ".polarity": (s.POLARITY, None),
}
_SENSOR_KEYS = {
    "": (s.READING, None),
    ".bias": (s.BIAS, STORE),
    ".noise": (s.NOISE, STORE_NON_NEGATIVE),
}


@contextmanager
def blaming(part: Checked, scope: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        within = f"system {scope[:-1]}: " if scope else ""
        raise InputError(f"{within}{part.label}: {error}") from None


class Layout(Names):
    def __init__(self, task: "Task") -> None:
        super().__init__()
        self._task = task
        self.places: dict[str, int] = {}
        """Where each named part's slots begin."""
        for scope, part in task.placed:
            name = scope + part.name
            if part.name and name in self.places:
                raise InputError(f"{name}: this name is used for two parts")
            if part.name:
                self.places[name] = self._place(name, part)
        self._objects = {self.places[name] for name in task.named(Object)}
        for name, system in task.named(System).items():
            own = (f"{name}.{part.name}" for part in system.parts if isinstance(part, Object))
            self.stores[f"{name}.locked"] = [(self.places[o] + s.LOCKED, STORE) for o in own]

    def _place(self, name: str, part: Part) -> int:
        keys: dict[str, tuple[int, int | None]] = {}
        values: list[float] = []
        if isinstance(part, Object):
            static = part.friction if part.static_friction is None else part.static_friction
            values += [part.start, part.velocity, part.mass, part.gravity, part.slope]
            values += [part.friction, static, part.force, float(part.locked)]
            values += [*(part.bounds or (-inf, inf)), 0.0, part.start, part.start, nan, 0.0, 1.0]
            keys |= _OBJECT_KEYS
        elif isinstance(part, Motor):
            values += [0.0, 0.0, part.power, part.reverse, part.polarity, float(not part.relay)]
            keys |= _MOTOR_KEYS
        elif isinstance(part, Sensor):
            values += [
                0.0,
                part.bias,
                part.noise,
                0 if part.decimals is None else 10**part.decimals,
            ]
            keys |= _SENSOR_KEYS
        elif isinstance(part, Variable):
            values, keys = [part.start], {"": (0, STORE)}
        elif isinstance(part, Transition):
            values, keys = [float(part.enabled)], {".enabled": (0, STORE)}
        at = self.allot(*values)
        for key, (offset, store) in keys.items():
            self.declare(name + key, at + offset, store)
        return at

    def links(self) -> s.Indexes:
        rows = []
        for scope, motor in self._task.placed:
            for driven, share in motor.shares.items() if isinstance(motor, Motor) else ():
                with blaming(motor, scope):
                    at = self._object(driven, scope)
                output = self.places[scope + motor.name] + s.OUTPUT
                rows.append([output, self.constant(share), at + s.PUSH])
        return as_table(rows, 3)

    def _object(self, name: str, scope: str) -> int:
        try:
            if (at := self.readable(name, scope)) in self._objects:
                return at
        except InputError:
            pass
        known = (known.removeprefix(scope) for known in self._task.named(Object))
        raise InputError(unknown("object", name, known))

    def sensors(self) -> s.Indexes:
        """A sensor comes after the one that it reads."""
        sources = {}
        for scope, sensor in self._task.placed:
            if isinstance(sensor, Sensor):
                with blaming(sensor, scope):
                    self.readable(sensor.reads, scope)
                sources[scope + sensor.name] = self.full(sensor.reads, scope)
        chains = {name: [read] if read in sources else [] for name, read in sources.items()}
        order = sources_first("sensors", chains)
        return as_table([[self.places[name], self.slots[sources[name]]] for name in order], 2)

    def goals(self) -> tuple[s.Indexes, s.Indexes]:
        """Return the table of goals, and the list of their relatives."""
        goals, required = self._task.sorted_goals, set(self._task.required)
        needed = {name for goal in goals.values() for name in getattr(goal, "needs", ())}
        self.row[s.PENDING] = len(required)
        places: dict[str, int] = {}
        rows: list[list[int]] = []
        relatives: list[int] = []
        for name, goal in goals.items():
            if isinstance(goal, Goal):
                times = [goal.hold, goal.opens, inf if goal.closes is None else goal.closes]
                with blaming(goal):
                    columns = [s.AVOID if goal.avoid else s.REACH, *self._compared(goal)]
                groups = (goal.needs, goal.after)
            else:
                times, columns, groups = [goal.count, 0, inf], [s.COUNT, *[0] * 5], (goal.of, ())
            places[name] = self.allot(inf, 0.0, inf, inf, 0.0, *times)
            columns.append(len(relatives))
            for group in groups:
                relatives += [places[other] for other in group]
                columns.append(len(relatives))
            rows.append([places[name], *columns, name in required, name in needed])
        return as_table(rows, s.GOAL_COLUMNS), np.array(relatives, np.uint32)

    def _compared(self, goal: Goal) -> list[int]:
        subject, target, tolerance = (
            self.readable(given, "") if isinstance(given, str) else self.allot(given)
            for given in (goal.of, goal.target, goal.tolerance)
        )
        turn = subject + s.TURN * (subject in self._objects)
        return [subject, turn, target, target + s.BEFORE * (target in self._objects), tolerance]
