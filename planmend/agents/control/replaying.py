"""Replays logged throttles under other parameters, and fits those to the logged readings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isfinite, nan, pi

import numpy as np
from numpy.typing import ArrayLike

from planmend.agents.control.evidence import GOAL_NOISE, JUST_MET, MET_AT_THE_END, Channels, Tick
from planmend.agents.control.tracking import COARSE_STRIDE
from planmend.detectors.continuous import Parameter, ParameterRepair, find_repair
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy
from planmend.mechanics.parts import Motor, Object, Sensor, Variable
from planmend.mechanics.task import PartT, Task

_FAR = 1e3
"""Whether a goal holds is a reading too: its depth lies between 0 and this, on one side."""
_SHARP = 3 * GOAL_NOISE


@dataclass(frozen=True, eq=False)
class Log:
    """One episode. There is a belief for the start, and one after each tick."""

    first_readings: s.Floats
    ticks: list[Tick]
    beliefs: list[s.Floats]


@dataclass(frozen=True)
class Stretch:
    log: Log
    first: int

    @property
    def ticks(self) -> list[Tick]:
        return self.log.ticks[self.first :]


class Replay:
    """Only the `suspects` are fitted, and only on channels that nothing else acts on."""

    def __init__(
        self, prior: Anatomy, channels: Channels, stretches: list[Stretch], suspects: set[str]
    ) -> None:
        self._channels, self._stretches = channels, stretches
        machine = prior.task.machine
        names = list(machine.sensors)
        self._sensors = [
            index
            for index, source in enumerate(channels.sources)
            if prior.parts_at([source]) <= suspects
        ]
        parts = suspects | prior.causes(names[index] for index in self._sensors)
        self._visits = [
            index
            for index, visit in enumerate(channels.timed)
            if prior.parts_at(slot for c in visit.conditions for slot in c) <= parts
        ]
        billed = prior.causes(prior.parts_at(machine.tables.motors.tolist()))
        self._has_energy = billed & machine.objects.keys() <= parts
        self._machine = machine.moving_only(parts)
        self._parameters = list(_candidates(prior, parts))
        self._slots = [machine.slots[parameter.name] for parameter in self._parameters]
        self._believed = machine.initial[self._slots]
        self._unknowns = [dict(_unknowns(prior, one, parts, i)) for i, one in enumerate(stretches)]
        conditions = [channels.timed[index].conditions for index in self._visits]
        self._firsts = np.cumsum([0, *map(len, conditions)])[:-1]
        self._biases = np.zeros((len(machine.sensor_table), len(self._sensors)))
        places = machine.sensor_table[:, 0].tolist()
        for column, index in enumerate(self._sensors):
            self._biases[[places.index(at) for at in channels.chains[index]], column] = 1
        watched = [s.ENERGY, *(channels.sources[index] for index in self._sensors)]
        watched += [at + s.BIAS for at in places]
        self._compared = len(watched)
        watched += [slot for own in conditions for condition in own for slot in condition]
        self._watched = np.array(watched, np.uint32)
        self._scripts = [
            _script(stretch, len(machine.motors), self._visits) for stretch in stretches
        ]
        self._stride = 1
        self._last: list[tuple[object, s.Floats]] = [(None, np.zeros(0))] * len(stretches)

    def fit(self, most: int | None = None) -> ParameterRepair:
        observed, noise, resolution, is_bill = np.hstack(
            [*map(self._observed, range(len(self._stretches)))]
        )
        nuisance = [parameter for own in self._unknowns for parameter in own.values()]
        values = {parameter.name: parameter.value for parameter in (*self._parameters, *nuisance)}
        exact = self._predict(values)
        tolerated = np.where(is_bill, np.inf, np.hypot(noise, np.minimum(resolution, 1) / 10) / 2)
        for stride in (COARSE_STRIDE, COARSE_STRIDE // 3, 1):
            self._stride = stride
            harm = np.abs(shortfall := exact - self._predict(values))
            if (harm < tolerated)[np.isfinite(observed)].all():
                break
        # Coarse steps switch motors a little late, which the bill's noise is widened to allow for.
        noise = np.hypot(noise, is_bill * 2 * (harm * is_bill).max(initial=0))
        masses = sum(parameter.name.endswith(".mass") for parameter in self._parameters)
        return find_repair(
            lambda tried: self._predict(tried) + shortfall * (1 - is_bill),
            observed,
            noise,
            self._parameters,
            resolution=resolution,
            nuisance=nuisance,
            most=most or max(3, masses),
        )

    def last_start(self, repair: ParameterRepair, model: Task) -> tuple[s.Floats, dict[int, float]]:
        """Return the state in which the last stretch began, and how far it is in doubt."""
        mended = dict(
            zip((p.name for p in self._parameters), model.machine.initial[self._slots], strict=True)
        )
        doubts = {slot: parameter.unit / 2 for slot, parameter in self._unknowns[-1].items()}
        return self._start(len(self._stretches) - 1, repair.values | mended), doubts

    def _start(self, index: int, values: Mapping[str, float]) -> s.Floats:
        stretch = self._stretches[index]
        world = (
            stretch.log.beliefs[stretch.first] if stretch.first else self._machine.initial
        ).copy()
        world[self._slots] += [values[p.name] for p in self._parameters] - self._believed
        for slot, parameter in self._unknowns[index].items():
            world[slot] = values[parameter.name]
        return world

    def _predict(self, values: Mapping[str, float]) -> s.Floats:
        for index, (throttles, steps, news) in enumerate(self._scripts):
            world = self._start(index, values)
            if (key := (self._stride, world.tobytes())) != self._last[index][0]:
                trace = self._machine.run(
                    world[None], throttles, steps, self._stride, False, self._watched
                )
                self._last[index] = key, self._readings(trace[0], news)
        return np.hstack([prediction for _, prediction in self._last])

    def _readings(self, trace: s.Floats, news: s.Floats) -> s.Floats:
        """The trace's first row is the start."""
        count = len(self._sensors)
        biases = trace[:, 1 + count : self._compared] @ self._biases
        parts = [(trace[:, 1 : 1 + count] + biases).ravel(), np.diff(trace[:, 0])]
        if self._visits:
            compared = trace[:, self._compared :]
            offsets = (compared[:, 0::3] - compared[:, 1::3]) / np.maximum(compared[:, 2::3], 1e-9)
            sizes = np.abs(offsets)
            swept = np.minimum(sizes[1:], sizes[:-1]) * (offsets[1:] * offsets[:-1] > 0)
            at_end, nearest = (
                np.maximum.reduceat(x, self._firsts, axis=1) for x in (sizes[1:], swept)
            )
            depths = 1 - np.where(news == JUST_MET, nearest, at_end)
            # Unflattened, a goal would be a wall between overshooting it and falling short.
            parts.append(_SHARP * np.arcsinh(depths.ravel() / _SHARP))
        return np.hstack(parts)

    def _observed(self, index: int) -> s.Floats:
        """Return in the order of `_readings`: each one, its noise, its resolution, if a bill."""
        channels, stretch, news = self._channels, self._stretches[index], self._scripts[index][2]
        log = stretch.log
        every = [log.first_readings, *(tick.readings for tick in log.ticks)]
        readings = np.array(every[stretch.first :])[:, self._sensors]
        if stretch.first:
            readings[0] = nan
        energy = np.array([tick.energy for tick in stretch.ticks])
        is_exact = news == MET_AT_THE_END
        groups: list[tuple[ArrayLike, ...]] = [
            (readings, channels.noise[self._sensors], channels.resolution[self._sensors], 0),
            (energy if self._has_energy else energy * nan, channels.energy_noise(energy), 0, 1),
            (np.where(is_exact, 0, (news - 0.5) * _FAR), GOAL_NOISE, _FAR * ~is_exact, 0),
        ]
        return np.hstack([np.reshape(np.broadcast_arrays(*group), (4, -1)) for group in groups])


