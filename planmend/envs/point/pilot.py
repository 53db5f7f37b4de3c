"""The waypoint controller, which takes the body into a neighbouring cell.

It knows the observations and the dynamics that it is given. It hands over at the cell's edge, at
speed but able to stop inside, so that moves follow each other without a pause.
"""

import math
from collections.abc import Sequence

from planmend.envs.point import kernel as k
from planmend.envs.point.lookout import Heading, Line
from planmend.mechanics.point import FORCE, RADIUS, SECONDS_A_STEP, SPEED_LIMIT, Dynamics

_LEEWAY = 0.5 - RADIUS
_LAST_STOP = 0.45
"""How far past a cell's centre the body may plan to come to rest."""
_SAFE_STOP = 0.48
_CORNER = -0.25
"""Where along the way, from the cell's centre, a turn passes its inner corner."""
_LEAST_RUN = 2.0


class Pilot:
    """One move, on a line that suits the moves likely to follow."""

    def __init__(
        self, dynamics: Dynamics, waypoint: tuple[float, float], heading: Heading, line: Line
    ) -> None:
        self._dynamics, self._waypoint = dynamics, waypoint
        self._along, self._aside = (0, 1) if heading[0] else (1, 0)
        self._way, self._line = heading[self._along], line
        self._is_turning = False

    def steer(self, seen: Sequence[float]) -> list[float]:
        """Return the action for an observation."""
        offset, along, aside = self._offset(seen), self._along, self._aside
        aim, share = [0.0, 0.0], 0.0
        if self._holds_target(seen):
            aim = [offset[axis] + seen[k.TO_TARGET_X + axis] for axis in (0, 1)]
        else:
            if not self._is_turning:
                share = self._opening_share(seen)
                self._is_turning = share > 0
            aim[aside] = self._line.side * _LAST_STOP if self._is_turning else self._line.lane
        if offset[along] * self._way < -0.5 or not self._holds_target(seen):
            aim[along] = self._way * _LAST_STOP
        pushes = [self._push(axis, aim[axis] - offset[axis], seen[k.VX + axis]) for axis in (0, 1)]
        if share:
            pushes[aside] *= share
        return pushes

    def verdict(self, seen: Sequence[float], contact: bool) -> bool | None:
        """Return whether the move succeeded, after a step; None while it goes on."""
        offset = self._offset(seen)
        if contact and -1 + _LEEWAY < offset[self._along] * self._way < -0.5:
            # So near the middle of the lane, only a wall ahead can be touched.
            if abs(offset[self._aside]) < _LEEWAY:
                return False
            if seen[k.VX + self._along] * self._way <= 0:
                self._line = Line()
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

    def _opening_share(self, seen: Sequence[float]) -> float:
        """Return the force to the side that, with full force after it, just clears the corner."""
        offset, along, aside = self._offset(seen), self._along, self._aside
        speed, side = seen[k.VX + along] * self._way, self._line.side
        if speed < _LEAST_RUN or not side:
            return 0.0
        seconds = max((_CORNER - offset[along] * self._way) / speed, SECONDS_A_STEP)
        gain = self._acceleration(aside, side) * seconds
        reach = (offset[aside] + seen[k.VX + aside] * seconds) * side + gain * seconds / 2
        return min(max(1 - (reach - self._line.apex) / (gain * SECONDS_A_STEP), 0.0), 1.0)

    def _wind(self, axis: int) -> float:
        return (self._dynamics.wind_x, self._dynamics.wind_y)[axis]

    def _acceleration(self, axis: int, way: float) -> float:
        return (FORCE + way * self._wind(axis)) / self._dynamics.mass

    def _push(self, axis: int, distance: float, speed: float) -> float:
        """Go as fast as still lets the body stop after this distance."""
        way, mass = math.copysign(1, distance), self._dynamics.mass
        brakes = self._acceleration(axis, -way)
        lag = brakes * SECONDS_A_STEP / 2
        wanted = way * min(
            math.sqrt(lag**2 + 2 * brakes * abs(distance)) - lag, abs(distance) / SECONDS_A_STEP / 2
        )
        kept = min(max(speed, -SPEED_LIMIT), SPEED_LIMIT)
        force = mass * (wanted - kept) / SECONDS_A_STEP + self._dynamics.drag * wanted
        return min(max((force - self._wind(axis)) / FORCE, -1.0), 1.0)
