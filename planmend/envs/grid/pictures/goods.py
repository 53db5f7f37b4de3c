"""Icons of tools and materials."""

import math

from planmend.envs.grid.pictures.colors import INK, RED, Color, darker, lighter, rgb
from planmend.envs.grid.pictures.pen import Pen, arc

WOOD = rgb("#a8763e")
STEEL = rgb("#aab3bd")


def arrow(pen: Pen, color: Color) -> None:
    pen.turn(45)
    pen.solid((50, 72, 61, 82, 61, 98, 50, 90, 39, 98, 39, 82), lighter(RED, 0.2))
    pen.rod((50, 22, 50, 90), color, 3.5)
    pen.solid((50, 0, 62, 26, 38, 26), STEEL)


def axe(pen: Pen, color: Color) -> None:
    pen.turn(35)
    pen.rod((56, 12, 56, 92), WOOD, 6)
    edge = arc(42, 34, 27, 27, 128, 232)
    pen.solid((*edge, 44, 22, 68, 22, 68, 43, 44, 43), color)
    pen.line(arc(42, 34, 22, 22, 140, 220), lighter(color, 0.55), 4)


def ball(pen: Pen, color: Color) -> None:
    pen.solid(arc(50, 50, 30, 30, 0, 360), color)
    pen.line(arc(50, 50, 20, 20, 195, 255), lighter(color, 0.6), 6)


def bow(pen: Pen, color: Color) -> None:
    pen.turn(45)
    pen.line((64, 8, 64, 92), rgb("#6c737d"), 2.5)
    pen.rod(arc(72, 50, 40, 44, 102, 258), color, 5.5)
    pen.line(arc(72, 50, 40, 44, 171, 189), darker(color, 0.55), 12)


def drop(pen: Pen, color: Color) -> None:
    pen.solid((50, 11, *arc(50, 61, 27, 27, -32, 212)), color)
    pen.line(arc(50, 61, 17, 17, 115, 175), lighter(color, 0.65), 5)


def gem(pen: Pen, color: Color) -> None:
    outline = (30, 20, 70, 20, 87, 42, 50, 86, 13, 42)
    pen.polygon(outline, color)
    pen.polygon((30, 20, 70, 20, 87, 42, 13, 42), lighter(color, 0.35))
    pen.polygon((50, 20, 65, 42, 35, 42), lighter(color, 0.7))
    pen.polygon((65, 42, 87, 42, 50, 86), darker(color, 0.2))
    pen.polygon((35, 42, 65, 42, 50, 86), lighter(color, 0.2))
    pen.line((*outline, *outline[:2]), darker(color))


def ingot(pen: Pen, color: Color) -> None:
    pen.solid((15, 44, 37, 53, 35, 77, 9, 65), darker(color, 0.15))
    pen.solid((37, 53, 84, 35, 91, 55, 35, 77), color)
    pen.solid((15, 44, 62, 27, 84, 35, 37, 53), lighter(color, 0.5))


def key(pen: Pen, color: Color) -> None:
    pen.turn(-45)
    pen.solid(
        (45, 40, 55, 40, 55, 66, 68, 66, 68, 74, 55, 74, 55, 82, 71, 82, 71, 92, 45, 92), color
    )
    pen.rod(arc(50, 26, 15, 15, 0, 360), color, 7)


def planks(pen: Pen, color: Color) -> None:
    for left, top in ((12, 20), (20, 41), (12, 62)):
        pen.slab(left, top, left + 68, top + 18, color)
        pen.line((left + 20, top + 9, left + 46, top + 9), darker(color, 0.18), 2.5)
        for x in (left + 8, left + 60):
            pen.disc(x, top + 9, 2, darker(color))


def pogo(pen: Pen, color: Color) -> None:
    pen.turn(20)
    pen.line((50, 66, 50, 92), darker(STEEL), 4)
    pen.line((43, 70, 57, 74, 43, 78, 57, 82, 43, 86), darker(STEEL, 0.55), 3)
    pen.disc(50, 93, 5, INK)
    pen.line((32, 13, 68, 13), INK, 8)
    pen.line((35, 63, 65, 63), INK, 7)
    pen.rod((50, 14, 50, 62), color, 8)


def spring(pen: Pen, color: Color) -> None:
    for y in (20, 40, 60):
        pen.rod((72, y + 10, 28, y + 20), darker(color, 0.2), 3.5)
    for y in (20, 40, 60):
        pen.rod((28, y, 72, y + 10), color, 3.5)
    for y in (17, 83):
        pen.rod((24, y, 76, y), color, 5)


def sticks(pen: Pen, color: Color) -> None:
    pen.rod((36, 84, 84, 30), darker(color, 0.1), 6)
    pen.rod((42, 46, 38, 24), color, 4)
    pen.rod((17, 74, 68, 16), color, 6)


def string(pen: Pen, color: Color) -> None:
    phases = [step * math.pi / 12 for step in range(-8, 57)]
    loops = [v for t in phases for v in (22 + 4.45 * t + 13 * math.sin(t), 50 + 21 * math.cos(t))]
    pen.turn(-20)
    pen.rod([50 + (v - 50) * 0.82 for v in loops], color, 3)


def tap(pen: Pen, color: Color) -> None:
    pen.slab(43, 20, 51, 36, color)
    pen.rod((35, 18, 59, 18), color, 4)
    outer, inner = arc(62, 56, 22, 22, 270, 360), arc(62, 56, 6, 6, 360, 270)
    pen.solid((20, 34, *outer, 84, 62, 68, 62, *inner, 20, 50), color)
    pen.slab(12, 24, 22, 62, WOOD)
    pen.solid((76, 70, *arc(76, 83, 7, 7, -30, 210)), rgb("#f2c14e"))


def wool(pen: Pen, color: Color) -> None:
    ring = [step * math.tau / 8 for step in range(8)]
    puffs = [(50 + 24 * math.cos(angle), 50 + 19 * math.sin(angle)) for angle in ring]
    for radius, shade in ((16, darker(color)), (13, color)):
        for x, y in puffs:
            pen.disc(x, y, radius, shade)
    pen.disc(50, 50, 20, color)
    for x, y in ((32, 48), (48, 36), (66, 44), (44, 60), (62, 62)):
        pen.line(arc(x, y, 6, 6, 130 + x, 330 + x), darker(color, 0.22), 2.5)
