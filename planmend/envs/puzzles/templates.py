"""The built-in templates. `kept.json` has the draws of each that pass the filter."""

from random import Random

from planmend.envs.puzzles.generating import Template
from planmend.envs.puzzles.shapes import THICKNESS, ball, bar, box, jar, mirrored, polygon, sticks
from planmend.rigid.scene import SIDE, Body

_HALF = THICKNESS / 2


def _either_way(rng: Random, bodies: list[Body]) -> list[Body]:
    return mirrored(bodies) if rng.random() < 0.5 else bodies


def _shelf(color: str, left: float, right: float, top: float) -> Body:
    return bar(color, (left, top - _HALF), (right, top - _HALF))


def _post(color: str, x: float, bottom: float, height: float) -> Body:
    return bar(color, (x, bottom), (x, bottom + height))


def dominoes(rng: Random) -> list[Body]:
    """Topple a row of dominoes, so that the last one pushes the ball out from under its roof"""
    top, height, edge = rng.uniform(40, 110), rng.uniform(30, 44), rng.uniform(160, 215)
    radius, gap = rng.uniform(5, 8), height * rng.uniform(0.5, 0.65)
    x = edge - rng.uniform(2, 5)
    row = [_post("gray", x - radius - gap * (n + 1), top, height) for n in range(3)]
    roof = _shelf("black", x - radius - 2 * gap, SIDE, top + height + 14)
    floor, green = _shelf("purple", edge, SIDE, THICKNESS), ball("green", x, top + radius, radius)
    return _either_way(rng, [box("black", 0, 0, edge, top), roof, floor, *row, green])


def billiards(rng: Random) -> list[Body]:
    """Send the gray ball into a tunnel, to knock the green one out of its far end"""
    top, mouth, edge = rng.uniform(40, 130), rng.uniform(70, 120), rng.uniform(170, 215)
    radius, cue = rng.uniform(5, 8), rng.uniform(9, 12)
    roof = box("black", mouth, top + 2 * cue + 3, SIDE, top + 2 * cue + 12)
    gray = ball("gray", mouth - rng.uniform(5, 25), top + cue, cue)
    green = ball("green", edge - rng.uniform(10, 40), top + radius, radius)
    floor = _shelf("purple", edge, SIDE, THICKNESS)
    return _either_way(rng, [box("black", 0, 0, edge, top), roof, floor, gray, green])


def gable(rng: Random) -> list[Body]:
    """The ball falls on the wrong side of a roof; send it down the other"""
    ridge, top, half = rng.uniform(100, 156), rng.uniform(70, 130), rng.uniform(35, 60)
    eaves = top - half * rng.uniform(0.3, 0.7)
    corners = [(ridge - half, 0), (ridge + half, 0), (ridge + half, eaves), (ridge, top)]
    house = polygon("black", [*corners, (ridge - half, eaves)])
    green = ball("green", ridge - rng.uniform(4, 14), rng.uniform(170, 235), rng.uniform(6, 11))
    return _either_way(rng, [house, _shelf("purple", ridge + half, SIDE, THICKNESS), green])


def _gated_ramp(rng: Random, start: float) -> tuple[list[Body], float]:
    """Return a ramp with a purple end and a post hanging over that, and its height at `start`."""
    end, low, slope = rng.uniform(175, 215), rng.uniform(40, 80), rng.uniform(0.35, 0.5)
    join, middle, top = end - 85, low + slope * 85, low + slope * (end - start)
    gate = end - rng.uniform(8, 20)
    clear = low + slope * (end - gate) + rng.uniform(52, 62)
    ground = polygon(
        "black",
        [(start, 0), (join, 0), (join, middle), (start, top)],
        [(join, 0), (end, 0), (end, low - THICKNESS), (join, middle - THICKNESS)],
    )
    surface = [(join, middle - THICKNESS), (end, low - THICKNESS), (end, low), (join, middle)]
    return [ground, polygon("purple", surface), _post("black", gate, clear, SIDE - clear)], top


def chock(rng: Random) -> list[Body]:
    """Jam the gap under a hanging post, so that the ball stays on the ramp's purple end"""
    (ramp, top), radius = _gated_ramp(rng, 0), rng.uniform(5, 8)
    return _either_way(rng, [*ramp, ball("green", rng.uniform(10, 40), top + radius, radius)])


