"""The compiled stepper. It drives pymunk's engine with no Python between the steps.

It must do exactly what `plain.py` does, in the same order; a test compares them bit for bit.
"""

from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from planmend.jit import callback, compiled, inlined, threaded, wide
from planmend.rigid import physics as p
from planmend.rigid import tables as t
from planmend.rigid.foreign import (
    HANDLER_SLOTS,
    C,
    addresses,
    do,
    flag,
    pointer,
    real,
    vector,
    word,
)
from planmend.rigid.scene import Floats
from planmend.rigid.tables import Tables, Whole

# The callbacks and the loop share one array: the functions' addresses, and then these.
(_BEGIN, _SEPARATE, _STEP, _TOUCHES, _GREEN, _OTHER, _SHAPE_A, _SHAPE_B, _LOG, _ROOM, _LOGGED) = (
    range(len(C), len(C) + 11)
)
_SHARED = _LOGGED + 1
_BEGIN_SLOT, _SEPARATE_SLOT, _DATA_SLOT = HANDLER_SLOTS.values()
_ANY_TYPE = -1
_FIRST_USE = Lock()


@inlined
def _note(base: int, arbiter: int, change: int) -> None:
    """Count and log a contact that begins or ends."""
    c = pointer(base)
    do(c[C.cpArbiterGetShapes.value], (arbiter, base + 8 * _SHAPE_A, base + 8 * _SHAPE_B))
    a = word(c[C.cpShapeGetUserData.value], (c[_SHAPE_A],))
    b = word(c[C.cpShapeGetUserData.value], (c[_SHAPE_B],))
    if (a == c[_GREEN] and b == c[_OTHER]) or (b == c[_GREEN] and a == c[_OTHER]):
        c[_TOUCHES] += change
    if c[_LOGGED] < c[_ROOM]:
        row = pointer(c[_LOG] + 32 * c[_LOGGED])
        row[0], row[1], row[2], row[3] = c[_STEP], min(a, b), max(a, b), change
    c[_LOGGED] += 1


def _begin(arbiter: int, space: int, data: int) -> None:
    _note(data, arbiter, 1)
    c = pointer(data)
    x, y = vector(c[C.cpArbiterGetPointA.value], (arbiter, 0))
    nx, ny = vector(c[C.cpArbiterGetNormal.value], (arbiter,))
    a = word(c[C.cpShapeGetBody.value], (c[_SHAPE_A],))
    b = word(c[C.cpShapeGetBody.value], (c[_SHAPE_B],))
    ax, ay = vector(c[C.cpBodyGetVelocityAtWorldPoint.value], (a, x, y))
    bx, by = vector(c[C.cpBodyGetVelocityAtWorldPoint.value], (b, x, y))
    if (ax - bx) * nx + (ay - by) * ny < p.SLOW_IMPACT:
        do(c[C.cpArbiterSetRestitution.value], (arbiter, 0.0))


def _separate(arbiter: int, space: int, data: int) -> None:
    _note(data, arbiter, -1)


@inlined
def _new_space(c: Whole, constants: Floats) -> int:
    space: int = word(c[C.cpSpaceNew.value], ())
    do(c[C.cpSpaceSetGravity.value], (space, constants[t.WIND], -constants[t.GRAVITY]))
    do(c[C.cpSpaceSetIterations.value], (space, p.ITERATIONS))
    do(c[C.cpSpaceSetCollisionSlop.value], (space, p.SLOP))
    do(c[C.cpSpaceSetCollisionBias.value], (space, p.BIAS))
    do(c[C.cpSpaceSetSleepTimeThreshold.value], (space, p.SLEEP_SECONDS))
    do(c[C.cpSpaceSetIdleSpeedThreshold.value], (space, p.SLEEP_SPEED))
    found = word(c[C.cpSpaceAddCollisionHandler.value], (space, _ANY_TYPE, _ANY_TYPE))
    handler = pointer(found)
    handler[_BEGIN_SLOT], handler[_SEPARATE_SLOT] = c[_BEGIN], c[_SEPARATE]
    handler[_DATA_SLOT] = c.ctypes.data
    return space


@inlined
def _fill(c: Whole, space: int, tables: Tables, bodies: Whole, shapes: Whole) -> None:
    for index, row in enumerate(tables.movers):
        body = bodies[index] = word(c[C.cpBodyNew.value], (row[t.MASS], row[t.MOMENT]))
        do(c[C.cpBodySetCenterOfGravity.value], (body, row[t.CENTER_X], row[t.CENTER_Y]))
        do(c[C.cpBodySetAngle.value], (body, row[t.ANGLE]))
        do(c[C.cpBodySetPosition.value], (body, row[t.X], row[t.Y]))
        word(c[C.cpSpaceAddBody.value], (space, body))
    static = word(c[C.cpSpaceGetStaticBody.value], (space,))
    points = tables.points
    for index, row in enumerate(tables.shapes):
        body = static if row[t.MOVER] < 0 else bodies[row[t.MOVER]]
        first = row[t.FIRST]
        if row[t.COUNT]:
            corners = wide(points.ctypes.data) + 16 * first
            shape = word(c[C.cpPolyShapeNewRaw.value], (body, row[t.COUNT], corners, p.SKIN))
        else:
            circle = (body, points[first + 1, 0], points[first, 0], points[first, 1])
            shape = word(c[C.cpCircleShapeNew.value], circle)
        do(c[C.cpShapeSetFriction.value], (shape, tables.constants[t.FRICTION]))
        do(c[C.cpShapeSetElasticity.value], (shape, tables.constants[t.BOUNCE]))
        do(c[C.cpShapeSetUserData.value], (shape, row[t.OWNER]))
        shapes[index] = word(c[C.cpSpaceAddShape.value], (space, shape))


