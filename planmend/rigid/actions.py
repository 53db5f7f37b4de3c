"""Turns an action, three numbers from 0 to 1 for each ball, into balls, and says if they fit."""

import numpy as np
from numpy.typing import NDArray

from planmend.rigid.scene import SIDE, Body, Floats, Scene

Flags = NDArray[np.bool_]

SMALLEST, LARGEST = 2, 32
"""A ball's radius."""
_LOW = np.array([0, 0, SMALLEST])
_SPAN = np.array([SIDE - 1, SIDE - 1, LARGEST - SMALLEST])
_TOLERANCE = 1e-5


def _unrounded(actions: Floats) -> Floats:
    balls: Floats = _LOW + _SPAN * actions.reshape(len(actions), actions.shape[1] // 3, 3)
    return balls


def balls_of(actions: Floats) -> Floats:
    """Return x, y and radius in whole pixels, by action and ball."""
    balls = _unrounded(actions)
    return np.concatenate([np.trunc(balls[..., :2]), np.rint(balls[..., 2:])], axis=-1)


def actions_of(balls: Floats) -> Floats:
    """Return the actions that give balls of whole pixels, from the middle of each pixel."""
    middles = np.concatenate([balls[..., :2] + 0.5, balls[..., 2:]], axis=-1)
    actions: Floats = ((middles - _LOW) / _SPAN).reshape(len(balls), 3 * balls.shape[1])
    return actions


def in_bounds(actions: Floats) -> Flags:
    """Whether each action's balls lie in the world and apart, whatever the scene."""
    balls = _unrounded(actions)
    centers, radii = balls[..., :2], balls[..., 2:]
    fits: Flags = np.asarray(((actions >= 0) & (actions <= 1)).all(axis=1))
    fits &= ((radii <= centers) & (centers <= SIDE - radii)).all(axis=(1, 2))
    if balls.shape[1] == 2:
        apart = np.linalg.norm(centers[:, 0] - centers[:, 1], axis=1)
        fits &= apart >= radii.sum(axis=(1, 2)) + 1
    return fits


def random_actions(rng: np.random.Generator, count: int, balls: int) -> Floats:
    """Draw uniform actions that are in bounds. A longer list begins with the shorter one."""
    pieces, total = [np.empty((0, 3 * balls))], 0
    while total < count:
        drawn = rng.random((1024, 3 * balls))
        pieces.append(drawn[in_bounds(drawn)])
        total += len(pieces[-1])
    return np.concatenate(pieces)[:count]


def distances(body: Body, points: Floats) -> Floats:
    """Return how far each point is from a body; 0 if it is inside."""
    if not body.polygons:
        reach: Floats = np.hypot(points[:, 0] - body.x, points[:, 1] - body.y) - body.radius
        return np.maximum(reach, 0)
    nearest: Floats = np.full(len(points), np.inf)
    for corners in body.outlines:
        ex, ey = (np.roll(corners, -1, axis=0) - corners).T[..., None]
        dx, dy = points[:, 0] - corners[:, :1], points[:, 1] - corners[:, 1:]
        along = ((dx * ex + dy * ey) / (ex * ex + ey * ey + 1e-300)).clip(0, 1)
        squares = ((dx - along * ex) ** 2 + (dy - along * ey) ** 2).min(axis=0)
        is_inside = (ex * dy - ey * dx > 0).all(axis=0)
        nearest = np.minimum(nearest, np.where(is_inside, 0, squares))
    return np.sqrt(nearest)


def have_room(scene: Scene, balls: Floats) -> Flags:
    """Whether each set of balls overlaps no body and no wall. Touching is allowed."""
    flat = balls.reshape(-1, 3)
    centers, radii = flat[:, :2], flat[:, 2]
    room = np.minimum(centers, SIDE - centers).min(axis=1)
    for body in scene.bodies:
        room = np.minimum(room, distances(body, centers))
    fits: Flags = (room + _TOLERANCE >= radii).reshape(balls.shape[:2]).all(axis=1)
    return fits


def are_valid(scene: Scene, actions: Floats) -> Flags:
    valid = in_bounds(actions)
    valid[valid] = have_room(scene, balls_of(actions[valid]))
    return valid
