"""Scenes and attempts as pictures and GIFs."""

from math import cos, sin

import numpy as np
from PIL import Image, ImageDraw

from planmend.envs.grid.pictures import encode_gif
from planmend.envs.grid.pictures.lettering import wrap, write
from planmend.envs.puzzles.puzzle import Puzzle
from planmend.rigid.physics import STEP
from planmend.rigid.scene import SIDE, Body, Color, Scene
from planmend.rigid.simulator import Rollout

Rgb = tuple[int, int, int]

_PAINTS: dict[Color, Rgb] = {
    Color.RED: (0xF3, 0x4F, 0x46),
    Color.GREEN: (0x6B, 0xCE, 0xBB),
    Color.BLUE: (0x18, 0x77, 0xF2),
    Color.PURPLE: (0x4B, 0x4A, 0xA4),
    Color.GRAY: (0xB9, 0xCA, 0xD2),
    Color.BLACK: (0, 0, 0),
}
_PAPER, _INK, _WARNING = (238, 240, 243), (30, 34, 40), (170, 60, 20)
_ZOOM, _FINE = 2, 2
"""Pixels of the picture for one of the world, and how much larger it is drawn to be smoothed."""
_MARGIN, _LINE, _LETTERS = 8, 20, 14
_NOTE_LINES = 2
_GIF_STRIDE, _GIF_PAUSE_MS = 3, 1000


def draw(shown: Scene | Rollout, title: str = "", note: str = "") -> Image.Image:
    """An attempt is drawn as it ends, over its pale beginning and each body's path."""
    side = SIDE * _ZOOM
    world = Image.new("RGB", (side * _FINE, side * _FINE), "white")
    pen = ImageDraw.Draw(world)
    if isinstance(shown, Rollout):
        _draw_past(pen, shown)
    for body in (shown.at(-1) if isinstance(shown, Rollout) else shown).bodies:
        _draw_body(pen, body, _PAINTS[body.color])
    top = _MARGIN + _LINE
    size = side + 2 * _MARGIN, top + side + _MARGIN + _NOTE_LINES * _LINE
    picture = Image.new("RGB", size, _PAPER)
    picture.paste(world.reduce(_FINE), (_MARGIN, top))
    write(picture, _MARGIN, _MARGIN - 2, title, _LETTERS, _INK, side)
    for row, line in enumerate(wrap(note, _LETTERS, side, _NOTE_LINES)):
        write(picture, _MARGIN, top + side + 5 + row * _LINE, line, _LETTERS, _WARNING, side)
    return picture


def draw_attempt(
    puzzle: Puzzle, rollout: Rollout | None, number: int, title: str = "", note: str = ""
) -> Image.Image:
    """With no attempt yet, draw the puzzle and say what it asks."""
    status = f"attempt {number} {rollout.verdict}" if rollout else ""
    heading = ", ".join(filter(None, (title, puzzle.id, status)))
    return draw(rollout or puzzle.scene, heading, note or ("" if rollout else puzzle.about))


def animate(rollout: Rollout, title: str = "") -> bytes:
    """Return a GIF in real time. It ends when nothing moves any more."""
    steps = [*range(0, rollout.rest, _GIF_STRIDE), rollout.rest]
    notes = [""] * (len(steps) - 1) + [rollout.verdict]
    frames = (
        np.array(draw(rollout.at(step), f"{title}  {step * STEP:.1f} s", note))
        for step, note in zip(steps, notes, strict=True)
    )
    moving = [round(1000 * _GIF_STRIDE * STEP)] * (len(steps) - 2)
    return encode_gif(frames, [_GIF_PAUSE_MS, *moving, 2 * _GIF_PAUSE_MS])


def _draw_past(pen: ImageDraw.ImageDraw, rollout: Rollout) -> None:
    movers = [rollout.scene.bodies[number] for number in rollout.scene.moving]
    for body in movers:
        _draw_body(pen, body, _blend(_PAINTS[body.color], 255, 0.7))
    for body, path in zip(movers, rollout.poses.swapaxes(0, 1), strict=True):
        (cx, cy), (x, y, angle) = body.inertia[1], path[::2].T
        xs = x + cx * np.cos(angle) - cy * np.sin(angle)
        ys = y + cx * np.sin(angle) + cy * np.cos(angle)
        pen.line(list(map(_place, xs, ys)), _PAINTS[body.color], _FINE * 2)


def _draw_body(pen: ImageDraw.ImageDraw, body: Body, paint: Rgb) -> None:
    # An edge keeps bodies of one colour apart, and a spoke shows a ball's turning.
    edge = _blend(paint, 0, 0.25) if body.color.is_dynamic else paint
    for outline in body.outlines:
        corners = [_place(x, y) for x, y in outline.tolist()]
        pen.polygon(corners, paint)
        pen.line([*corners, corners[0]], edge, _FINE)
    if not body.polygons:
        left, bottom, right, top = body.bounds
        pen.ellipse((*_place(left, top), *_place(right, bottom)), paint, edge, _FINE)
        rim = body.x + body.radius * cos(body.angle), body.y + body.radius * sin(body.angle)
        pen.line([_place(body.x, body.y), _place(*rim)], edge, _FINE)


def _place(x: float, y: float) -> tuple[float, float]:
    return x * _ZOOM * _FINE, (SIDE - y) * _ZOOM * _FINE


def _blend(paint: Rgb, towards: int, share: float) -> Rgb:
    red, green, blue = (round(part + share * (towards - part)) for part in paint)
    return red, green, blue
