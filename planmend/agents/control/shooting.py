"""Chooses throttles in any task, by trying variations of a plan on the model.

It serves where motors act only through transitions, are shared, or must work against the goal.
"""

from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy

_HORIZON = 80
_VARIANTS = 64
_WORK = 120_000
"""Steps of one object that a decision may simulate. The first gets `_FIRST` times as many."""
_FIRST = 12
_MARGIN = 0.6
"""Plans aim at this share of each tolerance."""


class Shooting:
    def __init__(self, anatomy: Anatomy, price: float) -> None:
        self._anatomy, self._price = anatomy, price
        task, machine = anatomy.task, anatomy.task.machine
        ticks = min(ceil(task.time_budget / task.tick) or _HORIZON, _HORIZON)
        self._steps = machine.tick_steps.repeat(ticks)
        # Fast objects on a short leash, such as a selector, need finer steps than a cart does.
        self._stride = max(min(int(machine.tick_steps[0]) // 2, round(0.125 / task.step)), 1)
        work = ticks * ceil(self._steps[0] / self._stride) * (len(machine.objects) + 1) * _VARIANTS
        self._rounds = max(_WORK // (work * (100 if machine.program.has_python else 1)), 1)
        self._plan = np.zeros((ticks, len(machine.motors)))
        self._random = np.random.default_rng(0)
        self._is_new = True

    def throttles(self, world: s.Floats, met: frozenset[str]) -> s.Floats:
        anatomy, start = self._anatomy, world.copy()
        due = [visit for visit in anatomy.wanted if visit.name not in met]
        tolerances = list(
            {c.tolerance for visit in due for c in visit.conditions} - anatomy.written
        )
        start[tolerances] *= _MARGIN
        low = -world[anatomy.task.machine.tables.exposed + s.REVERSE]
        for turn in range(self._rounds * (_FIRST if self._is_new else 1)):
            plans = self._variants(is_wild=self._is_new and turn == 0).clip(low, 1)
            self._plan = plans[self._costs(start, plans, met).argmin()]
        throttles: s.Floats = self._plan[0].copy()
        self._plan, self._is_new = np.vstack([self._plan[1:], self._plan[-1:]]), False
        return throttles

    def _variants(self, is_wild: bool) -> s.Floats:
        """Each changes one or two stretches of one motor's plan. The first changes nothing."""
        random, (ticks, motors) = self._random, self._plan.shape
        if is_wild:
            return random.choice([-1.0, 0.0, 1.0], (_VARIANTS, 1, motors)).repeat(ticks, axis=1)
        plans, rows = np.tile(self._plan, (_VARIANTS, 1, 1)), np.arange(_VARIANTS)
        time = np.arange(ticks)
        for share in (1.0, 0.4):
            draws = random.random((6, _VARIANTS, 1))
            motor = random.integers(motors, size=_VARIANTS)
            first = np.floor(ticks * draws[0] ** 3)
            length = np.floor((ticks + 1) ** draws[1] ** 1.5)
            amount = np.copysign(1e-4 ** draws[2] ** 1.5, draws[3] - 0.5)
            is_active = (draws[5] < share) & (rows[:, None] > 0)
            stretch = (time >= first) & (time < first + length) & is_active
            # A push and, later, its opposite move something and leave it at rest again.
            doublet = (1.0 * (time == first) - (time == first + length)) * is_active
            old, kind = plans[rows, :, motor], draws[4]
            plans[rows, :, motor] = np.select(
                [kind < 0.35, kind < 0.55, kind < 0.7, kind < 0.85],
                [
                    old + amount * doublet,
                    old + amount * stretch,
                    old * ~stretch,
                    old * (1 + amount * stretch),
                ],
                np.where(stretch, np.sign(amount), old),
            )
        return plans

    def _costs(self, start: s.Floats, plans: s.Floats, met: frozenset[str]) -> s.Floats:
        """A plan that solves the task beats any other; those are ranked by how near they come."""
        machine = self._anatomy.task.machine
        due = [visit for visit in self._anatomy.wanted if visit.name not in met]
        compared = np.array([c for visit in due for c in visit.conditions], np.uint32).reshape(
            -1, 3
        )
        worlds = np.tile(start, (len(plans), 1))
        watched = np.append(compared[:, :2], np.uint32(s.TIME))
        trace = machine.run(worlds, plans, self._steps, self._stride, watched=watched)
        trace, is_over = trace[..., :-1], np.diff(trace[..., -1], prepend=-1) == 0
        reach = np.maximum(start[compared[:, 2]], 1e-9)
        gaps = np.maximum(np.abs(trace[..., 0::2] - trace[..., 1::2]) / reach - 1, 0)
        firsts = np.cumsum([0, *(len(visit.conditions) for visit in due)])[:-1]
        distances = np.sqrt(np.add.reduceat(gaps**2, firsts, axis=2))
        nearest = distances.min(axis=1)
        for column, visit in enumerate(due):
            if visit.hold:
                # To touch a goal that must be held is not yet to come near it.
                ticks = min(ceil(visit.hold / self._anatomy.task.tick) + 1, len(self._steps))
                lasting = np.where(is_over, distances[..., column].max(), distances[..., column])
                nearest[:, column] = sliding_window_view(lasting, ticks, 1).mean(axis=2).min(axis=1)
        is_unmet = (
            worlds[:, [machine.goals[visit.name][s.AT] + s.MET_AT for visit in due]] == np.inf
        )
        shortfall = ((1 + nearest) * is_unmet).sum(axis=1) * (worlds[:, s.ENDING] != s.SOLVED)
        shortfall += 1e3 * (worlds[:, s.ENDING] >= s.FORBIDDEN)
        spent = worlds[:, s.ENERGY] + self._price * worlds[:, s.TIME]
        costs: s.Floats = spent / spent.max() + 100 * shortfall
        return costs
