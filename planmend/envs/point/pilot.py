"""The waypoint controller, which takes the body into a neighbouring cell.

It knows the observations and the dynamics that it is given. It hands over at the cell's edge, at
speed but able to stop inside, so that moves follow each other without a pause.
"""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from planmend.envs.grid.kernel import Flags
from planmend.envs.point import kernel as k
from planmend.envs.point.field import HEADINGS
from planmend.mechanics.point import FORCE, RADIUS, SECONDS_A_STEP, SPEED_LIMIT, Dynamics

Heading = tuple[int, int]
Cell = tuple[int, int]

_LEEWAY = 0.5 - RADIUS
_LAST_STOP = 0.45
"""How far past a cell's centre the body may plan to come to rest."""
_SAFE_STOP = 0.48
_BRAKING = 0.97
"""The share of the brakes that plans count on."""
_APEX = (-0.25, 0.28)
"""Where a turn passes its inner corner: along the way and to the side, from the cell's centre."""
_LEAST_RUN = 2.0


class Pilot:
    """One move. `turn` is the likely heading of the next, which lets it cut the corner."""

    def __init__(
        self,
        dynamics: Dynamics,
        waypoint: tuple[float, float],
        heading: Heading,
        turn: Heading | None = None,
    ) -> None:
        self._dynamics, self._waypoint = dynamics, waypoint
        self._along, self._aside = (0, 1) if heading[0] else (1, 0)
        self._way, self._side = heading[self._along], turn[self._aside] if turn else 0
        self._is_turning = False

    def steer(self, seen: Sequence[float]) -> list[float]:
        """Return the action for an observation."""
        offset, along, aside = self._offset(seen), self._along, self._aside
        aim = [0.0, 0.0]
        if self._holds_target(seen):
            aim = [offset[axis] + seen[k.TO_TARGET_X + axis] for axis in (0, 1)]
        else:
            self._is_turning = self._is_turning or self._is_time_to_turn(seen)
            aim[aside] = self._side * _LAST_STOP * self._is_turning
        if offset[along] * self._way < -0.5 or not self._holds_target(seen):
            aim[along] = self._way * _LAST_STOP
        return [self._push(axis, aim[axis] - offset[axis], seen[k.VX + axis]) for axis in (0, 1)]

    def verdict(self, seen: Sequence[float], contact: bool) -> bool | None:
        """Return whether the move succeeded, after a step; None while it goes on."""
        offset = self._offset(seen)
        if contact and -1 + _LEEWAY < offset[self._along] * self._way < -0.5:
            # So near the middle of the lane, only a wall ahead can be touched.
            if abs(offset[self._aside]) < _LEEWAY:
                return False
            if seen[k.VX + self._along] * self._way <= 0:
                self._side = 0
        if max(map(abs, offset)) >= 0.5 or self._holds_target(seen):
            return None
        for axis in (0, 1):
            speed = seen[k.VX + axis]
            way = math.copysign(1, speed)
            if offset[axis] * way + speed**2 / 2 / self._acceleration(axis, -way) > _SAFE_STOP:
                return None
        return True

    def _offset(self, seen: Sequence[float]) -> tuple[float, float]:
        return seen[k.X] - self._waypoint[0], seen[k.Y] - self._waypoint[1]

    def _holds_target(self, seen: Sequence[float]) -> bool:
        x, y = self._offset(seen)
        return max(abs(x + seen[k.TO_TARGET_X]), abs(y + seen[k.TO_TARGET_Y])) < 0.5

    def _is_time_to_turn(self, seen: Sequence[float]) -> bool:
        """Whether full force to the side, from now on, would just clear the corner."""
        offset, along, aside = self._offset(seen), self._along, self._aside
        speed = seen[k.VX + along] * self._way
        if speed < _LEAST_RUN:
            return False
        seconds = (_APEX[0] - offset[along] * self._way) / speed
        drift = (offset[aside] + seen[k.VX + aside] * seconds) * self._side
        return drift + self._acceleration(aside, self._side) * seconds**2 / 2 <= _APEX[1]

    def _wind(self, axis: int) -> float:
        return (self._dynamics.wind_x, self._dynamics.wind_y)[axis]

    def _acceleration(self, axis: int, way: float) -> float:
        return (FORCE + way * self._wind(axis)) / self._dynamics.mass

    def _push(self, axis: int, distance: float, speed: float) -> float:
        """Go as fast as still lets the body stop after this distance."""
        way, mass = math.copysign(1, distance), self._dynamics.mass
        brakes = _BRAKING * self._acceleration(axis, -way)
        lag = brakes * SECONDS_A_STEP / 2
        wanted = way * min(
            math.sqrt(lag**2 + 2 * brakes * abs(distance)) - lag, abs(distance) / SECONDS_A_STEP / 2
        )
        kept = min(max(speed, -SPEED_LIMIT), SPEED_LIMIT)
        force = mass * (wanted - kept) / SECONDS_A_STEP + self._dynamics.drag * wanted
        return min(max((force - self._wind(axis)) / FORCE, -1.0), 1.0)


class Lookout:
    """Guesses from the board where the next move goes. A wrong guess costs only a little time."""

    def __init__(self, is_open: Flags, target: Cell) -> None:
        self._distances = {target: 0}
        free, waiting = set(map(tuple, np.argwhere(is_open).tolist())), deque([target])
        while waiting:
            row, col = cell = waiting.popleft()
            for x, y in HEADINGS.values():
                if (near := (row - y, col + x)) in free and near not in self._distances:
                    self._distances[near] = self._distances[cell] + 1
                    waiting.append(near)

    def onward(self, cell: Cell, heading: Heading) -> Heading:
        """Return the best way on from a cell that is entered with a heading. Turns win ties."""
        x, y = heading
        ways = ((y, x), (-y, -x), heading)
        return min(
            ways, key=lambda w: self._distances.get((cell[0] - w[1], cell[1] + w[0]), math.inf)
        )
