"""What a controller learns from one tick, and how that relates to a world's slots."""

from collections import Counter
from dataclasses import dataclass
from math import nan

import numpy as np

from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy
from planmend.mechanics.symbols import ELAPSED, met_in
from planmend.percept import Percept

UNMET, JUST_MET, MET_AT_THE_END = 0.0, 1.0, 2.0
GOAL_NOISE = 0.02
"""How sharply a goal's edge is taken to be known, as a share of its tolerance."""

_FINEST = 1e-3
"""No reading is trusted beyond this."""
_METER_NOISE = 0.01


@dataclass(frozen=True)
class Tick:
    throttles: s.Floats
    steps: int
    readings: s.Floats
    energy: float
    news: s.Floats
    """For each timed visit one of the constants above, or NaN if it tells nothing."""


class Channels:
    """The sensors, then the energy bill, then the goals whose moment tells where things are."""

    def __init__(self, anatomy: Anatomy) -> None:
        self._task, machine = anatomy.task, anatomy.task.machine
        sources, row = dict(machine.sensor_table.tolist()), machine.initial
        self.chains: list[list[int]] = []
        for at in machine.sensors.values():
            self.chains.append([at])
            while sources[self.chains[-1][-1]] in sources:
                self.chains[-1].append(sources[self.chains[-1][-1]])
        # Sensors on one chain share its noise, so together they count as one.
        sharing = Counter(chain[-1] for chain in self.chains)
        variances = [
            sharing[c[-1]] * sum(row[at + s.NOISE] ** 2 / 3 for at in c) for c in self.chains
        ]
        self.noise = np.maximum(np.sqrt(variances), _FINEST)
        units = ([row[at + s.PER_UNIT] for at in chain] for chain in self.chains)
        self.resolution = np.array([sum(1 / unit for unit in own if unit) for own in units], float)
        self.sources = machine.sensed_slots
        objects = set(machine.objects.values())
        self.timed = [
            visit
            for visit in anatomy.visits.values()
            if not visit.hold and all(c.subject in objects for c in visit.conditions)
        ]
        self.names = [*machine.sensors, "energy", *(f"progress to {v.name}" for v in self.timed)]
        self._least_bill = 1e-4 * self._task.tick * row[machine.tables.motors + s.POWER].sum()
        self._wanted = {visit.name for visit in anatomy.wanted}

    def energy_noise(self, energy: s.Floats | float) -> s.Floats:
        return np.asarray(_METER_NOISE * energy + self._least_bill)

    def tick(self, before: Percept, throttles: s.Floats, after: Percept) -> Tick:
        start, end = before.state.values[ELAPSED], after.state.values[ELAPSED]
        earlier, met = met_in(before.state), met_in(after.state)
        is_last = after.ending == "goal" and len((met - earlier) & self._wanted) == 1
        news = []
        for visit in self.timed:
            is_open = visit.opens <= start and end <= visit.closes and visit.after <= earlier
            if visit.name in earlier or not is_open:
                news.append(nan)
            elif visit.name not in met:
                news.append(UNMET)
            else:
                news.append(MET_AT_THE_END if is_last and visit.name in self._wanted else JUST_MET)
        steps = round((end - start) / self._task.step)
        return Tick(throttles, steps, np.asarray(after.observation), after.cost, np.array(news))
