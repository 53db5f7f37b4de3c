"""The fixed controllers of the FraMoTEC thesis."""

from math import copysign
from typing import Any

import numpy as np

from planmend.agents.control.observer import Observer
from planmend.agents.control.steering import can_steer
from planmend.errors import NotApplicable
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy, can_rest
from planmend.mechanics.task import Task
from planmend.percept import Percept


class FullPower:
    def __init__(self, prior: Task) -> None:
        self._motors = len(prior.machine.motors)

    def start(self, percept: Percept) -> None:
        """It needs no readings."""

    def act(self) -> s.Floats:
        return np.ones(self._motors)

    def observe(self, action: Any, percept: Percept) -> None:
        """It needs no readings."""


class PlainPlotter(Observer):
    """Drives at full power until within tolerance, and presses the pen while it is."""

    coasting_distance = 0.0

    def __init__(self, prior: Task) -> None:
        super().__init__(prior)
        if not can_steer(self.anatomy):
            raise NotApplicable(
                f"a plotter does not apply to {prior}: each object needs its own motor"
            )

    def act(self) -> s.Floats:
        world, throttles = self.tracker.world, np.zeros(len(self.model.machine.motors))
        met, now = self.met, world[s.TIME]
        for visit in [v for v in self.anatomy.wanted if v.name not in met and v.closes > now][:1]:
            carts = [c for c in visit.conditions if can_rest(world, c.subject)]
            astray = [
                c for c in carts if abs(world[c.target] - world[c.subject]) >= world[c.tolerance]
            ]
            for at, target, _ in astray or [c for c in visit.conditions if c not in carts]:
                way, axis = world[target] - world[at], self.anatomy.axes[at]
                is_coasting = abs(way) < self.coasting_distance and way * world[at + s.VELOCITY] > 0
                if not (astray and is_coasting):
                    throttles[axis.column] = copysign(1.0, way * axis.share) if astray else 1.0
        return throttles


class ImprovedPlotter(PlainPlotter):
    """Cuts the power while it is near the point and moving towards it."""

    coasting_distance = 40.0


class Selector:
    """Keeps the main motor on, and sends the selector to the slot of the object that lags most."""

    def __init__(self, prior: Task) -> None:
        anatomy, machine = Anatomy(prior), prior.machine
        conditions = [visit.conditions[0] for visit in anatomy.wanted]
        subjects = [condition.subject for condition in conditions]
        selectors = [at for at in anatomy.axes if at not in subjects]
        if len(selectors) != 1 or not {*subjects, *selectors} <= set(machine.sensed_slots):
            raise NotApplicable(
                f"the n-dimensional controller does not apply to {prior}: it needs one selector, "
                "and sensors on that and on every goal's object"
            )
        self._sensors = [machine.sensed_slots.index(at) for at in (*subjects, *selectors)]
        self._targets = machine.initial[[condition.target for condition in conditions]]
        self._column, self._motors = anatomy.axes[selectors[0]].column, len(machine.motors)
        self._readings = np.zeros(len(self._sensors))

    def start(self, percept: Percept) -> None:
        self._readings = percept.observation[self._sensors]

    def act(self) -> s.Floats:
        slot = np.abs(self._targets - self._readings[:-1]).argmax()
        throttles = np.ones(self._motors)
        # The reading is rounded, so that at the slot's own number it may still be just short.
        throttles[self._column] = 1.0 if self._readings[-1] <= slot else -1.0
        return throttles

    def observe(self, action: Any, percept: Percept) -> None:
        self.start(percept)
