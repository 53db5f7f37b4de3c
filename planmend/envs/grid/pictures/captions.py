"""What pictures and text both say about a scene."""

from collections.abc import Mapping

import numpy as np

from planmend.envs.grid.scene import Figure, Scene

_ENDINGS = {"goal": "Goal reached", "death": "The agent died", "time": "Out of time"}


def ending_caption(ending: str) -> str:
    return _ENDINGS.get(ending, ending)


def number(value: float) -> str:
    # Adding zero turns -0.0 into 0.0.
    return f"{value + 0.0:.6g}"


def items_on_grid(scene: Scene) -> list[str]:
    """In id order, without the empty cell's item."""
    names = list(scene.looks)
    return [names[item] for item in np.flatnonzero(np.bincount(scene.grid.ravel())) if item]


def holdings(inventory: Mapping[str, int], selected: str | None = None) -> str:
    held = (f"{name} {n}" + " (selected)" * (name == selected) for name, n in inventory.items())
    return ", ".join(held) or "empty"


def doings(figure: Figure) -> str:
    """Say how an agent's episode ended, or else what it did last."""
    if figure.ending or not figure.action:
        return ending_caption(figure.ending or "")
    return figure.action + " (failed)" * (not figure.succeeded)
