"""One cell's pixels: the ground, an item on it and perhaps the agent on top."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planmend.envs.grid.pictures.badges import draw_badge
from planmend.envs.grid.pictures.colors import BLUE, FLOOR, WHITE, Color, darker
from planmend.envs.grid.pictures.icons import ICONS
from planmend.envs.grid.pictures.pen import Pen
from planmend.envs.grid.pictures.styles import Style

Pixels = NDArray[np.uint8]

_DEGREES = {"north": 0, "south": 180, "west": 270, "east": 90}
_SMALLEST_RULED = 12


def ground_of(empty: Style) -> Color:
    """The colour under every icon, given the style of the empty cell."""
    return empty.color if empty.shape == "floor" else FLOOR


@lru_cache(maxsize=1024)
def icon(style: Style, size: int) -> Image.Image:
    """The item on a transparent background. Shared, so never to be drawn on."""
    pen = Pen(size)
    if style.shape is None:
        draw_badge(pen, style.color, style.variant, style.initial)
    else:
        ICONS[style.shape].draw(pen, style.color)
    return pen.picture()


@lru_cache(maxsize=128)
def agent(facing: str | None, size: int, color: Color = BLUE) -> Image.Image:
    """The agent, with a white rim that sets it off from any tile."""
    pen = Pen(size)
    if facing is None:
        pen.disc(50, 50, 33, WHITE)
        pen.disc(50, 50, 28, color)
    else:
        pen.turn(_DEGREES[facing])
        head = (50, 15, 79, 81, 50, 66, 21, 81, 50, 15)
        pen.line(head, WHITE, 13)
        pen.polygon(head, color)
        pen.line(head, color, 4)
    return pen.picture()


@lru_cache(maxsize=1024)
def tile(style: Style, ground: Color, size: int) -> Pixels:
    """The item on the ground, read-only."""
    color = style.color if style.shape == "floor" else ground
    image = Image.new("RGB", (size, size), color)
    if size >= _SMALLEST_RULED:
        image.paste(darker(color, 0.08), (0, 0, size, size))
        image.paste(color, (0, 0, size - 1, size - 1))
    if style.shape != "floor":
        image.paste(icon(style, size), mask=icon(style, size))
    return np.asarray(image)


def with_agent(pixels: Pixels, facing: str | None) -> Pixels:
    image = Image.fromarray(pixels)
    marker = agent(facing, image.width)
    image.paste(marker, mask=marker)
    return np.asarray(image)
