"""What can be read off a task without running it: its visits, its axes, and what acts on what."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import cos, inf, sin
from typing import NamedTuple

from planmend.mechanics import slots as s
from planmend.mechanics.goals import AtLeast, Goal
from planmend.mechanics.task import Task


class Condition(NamedTuple):
    """The slots that one goal compares."""

    subject: int
    target: int
    tolerance: int


@dataclass(frozen=True)
class Visit:
    """A goal with all that must hold at the same instant. Its own condition comes first."""

    name: str
    goals: tuple[str, ...]
    conditions: tuple[Condition, ...]
    after: frozenset[str]
    hold: float
    opens: float
    closes: float


class Axis(NamedTuple):
    """An offered motor that drives one object and nothing else."""

    column: int
    motor: int
    share: float


class Anatomy:
    def __init__(self, task: Task) -> None:
        self.task, machine = task, task.machine
        goals = task.sorted_goals
        self.counts = [goal for goal in goals.values() if isinstance(goal, AtLeast)]
        reachable = [name for name, g in goals.items() if isinstance(g, Goal) and not g.avoid]
        self.visits = {name: self._visit(name) for name in reachable}
        wanted = {*task.required, *(name for count in self.counts for name in count.of)}
        wanted |= {name for visit in self.visits.values() for name in visit.after}
        self.wanted = [visit for name, visit in self.visits.items() if name in wanted]
        """The visits that are worth making for their own sake."""
        self.shunned = {r[s.SUBJECT] for r in machine.goals.values() if r[s.KIND] == s.AVOID}

        links = machine.tables.links.tolist()
        flows = list(machine.program.flows())
        self.written = {slot for _, written in flows for slot in written}
        uses = Counter(output for output, _, _ in links)
        columns = {at + s.OUTPUT: column for column, at in enumerate(machine.motors.values())}
        self.axes = {
            push - s.PUSH: Axis(columns[output], output - s.OUTPUT, float(machine.initial[share]))
            for output, share, push in reversed(links)
            if output in columns and uses[output] == 1 and machine.initial[share]
        }
        """By the object's slot."""

        self._owners = {slot: _owner(name, machine.slots) for name, slot in machine.slots.items()}
        flows += [({output}, {push - s.PUSH}) for output, _, push in links]
        flows += [({source}, {at}) for at, source in machine.sensor_table.tolist()]
        self._causes: dict[str, set[str]] = {}
        for read, written in flows:
            for part in self.parts_at(written):
                self._causes.setdefault(part, set()).update(self.parts_at(read))

    def _visit(self, name: str) -> Visit:
        goals: dict[str, Goal] = {}
        waiting = [name]
        while waiting:
            goal = self.task.sorted_goals[waiting.pop()]
            if isinstance(goal, Goal) and goal.name not in goals:
                goals[goal.name] = goal
                waiting += goal.needs
        rows = (self.task.machine.goals[member] for member in goals)
        return Visit(
            name,
            tuple(goals),
            tuple(Condition(r[s.SUBJECT], r[s.TARGET], r[s.TOLERANCE]) for r in rows),
            frozenset(earlier for goal in goals.values() for earlier in goal.after),
            goals[name].hold,
            max(goal.opens for goal in goals.values()),
            min(goal.closes or inf for goal in goals.values()),
        )

    def with_counts(self, met: frozenset[str]) -> frozenset[str]:
        """Add the counts of goals that these complete."""
        for count in self.counts:
            if len(met.intersection(count.of)) >= count.count:
                met |= {count.name}
        return met

    def parts_at(self, slots: Iterable[int]) -> set[str]:
        return {self._owners[slot] for slot in slots if slot >= s.HEADER and slot in self._owners}

    def is_read(self, part: str) -> bool:
        """Whether it may act on another part."""
        is_cause = any(part in causes for causes in self._causes.values())
        return is_cause or self.task.machine.program.has_python

    def causes(self, parts: Iterable[str]) -> set[str]:
        """Return these parts, and all that act on them."""
        if self.task.machine.program.has_python:
            return self.parts_at(self._owners)
        found, waiting = set(), list(parts)
        while waiting:
            if (part := waiting.pop()) not in found:
                found.add(part)
                waiting += self._causes.get(part, ())
        return found


def forces(world: s.Floats, at: int) -> tuple[float, float, float]:
    """Return an object's pull towards higher positions, and its kinetic and static friction."""
    mass, gravity, slope, friction, static, force = world[at + s.MASS : at + s.FORCE + 1].tolist()
    normal = mass * gravity * abs(cos(slope))
    return force - mass * gravity * sin(slope), friction * normal, max(static, friction) * normal


def can_rest(world: s.Floats, at: int) -> bool:
    """Whether an object stays where it is left. A pen does not."""
    pull, _, static = forces(world, at)
    return abs(pull) <= static


def _owner(name: str, slots: dict[str, int]) -> str:
    head, _, key = name.rpartition(".")
    return head if head in slots or key == "enabled" else name
