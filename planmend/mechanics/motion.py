"""One object's motion under constant power. It steps on energy, so that it never creates any."""

from math import copysign, cos, sin, sqrt

from planmend.jit import inlined
from planmend.mechanics import slots as s

BREAKAWAY_TIME = 0.001
"""Power alone gives no force at rest, so a motor's stall force is what it does in this time."""


@inlined
def stall_force(mass: float, power: float) -> float:
    return sqrt(mass * abs(power) / (2 * BREAKAWAY_TIME))


@inlined
def speed_after(speed: float, mass: float, power: float, resistance: float, time: float) -> float:
    """Solve: kinetic energy gained = power * time - resistance * mean speed * time.

    Power and resistance count along the motion. The object must not stop within `time`.
    """
    share = time / mass
    half_gain = -0.5 * resistance * share
    return half_gain + sqrt(max((speed + half_gain) ** 2 + 2 * power * share, 0.0))


@inlined
def move(world: s.Floats, at: int, time: float) -> None:
    position, velocity = world[at + s.POSITION], world[at + s.VELOCITY]
    world[at + s.BEFORE] = world[at + s.TURN] = position
    if world[at + s.LOCKED] != 0:
        return
    slope = world[at + s.SLOPE]
    if slope != world[at + s.KNOWN_SLOPE]:
        world[at + s.KNOWN_SLOPE] = slope
        world[at + s.SINE], world[at + s.COSINE] = sin(slope), abs(cos(slope))
    mass, push = world[at + s.MASS], world[at + s.PUSH]
    weight = mass * world[at + s.GRAVITY]
    pull = world[at + s.FORCE] - weight * world[at + s.SINE]
    normal = abs(weight) * world[at + s.COSINE]
    friction = max(world[at + s.FRICTION], 0.0) * normal
    low, high = world[at + s.LOW], world[at + s.HIGH]

    heading, speed = copysign(1.0, velocity), abs(velocity)
    if speed > 0:
        power, resistance = push * heading, friction - pull * heading
        drain = resistance * speed - 2 * power
        if mass * speed * speed <= drain * time and not _slips(speed, mass, power, resistance):
            # It stops within the step, and spends the rest of it starting from there.
            stop = mass * speed * speed / drain
            position = min(max(position + heading * speed * stop / 2, low), high)
            world[at + s.TURN] = position
            time, speed = time - stop, 0.0
    is_starting = speed == 0
    if is_starting:
        force = copysign(stall_force(mass, push), push) + pull
        if abs(force) <= max(world[at + s.STATIC] * normal, friction):
            world[at + s.POSITION], world[at + s.VELOCITY] = position, 0.0
            return
        heading = copysign(1.0, force)
    power, resistance = push * heading, friction - pull * heading
    if _slips(speed, mass, power, resistance):
        brake = stall_force(mass, power)
        # A brake takes no more than its power, however long the step.
        free = speed - resistance * time / mass
        brake = min(brake, -2 * power / (speed + free))
        later = free - brake * time / mass
    else:
        later = speed_after(speed, mass, power, resistance, time)
    position += heading * (speed + later) * time / 2
    if not low <= position <= high:
        position, later = min(max(position, low), high), 0.0
    world[at + s.POSITION], world[at + s.VELOCITY] = position, heading * later
    if not is_starting:
        world[at + s.TURN] = position


@inlined
def _slips(speed: float, mass: float, power: float, resistance: float) -> bool:
    """Whether a braking motor is at its stall force, and that cannot hold the object."""
    if power >= 0 or resistance >= 0:
        return False
    stall = stall_force(mass, power)
    return speed * stall <= -power and stall < -resistance
