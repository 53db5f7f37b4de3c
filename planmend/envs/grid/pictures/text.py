"""A scene as plain text."""

from itertools import chain, repeat
from string import ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

from planmend.envs.grid.pictures.captions import (
    doings,
    ending_caption,
    holdings,
    items_on_grid,
    number,
)
from planmend.envs.grid.scene import Scene

_AGENT = {"north": "^", "south": "v", "west": "<", "east": ">", None: "@"}


def draw_text(scene: Scene) -> str:
    """Return the grid, one character a cell, above status, inventory and legend lines."""
    cells = np.array([look.symbol for look in scene.looks.values()])[scene.grid]
    legend = [f"{scene.looks[name].symbol} {name}" for name in items_on_grid(scene)]
    if scene.company:
        lines = [*_status(scene), *_company(scene, cells)]
    else:
        cells[scene.position] = _AGENT[scene.facing]
        lines = [*_status(scene), "inventory: " + holdings(scene.inventory, scene.selected)]
        legend.insert(0, f"{_AGENT[scene.facing]} agent")
    lines.append("legend: " + ", ".join(legend))
    return "\n".join([*map("".join, cells.tolist()), *map(_plain, lines)]) + "\n"


def _company(scene: Scene, cells: NDArray[np.str_]) -> list[str]:
    """Mark each agent's cell with a sign that no item has, and return a line about each."""
    taken = {look.symbol for look in scene.looks.values()}
    signs = chain((sign for sign in digits + ascii_uppercase if sign not in taken), repeat("@"))
    lines = []
    for sign, figure in zip(signs, scene.company, strict=False):
        if figure.position is not None:
            cells[figure.position] = sign
        facing = figure.facing and figure.position and f"facing {figure.facing}"
        parts = (facing, doings(figure), f"inventory: {holdings(figure.inventory)}")
        lines.append(f"{sign} {figure.name}: " + "; ".join(part for part in parts if part))
    return lines


def _status(scene: Scene) -> list[str]:
    facing = f", facing {scene.facing}" if scene.facing and not scene.company else ""
    lines = [f"{scene.title}: step {scene.steps}{facing}"]
    if scene.action is not None and not scene.company:
        outcome = "" if scene.succeeded else " (failed)"
        figures = f"reward {number(scene.reward)}, cost {number(scene.cost)}"
        lines.append(f"action: {scene.action}{outcome}, {figures}")
    remarks = {
        "message": scene.message,
        "note": scene.note,
        "ending": ending_caption(scene.ending or ""),
    }
    return lines + [f"{label}: {remark}" for label, remark in remarks.items() if remark]


def _plain(line: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in line)
