"""Asks pymunk about a scene that stands still: what touches what, and what a ray meets."""

from collections.abc import Iterator
from typing import NamedTuple

import pymunk

from planmend.rigid.scene import WALLS, Body, Point, Scene

_EVERYTHING = pymunk.ShapeFilter()


class Touch(NamedTuple):
    first: int
    second: int
    rise: float
    """The upward part of the unit normal from the first body to the second."""
    depth: float


class Probe:
    """Bodies have the numbers that contacts give them. Each is widened by `margin`."""

    def __init__(self, scene: Scene, margin: float = 0.0) -> None:
        self._space = pymunk.Space()
        self._owners: dict[pymunk.Shape, int] = {}
        for number, body in enumerate((*WALLS, *scene.bodies), -len(WALLS)):
            self._owners |= dict.fromkeys(self._shapes(body, margin), number)
        self._space.add(*self._owners)

    def _shapes(self, body: Body, margin: float) -> list[pymunk.Shape]:
        static = self._space.static_body
        if not body.polygons:
            return [pymunk.Circle(static, body.radius + margin, (body.x, body.y))]
        return [pymunk.Poly(static, each.tolist(), radius=margin) for each in body.outlines]

    def touches(self) -> Iterator[Touch]:
        """Yield each pair of shapes that meet, in both orders."""
        for shape, number in self._owners.items():
            for found in self._space.shape_query(shape):
                contact = found.contact_point_set
                if found.shape and (other := self._owners[found.shape]) != number:
                    depth = -min(point.distance for point in contact.points)
                    yield Touch(number, other, contact.normal.y, depth)

    def at(self, point: Point) -> int | None:
        """Return the body that is seen at a point."""
        found = self._space.point_query(point, 0, _EVERYTHING)
        return max((self._owners[each.shape] for each in found), default=None)

    def hits(self, start: Point, end: Point) -> list[tuple[float, int]]:
        """Return the share of the way to each body that a segment meets, the nearest first."""
        found = self._space.segment_query(start, end, 0, _EVERYTHING)
        return sorted((each.alpha, self._owners[each.shape]) for each in found)


def hull_holds(body: Body, point: Point) -> bool:
    corners = [(x, y) for outline in body.outlines for x, y in outline.tolist()]
    hull = pymunk.Poly(None, corners)
    hull.update(pymunk.Transform.identity())
    return hull.point_query(point).distance < 0
