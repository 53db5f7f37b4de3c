"""Guesses from the board where the next moves go, and so the fastest line through a cell."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from planmend.envs.grid.kernel import Flags
from planmend.envs.point.field import HEADINGS

Heading = tuple[int, int]
Cell = tuple[int, int]

_WIDE = 0.18
"""The outside of a bend, just clear of the wall. A wider bend is taken at a higher speed."""
_EXIT_ONTO_STRAIGHT = 0.17
_EXIT_INTO_HAIRPIN = -0.02
_EXIT_INTO_CHICANE = -0.005
"""How far to the outside the body leaves a bend. These and the apexes were tuned by trial."""
_APEX_ONTO_STRAIGHT = 0.298
_APEX_BETWEEN_BENDS = 0.268
_APEX_OFF_STRAIGHT = 0.256


class Line(NamedTuple):
    """Offsets from the middle of the lane, on the axis across the move."""

    side: int = 0
    """Which way the next move turns, if it does."""
    lane: float = 0.0
    """Where to keep until then."""
    apex: float = _APEX_BETWEEN_BENDS
    """How far to that side the turn passes its inner corner."""


class Lookout:
    """It serves one episode. A wrong guess costs only a little time."""

    def __init__(self, walls: Flags, holes: Flags, target: Cell) -> None:
        # Under dynamics that are not as believed, a wide line could end in a hole.
        self._wide = 0.0 if holes.any() else _WIDE
        self._past: deque[Heading] = deque(maxlen=2)
        self._distances = {target: 0}
        free, waiting = set(map(tuple, np.argwhere(~(walls | holes)).tolist())), deque([target])
        while waiting:
            row, col = cell = waiting.popleft()
            for x, y in HEADINGS.values():
                if (near := (row - y, col + x)) in free and near not in self._distances:
                    self._distances[near] = self._distances[cell] + 1
                    waiting.append(near)

    def line(self, cell: Cell, heading: Heading) -> Line:
        """Take note of a move into a cell, and return its line."""
        last = self._past[-1] if self._past else heading
        was_straight = all(past == heading for past in self._past)
        self._past.append(heading)
        first, second, third = self._ahead(cell, heading)
        across = 1 if heading[0] else 0
        if side := first[across]:
            apex = _APEX_OFF_STRAIGHT if was_straight else _APEX_BETWEEN_BENDS
            lane = -side * self._wide * was_straight
            return Line(side, lane, _APEX_ONTO_STRAIGHT if first == second == third else apex)
        if last != heading:
            if second == heading:
                return Line(lane=last[across] * min(_EXIT_ONTO_STRAIGHT, self._wide))
            outwards = _EXIT_INTO_CHICANE if second == last else _EXIT_INTO_HAIRPIN
            return Line(lane=last[across] * outwards)
        return Line(lane=-second[across] * self._wide)

    def _ahead(self, cell: Cell, heading: Heading) -> list[Heading]:
        headings = []
        for _ in range(3):
            heading = self._onward(cell, heading)
            cell = (cell[0] - heading[1], cell[1] + heading[0])
            headings.append(heading)
        return headings

    def _onward(self, cell: Cell, heading: Heading) -> Heading:
        """Return the best way on from a cell that is entered with a heading. Turns win ties."""
        x, y = heading
        ways = ((y, x), (-y, -x), heading)
        return min(
            ways, key=lambda w: self._distances.get((cell[0] - w[1], cell[1] + w[0]), math.inf)
        )
