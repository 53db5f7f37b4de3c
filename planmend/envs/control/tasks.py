"""The nine built-in tasks. Each is a generator: its arguments scale the task."""

from collections.abc import Iterable, Sequence
from math import ceil, pi
from typing import Any

from planmend.errors import InputError, whole_number
from planmend.mechanics.checks import number
from planmend.mechanics.goals import AtLeast, Goal
from planmend.mechanics.parts import Motor, Object, Part, Sensor, Transition, Variable
from planmend.mechanics.task import Task

_TARGET, _TOLERANCE, _TRACK, _USUAL_DISTANCE = 100.0, 5.0, 150.0, 80.0
_MOST_DIMENSIONS = 10_000
_ROUGH: dict[str, Any] = {"gravity": 10, "friction": 0.2, "static_friction": 0.3}


def drag_race(
    distance: float = 80.0, spread: float = 0.0, noise: float = 1.0, power: float = 200.0
) -> Task:
    parts, target = _cart("cart", distance, spread, noise, power)
    goals = [Goal("finish", "cart", target, _TOLERANCE)]
    return Task("DragRace", parts, goals, **_budgets(60, 5000, distance))


def race(
    dimensions: int = 3,
    distance: float = 80.0,
    spread: float = 0.0,
    noise: float = 1.0,
    power: float = 200.0,
    shared_motor: bool = False,
) -> Task:
    if shared_motor not in (True, False):
        raise InputError(f"shared_motor must be true or false, not {shared_motor!r:.60}")
    carts = _numbered("cart", dimensions)
    parts: list[Part] = []
    goals = []
    for cart in carts:
        own, target = _cart(cart, distance, spread, noise, power)
        parts += [part for part in own if not (shared_motor and isinstance(part, Motor))]
        goals.append(Goal(f"{cart}_finish", cart, target, _TOLERANCE))
    if shared_motor:
        parts.append(Motor("motor", dict.fromkeys(carts, 1 / len(carts)), power=power * len(carts)))
    return Task("Race", parts, goals, **_budgets(60, 5000 * len(carts), distance))


def plotter(
    distance: float = 80.0, spread: float = 0.0, noise: float = 1.0, power: float = 200.0
) -> Task:
    parts, target = _cart("cart", distance, spread, noise, power)
    goals = _mark("mark", {"cart": target})
    return Task("Plotter", [*parts, *_pen(noise)], goals, **_budgets(120, 10_000, distance))


def locking_plotter(
    distance: float = 80.0, spread: float = 0.0, noise: float = 1.0, power: float = 200.0
) -> Task:
    plain = plotter(distance, spread, noise, power)
    parts = [*plain.parts, Transition("cart.locked = pen > 0.5", name="lock")]
    return Task("LockingPlotter", parts, plain.goals, **_budgets(60, 10_000, distance))


def plotter_2d(
    distance: float = 70.0, spread: float = 20.0, noise: float = 1.0, power: float = 100.0
) -> Task:
    x, target = _cart("x", distance, spread, noise, power, 2.0, 2)
    y, _ = _cart("y", distance, spread, noise, power, 2.0, 2)
    goals = _mark("mark", {"x": target, "y": target})
    parts = [*x, *y, *_pen(noise, static_friction=0.9)]
    return Task("Plotter2D", parts, goals, **_budgets(120, 20_000, distance))


def multi_plotter(
    points: Sequence[float] = (100.0, 45.0, 130.0),
    spread: float = 0.0,
    noise: float = 1.0,
    power: float = 200.0,
) -> Task:
    places = [number("each of points", point, 0, _TRACK) for point in _as_list(points)]
    parts, _ = _cart("cart", _USUAL_DISTANCE, spread, noise, power)
    marks = zip(_numbered("mark", len(places), "the number of points"), places, strict=True)
    goals = [goal for name, place in marks for goal in _mark(name, {"cart": place})]
    astray = " and ".join(f"abs(cart - {place}) >= {_TOLERANCE}" for place in places)
    ink = Transition("stray_ink += dt", when=f"pen > 0.9 and {astray}", name="smear")
    parts += [*_pen(noise), Variable("stray_ink"), ink]
    goals.append(Goal("smudge", "stray_ink", 1000.1, 1000.0, avoid=True))
    count = len(places)
    return Task("MultiPlotter", parts, goals, time_budget=60 * count, energy_budget=5000 * count)


def whack_a_mole(
    moles: int = 4,
    hits: int | None = None,
    interval: float = 10.0,
    noise: float = 1.0,
    power: float = 200.0,
) -> Task:
    parts, _ = _cart("cart", _USUAL_DISTANCE, 0.0, noise, power)
    parts += _pen(noise, "hammer")
    names, gap = _numbered("mole", moles, "moles"), number("interval", interval, above=0)
    goals: list[Goal | AtLeast] = []
    for index, mole in enumerate(names):
        parts.append(Object(mole, start=75, spread=50, bounds=(0, _TRACK)))
        parts.append(Sensor(f"{mole}_sensor", mole, noise=0.5 * noise, decimals=1))
        goals += _mark(f"hit_{mole}", {"cart": mole}, "hammer", index * gap, (index + 1.5) * gap)
    count = ceil(0.75 * moles) if hits is None else whole_number("hits", hits, 1)
    goals.append(AtLeast("enough", count, [f"hit_{mole}" for mole in names]))
    seconds = (moles + 0.5) * gap
    return Task("WhackAMole", parts, goals, time_budget=seconds, energy_budget=2500 * moles)