@inlined
def _is_touching(c: Whole, tables: Tables, bodies: Whole) -> bool:
    reach = tables.constants[t.GOAL_REACH]
    if reach == 0:
        return bool(c[_TOUCHES] > 0)
    ax, ay = vector(c[C.cpBodyGetPosition.value], (bodies[tables.goal[2]],))
    bx, by = tables.fixed_goal[0], tables.fixed_goal[1]
    if tables.goal[3] >= 0:
        bx, by = vector(c[C.cpBodyGetPosition.value], (bodies[tables.goal[3]],))
    return bool((ax - bx) * (ax - bx) + (ay - by) * (ay - by) < (reach + p.CIRCLE_GAP) ** 2)


@inlined
def _is_asleep(c: Whole, bodies: Whole) -> bool:
    for body in bodies:  # noqa: SIM110
        if not flag(c[C.cpBodyIsSleeping.value], (body,)):
            return False
    return True


@threaded
def _run(
    c: Whole, tables: Tables, bodies: Whole, shapes: Whole, steps: int, hold: int, poses: Floats
) -> tuple[int, int]:
    c[_GREEN], c[_OTHER], c[_TOUCHES], c[_LOGGED] = tables.goal[0], tables.goal[1], 0, 0
    space = _new_space(c, tables.constants)
    _fill(c, space, tables, bodies, shapes)
    step = streak = 0
    while step < steps and streak < hold:
        c[_STEP] = step = step + 1
        do(c[C.cpSpaceStep.value], (space, p.STEP))
        streak = streak + 1 if _is_touching(c, tables, bodies) else 0
        if len(poses):
            for index, body in enumerate(bodies):
                x, y = vector(c[C.cpBodyGetPosition.value], (body,))
                poses[step, index, 0], poses[step, index, 1] = x, y
                poses[step, index, 2] = real(c[C.cpBodyGetAngle.value], (body,))
        elif steps - step < hold - streak:
            break
        if _is_asleep(c, bodies):
            break
    do(c[C.cpSpaceFree.value], (space,))
    for shape in shapes:
        do(c[C.cpShapeFree.value], (shape,))
    for body in bodies:
        do(c[C.cpBodyFree.value], (body,))
    return step, streak


@compiled
def place(movers: Floats, points: Floats, balls: Floats, density: float) -> None:
    """Put other balls in place of the last ones in the tables."""
    for index in range(-len(balls), 0):
        x, y, radius = balls[index, 0], balls[index, 1], balls[index, 2]
        mass, row = density * np.pi * radius**2, movers[index]
        row[t.X], row[t.Y], row[t.MASS], row[t.MOMENT] = x, y, mass, mass * radius**2 / 2
        points[2 * index + 1, 0] = radius


@threaded
def _run_each(
    c: Whole,
    tables: Tables,
    bodies: Whole,
    shapes: Whole,
    choices: Floats,
    density: float,
    limits: tuple[int, int],
    no_poses: Floats,
    ends: Whole,
) -> None:
    for index in range(len(choices)):
        place(tables.movers, tables.points, choices[index], density)
        end = _run(c, tables, bodies, shapes, limits[0], limits[1], no_poses)
        ends[index, 0], ends[index, 1] = end


@cache
def _callbacks() -> tuple[Any, ...]:
    return tuple(callback(each, "void(int64, int64, int64)") for each in (_begin, _separate))


@cache
def _blank() -> Whole | None:
    if (functions := addresses()) is None:
        return None
    shared = np.zeros(_SHARED, np.int64)
    shared[: len(C)] = functions
    shared[[_BEGIN, _SEPARATE]] = [each.address for each in _callbacks()]
    return shared


def is_available() -> bool:
    # Threads that came at once would each compile callbacks, and only one pair would be kept.
    with _FIRST_USE:
        return _blank() is not None


def run(tables: Tables, steps: int, hold: int, poses: Floats, log: Whole) -> tuple[int, int, int]:
    """See `plain.run`."""
    shared, bodies, shapes = _workspace(tables)
    if len(log):
        shared[_LOG], shared[_ROOM] = log.ctypes.data, len(log)
    step, streak = _run(shared, tables, bodies, shapes, steps, hold, poses)
    return step, streak, int(shared[_LOGGED])


def run_each(tables: Tables, choices: Floats, density: float, limits: tuple[int, int]) -> Whole:
    """Return the steps and the streak for each choice of balls. Other threads run all the while."""
    shared, bodies, shapes = _workspace(tables)
    ends = np.empty((len(choices), 2), np.int64)
    _run_each(shared, tables, bodies, shapes, choices, density, limits, np.empty((0, 0, 3)), ends)
    return ends


def _workspace(tables: Tables) -> tuple[Whole, Whole, Whole]:
    blank = _blank()
    assert blank is not None
    bodies, shapes = np.empty(len(tables.movers), np.int64), np.empty(len(tables.shapes), np.int64)
    return blank.copy(), bodies, shapes
