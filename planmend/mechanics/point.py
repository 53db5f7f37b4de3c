"""A point mass in free motion. The simulator and an agent's prior both use this one formula."""

from typing import Any, NamedTuple

import numpy as np

SECONDS_A_STEP = 0.01
RADIUS = 0.3
FORCE = 3000.0
"""Of a full action, on each axis."""
SPEED_LIMIT = 5.0
"""Each axis is clipped to it before the step, so readings go a little higher."""
GOAL_RADIUS = 0.6


class Dynamics(NamedTuple):
    mass: float = 1000 * 4 / 3 * np.pi * RADIUS**3
    drag: float = 1.0
    wind_x: float = 0.0
    wind_y: float = 0.0
    """Steady forces."""


LOWEST = Dynamics(Dynamics().mass / 4, 0.0, -0.8 * FORCE, -0.8 * FORCE)
HIGHEST = Dynamics(Dynamics().mass * 10, 5000.0, 0.8 * FORCE, 0.8 * FORCE)
"""Within these the body can be steered, and does not sink through walls."""


class Stretch(NamedTuple):
    """What the body sensed during one symbolic action, a row a step."""

    observations: Any
    """The vector observations: one more than there are steps."""
    actions: Any
    contacts: Any
    """Whether the step ended against a wall."""


def next_velocity(velocity: Any, action: Any, wind: Any, mass: float, drag: float) -> Any:
    """It takes one axis or arrays, and an action that is already within -1 and 1."""
    limited = np.minimum(np.maximum(velocity, -SPEED_LIMIT), SPEED_LIMIT)
    impulse = (FORCE * action + wind) * SECONDS_A_STEP
    return (mass * limited + impulse) / (mass + drag * SECONDS_A_STEP)
