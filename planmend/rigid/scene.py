"""A scene as it can be seen: shapes, colours and poses. It holds nothing of the physics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from math import cos, hypot, sin
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float]
Polygon = tuple[Point, ...]
Kind = Literal["ball", "bar", "jar", "sticks", "polygon", "wall"]

SIDE = 256
"""The world's width and height in pixels. The origin is at the bottom left."""
_WALL = 5.0


class Color(IntEnum):
    """A body's role, and its code in a raster. The background is 0."""

    RED = 1
    GREEN = 2
    BLUE = 3
    PURPLE = 4
    GRAY = 5
    BLACK = 6

    @property
    def is_dynamic(self) -> bool:
        return self not in (Color.PURPLE, Color.BLACK)

    @property
    def word(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Body:
    """One circle, or convex counter-clockwise polygons, in the body's own coordinates."""

    kind: Kind
    color: Color
    x: float
    y: float
    angle: float
    diameter: float
    """A circle's is exact; for other shapes it is a measure of size."""
    polygons: tuple[Polygon, ...] = ()

    @property
    def radius(self) -> float:
        return 0.0 if self.polygons else self.diameter / 2

    def to_world(self, points: Sequence[Point]) -> Floats:
        c, s = cos(self.angle), sin(self.angle)
        return np.array([(self.x + c * x - s * y, self.y + s * x + c * y) for x, y in points])

    @cached_property
    def outlines(self) -> list[Floats]:
        """The polygons in the world's coordinates."""
        return [self.to_world(polygon) for polygon in self.polygons]

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top."""
        if not self.polygons:
            r = self.radius
            return self.x - r, self.y - r, self.x + r, self.y + r
        corners = np.concatenate(self.outlines)
        (left, bottom), (right, top) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        return left, bottom, right, top

    @cached_property
    def inertia(self) -> tuple[float, Point, float]:
        """The area, the centroid in the body's coordinates, and the second moment about it."""
        if not self.polygons:
            area = np.pi * self.radius**2
            return area, (0.0, 0.0), area * self.radius**2 / 2
        area = x = y = moment = 0.0
        for polygon in self.polygons:
            for (ax, ay), (bx, by) in zip(polygon, (*polygon[1:], polygon[0]), strict=True):
                triangle = (ax * by - ay * bx) / 2
                area += triangle
                x += triangle * (ax + bx) / 3
                y += triangle * (ay + by) / 3
                moment += triangle * (ax * ax + ax * bx + bx * bx + ay * ay + ay * by + by * by) / 6
        x, y = x / area, y / area
        return area, (x, y), moment - area * (x * x + y * y)

    @property
    def center(self) -> Point:
        """The centre of mass in the world's coordinates."""
        x, y = self.to_world([self.inertia[1]])[0].tolist()
        return x, y

    def to_json(self) -> dict[str, Any]:
        numbers = {key: float(getattr(self, key)) for key in ("x", "y", "angle", "diameter")}
        polygons = [[list(corner) for corner in polygon] for polygon in self.polygons]
        shape = {"polygons": polygons} if polygons else {}
        return {"kind": self.kind, "color": self.color.word, **numbers, **shape}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Body":
        """Without a diameter, it takes that of a circle about its origin."""
        polygons = tuple(tuple((x, y) for x, y in each) for each in data.get("polygons", ()))
        reach = max((hypot(*corner) for each in polygons for corner in each), default=0.0)
        pose = (data["x"], data["y"], data.get("angle", 0.0))
        color, diameter = Color[data["color"].upper()], data.get("diameter") or 2 * reach
        return cls(data["kind"], color, *pose, diameter, polygons)


def rectangle(width: float, height: float) -> Polygon:
    x, y = width / 2, height / 2
    return (x, y), (-x, y), (-x, -y), (x, -y)


def _wall(x: float, y: float, width: float, height: float) -> Body:
    return Body("wall", Color.BLACK, x, y, 0.0, float(SIDE), (rectangle(width, height),))


WALLS = (
    _wall(SIDE / 2, -_WALL / 2, SIDE, _WALL),
    _wall(-_WALL / 2, SIDE / 2, _WALL, SIDE),
    _wall(SIDE / 2, SIDE + _WALL / 2, SIDE, _WALL),
    _wall(SIDE + _WALL / 2, SIDE / 2, _WALL, SIDE),
)
"""They lie just outside every scene. In a contact they are numbered from -4 to -1."""
WALL_NAMES = ("floor", "left-wall", "ceiling", "right-wall")


@dataclass(frozen=True)
class Scene:
    """The green body must come to rest against the blue or purple one."""

    bodies: tuple[Body, ...]

    @cached_property
    def goal(self) -> tuple[int, int]:
        colors = [body.color for body in self.bodies]
        other = Color.BLUE if Color.BLUE in colors else Color.PURPLE
        return colors.index(Color.GREEN), colors.index(other)

    @cached_property
    def moving(self) -> list[int]:
        """The indices of the dynamic bodies, in the order in which paths list them."""
        return [index for index, body in enumerate(self.bodies) if body.color.is_dynamic]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A name for each body, then the walls', so that a contact's numbers index it."""
        stems = [f"{body.color.word}-{body.kind}" for body in self.bodies]
        numbered = (
            f"{stem}-{stems[:index].count(stem) + 1}"
            if stems.count(stem) > 1 or stem == "red-ball"
            else stem
            for index, stem in enumerate(stems)
        )
        return (*numbered, *WALL_NAMES)

    def with_balls(self, balls: Iterable[Sequence[float]]) -> "Scene":
        """Add red balls, each given as x, y and radius."""
        added = (Body("ball", Color.RED, float(x), float(y), 0.0, 2.0 * r) for x, y, r in balls)
        return Scene((*self.bodies, *added))

    def posed(self, poses: Floats) -> "Scene":
        """Move the dynamic bodies, each to a row of x, y and angle."""
        bodies = list(self.bodies)
        for index, (x, y, angle) in zip(self.moving, poses.tolist(), strict=True):
            bodies[index] = replace(bodies[index], x=x, y=y, angle=angle)
        return Scene(tuple(bodies))
