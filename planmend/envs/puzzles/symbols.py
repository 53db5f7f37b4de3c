"""The lifted state of a scene. It follows from the geometry alone."""

from collections.abc import Iterator
from typing import get_args

from planmend.envs.puzzles.probe import Probe, hull_holds
from planmend.planning.formulas import Atom
from planmend.planning.state import Change, Fact, Objects, State
from planmend.rigid.scene import SIDE, WALLS, Body, Kind, Scene

_MARGIN = 0.1
"""Bodies touch within twice this, which covers the engine's skin on both."""
_STEEPEST_SUPPORT = 0.2
"""The least upward part of a contact's normal at which one body bears another."""
_TYPES = dict.fromkeys(get_args(Kind), ("body",))


def state_of(scene: Scene) -> State:
    bodies = dict(zip(scene.names, (*scene.bodies, *WALLS), strict=True))
    values: dict[Fact, float] = {}
    for name, body in zip(scene.names, scene.bodies, strict=False):
        measures = (*body.center, body.angle, body.diameter)
        for function, value in zip(("x", "y", "angle", "diameter"), measures, strict=True):
            values[function, name] = round(value, 2) + 0.0
    objects = Objects({name: body.kind for name, body in bodies.items()}, _TYPES)
    return State(objects, {}, values).after(Change(frozenset(_atoms(scene))))


def goal_of(scene: Scene) -> Atom:
    return Atom("touching", tuple(scene.names[number] for number in scene.goal))


def _atoms(scene: Scene) -> Iterator[Fact]:
    names, bodies, probe = scene.names, (*scene.bodies, *WALLS), Probe(scene, _MARGIN)
    for name, body in zip(names, bodies, strict=True):
        yield body.color.word, name
        yield "dynamic" if body.color.is_dynamic else "static", name
    for first, second, rise, _ in probe.touches():
        yield "touching", names[first], names[second]
        if rise > _STEEPEST_SUPPORT and bodies[second].color.is_dynamic:
            yield "supports", names[first], names[second]
    vessels = [n for n, b in enumerate(scene.bodies) if len(b.polygons) > 1 and b.kind != "sticks"]
    for number, body in enumerate(scene.bodies):
        x, y = center = body.center
        for _, below in probe.hits(center, (x, min(y, 0) - SIDE)):
            if below != number:
                yield "above", names[number], names[below]
        for vessel in vessels:
            is_smaller = _width(body) < _width(bodies[vessel])
            if is_smaller and hull_holds(bodies[vessel], center):
                yield "inside", names[number], names[vessel]


def _width(body: Body) -> float:
    left, _, right, _ = body.bounds
    return right - left
