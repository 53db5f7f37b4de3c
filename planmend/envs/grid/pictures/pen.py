"""Anti-aliased drawing on a square whose sides run from 0 to 100."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from planmend.envs.grid.pictures.colors import Color, darker
from planmend.envs.grid.pictures.lettering import font

Path = Sequence[float]
"""x, y, x, y, ... with y growing downwards."""

EDGE = 3.0


def arc(x: float, y: float, rx: float, ry: float, start: float, end: float) -> list[float]:
    """Part of an ellipse, in degrees clockwise from the east."""
    angles = (math.radians(start + (end - start) * step / 32) for step in range(33))
    return [v for angle in angles for v in (x + rx * math.cos(angle), y + ry * math.sin(angle))]


class Pen:
    """Draws large and shrinks the result, since Pillow does not smooth edges itself."""

    def __init__(self, size: int) -> None:
        self._size = size
        side = size * max(5, math.ceil(192 / size))
        self._scale = side / 100
        self._image = Image.new("RGBA", (side, side))
        self._draw = ImageDraw.Draw(self._image)
        self._angle = 0.0

    def turn(self, degrees: float) -> None:
        """Rotate what is drawn from now on clockwise about the centre."""
        self._angle = math.radians(degrees)

    def fill(self, color: Color) -> None:
        self._draw.rectangle((0, 0, *self._image.size), fill=color)

    def polygon(self, path: Path, color: Color) -> None:
        self._draw.polygon(self._points(path), fill=color)

    def box(self, left: float, top: float, right: float, bottom: float, color: Color) -> None:
        self.polygon((left, top, right, top, right, bottom, left, bottom), color)

    def disc(self, x: float, y: float, radius: float, color: Color) -> None:
        [(x, y)] = self._points((x, y))
        radius = radius * self._scale - 0.5
        self._draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=color)

    def line(self, path: Path, color: Color, width: float = EDGE) -> None:
        self._draw.line(self._points(path), fill=color, width=round(width * self._scale))
        for x, y in zip(path[::2], path[1::2], strict=True):
            self.disc(x, y, width / 2, color)

    def solid(self, path: Path, color: Color) -> None:
        """A polygon with a dark edge, which keeps pale colours visible on the floor."""
        self.polygon(path, color)
        self.line((*path, *path[:2]), darker(color))

    def slab(self, left: float, top: float, right: float, bottom: float, color: Color) -> None:
        self.solid((left, top, right, top, right, bottom, left, bottom), color)

    def rod(self, path: Path, color: Color, width: float) -> None:
        """A line with a dark edge."""
        self.line(path, darker(color), width + 1.6 * EDGE)
        self.line(path, color, width)

    def letter(self, letter: str, height: float, color: Color) -> None:
        middle = 50 * self._scale
        self._draw.text(
            (middle, middle),
            letter,
            fill=color,
            font=font(round(height * self._scale)),
            anchor="mm",
            stroke_width=round(self._scale),
        )

    def picture(self) -> Image.Image:
        """What was drawn, transparent elsewhere."""
        return self._image.resize((self._size, self._size), Image.Resampling.BOX)

    def _points(self, path: Path) -> list[tuple[float, float]]:
        cos, sin = math.cos(self._angle), math.sin(self._angle)
        return [
            (
                (50 + (x - 50) * cos - (y - 50) * sin) * self._scale,
                (50 + (x - 50) * sin + (y - 50) * cos) * self._scale,
            )
            for x, y in zip(path[::2], path[1::2], strict=True)
        ]
