"""What a puzzle must be like before the engine sees it, which trusts its input."""

import re
from collections.abc import Sequence
from math import atan2, isfinite, tau

from planmend.domains.source import Fault, Source
from planmend.envs.puzzles.puzzle import Puzzle
from planmend.rigid.scene import SIDE, Body, Color, Polygon

_SMALLEST_AREA = 0.01
_FARTHEST = 1e4


def checked(puzzle: Puzzle, source: Source) -> Puzzle:
    with source.at("id").blamed():
        _check_id(puzzle.id)
    if puzzle.balls not in (1, 2):
        raise source.at("balls").error(f"must be 1 or 2, not {puzzle.balls!r}")
    for index, body in enumerate(puzzle.scene.bodies):
        with source.at("bodies", index).blamed():
            _check_body(body)
    with source.at("bodies").blamed():
        _check_colors(puzzle.scene.bodies)
    return puzzle


def _check_id(task: str) -> None:
    if not re.fullmatch(r"[\w-]+:[\w-]+", task):
        raise Fault(f"must be TEMPLATE:NUMBER, such as 'shelf:003', not {task!r}")


def _check_body(body: object) -> None:
    if not isinstance(body, Body):
        raise Fault(f"must be a body, such as one from ball() or bar(), not {body!r:.80}")
    numbers = (body.x, body.y, body.angle, *(n for p in body.polygons for c in p for n in c))
    if not all(isfinite(number) and abs(number) <= _FARTHEST for number in numbers):
        raise Fault(f"its coordinates must be numbers within {_FARTHEST:g} of 0")
    if (body.kind == "ball") == bool(body.polygons):
        raise Fault("a ball has a diameter and no polygons; any other kind has polygons")
    if not 1 <= body.diameter <= 4 * SIDE:
        raise Fault(f"its diameter must be from 1 to {4 * SIDE}, not {body.diameter:g}")
    for number, polygon in enumerate(body.polygons, 1):
        if not is_convex(polygon):
            raise Fault(
                f"polygon {number} must be convex, with three or more corners counter-clockwise "
                "and no three in a line; build other shapes from several polygons"
            )
    if body.inertia[0] < _SMALLEST_AREA:
        raise Fault(f"its area must be at least {_SMALLEST_AREA} square pixels")


def is_convex(polygon: Polygon) -> bool:
    edges = [(bx - ax, by - ay) for (ax, ay), (bx, by) in _pairs(polygon)]
    turns = [atan2(ax * by - ay * bx, ax * bx + ay * by) for (ax, ay), (bx, by) in _pairs(edges)]
    # A star turns left at every corner too, but goes round twice.
    return len(turns) > 2 and all(0 < turn < tau / 2 for turn in turns) and sum(turns) < 1.5 * tau


def _pairs(points: Sequence[tuple[float, float]]) -> "zip[tuple[tuple[float, float], ...]]":
    return zip(points, (*points[1:], *points[:1]), strict=True)


def _check_colors(bodies: Sequence[Body]) -> None:
    colors = [body.color for body in bodies]
    green, others = colors.count(Color.GREEN), colors.count(Color.BLUE) + colors.count(Color.PURPLE)
    if (green, others) != (1, 1):
        raise Fault(
            f"exactly one must be green, and exactly one blue or purple; found {green} and {others}"
        )
    if Color.RED in colors:
        raise Fault("red is kept for the agent's balls")
