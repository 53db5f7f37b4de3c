"""Bounces a disc off the walls around its cell, with pymunk.

The disc is smaller than a cell, so only the three cells at its nearest corner can touch it.
Mirrored to the upper right, they leave four scenes, which serve every layout. Nothing is kept in
them between steps, so a body's position and velocity are its whole state.
"""

from typing import Any

import pymunk

from planmend.mechanics.point import RADIUS, SECONDS_A_STEP

_ELASTICITY = 0.2
_SLOP = 0.001
_FAR_AWAY = (-10.0, -10.0)
_RIGHT, _TOP, _CORNER = (0.5, -1.5, 1.5, 1.5), (-1.5, 0.5, 1.5, 1.5), (0.5, 0.5, 1.5, 1.5)


class Contacts:
    def __init__(self) -> None:
        self._scenes: dict[tuple[bool, bool], tuple[pymunk.Space, pymunk.Body]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Contacts, ()

    def bounce(
        self, x: float, y: float, vx: float, vy: float, sides: tuple[bool, bool]
    ) -> tuple[float, float, float, float]:
        """Take where a free step ended, from the cell's centre, and return what walls make of it.

        `sides` says whether the nearer neighbours along x and y are walls. If neither is, the
        cell between them is.
        """
        if sides not in self._scenes:
            self._scenes[sides] = _scene(*sides)
        space, body = self._scenes[sides]
        flip_x, flip_y = (1 if x > 0 else -1), (1 if y > 0 else -1)
        body.position = flip_x * (x - vx * SECONDS_A_STEP), flip_y * (y - vy * SECONDS_A_STEP)
        body.velocity = flip_x * vx, flip_y * vy
        space.step(SECONDS_A_STEP)
        vx, vy = body.velocity
        # pymunk would ease the overlap in its next step, and would remember the contact till then.
        body.velocity = 0, 0
        pymunk.Body.update_position(body, SECONDS_A_STEP)
        x, y = body.position
        body.position = _FAR_AWAY
        space.step(SECONDS_A_STEP)
        return flip_x * x, flip_y * y, flip_x * vx, flip_y * vy


def _scene(is_right: bool, is_top: bool) -> tuple[pymunk.Space, pymunk.Body]:
    space, body = pymunk.Space(), pymunk.Body(1, float("inf"))
    space.collision_slop, space.collision_persistence = _SLOP, 1
    disc = pymunk.Circle(body, RADIUS)
    disc.elasticity = _ELASTICITY
    space.add(body, disc)
    for box in [_RIGHT] * is_right + [_TOP] * is_top or [_CORNER]:
        wall = pymunk.Poly.create_box_bb(space.static_body, pymunk.BB(*box))
        wall.elasticity = 1
        space.add(wall)
    return space, body
