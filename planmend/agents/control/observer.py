"""What controllers with a model share: they track the state, and watch the prediction errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from planmend.agents.control.evidence import Channels, Tick
from planmend.agents.control.tracking import Tracker
from planmend.detectors.continuous import Alarm, ChangeDetector
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy
from planmend.mechanics.symbols import met_in
from planmend.mechanics.task import Task
from planmend.percept import Percept

_CLIP = 7.0
"""The sensors' noise is bounded, so one impossible reading is no outlier, but proof."""


class Observer:
    _percept: Percept

    def __init__(self, prior: Task, false_alarm_rate: float = 0.01) -> None:
        self.channels = Channels(Anatomy(prior))
        self.detector = ChangeDetector(self.channels.names, false_alarm_rate, clip=_CLIP)
        self.believe(prior, {})

    def believe(self, model: Task, doubts: Mapping[int, float]) -> None:
        self.model, self.anatomy = model, Anatomy(model)
        self.tracker = Tracker(model, self.channels, doubts)

    @property
    def met(self) -> frozenset[str]:
        return met_in(self._percept.state)

    def start(self, percept: Percept) -> None:
        self._percept = percept
        self.take(None, self.detector.update(self.tracker.start(percept.observation)))

    def observe(self, action: Any, percept: Percept) -> None:
        tick = self.channels.tick(self._percept, np.array(action, float), percept)
        self._percept = percept
        self.take(tick, self.detector.update(self.tracker.follow(tick)))

    def take(self, tick: Tick | None, alarm: Alarm | None) -> None:
        """React to a tick, or with None to the start. The model stays, but is trusted less."""
        self.tracker.is_loose |= alarm is not None

    def belief(self) -> s.Floats:
        """Return the likeliest world, with the goals that are known to be met."""
        world, machine, met = self.tracker.world.copy(), self.model.machine, self.met
        world[[machine.goals[name][s.AT] + s.MET_AT for name in met]] = 0
        world[s.PENDING] = sum(name not in met for name in self.model.required)
        machine.settle(world)
        return world
