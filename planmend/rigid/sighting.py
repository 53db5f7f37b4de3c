"""What an agent sees of a puzzle and of an attempt. It is plain data, with none of the physics."""

from typing import Any, TypedDict

import numpy as np

from planmend.rigid.scene import Body, Floats, Scene
from planmend.rigid.simulator import Rollout

STRIDE = 4
"""Steps between two frames of a path."""
_RESOLUTION = np.array([100, 100, 10_000])
"""Readings to a pixel and to a radian."""


class Sighting(TypedDict):
    bodies: list[dict[str, Any]]
    """The scene before any attempt, as in a puzzle file."""
    balls: int
    paths: Floats | None
    """x, y and angle by frame and dynamic body, the added balls last; None if none was added."""


def sighting_of(scene: Scene, balls: int, rollout: Rollout | None = None) -> Sighting:
    paths = np.rint(rollout.poses[::STRIDE] * _RESOLUTION) / _RESOLUTION if rollout else None
    return {"bodies": [body.to_json() for body in scene.bodies], "balls": balls, "paths": paths}


def scene_in(sighting: Sighting) -> Scene:
    return Scene(tuple(map(Body.from_json, sighting["bodies"])))
