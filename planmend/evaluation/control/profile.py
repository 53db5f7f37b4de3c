"""The time-energy profile of FraMoTEC: an estimate of what a task takes, before any controller.

Each object goes from the middle of its start to the near edge of its farthest goal. The curve
includes a stop that a goal may not ask for, and the least time ignores friction. On the flat,
`least_energy` is a true lower bound.
"""

from dataclasses import dataclass
from math import copysign, inf, sqrt
from typing import Any

from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy, forces
from planmend.mechanics.task import Task


@dataclass(frozen=True)
class _Journey:
    mass: float
    distance: float
    resistance: float
    """The force against it: friction, and the slope."""
    slowing: float
    """The deceleration from friction alone."""
    power: float

    @property
    def least_energy(self) -> float:
        return max(self.resistance, 0) * self.distance

    @property
    def coast_time(self) -> float:
        return sqrt(2 * self.mass * self.distance / self.resistance) if self.resistance > 0 else inf

    @property
    def least_time(self) -> float:
        return (9 * self.mass * self.distance**2 / 8 / self.power) ** (1 / 3) if self.power else inf

    def energy(self, time: float) -> float:
        if time >= self.coast_time:
            return self.least_energy
        kick_and_stop = self.mass * ((self.distance / time) ** 2 + (self.slowing * time / 2) ** 2)
        return max(kick_and_stop, self.least_energy)


class Profile:
    """Over several objects, energies and powers add, and times are the longest."""

    def __init__(self, task: Task) -> None:
        self.task = task
        journeys = self._journeys = _journeys(task)
        self.least_energy = sum(journey.least_energy for journey in journeys)
        """One kick, and then coasting."""
        self.coast_time = max((journey.coast_time for journey in journeys), default=0.0)
        self.least_time = max((journey.least_time for journey in journeys), default=0.0)
        self.power = sum(journey.power for journey in journeys)

    def energy(self, time: float) -> float:
        """Return the estimate of what it takes to arrive and stop within `time` seconds."""
        return sum(journey.energy(time) for journey in self._journeys) if time > 0 else inf

    def to_json(self) -> dict[str, Any]:
        keys = ("least_energy", "coast_time", "least_time", "power")
        return {key: value if (value := getattr(self, key)) < inf else None for key in keys}


def _journeys(task: Task) -> list[_Journey]:
    machine, world, anatomy = task.machine, task.machine.initial, Anatomy(task)
    powers = dict.fromkeys(machine.objects.values(), 0.0)
    for output, share, push in machine.tables.links.tolist():
        powers[push - s.PUSH] += abs(world.item(share)) * world.item(output - s.OUTPUT + s.POWER)
    # Of a count of goals, only the nearest ones have to be reached.
    ways = {
        name: [
            (at, copysign(max(abs(offset) - world.item(tolerance), 0), offset))
            for at, target, tolerance in visit.conditions
            if at in powers and (offset := world.item(target) - world.item(at))
        ]
        for name, visit in anatomy.visits.items()
    }
    names, farthest = list(task.required), dict[int, float]()
    counts = {count.name: count for count in anatomy.counts}
    for name in names:
        if name in counts:
            by_length = sorted(
                counts[name].of, key=lambda n: sum(abs(w) for _, w in ways.get(n, ()))
            )
            names += by_length[: counts[name].count]
        for at, way in ways.get(name, ()):
            farthest[at] = max(farthest.get(at, 0.0), way, key=abs)
    journeys = []
    for at, way in farthest.items():
        (pull, friction, _), mass = forces(world, at), world.item(at + s.MASS)
        resistance = friction - copysign(1.0, way) * pull
        journeys += [_Journey(mass, abs(way), resistance, friction / mass, powers[at])] * (way != 0)
    return journeys
