"""Stand-in icons for items that have no shape: an outline, a pattern and an initial."""

import math

from planmend.envs.grid.pictures.colors import INK, WHITE, Color, darker, lighter
from planmend.envs.grid.pictures.pen import Pen


def _star(corners: int, outer: float, inner: float, start: float) -> list[float]:
    path: list[float] = []
    for step in range(2 * corners):
        angle = math.radians(start + step * 180 / corners)
        radius = inner if step % 2 else outer
        path += (50 + radius * math.cos(angle), 50 + radius * math.sin(angle))
    return path


def _regular(corners: int, radius: float, start: float) -> list[float]:
    return _star(corners, radius, radius * math.cos(math.pi / corners), start)


OUTLINES = (
    _regular(24, 40, 0),
    _regular(4, 51, 45),
    _regular(4, 45, 0),
    _regular(5, 43, -90),
    _regular(6, 43, 0),
    _star(8, 45, 33, 0),
    _star(6, 46, 30, -90),
    _star(4, 54, 30, 45),
)
PATTERNS = 3
VARIANTS = len(OUTLINES) * PATTERNS


def draw_badge(pen: Pen, color: Color, variant: int, initial: str) -> None:
    pattern, index = divmod(variant, len(OUTLINES))
    outline = OUTLINES[index]
    pen.polygon(outline, color)
    if pattern:
        # Every other wedge is shaded: halves for pattern 1, rays for pattern 2.
        corners = len(outline) // 2
        span = max(1, corners // (2 if pattern == 1 else 12))
        for first in range(0, corners, 2 * span):
            wedge = (outline * 2)[2 * first : 2 * (first + span + 1)]
            pen.polygon((50, 50, *wedge), lighter(color, 0.45))
    pen.line((*outline, *outline[:2]), darker(color))
    pen.disc(50, 50, 22, darker(color, 0.3))
    red, green, blue = darker(color, 0.3)
    pen.letter(initial, 34, INK if 0.3 * red + 0.6 * green + 0.1 * blue > 150 else WHITE)
