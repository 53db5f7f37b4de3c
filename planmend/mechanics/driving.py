"""The cheapest way to move one object, where a second costs as much as `price` joules.

With friction that does not depend on speed, it is full power, then coasting, then full braking.
So only the moment of cutting the power has to be searched for.
"""

from math import copysign, inf, sqrt
from typing import NamedTuple

from planmend.jit import compiled
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Axis, forces
from planmend.mechanics.motion import speed_after


class Drive(NamedTuple):
    throttle: float
    """For the next tick."""
    time: float
    energy: float


def limits(world: s.Floats, axis: Axis, heading: float) -> tuple[float, float, float]:
    """Return the full throttles that push along and against a heading, and a throttle's watts."""
    power, reverse, polarity = world[axis.motor + s.POWER : axis.motor + s.POLARITY + 1].tolist()
    along, against = (1.0, -reverse) if heading * polarity * axis.share > 0 else (-reverse, 1.0)
    return along, against, power * abs(axis.share)


def drive(
    world: s.Floats,
    at: int,
    axis: Axis,
    way: float,
    velocity: float,
    must_stop: bool,
    price: float,
    tick: float,
) -> Drive:
    """Cover `way`, a signed distance."""
    heading = copysign(1.0, way)
    along, against, watts = limits(world, axis, heading)
    pull, friction, _ = forces(world, at)
    body = (
        world.item(at + s.MASS),
        abs(along) * watts,
        abs(against) * watts,
        friction,
        pull * heading,
    )
    share, time, energy = _best(abs(way), velocity * heading, body, must_stop, price, tick)
    return Drive(share * along if share > 0 else -share * against, time, energy / abs(axis.share))


@compiled
def _best(
    distance: float,
    speed: float,
    body: tuple[float, float, float, float, float],
    must_stop: bool,
    price: float,
    tick: float,
) -> tuple[float, float, float]:
    """Return the share of the next tick at full power (below 0: braking), time and energy."""
    mass, power, brake, friction, pull = body
    resistance, driven = friction - pull, 0.0
    if speed < 0:
        driven, lost = _braking(-speed, mass, power, friction + pull)
        if driven == inf:
            return 1.0, inf, inf
        distance, speed = distance + lost, 0.0
    best, least = (1.0, inf, inf), inf
    for _ in range(500):
        coasted, braked = _finish(distance, speed, mass, brake, resistance, must_stop)
        time, energy = driven + coasted + abs(braked), power * driven + brake * abs(braked)
        if time < inf and energy + price * time < least:
            least = energy + price * time
            share = min(driven / tick, 1.0)
            if driven == 0 and coasted < tick:
                share = -min(tick - coasted, abs(braked)) / tick
            best = (share, time, energy)
        if distance <= 0 or braked < 0 or power == 0 or (power + price) * driven > least:
            break
        step = min(max(0.12 * driven, 1e-5 * tick), max(tick / 4, 0.03 * driven))
        if speed > 0:
            step = min(step, 1.001 * distance / speed)
        later = max(speed_after(speed, mass, power, resistance, step), 0.0)
        distance, speed, driven = distance - (speed + later) * step / 2, later, driven + step
    return best


@compiled
def _finish(
    distance: float, speed: float, mass: float, brake: float, resistance: float, must_stop: bool
) -> tuple[float, float]:
    """Return the seconds of coasting and of braking; the latter negative if it overshoots."""
    slowing = resistance / mass
    arrival = speed * speed - 2 * slowing * distance
    if distance <= 0 and not must_stop:
        return 0.0, 0.0
    if arrival < 0 or (arrival == 0 and speed == 0):
        return inf, 0.0
    if not must_stop:
        return 2 * distance / (speed + sqrt(arrival)), 0.0
    time, length = _braking(speed, mass, brake, resistance)
    if length > distance:
        return 0.0, -min(time, 1e6)
    near, far, slower = 0.0, distance, speed
    for _ in range(16):
        coast = (near + far) / 2
        slower = sqrt(max(speed * speed - 2 * slowing * coast, 0.0))
        time, length = _braking(slower, mass, brake, resistance)
        near, far = (near, coast) if coast + length > distance else (coast, far)
    return 2 * near / (speed + slower + 1e-12), min(time, 1e6)


@compiled
def _braking(speed: float, mass: float, power: float, resistance: float) -> tuple[float, float]:
    """Return the time and the distance to a stop, by two-point Gaussian quadrature over speed."""
    if speed == 0:
        return 0.0, 0.0
    if power + resistance * speed <= 0:
        return inf, inf
    low, high = speed * (0.5 - 0.5 / sqrt(3.0)), speed * (0.5 + 0.5 / sqrt(3.0))
    slow, fast = low / (power + resistance * low), high / (power + resistance * high)
    return mass * speed * (slow + fast) / 2, mass * speed * (slow * low + fast * high) / 2
