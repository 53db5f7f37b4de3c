"""Chooses throttles where each goal's object has a motor of its own."""

from collections.abc import Sequence
from math import copysign, inf

import numpy as np

from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy, Condition, Visit, can_rest, forces
from planmend.mechanics.driving import drive, limits
from planmend.mechanics.itinerary import Legs, plan_order
from planmend.mechanics.motion import BREAKAWAY_TIME

# Distances from a target, as shares of the tolerance.
_PARKING_AIM, _PASSING_AIM, _PARKED = 0.4, 0.7, 0.8
_LOOK_AHEAD = 4


def can_steer(anatomy: Anatomy) -> bool:
    return all(c.subject in anatomy.axes for visit in anatomy.wanted for c in visit.conditions)


class Steering:
    """It chooses the order of the goals, unless one is given."""

    def __init__(self, anatomy: Anatomy, price: float, order: Sequence[str] | None = None) -> None:
        self._anatomy, self._price, self._given = anatomy, price, order
        self._objects = set(anatomy.task.machine.objects.values())
        self._order: list[Visit] = []
        self._planned_for: frozenset[str] | None = None
        self._axis_price = price

    def throttles(self, world: s.Floats, met: frozenset[str]) -> s.Floats:
        anatomy, now = self._anatomy, world.item(s.TIME)
        if met != self._planned_for or any(visit.closes < now for visit in self._order):
            legs = Legs(anatomy, world, self._price)
            self._planned_for, self._axis_price = met, legs.axis_price
            if self._given is None:
                self._order = plan_order(anatomy, legs, met, now)
            else:
                visits = (anatomy.visits[name] for name in self._given if name not in met)
                self._order = [visit for visit in visits if visit.closes >= now]
        throttles = np.zeros(len(anatomy.task.machine.motors))
        following: dict[int, list[Condition]] = {}
        for visit in self._order:
            for condition in visit.conditions:
                following.setdefault(condition.subject, []).append(condition)
        busy: set[int] = set()
        for visit in self._order:
            subjects = {condition.subject for condition in visit.conditions}
            if busy.isdisjoint(subjects):
                is_due = visit.opens <= now and visit.after <= met
                self._serve(world, visit, is_due, following, throttles)
            busy |= subjects
        return throttles if self._is_safe(world, throttles) else np.zeros_like(throttles)

    def _serve(
        self,
        world: s.Floats,
        visit: Visit,
        is_due: bool,
        following: dict[int, list[Condition]],
        throttles: s.Floats,
    ) -> None:
        """What can rest goes first. What cannot, such as a pen, waits until that is in place."""
        tools = [c for c in visit.conditions if not can_rest(world, c.subject)]
        carriers = [c for c in visit.conditions if c not in tools]
        is_placed = all(
            abs(world[c.subject] - world[c.target]) < world[c.tolerance] for c in carriers
        )
        for condition in carriers + tools * (is_due and is_placed):
            at = condition.subject
            peers = tools if condition in tools else visit.conditions
            heading = world[condition.target] - world[at]
            onward = [world[c.target] - world[condition.target] for c in following[at][1:2]]
            must_stop = (
                len(peers) > 1 or visit.hold > 0 or not is_due or at in self._anatomy.shunned
            )
            must_stop |= any(way * heading < 0 for way in onward) and condition not in tools
            if not world[at + s.LOCKED]:
                throttles[self._anatomy.axes[at].column] = self._throttle(
                    world, condition, must_stop
                )

    def _throttle(self, world: s.Floats, condition: Condition, must_stop: bool) -> float:
        at, target, tolerance = condition
        axis, tick = self._anatomy.axes[at], self._anatomy.task.tick
        offset, reach = float(world[target] - world[at]), world.item(tolerance)
        velocity = world.item(at + s.VELOCITY)
        drift = world.item(target + s.VELOCITY) if target in self._objects else 0.0
        if must_stop and abs(offset) < _PARKED * reach:
            return self._keep(world, at, offset, velocity - drift, reach)
        # A bound may leave only a sliver of the goal within reach.
        room = world[at + (s.HIGH if offset > 0 else s.LOW)] - world[at]
        aim = _PARKING_AIM if must_stop else _PASSING_AIM
        way = copysign(min(max(abs(offset) - aim * reach, 0.1 * reach), abs(room)), offset)
        best = drive(world, at, axis, way, velocity, must_stop, self._axis_price, tick)
        if drift and best.time < inf:
            way += drift * best.time
            best = drive(world, at, axis, way, velocity, must_stop, self._axis_price, tick)
        return best.throttle

    def _keep(
        self, world: s.Floats, at: int, offset: float, velocity: float, reach: float
    ) -> float:
        """Stay within a goal: coast if that ends inside, or else brake; hold what would fall."""
        pull, friction, static = forces(world, at)
        mass, tick = world.item(at + s.MASS), self._anatomy.task.tick
        energy = mass * velocity**2 / 2
        if abs(pull) > static:
            heading = -copysign(1.0, pull)
            climb = max(offset * heading, 0) / 2
            work = (abs(pull) + friction) * climb - copysign(energy, velocity * heading)
            power = max(work / tick, 2.02 * BREAKAWAY_TIME * (abs(pull) - static) ** 2 / mass)
        else:
            heading = -copysign(1.0, velocity)
            if energy <= (friction + pull * heading) * (_PARKED * reach - offset * heading):
                return 0.0
            power = energy / tick
        along, _, watts = limits(world, self._anatomy.axes[at], heading)
        return copysign(min(power / watts, abs(along)), along) if watts else 0.0

    def _is_safe(self, world: s.Floats, throttles: s.Floats) -> bool:
        """Whether it is no worse than waiting, as far as goals to avoid go."""
        if not self._anatomy.shunned:
            return True
        machine = self._anatomy.task.machine
        worlds, plans = np.tile(world, (2, 1)), np.zeros((2, _LOOK_AHEAD, len(throttles)))
        plans[0, 0] = throttles
        machine.run(worlds, plans, machine.tick_steps.repeat(_LOOK_AHEAD), 10)
        acting, waiting = worlds[:, s.ENDING] == s.FORBIDDEN
        return bool(waiting or not acting)
