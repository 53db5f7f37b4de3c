"""Turns a name of the grammar into the keys of a world file that extends `_navigation`."""

from typing import Any

from planmend.domains.navigation.drawings import read_drawing, static_rows
from planmend.domains.navigation.names import SLACK, TaskName, steps_for

BASE_WORLD = "_navigation"

_SOLID_HOLES = {"groups": {"solid": ["hole"]}, "drop_after": ["fall"]}
_LARGE_MAZES_SEED = 0
"""Fixes the static mazes past hyphi-gym's sizes."""


def world_keys(name: TaskName, drawing: object = None) -> dict[str, Any]:
    """A point mass gets the grid that it rolls on, with its own step limit."""
    max_steps, pace = name.max_steps, name.pace()
    route: dict[str, Any] = {"start": name.agent, "end": name.target}
    if drawing is None:
        layout = _own_layout(name)
        if name.terrain != "maze":
            rows = layout.get("rows") or [" " * layout["size"]] * layout["size"]
            route["longest"] = len(rows) + len(rows[0]) - 6
    else:
        rows, length = read_drawing(drawing, name.agent != "never", name.target != "never")
        pace = name.pace((len(rows), len(rows[0])))
        layout, max_steps = {"rows": rows}, max(max_steps, steps_for(length, pace))
        marked = {key for key, mark in (("start", "@"), ("end", "T")) if mark in "".join(rows)}
        route |= dict.fromkeys(marked, "never")
    route["budget"] = int(max_steps / SLACK / pace)
    return {
        "name": name.text,
        "about": name.about,
        "max_steps": max_steps,
        "reward_mode": list(name.modes) or "dense",
        **(_SOLID_HOLES if "explore" in name.modes else {}),
        "layout": {**layout, "route": route},
    }


def _own_layout(name: TaskName) -> dict[str, Any]:
    if name.size is None:
        return {"rows": static_rows("HoleyGridShift" if name.shifted else "HoleyGrid")}
    if name.terrain == "flat":
        return {"size": name.size}
    generator: dict[str, Any]
    if name.terrain == "holey":
        generator = {"name": "scatter", "item": "hole", "count": name.size, "drawn": name.layouts}
        return {"size": name.size, "generator": generator}
    static = static_rows(f"Maze{name.size}")
    generator = {"name": "maze", "item": "wall"}
    if name.layouts == "reset":
        return {"size": name.size, "generator": {**generator, "unlike": static}}
    if static:
        return {"rows": static}
    generator |= {"drawn": "once", "seed": _LARGE_MAZES_SEED}
    return {"size": name.size, "generator": generator}
