"""Where each number of a simulated world lies. A world is one row of floats."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.uint32]
"""Unsigned, so that compiled code need not test for negative indexes."""

# The row starts with these. CHANCE counts random draws; below 0, each draw is its mean.
STEPS, TIME, DT, ENERGY, ENDING, PENDING, CHANCE, CULPRIT, HEADER = range(9)
ONGOING, SOLVED, OUT_OF_TIME, OUT_OF_ENERGY, FORBIDDEN, BROKEN = range(6)

# Then come the objects. BEFORE is where the step began, and TURN where it stopped or ended.
POSITION, VELOCITY, MASS, GRAVITY, SLOPE, FRICTION, STATIC, FORCE, LOCKED = range(9)
LOW, HIGH, PUSH, BEFORE, TURN, KNOWN_SLOPE, SINE, COSINE, OBJECT_WIDTH = range(9, 18)

COMMAND, OUTPUT, POWER, REVERSE, POLARITY, IS_BILLED, MOTOR_WIDTH = range(7)

# PER_UNIT is 10 to the number of decimals, or 0 for no rounding.
READING, BIAS, NOISE, PER_UNIT, SENSOR_WIDTH = range(5)

# A goal holds from ENTER to LEAVE, as shares of the step. For a count of goals, HOLD is the count.
MET_AT, LAST, SINCE, ENTER, LEAVE, HOLD, OPENS, CLOSES, GOAL_WIDTH = range(9)

# The columns of the table of goals. NEEDS, AFTER and END delimit its entries in `relatives`.
AT, KIND, SUBJECT, SUBJECT_TURN, TARGET, TARGET_BEFORE, TOLERANCE, NEEDS, AFTER, END = range(10)
IS_REQUIRED, IS_NEEDED, GOAL_COLUMNS = range(10, 13)
REACH, AVOID, COUNT = range(3)


class Tables(NamedTuple):
    """What does not change while a task runs. Entries are places in a world's row."""

    objects: Indexes
    motors: Indexes
    exposed: Indexes
    links: Indexes
    """For each pair of motor and object: the output, the share and the push."""
    goals: Indexes
    relatives: Indexes
    code: Indexes
    step: float
    last_step: float
    energy_budget: float
