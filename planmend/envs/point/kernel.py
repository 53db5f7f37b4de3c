"""Free motion, rewards and the vector observation of a batch of point masses.

x points right and y up, from the middle of the board. Contacts, and steps that cross into another
cell, are left to `field`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from planmend.envs.grid.chance import Streams, uniform
from planmend.envs.grid.kernel import Flags, Floats, Grids
from planmend.jit import compiled, inlined
from planmend.mechanics.point import GOAL_RADIUS, RADIUS, SECONDS_A_STEP, next_velocity

# bodies[world]. The observation is the columns before STEPS, or before HOLE_X with no holes.
VX, VY, X, Y, TO_TARGET_X, TO_TARGET_Y, HOLE_X, HOLE_Y = range(8)
REWARD, DISTANCE, REASON, IS_LATE, CONTACT, STEPS = range(8, 14)
TARGET_X, TARGET_Y, CELL_X, CELL_Y, PUSH_X, PUSH_Y, UNPAID, WIDTH = range(14, 22)
ONGOING, GOAL, FAIL, TIME = range(4)
# terms: the dynamics in their own order, the payoff in its own, and the id of holes or -1.
MASS, DRAG, WIND = range(3)
MAX_STEPS, STEP_PAY, GOAL_PAY, FAIL_PAY, IS_SPARSE, IS_DETAILED, IS_EXPLORE, HOLE = range(4, 12)

JITTER = 0.2
NOT_A_NUMBER = -1
_LEEWAY = 0.5 - RADIUS

_next_velocity = inlined(next_velocity)


@inlined
def _sense_hole(body: Floats, grid: Grids, hole: int) -> None:
    """Search ever wider squares for the nearest hole, and give about the way to its rim."""
    height, width = grid.shape
    col, row = body[X] + width / 2 - 0.5, height / 2 - 0.5 - body[Y]
    own_row, own_col = int(row + 0.5), int(col + 0.5)
    least, x, y = math.inf, 0.0, 0.0
    for ring in range(max(height, width)):
        if ring > 0 and (ring - 0.5) ** 2 >= least:
            break
        for r in range(max(own_row - ring, 0), min(own_row + ring + 1, height)):
            for c in range(
                own_col - ring, own_col + ring + 1, 1 if abs(r - own_row) == ring else 2 * ring
            ):
                if (
                    0 <= c < width
                    and grid[r, c] == hole
                    and (c - col) ** 2 + (row - r) ** 2 < least
                ):
                    x, y = c - col, row - r
                    least = x * x + y * y
    size = max(abs(x) + abs(y), 1e-12)
    body[HOLE_X] = x - 0.5 * min(max(2 * x / size, -1.0), 1.0)
    body[HOLE_Y] = y - 0.5 * min(max(2 * y / size, -1.0), 1.0)


@compiled
def sense(body: Floats, grid: Grids, terms: Floats) -> None:
    body[TO_TARGET_X], body[TO_TARGET_Y] = body[TARGET_X] - body[X], body[TARGET_Y] - body[Y]
    body[DISTANCE] = math.sqrt(body[TO_TARGET_X] ** 2 + body[TO_TARGET_Y] ** 2)
    if terms[HOLE] >= 0:
        _sense_hole(body, grid, int(terms[HOLE]))


@compiled
def jitter(body: Floats, streams: Streams, world: int) -> None:
    for column in (VX, VY, X, Y, TARGET_X, TARGET_Y):
        body[column] += JITTER * (2 * uniform(streams, world) - 1)


@compiled
def finish(body: Floats, grid: Grids, terms: Floats, has_fallen: bool) -> None:
    """Close a step: sense, count, judge and pay."""
    was_there = terms[IS_EXPLORE] and body[DISTANCE] <= GOAL_RADIUS
    sense(body, grid, terms)
    body[STEPS] += 1
    is_late = body[STEPS] >= terms[MAX_STEPS]
    if has_fallen:
        reason, earned = FAIL, terms[FAIL_PAY]
    elif body[DISTANCE] <= GOAL_RADIUS and not was_there:
        reason, earned = GOAL, terms[GOAL_PAY]
    else:
        reason, earned = TIME if is_late else ONGOING, terms[STEP_PAY]
    if terms[IS_EXPLORE]:
        earned = 0.0
    elif terms[IS_DETAILED]:
        earned = math.exp(-body[DISTANCE])
    if terms[IS_SPARSE]:
        owed = body[UNPAID] + earned
        earned = 0.0 if reason == ONGOING else owed
        body[UNPAID] = owed - earned
    body[REWARD], body[REASON], body[IS_LATE] = earned, reason, is_late


@compiled
def advance(
    actions: Floats, bodies: Floats, walls: Flags, grids: Grids, terms: Floats, resting: Flags,
    waiting: NDArray[np.intp],
) -> int:  # fmt: skip
    """Move the bodies that are not resting. List those that need more, and return their number.

    `walls[world]` has the three by three cells around the body, by x and then y.
    """
    for w in range(len(bodies)):
        if not resting[w] and (math.isnan(actions[w, 0]) or math.isnan(actions[w, 1])):
            return NOT_A_NUMBER
    count = 0
    for w in range(len(bodies)):
        if resting[w]:
            continue
        body = bodies[w]
        for axis in range(2):
            push = body[PUSH_X + axis] = min(max(actions[w, axis], -1.0), 1.0)
            speed = _next_velocity(
                body[VX + axis], push, terms[WIND + axis], terms[MASS], terms[DRAG]
            )
            body[VX + axis] = speed
            body[X + axis] += speed * SECONDS_A_STEP
        x, y = body[X] - body[CELL_X], body[Y] - body[CELL_Y]
        side_x, side_y = 2 * (x > 0), 2 * (y > 0)
        x, y = abs(x), abs(y)
        body[CONTACT] = (
            (x > _LEEWAY and walls[w, side_x, 1])
            or (y > _LEEWAY and walls[w, 1, side_y])
            or ((0.5 - x) ** 2 + (0.5 - y) ** 2 < RADIUS**2 and walls[w, side_x, side_y])
        )
        is_near_target = (body[TARGET_X] - body[X]) ** 2 + (
            body[TARGET_Y] - body[Y]
        ) ** 2 <= GOAL_RADIUS**2
        if body[CONTACT] or x > 0.5 or y > 0.5 or is_near_target:
            waiting[count] = w
            count += 1
        else:
            finish(body, grids[w], terms, False)
    return count
