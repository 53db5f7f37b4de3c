"""Icons of terrain and of things that stand in the world."""

from planmend.envs.grid.pictures.colors import AMBER, Color, darker, lighter, mix, rgb
from planmend.envs.grid.pictures.pen import Pen, arc


def floor(pen: Pen, color: Color) -> None:
    pen.fill(color)


def block(pen: Pen, color: Color) -> None:
    pen.fill(darker(color, 0.2))
    pen.polygon((0, 0, 100, 0, 0, 100), lighter(color, 0.22))
    pen.box(9, 9, 91, 91, color)


def bricks(pen: Pen, color: Color) -> None:
    pen.fill(lighter(color, 0.35))
    for row in range(4):
        for left in (-25, 25, 75) if row % 2 else (0, 50):
            pen.box(left + 1.5, row * 25 + 1.5, left + 48.5, row * 25 + 23.5, color)


def hole(pen: Pen, color: Color) -> None:
    pen.fill(lighter(color, 0.3))
    pen.disc(50, 50, 43, color)
    pen.disc(50, 54, 33, darker(color, 0.45))
    pen.disc(50, 58, 22, darker(color, 0.85))


def crate(pen: Pen, color: Color) -> None:
    pen.slab(15, 15, 85, 85, color)
    pen.slab(26, 26, 74, 74, darker(color, 0.18))
    pen.solid((26, 26, 34, 26, 74, 66, 74, 74, 66, 74, 26, 34), color)
    pen.solid((74, 26, 74, 34, 34, 74, 26, 74, 26, 66, 66, 26), color)


def door(pen: Pen, color: Color) -> None:
    pen.solid((*arc(50, 38, 28, 28, 180, 360), 78, 90, 22, 90), color)
    for x in (40, 60):
        pen.line((x, 14, x, 88), darker(color, 0.22), 2.5)
    pen.disc(67, 58, 6.5, darker(color))
    pen.disc(67, 58, 4.5, lighter(AMBER))


def fence(pen: Pen, color: Color) -> None:
    for y in (38, 64):
        pen.slab(5, y, 95, y + 10, darker(color, 0.12))
    for x in (22, 50, 78):
        pen.solid((x - 8, 26, x, 14, x + 8, 26, x + 8, 87, x - 8, 87), color)


def fire(pen: Pen, color: Color) -> None:
    tongues = (21, 48, 28, 32, 35, 44, 39, 25, 53, 7, 57, 24, 65, 37, 72, 27, 79, 45)
    pen.polygon((*arc(50, 62, 31, 29, 0, 180), *tongues), color)
    core = (*arc(50, 72, 16, 15, 0, 180), 38, 60, 50, 43, 55, 55, 63, 63)
    pen.polygon(core, mix(color, rgb("#ffee70"), 0.85))


def flag(pen: Pen, color: Color) -> None:
    pen.solid((30, 15, 84, 34, 30, 54), color)
    pen.line((29, 13, 29, 86), rgb("#4a5059"), 6)
    pen.line((18, 87, 42, 87), rgb("#4a5059"), 6)


def log(pen: Pen, color: Color) -> None:
    pen.solid((68, 55, 83, 39, 90, 47, 70, 71), color)
    pen.solid((25, 26, 75, 26, *arc(50, 77, 25, 12, 0, 180)), color)
    for x, top, bottom in ((37, 46, 72), (51, 56, 81), (64, 45, 65)):
        pen.line((x, top, x, bottom), darker(color, 0.3))
    pen.solid(arc(50, 26, 25, 14, 0, 360), mix(color, rgb("#ffe8b8"), 0.75))
    pen.line(arc(50, 26, 12, 6, 0, 360), color, 2.5)


def plant(pen: Pen, color: Color) -> None:
    pen.rod((50, 84, 50, 48), color, 3)
    pen.solid((*arc(50, 16, 36, 36, 90, 0), *arc(86, 52, 36, 36, 270, 180)), color)
    pen.solid((*arc(50, 32, 34, 32, 90, 180), *arc(16, 64, 34, 32, 270, 360)), lighter(color, 0.2))
    pen.solid(arc(50, 89, 22, 10, 180, 360), rgb("#8a6440"))


def table(pen: Pen, color: Color) -> None:
    for x in (18, 71):
        pen.slab(x, 56, x + 11, 88, darker(color, 0.12))
    pen.slab(10, 52, 90, 63, color)
    pen.solid((21, 17, 79, 17, 90, 52, 10, 52), lighter(color, 0.4))
    for path in ((40, 17, 37, 52), (60, 17, 63, 52), (18, 28, 82, 28), (14, 40, 86, 40)):
        pen.line(path, darker(color), 2.5)