def rotating_motor(
    distance: float = 70.0, spread: float = 20.0, noise: float = 1.0, power: float = 10.0
) -> Task:
    start, target, track = _course(distance, spread)
    noise = number("noise", noise, least=0)
    parts: list[Part] = [Motor("main", power=power, relay=True)]
    for axis, wave in (("x", "cos"), ("y", "sin")):
        parts += [
            Object(axis, start=start, spread=spread, bounds=track),
            Motor(f"{axis}_motor", axis, power=power, hidden=True),
            Sensor(f"{axis}_sensor", axis, noise=2 * noise, decimals=2),
            Transition(f"{axis}_motor.command = main * {wave}(angle) * abs({wave}(angle))"),
        ]
    parts += [
        Object("angle", spread=pi, bounds=(-pi, pi)),
        Motor("rotator", "angle", power=10),
        Sensor("angle_sensor", "angle", noise=0.1 * noise, decimals=0),
    ]
    goals = [Goal("x_there", "x", target, 9), Goal("arrive", "y", target, 9, needs="x_there")]
    return Task("RotatingMotor", parts, goals)


def n_dimensional(dimensions: int = 10, spread: float = 2.0, noise: float = 1.0) -> Task:
    names = _numbered("object", dimensions)
    noise = number("noise", noise, least=0)
    parts: list[Part] = [Variable("slot"), Transition("slot = floor(selector)")]
    for slot, name in enumerate(names):
        parts += [
            Object(name, start=3, spread=spread, bounds=(0, 10), **_ROUGH),
            Motor(f"{name}_motor", name, power=1, reverse=0, hidden=True),
            Sensor(f"{name}_sensor", name, noise=0.05 * noise, decimals=0),
            Transition(f"{name}_motor.command = main", when=f"slot == {slot}"),
        ]
    parts += [
        Object("selector", mass=0.01, bounds=(0, len(names) - 1)),
        Motor("main", power=1, reverse=0, relay=True),
        Motor("selector_motor", "selector", power=0.1),
        Sensor("selector_sensor", "selector", decimals=0),
        Sensor("main_sensor", "main", decimals=0),
    ]
    goals = [Goal(f"{name}_there", name, 10, 0.5) for name in names]
    energy = 39.0 * len(names)
    # One object alone needs up to 17 s, which the usual budget gives only from ten objects on.
    seconds = max(energy / 9, 130 / 3)
    return Task("NDimensional", parts, goals, time_budget=seconds, energy_budget=energy, tick=1.0)


def _course(distance: float, spread: float) -> tuple[float, float, tuple[float, float]]:
    """Return the start, the target and the track. The target moves only to make room."""
    distance, spread = number("distance", distance, least=0), number("spread", spread, least=0)
    target = max(_TARGET, distance + spread)
    return target - distance, target, (0.0, target + max(_TRACK - _TARGET, spread - distance))


def _cart(
    name: str,
    distance: float,
    spread: float,
    noise: float,
    power: float,
    error: float = 0.5,
    decimals: int = 1,
) -> tuple[list[Part], float]:
    start, target, track = _course(distance, spread)
    cart = Object(name, start=start, spread=spread, mass=5, bounds=track, **_ROUGH)
    error *= number("noise", noise, least=0)
    sensor = Sensor(f"{name}_sensor", name, noise=error, decimals=decimals)
    return [cart, Motor(f"{name}_motor", name, power=power), sensor], target


def _pen(noise: float, name: str = "pen", static_friction: float = 0.55) -> list[Part]:
    pen = Object(
        name, gravity=10, slope=pi / 2, friction=0.5, static_friction=static_friction, bounds=(0, 1)
    )
    sensor = Sensor(f"{name}_sensor", name, noise=0.1 * noise, decimals=0)
    return [pen, Motor(f"{name}_motor", name, power=5, reverse=0), sensor]


def _mark(
    name: str,
    places: dict[str, float | str],
    tool: str = "pen",
    opens: float = 0.0,
    closes: float | None = None,
) -> list[Goal]:
    """Return the goals of pressing a tool while each cart is at its place."""
    there = [Goal(f"{name}_{cart}", cart, place, _TOLERANCE) for cart, place in places.items()]
    needs = [goal.name for goal in there]
    return [*there, Goal(name, tool, 1, 0.1, needs=needs, opens=opens, closes=closes)]


def _budgets(seconds: float, joules: float, distance: float) -> dict[str, Any]:
    scale = max(1.0, distance / _USUAL_DISTANCE)
    return {"time_budget": seconds * scale, "energy_budget": joules * scale}


def _numbered(stem: str, count: int, argument: str = "dimensions") -> list[str]:
    number(argument, whole_number(argument, count, 1), most=_MOST_DIMENSIONS)
    return [f"{stem}{index + 1}" for index in range(count)]


def _as_list(points: object) -> list[object]:
    return (
        list(points) if isinstance(points, Iterable) and not isinstance(points, str) else [points]
    )
