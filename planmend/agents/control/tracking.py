"""Estimates a task's state from its readings, and gives the error of each one-step prediction.

It is a square-root Kalman filter whose covariance is carried through the task's own simulator.
A reading is taken as an interval, since rounding can be far coarser than the noise.
"""

from collections.abc import Mapping
from math import copysign, erfc, exp, inf, nan, pi, sqrt

import numpy as np

from planmend.agents.control.evidence import GOAL_NOISE, UNMET, Channels, Tick
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Visit
from planmend.mechanics.task import Task

COARSE_STRIDE = 10
_REACH = sqrt(3)
"""How many deviations from the mean the simulated copies lie."""
_DRAWN_COPIES = 12


class Tracker:
    """`doubts` gives the deviations of parameters that are known only roughly, by slot."""

    def __init__(self, task: Task, channels: Channels, doubts: Mapping[int, float]) -> None:
        self._task, self._channels, machine = task, channels, task.machine
        positions = np.array([*machine.objects.values()], int)
        self._positions = positions
        starts = dict(zip(machine.spread_slots.tolist(), machine.spreads / sqrt(3), strict=True))
        slots = [*positions, *(positions + s.VELOCITY), s.ENERGY, *machine.variables.values()]
        self._slots = np.array([*dict.fromkeys([*slots, *channels.sources, *doubts])])
        self._rows = {slot: row for row, slot in enumerate(self._slots.tolist())}
        self._low, self._high = np.full((2, len(self._slots)), [[-inf], [inf]])
        self._low[: len(positions)] = machine.initial[positions + s.LOW]
        self._high[: len(positions)] = machine.initial[positions + s.HIGH]
        for slot, deviation in doubts.items():
            row, value = self._rows[slot], machine.initial[slot]
            self._low[row], self._high[row] = value - 3 * deviation, value + 3 * deviation
        self._first_root = np.zeros((len(self._slots), len(starts | dict(doubts))))
        for column, (slot, deviation) in enumerate((starts | dict(doubts)).items()):
            self._first_root[self._rows[slot], column] = deviation
        self.world, self._root = machine.initial.copy(), self._first_root.copy()
        self.is_loose = False
        """Whether the model is known to be wrong, so that readings must count for more."""

    def start(self, readings: s.Floats) -> s.Floats:
        self.world, self._root = self._task.machine.initial.copy(), self._first_root.copy()
        self.is_loose = False
        errors = np.full(len(self._channels.names), nan)
        errors[: len(readings)] = self._read(readings)
        return errors

    def resume(self, world: s.Floats, deviations: Mapping[int, float]) -> None:
        """Go on from a state that was estimated in another way."""
        self.world = world.copy()
        self._root = self._first_root[:, ~self._first_root[: len(self._positions)].any(axis=0)]
        for slot, deviation in deviations.items():
            self._add_doubt({self._rows[slot]: deviation})

    def take_over(self, other: "Tracker", changes: s.Floats) -> None:
        """Go on from another tracker of the same task, whose parameters differ by `changes`."""
        self.world, self._root = other.world + changes, other._root

    def follow(self, tick: Tick) -> s.Floats:
        """Predict the tick, take in what was seen, and return each channel's error."""
        before = self.world.copy()
        self._predict(tick)
        if self.is_loose:
            self._loosen(before)
        energy, spread = self._rows[s.ENERGY], self._channels.energy_noise(tick.energy)
        missed = tick.energy - (self.world[s.ENERGY] - before[s.ENERGY])
        errors = [missed / sqrt(spread**2 + self._root[energy] @ self._root[energy])]
        self.world[s.ENERGY], self._root[energy] = before[s.ENERGY] + tick.energy, 0
        errors = [*self._read(tick.readings), *errors]
        for index, visit in enumerate(self._channels.timed):
            if (news := tick.news[index]) == UNMET:
                errors.append(self._unmet(visit))
            elif news > UNMET and self._has_turned(visit, before):
                tick.news[index] = nan
                errors.append(nan)
            else:
                errors.append(self._just_met(visit, before) if news > UNMET else nan)
        self._keep_in_bounds()
        return np.array(errors)

    def _predict(self, tick: Tick) -> None:
        machine, count = self._task.machine, self._root.shape[1]
        steps, columns = np.array([tick.steps], np.uint32), []

        def outcomes(worlds: s.Floats, stride: int) -> s.Floats:
            throttles = np.tile(tick.throttles, (len(worlds), 1, 1))
            machine.run(worlds, throttles, steps, stride, is_judged=False)
            return worlds[:, self._slots]

        if count:
            copies = np.tile(self.world, (2 * count + 1, 1))
            moves = _REACH * np.vstack([self._root.T, -self._root.T])
            copies[1:, self._slots] = (self.world[self._slots] + moves).clip(self._low, self._high)
            ends = outcomes(copies, COARSE_STRIDE)
            plus, minus = ends[1 : count + 1] - ends[0], ends[count + 1 :] - ends[0]
            # The second block is what a straight line through the copies would miss.
            columns += [(plus - minus) / (2 * _REACH), (plus + minus) / (2 * _REACH)]
        drawn = np.tile(self.world, (_DRAWN_COPIES * self._may_draw(tick), 1))
        mean = outcomes(self.world[None], 1)[0]
        self.world[s.ENDING] = s.ONGOING
        if len(drawn):
            drawn[:, s.CHANCE] = (
                self.world[s.STEPS] * _DRAWN_COPIES + np.arange(len(drawn))
            ) * 2**16
            columns.append((outcomes(drawn, 1) - mean) * 1.5 / sqrt(len(drawn)))
        if self.is_loose or columns:
            stacked = np.vstack([np.zeros(len(self._slots)), *columns])
            _, sizes, axes = np.linalg.svd(stacked, full_matrices=False)
            self._root = (axes * sizes[:, None])[sizes > 1e-7].T.copy()

    def _may_draw(self, tick: Tick) -> bool:
        if not self._task.machine.program.may_draw:
            return False
        probe, steps = self.world[None].copy(), np.array([tick.steps], np.uint32)
        probe[0, s.CHANCE] = 0
        self._task.machine.run(
            probe, tick.throttles[None, None].copy(), steps, COARSE_STRIDE, False
        )
        return bool(probe[0, s.CHANCE] > 0)

    def _loosen(self, before: s.Floats) -> None:
        count, tick = len(self._positions), self._task.tick
        speeds = self.world[self._positions + s.VELOCITY]
        doubts = 0.5 * np.abs(speeds - before[self._positions + s.VELOCITY]) + 0.05 * np.abs(speeds)
        for row in np.flatnonzero(doubts).tolist():
            self._add_doubt({row: doubts[row] * tick / 2, count + row: doubts[row]})

    def _add_doubt(self, by_row: Mapping[int, float]) -> None:
        column = np.zeros(len(self._slots))
        column[[*by_row]] = [*by_row.values()]
        self._root = np.column_stack([self._root, column])

    def _read(self, readings: s.Floats) -> list[float]:
        channels, errors = self._channels, []
        for index, reading in enumerate(readings.tolist()):
            value = reading - sum(self.world.item(at + s.BIAS) for at in channels.chains[index])
            reach, noise = channels.resolution.item(index) / 2, channels.noise.item(index)
            # A bias that is in doubt adds to what is read.
            biases = [at + s.BIAS for at in channels.chains[index] if at + s.BIAS in self._rows]
            value += sum(self.world.item(slot) for slot in biases)
            terms = dict.fromkeys([channels.sources[index], *biases], 1.0)
            errors.append(self._confine(terms, value - reach, value + reach, noise))
        self._keep_in_bounds()
        return errors

    def _unmet(self, visit: Visit) -> float:
        """Something lies outside its goal. If the belief has none, it is the least certain one."""
        world, choices = self.world, []
        for at, target, tolerance in visit.conditions:
            if abs(offset := world[at] - world[target]) >= (reach := world[tolerance]):
                return nan
            for side in (-1.0, 1.0):
                if world[at + s.LOW] <= world[target] + side * reach <= world[at + s.HIGH]:
                    terms = {at: side, target: -side}
                    spread = np.hypot(np.linalg.norm(self._spread(terms)), GOAL_NOISE * reach)
                    choices.append(((reach - side * offset) / spread, terms, reach))
        if not choices:
            return nan
        _, terms, reach = min(choices, key=lambda choice: choice[0])
        return -self._confine(terms, reach, inf, GOAL_NOISE * reach)

    def _just_met(self, visit: Visit, before: s.Floats) -> float:
        """Whatever was believed to be on its way has arrived."""
        world, errors = self.world, [nan]
        for at, target, tolerance in visit.conditions:
            first, last, reach = (
                before[at] - before[target],
                world[at] - world[target],
                world[tolerance],
            )
            if first * last > 0 and abs(first) >= abs(last) > reach:
                side = copysign(1.0, last)
                errors.append(
                    -self._confine({at: side, target: -side}, -inf, reach, GOAL_NOISE * reach)
                )
        return max(errors[1:], default=nan)

    def _has_turned(self, visit: Visit, before: s.Floats) -> bool:
        speeds = [condition.subject + s.VELOCITY for condition in visit.conditions]
        return bool(((before[speeds] != 0) & (before[speeds] * self.world[speeds] < 0)).any())

    def _spread(self, terms: Mapping[int, float]) -> s.Floats:
        spread = np.zeros(self._root.shape[1])
        for slot, factor in terms.items():
            if slot in self._rows:
                spread += factor * self._root[self._rows[slot]]
        return spread

    def _confine(self, terms: Mapping[int, float], low: float, high: float, noise: float) -> float:
        """Learn that a sum of slots, plus noise, lies in an interval. Return the standard error."""
        predicted = sum(factor * self.world.item(slot) for slot, factor in terms.items())
        spread = self._spread(terms)
        variance = float(spread @ spread)
        deviation = sqrt(variance + noise**2)
        error, kept = _truncated((low - predicted) / deviation, (high - predicted) / deviation)
        row = self._rows[next(iter(terms))]
        if self.is_loose and abs(error) > 3 and variance < (error * deviation) ** 2 / 2:
            gap = error * deviation
            speed = {len(self._positions) + row: gap / (4 * self._task.tick)}
            self._add_doubt({row: gap, **(speed if row < len(self._positions) else {})})
            self._confine(terms, low, high, noise)
        elif variance > 0:
            gain, share = self._root @ spread, (1 - kept) / deviation**2
            self.world[self._slots] += gain * (error / deviation)
            self._root -= np.outer(gain, spread * share / (1 + sqrt(max(1 - share * variance, 0))))
        return error

    def _keep_in_bounds(self) -> None:
        self.world[self._slots] = self.world[self._slots].clip(self._low, self._high)


def _truncated(low: float, high: float) -> tuple[float, float]:
    """Return the mean and the variance of a standard normal that lies in an interval."""
    if low + high < 0:
        mean, variance = _truncated(-high, -low)
        return -mean, variance
    high = min(high, max(low, 0) + 40)
    if high - low < 1e-4 or low > 20:
        return low, 0.0
    chance = (erfc(low / sqrt(2)) - erfc(high / sqrt(2))) / 2
    near, far = (exp(-edge * edge / 2) / sqrt(2 * pi) / chance for edge in (low, high))
    mean = near - far
    return mean, min(max(1 + low * near - high * far - mean * mean, 0.0), 1.0)
