"""A scene as an image of colour codes."""

from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from planmend.rigid.scene import SIDE, Scene

_CENTERS = np.arange(SIDE) + 0.5


def raster(scene: Scene) -> NDArray[np.uint8]:
    """Row 0 is the bottom. A pixel takes the code of the last body that holds its centre."""
    image = np.zeros((SIDE, SIDE), np.uint8)
    for body in scene.bodies:
        left, bottom, right, top = body.bounds
        rows, columns = _span(bottom, top), _span(left, right)
        x, y = _CENTERS[columns], _CENTERS[rows, None]
        patch = image[rows, columns]
        if not body.polygons:
            patch[(x - body.x) ** 2 + (y - body.y) ** 2 <= body.radius**2] = body.color
        for outline in body.outlines:
            corners, inside = outline.tolist(), np.ones(patch.shape, bool)
            for (ax, ay), (bx, by) in zip(corners, [*corners[1:], corners[0]], strict=True):
                inside &= (bx - ax) * (y - ay) >= (by - ay) * (x - ax)
            patch[inside] = body.color
    return image


def _span(low: float, high: float) -> slice:
    return slice(max(floor(low), 0), max(ceil(high), 0))
