"""Steps worlds. Each step runs the transitions, bills the motors, moves, and checks the goals."""

import numpy as np

from planmend.jit import compiled, inlined, wide
from planmend.mechanics import slots as s
from planmend.mechanics.interpreter import interpret
from planmend.mechanics.motion import move


@compiled
def run(
    worlds: s.Floats,
    tables: s.Tables,
    throttles: s.Floats,
    steps: s.Indexes,
    stride: int,
    is_judged: bool,
    watched: s.Indexes,
    trace: s.Floats,
) -> None:
    """Play `throttles[world, tick, motor]`, each tick for its `steps`, `stride` at a time.

    A throttle that is NaN leaves its command. The watched slots go to `trace[world, tick]`.
    Unless judged, a world ignores its goals and budgets.
    """
    for index in range(len(worlds)):
        world = worlds[index]
        for tick in range(len(steps)):
            for motor in range(len(tables.exposed)):
                at, throttle = wide(tables.exposed[motor]), throttles[index, tick, motor]
                if throttle == throttle:
                    world[at + s.COMMAND] = throttle * world[at + s.POWER]
            _advance(world, tables, wide(steps[tick]), stride, is_judged)
            for column in range(len(watched)):
                trace[index, tick, column] = world[watched[column]]


@inlined
def _advance(world: s.Floats, tables: s.Tables, steps: int, stride: int, is_judged: bool) -> None:
    count = (steps + stride - 1) // stride
    length = steps / max(count, 1)
    time = world[s.DT] = length * tables.step
    objects, code = tables.objects, tables.code
    bill = _deliver(world, tables)
    for _ in range(count):
        if len(code) and world[s.ENDING] == s.ONGOING:
            interpret(world, code, wide(0), len(code))
            bill = _deliver(world, tables)
        if world[s.ENDING] != s.ONGOING:
            return
        for index in range(len(objects)):
            move(world, wide(objects[index]), time)
        world[s.ENERGY] += bill * time
        world[s.STEPS] += length
        if is_judged:
            _judge(world, tables, time)
        world[s.TIME] = world[s.STEPS] * tables.step


@compiled
def _deliver(world: s.Floats, tables: s.Tables) -> float:
    """Pass each motor's output on to its objects, and return the power to be billed."""
    motors, links, bill = tables.motors, tables.links, 0.0
    for index in range(len(motors)):
        at = wide(motors[index])
        command, power = world[at + s.COMMAND], world[at + s.POWER]
        output = min(max(command, -power * world[at + s.REVERSE]), power)
        world[at + s.OUTPUT] = output * world[at + s.POLARITY]
        bill += abs(command - output) + abs(output) * world[at + s.IS_BILLED]
    for index in range(len(links)):
        world[links[index, 2]] = 0.0
    for index in range(len(links)):
        world[links[index, 2]] += world[links[index, 0]] * world[links[index, 1]]
    return bill


@inlined
def _judge(world: s.Floats, tables: s.Tables, time: float) -> None:
    goals = tables.goals
    for goal in range(len(goals)):
        at = wide(goals[goal, s.AT])
        if world[at + s.MET_AT] < np.inf and not goals[goal, s.IS_NEEDED]:
            continue
        subject, tolerance = world[goals[goal, s.SUBJECT]], world[goals[goal, s.TOLERANCE]]
        target = world[goals[goal, s.TARGET]]
        first = world[at + s.LAST] - world[goals[goal, s.TARGET_BEFORE]]
        last, turn = subject - target, world[goals[goal, s.SUBJECT_TURN]] - target
        world[at + s.LAST] = subject
        if goals[goal, s.KIND] == s.COUNT:
            _count(world, tables, goal)
        elif min(first, last, turn) >= tolerance or max(first, last, turn) <= -tolerance:
            world[at + s.ENTER] = world[at + s.SINCE] = np.inf
        else:
            _sweep(world, tables, goal, first, last, turn, time)
    if world[s.STEPS] > tables.last_step:
        world[s.ENDING] = s.OUT_OF_TIME
    elif world[s.ENERGY] > tables.energy_budget:
        world[s.ENDING] = s.OUT_OF_ENERGY
    elif world[s.PENDING] == 0 and world[s.ENDING] == s.ONGOING:
        world[s.ENDING] = s.SOLVED


@compiled
def _sweep(
    world: s.Floats, tables: s.Tables, goal: int, first: float, last: float, turn: float, dt: float
) -> None:
    """Find the part of the step in which a goal holds, from its offsets from the target."""
    row, now = tables.goals[goal], world[s.TIME]
    at, tolerance = wide(row[s.AT]), world[row[s.TOLERANCE]]
    if min(first, last) >= tolerance or max(first, last) <= -tolerance:
        last = turn
    enter, leave = 0.0, 1.0
    if first != last:
        middle, reach = first / (first - last), tolerance / abs(first - last)
        enter, leave = max(middle - reach, 0.0), min(middle + reach, 1.0)
    enter = max(enter, (world[at + s.OPENS] - now) / dt)
    leave = min(leave, (world[at + s.CLOSES] - now) / dt)
    for entry in range(wide(row[s.NEEDS]), wide(row[s.END])):
        other = wide(tables.relatives[entry])
        if entry < row[s.AFTER]:
            enter, leave = max(enter, world[other + s.ENTER]), min(leave, world[other + s.LEAVE])
        else:
            enter = max(enter, (world[other + s.MET_AT] - now) / dt)
    if enter > leave or tolerance <= 0:
        world[at + s.ENTER] = world[at + s.SINCE] = np.inf
        return
    since = now + enter * dt if enter > 1e-9 else min(world[at + s.SINCE], now)
    world[at + s.SINCE] = since if leave == 1 else np.inf
    world[at + s.ENTER], world[at + s.LEAVE] = enter, leave
    if since + world[at + s.HOLD] <= now + (leave + 1e-6) * dt:
        _meet(world, row, since + world[at + s.HOLD])


@compiled
def _count(world: s.Floats, tables: s.Tables, goal: int) -> None:
    row, met, latest = tables.goals[goal], 0, 0.0
    for entry in range(wide(row[s.NEEDS]), wide(row[s.END])):
        when = world[wide(tables.relatives[entry]) + s.MET_AT]
        if when < np.inf:
            met, latest = met + 1, max(latest, when)
    if met >= world[wide(row[s.AT]) + s.HOLD]:
        _meet(world, row, latest)


@inlined
def _meet(world: s.Floats, row: s.Indexes, when: float) -> None:
    at = wide(row[s.AT])
    if world[at + s.MET_AT] == np.inf:
        world[at + s.MET_AT] = when
        world[s.PENDING] -= row[s.IS_REQUIRED]
        if row[s.KIND] == s.AVOID:
            world[s.ENDING] = s.FORBIDDEN


@compiled
def sense(world: s.Floats, sensors: s.Indexes, draws: s.Floats) -> None:
    """Take readings. Each row of `sensors` has a sensor's place and that of what it reads."""
    for index in range(len(sensors)):
        at = wide(sensors[index, 0])
        noise = (2 * draws[index] - 1) * world[at + s.NOISE]
        value, per_unit = world[sensors[index, 1]] + world[at + s.BIAS], world[at + s.PER_UNIT]
        value += noise
        world[at + s.READING] = np.rint(value * per_unit) / per_unit + 0.0 if per_unit else value
