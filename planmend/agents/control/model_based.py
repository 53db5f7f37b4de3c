"""The controller that plans with a model: as it is, told the truth, or mending the model."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np

from planmend.agents.control.evidence import Tick
from planmend.agents.control.mending import Mender
from planmend.agents.control.observer import Observer
from planmend.agents.control.reviewing import Hindsight
from planmend.agents.control.shooting import Shooting
from planmend.agents.control.steering import Steering, can_steer
from planmend.agents.control.tracking import COARSE_STRIDE
from planmend.detectors.continuous import Alarm, ParameterRepair
from planmend.mechanics import slots as s
from planmend.mechanics.checks import number
from planmend.mechanics.itinerary import usual_price
from planmend.mechanics.task import Task

_OTHER_PRICES = (1, 1 / 4, 4, 1 / 16, 16, 1 / 256)
_LONGEST_REHEARSAL = 1000


class Planner(Observer):
    """Minimises energy plus `price` times time, and changes the price where a budget demands it.

    The price is in watts. Its default is the energy budget over the time budget.
    """

    order: Sequence[str] | None = None
    """Goals to go for in place of its own choice, where each object has its own motor."""

    def __init__(
        self, prior: Task, price: float | None = None, false_alarm_rate: float = 0.01
    ) -> None:
        super().__init__(prior, false_alarm_rate)
        self._price = (
            usual_price(self.anatomy) if price is None else number("price", price, above=0)
        )
        self.surprises: list[Alarm | Hindsight] = []

    def believe(self, model: Task, doubts: Mapping[int, float]) -> None:
        super().believe(model, doubts)
        self._pilot: Steering | Shooting | None = None
        self._rehearsed: tuple[bytes, float | None] = (b"", None)

    def take(self, tick: Tick | None, alarm: Alarm | None) -> None:
        if tick is None:
            self._pilot = None
        if alarm and not self.tracker.is_loose:
            self.surprises.append(alarm)
        super().take(tick, alarm)

    def act(self) -> s.Floats:
        world = self.belief()
        self._pilot = self._pilot or self._choose_pilot(world)
        return self._pilot.throttles(world, self.met)

    def _choose_pilot(self, world: s.Floats) -> Steering | Shooting:
        anatomy = self.anatomy
        if not can_steer(anatomy):
            return Shooting(anatomy, self._price)
        if self._rehearsed[0] != world.tobytes():
            prices = (self._price * factor for factor in _OTHER_PRICES)
            self._rehearsed = (
                world.tobytes(),
                next((p for p in prices if self._solves(world, p)), None),
            )
        price = self._rehearsed[1]
        program = self.model.machine.program
        if price is None and self.order is None and (len(program.code) or program.has_python):
            return Shooting(anatomy, self._price)
        return Steering(anatomy, price or self._price, self.order)

    def _solves(self, world: s.Floats, price: float) -> bool:
        """Rehearse the rest of the episode on the model."""
        task, machine = self.model, self.model.machine
        pilot, worlds = Steering(self.anatomy, price, self.order), world[None].copy()
        for _ in range(
            ceil(task.time_budget / task.tick) + 1 if task.time_budget else _LONGEST_REHEARSAL
        ):
            throttles = pilot.throttles(worlds[0], frozenset(machine.met(worlds[0])))
            machine.run(worlds, throttles[None, None], machine.tick_steps, COARSE_STRIDE)
            if worlds[0, s.ENDING] != s.ONGOING:
                break
        return bool(worlds[0, s.ENDING] == s.SOLVED)


class Oracle(Planner):
    def tell(self, truth: Task) -> None:
        """It keeps its estimate of the state, since it is told only the parameters."""
        tracker, old = self.tracker, self.model.machine.initial
        self.believe(truth, {})
        new = truth.machine.initial
        changes = np.subtract(new, old, out=np.zeros_like(new), where=np.isfinite(new))
        self.tracker.take_over(tracker, changes)


class Repairer(Planner):
    def __init__(
        self, prior: Task, price: float | None = None, false_alarm_rate: float = 0.01
    ) -> None:
        super().__init__(prior, price, false_alarm_rate)
        self._mender = Mender(self.anatomy, self.channels)

    def repairs(self) -> list[ParameterRepair]:
        repair = self._mender.repair
        return [repair] if repair and (repair.estimates or not repair.is_explained) else []

    def take(self, tick: Tick | None, alarm: Alarm | None) -> None:
        mender = self._mender
        if tick is None:
            self._pilot = None
            mender.begin(self._percept.observation, self.tracker.world)
        else:
            mender.record(tick, self.tracker.world)
        if alarm and self.tracker.is_loose and not mender.is_due:
            return
        if alarm and not self.tracker.is_loose:
            self.surprises.append(alarm)
        elif self._percept.ending and (
            found := mender.review(self.anatomy, self.detector.threshold)
        ):
            self.surprises.append(found)
        if alarm or mender.is_due or (self._percept.ending and mender.is_refining):
            mender.refit(alarm)
            self.believe(mender.model, mender.doubts)
            mender.catch_up(self.tracker)
            self.detector.reset()