def _script(
    stretch: Stretch, motors: int, visits: list[int]
) -> tuple[s.Floats, s.Indexes, s.Floats]:
    """Return the throttles and steps, after a tick of no length that records the start."""
    ticks = stretch.ticks
    throttles = np.array([[np.full(motors, nan), *(tick.throttles for tick in ticks)]])
    news = np.array([tick.news[visits] for tick in ticks]).reshape(len(ticks), len(visits))
    return throttles, np.array([0, *(tick.steps for tick in ticks)], np.uint32), news


def _candidates(prior: Anatomy, parts: set[str]) -> Iterator[Parameter]:
    """Yield what may have changed in these parts, the likeliest kinds first."""
    task, machine = prior.task, prior.task.machine

    def among(kind: type[PartT]) -> dict[str, PartT]:
        return {name: part for name, part in task.named(kind).items() if name in parts}

    objects, motors, sensors = among(Object), among(Motor), among(Sensor)
    heavy = {name: part for name, part in objects.items() if part.gravity}
    for name, part in objects.items():
        yield Parameter(f"{name}.mass", part.mass, part.mass / 20, part.mass * 20)
    for name, part in heavy.items():
        if abs(part.slope) < 1.5:
            yield Parameter(f"{name}.friction", part.friction, 0, 10 * part.friction + 1)
    for name, part in heavy.items():
        steepest = max(pi / 2, abs(part.slope))
        yield Parameter(f"{name}.slope", part.slope, -steepest, steepest, scale=0.1)
    for name, motor in motors.items():
        yield Parameter(f"{name}.power", motor.power, motor.power / 100, motor.power * 20)
    for name, motor in motors.items():
        yield Parameter(f"{name}.polarity", motor.polarity, -1, 1, is_switch=True)
    for name, sensor in sensors.items():
        yield Parameter(f"{name}.bias", sensor.bias, sensor.bias - 1e3, sensor.bias + 1e3, scale=1)
    for name, variable in among(Variable).items():
        is_constant = machine.variables[name] not in prior.written and not variable.spread
        if is_constant and prior.is_read(name):
            size = 20 * abs(variable.start) or 100
            yield Parameter(name, variable.start, variable.start - size, variable.start + size)


def _unknowns(
    prior: Anatomy, stretch: Stretch, parts: set[str], number: int
) -> Iterator[tuple[int, Parameter]]:
    """Yield what is not known of the state in which a stretch begins, by slot."""
    machine, belief = prior.task.machine, stretch.log.beliefs[stretch.first]
    if not stretch.first:
        for slot, spread in zip(
            machine.spread_slots.tolist(), machine.spreads.tolist(), strict=True
        ):
            if prior.parts_at([slot]) <= parts:
                low, high = machine.initial[slot] - spread, machine.initial[slot] + spread
                guess = min(max(belief[slot], low), high)
                yield slot, Parameter(f"{slot} at {number}", guess, low, high, scale=spread / 4)
        return
    for name, at in machine.objects.items():
        if name in parts:
            position, speed, span = (
                belief[at],
                belief[at + s.VELOCITY],
                belief[at + s.HIGH] - belief[at + s.LOW],
            )
            room = abs(speed) * prior.task.tick + (span / 50 if isfinite(span) and span else 1)
            for slot, value, size in (
                (at, position, room),
                (at + s.VELOCITY, speed, abs(speed) / 4 + room / 10),
            ):
                yield (
                    slot,
                    Parameter(
                        f"{slot} at {number}", value, value - size, value + size, scale=size / 2
                    ),
                )
