"""One attempt as it was seen, to hold predictions against."""

from functools import cached_property

import numpy as np

from planmend.rigid.physics import Physics
from planmend.rigid.scene import Floats, Scene
from planmend.rigid.sighting import STRIDE
from planmend.rigid.simulator import Simulator

PRECISION = 0.02
"""In pixels: how near a right model comes to a reading."""
_AGREEMENT = 3 * PRECISION


class Evidence:
    """Readings go by frame and channel. An angle counts as the arc of the body's rim."""

    def __init__(self, scene: Scene, balls: Floats, paths: Floats) -> None:
        self._scene, self._balls = scene, balls
        self._whole = whole = scene.with_balls(balls.tolist())
        self._units = np.array([(1, 1, whole.bodies[n].diameter / 2) for n in whole.moving])
        self.seen = self._readings(paths)
        self.frames = len(paths)

    @cached_property
    def channels(self) -> list[str]:
        names = [self._whole.names[number] for number in self._whole.moving]
        return [f"{part} of {name}" for name in names for part in ("x", "y", "angle")]

    def may_show(self, parameter: str) -> bool:
        """Whether it is any but the density of a colour that is not there."""
        color, _, quantity = parameter.partition("_")
        return not quantity or any(body.color.word == color for body in self._whole.bodies)

    def predict(self, physics: Physics, frames: int | None = None) -> Floats:
        steps = (min(frames or self.frames, self.frames) - 1) * STRIDE
        return self._readings(Simulator(self._scene, physics).paths(self._balls, steps)[::STRIDE])

    def agreement(self, physics: Physics) -> int:
        """Return how many frames are predicted before the first that is not."""
        is_off = (np.abs(self.seen - self.predict(physics)) > _AGREEMENT).any(axis=1)
        return int(is_off.argmax()) if is_off.any() else self.frames

    def _readings(self, paths: Floats) -> Floats:
        readings: Floats = (paths * self._units).reshape(len(paths), -1)
        return readings