def trapdoor(rng: Random) -> list[Body]:
    """Take the weight off a plank, so that it tips the block on its other end to the floor"""
    top, edge, side = rng.uniform(60, 130), rng.uniform(110, 160), rng.uniform(12, 16)
    inner, outer, radius = rng.uniform(35, 50), rng.uniform(40, 55), rng.uniform(12, 15)
    deck, tip = top + THICKNESS, edge + outer
    return _either_way(
        rng,
        [
            box("black", edge - inner - 4, 0, edge, top),
            _shelf("black", edge - 10, SIDE, deck + rng.uniform(40, 55)),
            _shelf("purple", edge, SIDE, THICKNESS),
            _shelf("gray", edge - inner, tip, deck),
            ball("gray", edge - inner + 8, deck + radius, radius),
            box("green", tip - side - 2, deck, tip - 2, deck + side),
        ],
    )


def lever(rng: Random) -> list[Body]:
    """Weigh one end of a lever down, so that the other presses the block to a beam"""
    ground, wall, side = rng.uniform(10, 70), rng.uniform(190, 240), rng.uniform(28, 36)
    arm, top = rng.uniform(45, 65), ground + rng.uniform(22, 30)
    pivot, deck = wall - 3 - arm, top + THICKNESS
    end = pivot - arm
    beam = deck + side + rng.uniform(5, 10)
    return _either_way(
        rng,
        [
            box("black", 0, 0, wall, ground),
            box("black", wall, 0, SIDE, top + rng.uniform(15, 40)),
            polygon("black", [(pivot - 9, ground), (pivot + 9, ground), (pivot, top)]),
            _post("black", end + 8, ground, top - ground),
            box("purple", end - 10, beam, end + side + 15, beam + 8),
            _shelf("gray", end, pivot + arm, deck),
            box("green", end + 2, deck, end + 2 + side, deck + side),
        ],
    )


def pour(rng: Random) -> list[Body]:
    """Tip a jar off its stand, so that its ball lands in the purple one"""
    x, top, height = rng.uniform(70, 120), rng.uniform(85, 130), rng.uniform(30, 42)
    radius, size = rng.uniform(4, 6), rng.uniform(65, 80)
    return _either_way(
        rng,
        [
            box("black", x - 7, 0, x + 7, top),
            jar("purple", x + size / 2.4 + rng.uniform(14, 30), 0, size),
            jar("gray", x, top, height),
            ball("green", x, top + THICKNESS + radius, radius),
        ],
    )


def stilts(rng: Random) -> list[Body]:
    """Knock the ball off its crossed sticks, and over the fence"""
    x, length, radius = rng.uniform(70, 140), rng.uniform(60, 100), rng.uniform(7, 10)
    fence = x + rng.uniform(28, 50)
    return _either_way(
        rng,
        [
            _post("black", fence, 0, length * rng.uniform(0.3, 0.55)),
            _shelf("purple", fence + _HALF, SIDE, THICKNESS),
            sticks("gray", x, 0, length),
            ball("green", x, length + radius, radius),
        ],
    )


def rendezvous(rng: Random) -> list[Body]:
    """Two balls: push each ball off its ledge, so that they meet in the valley"""
    left, right = rng.uniform(60, 95), rng.uniform(160, 195)
    first, second, radius = rng.uniform(50, 90), rng.uniform(50, 90), rng.uniform(14, 20)
    middle, depth = (left + right) / 2, rng.uniform(25, 45)
    return [
        box("black", 0, 0, left, first),
        box("black", right, 0, SIDE, second),
        polygon("black", [(left, 0), (middle, 0), (left, depth)]),
        polygon("black", [(middle, 0), (right, 0), (right, depth)]),
        ball("green", left - rng.uniform(3, 12), first + radius, radius),
        ball("blue", right + rng.uniform(3, 12), second + radius, radius),
    ]


def catch(rng: Random) -> list[Body]:
    """Two balls: push the ball down a ramp with one, and stop it on the purple with the other"""
    edge, radius = rng.uniform(55, 80), rng.uniform(8, 12)
    ramp, top = _gated_ramp(rng, edge)
    green = ball("green", edge - rng.uniform(3, 10), top + radius, radius)
    return _either_way(rng, [box("black", 0, 0, edge, top), *ramp, green])


ONE_BALL: tuple[Template, ...] = (
    billiards, chock, dominoes, gable, lever, pour, stilts, trapdoor,
)  # fmt: skip
TWO_BALLS: tuple[Template, ...] = (catch, rendezvous)
