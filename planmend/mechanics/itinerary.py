"""Chooses which goals to go for, and in what order, by beam search over estimated costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import copysign, inf

from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy, Visit, can_rest
from planmend.mechanics.driving import drive

_EXPANSIONS = 20_000


def usual_price(anatomy: Anatomy) -> float:
    """Return what a second is worth in joules: the budgets' ratio, or a share of all power."""
    task, machine = anatomy.task, anatomy.task.machine
    if task.time_budget and task.energy_budget:
        return task.energy_budget / task.time_budget
    return 0.4 * float(sum(machine.initial[at + s.POWER] for at in machine.motors.values()))


class Legs:
    """Estimates the time and energy of a visit, from rest to rest."""

    def __init__(self, anatomy: Anatomy, world: s.Floats, price: float) -> None:
        self._anatomy, self._world, self.price = anatomy, world, price
        driven = {c.subject for visit in anatomy.wanted for c in visit.conditions}
        self._rests = {at: can_rest(world, at) for at in driven if at in anatomy.axes}
        self.axis_price = price / max(sum(self._rests.values()), 1)
        """Objects that travel side by side share what a second is worth."""
        self._known: dict[tuple[int, float], tuple[float, float]] = {}

    def leg(self, places: Mapping[int, float], visit: Visit) -> tuple[float, float, float]:
        """Return the seconds of travel, the seconds of work once there, and the energy."""
        world, travel, work, energy = self._world, 0.0, 0.0, 0.0
        for at, target, tolerance in visit.conditions:
            offset = world[target] - places.get(at, world[at])
            way = copysign(abs(offset) - world[tolerance] / 2, offset)
            if at in self._rests and abs(offset) >= world[tolerance]:
                time, joules = self._move(at, float(way))
                travel, work = (
                    (max(travel, time), work) if self._rests[at] else (travel, max(work, time))
                )
                energy += joules
        return travel, work + visit.hold, energy

    def places_after(self, places: Mapping[int, float], visit: Visit) -> dict[int, float]:
        moved = (c for c in visit.conditions if self._rests.get(c.subject))
        return {**places, **{c.subject: self._world.item(c.target) for c in moved}}

    def _move(self, at: int, way: float) -> tuple[float, float]:
        if (at, way) not in self._known:
            axis, tick = self._anatomy.axes[at], self._anatomy.task.tick
            best = drive(self._world, at, axis, way, 0.0, self._rests[at], self.axis_price, tick)
            self._known[at, way] = best.time, best.energy
        return self._known[at, way]


@dataclass(frozen=True)
class _Tour:
    visits: tuple[Visit, ...]
    met: frozenset[str]
    places: Mapping[int, float]
    time: float
    cost: float


def plan_order(anatomy: Anatomy, legs: Legs, met: frozenset[str], now: float) -> list[Visit]:
    """Return the cheapest order that solves the task, or else the longest that was found."""
    due = [visit for visit in anatomy.wanted if visit.name not in met and visit.closes > now]
    subjects = [at for visit in due for at in {c.subject for c in visit.conditions}]
    if len(set(subjects)) == len(subjects) and not anatomy.counts:
        return due
    width = max(1, _EXPANSIONS // max(len(due), 1) ** 2)
    required = frozenset(anatomy.task.required)
    beam = [_Tour((), met, {}, now, 0.0)]
    longest, best = beam[0], None
    while beam:
        longest, tours = beam[0], dict[tuple[frozenset[str], str], _Tour]()
        for earlier in beam:
            for visit in due:
                tour = _extended(anatomy, legs, earlier, visit)
                if tour is None or (best and tour.cost >= best.cost):
                    continue
                if required <= tour.met:
                    best = tour
                elif tour.cost <= tours.get((tour.met, visit.name), tour).cost:
                    tours[tour.met, visit.name] = tour
        beam = sorted(tours.values(), key=lambda tour: tour.cost)[:width]
    return list((best or longest).visits) or due


def _extended(anatomy: Anatomy, legs: Legs, tour: _Tour, visit: Visit) -> _Tour | None:
    if visit.name in tour.met or not visit.after <= tour.met:
        return None
    travel, work, energy = legs.leg(tour.places, visit)
    time = max(tour.time + travel, visit.opens) + work
    if time > visit.closes or time == inf:
        return None
    met = anatomy.with_counts(tour.met | {visit.name, *visit.goals})
    cost = tour.cost + energy + legs.price * (time - tour.time)
    return _Tour((*tour.visits, visit), met, legs.places_after(tour.places, visit), time, cost)
