"""Chooses the few colours that stand for all those of an animation."""

import numpy as np
from numpy.typing import NDArray


def choose_palette(
    colors: NDArray[np.uint8], counts: NDArray[np.intp], most: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return a palette for distinct RGB colours, and each colour's nearest entry in it.

    Each entry is the colour with the largest total error so far. Nothing is averaged, so flat
    areas keep their exact colour and only smoothed edges are approximated.
    """
    channels = np.ascontiguousarray(colors.T, np.float32)
    weights = counts.astype(np.float32)
    errors = np.full(len(colors), 3 * 256**2, np.float32)
    nearest = np.zeros(len(colors), np.uint8)
    chosen: list[int] = []
    for entry in range(min(most, len(colors))):
        worst = int((errors * weights).argmax())
        chosen.append(worst)
        distances = np.square(channels - channels[:, worst, None]).sum(axis=0)
        nearest[distances < errors] = entry
        np.minimum(errors, distances, out=errors)
    return colors[chosen], nearest
