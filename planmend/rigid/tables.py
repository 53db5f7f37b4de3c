"""A scene and its physics as the arrays that both steppers read."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planmend.rigid.physics import Physics
from planmend.rigid.scene import WALLS, Floats, Scene

Whole = NDArray[np.int64]

X, Y, ANGLE, MASS, MOMENT, CENTER_X, CENTER_Y = range(7)
"""The columns of `movers`."""
OWNER, MOVER, FIRST, COUNT = range(4)
"""The columns of `shapes`: the body's number, its row in `movers` or -1, and its `points`."""
WIND, GRAVITY, FRICTION, BOUNCE, GOAL_REACH = range(5)
"""The entries of `constants`."""


class Tables(NamedTuple):
    movers: Floats
    shapes: Whole
    points: Floats
    """A polygon's corners. A circle counts as none, and has its centre and then its radius."""
    constants: Floats
    goal: Whole
    """The two bodies' numbers, then their rows in `movers` or -1."""
    fixed_goal: Floats
    """Where the second one is, if it cannot move."""


def tables_of(scene: Scene, physics: Physics) -> Tables:
    movers: list[tuple[float, ...]] = []
    shapes: list[tuple[int, int, int, int]] = []
    points: list[tuple[float, float]] = []
    for number, body in enumerate((*WALLS, *scene.bodies), -len(WALLS)):
        mover = len(movers) if body.color.is_dynamic else -1
        if mover >= 0:
            area, center, moment = body.inertia
            density = physics.density(body.color)
            movers.append((body.x, body.y, body.angle, density * area, density * moment, *center))
        if not body.polygons:
            shapes.append((number, mover, len(points), 0))
            points += [(0.0, 0.0) if mover >= 0 else (body.x, body.y), (body.radius, 0.0)]
        # Static shapes share one body at the origin, so they take the world's coordinates.
        for polygon in body.polygons if mover >= 0 else body.outlines:
            shapes.append((number, mover, len(points), len(polygon)))
            # pymunk's public constructor starts at this corner, and the order sways rounding.
            corners = [(float(x), float(y)) for x, y in polygon]
            start = corners.index(min(corners))
            points += corners[start:] + corners[:start]
    green, other = (scene.bodies[number] for number in scene.goal)
    reach = green.radius + other.radius if green.radius and other.radius else 0.0
    # pymunk multiplies the values of a contact's two shapes.
    material = sqrt(physics.friction), sqrt(physics.bounce)
    rows = [scene.moving.index(number) if number in scene.moving else -1 for number in scene.goal]
    return Tables(
        np.array(movers, float),
        np.array(shapes, np.int64),
        np.array(points, float),
        np.array([physics.wind, physics.gravity, *material, reach], float),
        np.array([*scene.goal, *rows], np.int64),
        np.array([other.x, other.y], float),
    )
