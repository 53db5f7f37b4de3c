"""A scene as plain text."""

import numpy as np

from planmend.envs.grid.pictures.captions import ending_caption, items_on_grid, number
from planmend.envs.grid.scene import Scene

_AGENT = {"north": "^", "south": "v", "west": "<", "east": ">", None: "@"}


def draw_text(scene: Scene) -> str:
    """Return the grid, one character a cell, above status, inventory and legend lines."""
    cells = np.array([look.symbol for look in scene.looks.values()])[scene.grid]
    row, column = scene.position
    cells[row, column] = _AGENT[scene.facing]
    held = [
        f"{name} {count}" + (" (selected)" if name == scene.selected else "")
        for name, count in scene.inventory.items()
    ]
    legend = [f"{scene.looks[name].symbol} {name}" for name in items_on_grid(scene)]
    lines = [
        *_status(scene),
        "inventory: " + (", ".join(held) or "empty"),
        "legend: " + ", ".join([f"{_AGENT[scene.facing]} agent", *legend]),
    ]
    return "\n".join([*map("".join, cells.tolist()), *map(_plain, lines)]) + "\n"


def _status(scene: Scene) -> list[str]:
    facing = f", facing {scene.facing}" if scene.facing else ""
    lines = [f"{scene.title}: step {scene.steps}{facing}"]
    if scene.action is not None:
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
