"""A task as pictures and text. Each object or other quantity with a goal has a lane."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf, isfinite

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from planmend.envs.control.world import REASONS
from planmend.envs.grid.pictures import colors
from planmend.envs.grid.pictures.colors import Color, lighter
from planmend.envs.grid.pictures.lettering import wrap, write
from planmend.mechanics import slots as s
from planmend.mechanics.task import Task

RASTER_SHAPE = (84, 84, 3)

_WIDTH, _MARGIN, _TRACK_LEFT, _TRACK_RIGHT = 720, 18, 130, 560
_LANE, _ALL_LANES = 30, 600
_TEXT_TRACK = 50
_ENDINGS = {
    "goal": "Solved",
    "time": "Out of time",
    "energy": "Out of energy",
    "forbidden": "Met a goal that was to be avoided",
}


@dataclass
class _Lane:
    name: str
    at: int
    low: float
    high: float
    is_object: bool
    windows: list[tuple[float, float, Color]] = field(default_factory=list)

    def share(self, position: float) -> float:
        return min(max((position - self.low) / (self.high - self.low), 0.0), 1.0)


def _lanes(task: Task, world: s.Floats, seen: s.Floats) -> list[_Lane]:
    """`seen` has the positions to show: the true ones, or what the sensors read."""
    machine, lanes = task.machine, {}
    names = {slot: name for name, slot in reversed(machine.slots.items())}
    subjects = [g[s.SUBJECT] for g in machine.goals.values() if g[s.KIND] == s.REACH]
    objects = set(machine.objects.values())
    for at in dict.fromkeys([*machine.objects.values(), *subjects]):
        start = machine.initial
        marks = [
            start[at],
            *(start[g[s.TARGET]] for g in machine.goals.values() if g[s.SUBJECT] == at),
        ]
        room = max(np.ptp(marks) / 2, 1.0)
        low, high = (world[at + s.LOW], world[at + s.HIGH]) if at in objects else (-inf, inf)
        low = low if isfinite(low) else min(marks) - room
        high = high if isfinite(high) else max(marks) + room
        lanes[at] = _Lane(names[at], at, low, high if high > low else low + 1, at in objects)
    # A prerequisite looks as the goal that it serves does.
    masters = {n: name for name, g in task.sorted_goals.items() for n in getattr(g, "needs", ())}
    for name, row in machine.goals.items():
        master = machine.goals[masters.get(name, name)]
        at, is_met = master[s.AT], world[master[s.AT] + s.MET_AT] < np.inf
        is_open = world[at + s.OPENS] <= world[s.TIME] <= world[at + s.CLOSES]
        target, reach = seen[row[s.TARGET]], seen[row[s.TOLERANCE]]
        if row[s.SUBJECT] in lanes and (is_open or is_met) and isfinite(target + reach):
            color = colors.RED if master[s.KIND] == s.AVOID else colors.AMBER
            color = colors.GREEN if is_met and master[s.KIND] != s.AVOID else color
            lanes[row[s.SUBJECT]].windows.append((target - reach, target + reach, color))
    for lane in lanes.values():
        lane.windows.sort(key=lambda window: window[2] != colors.GREEN)
    return list(lanes.values())


def _budgets(task: Task, world: s.Floats) -> Iterator[tuple[str, float]]:
    for name, spent, budget, unit in (
        ("time", world[s.TIME], task.time_budget, "s"),
        ("energy", world[s.ENERGY], task.energy_budget, "J"),
    ):
        limit = f" of {budget:.5g}" if budget else ""
        yield f"{name} {spent:.2f}{limit} {unit}", min(spent / budget, 1.0) if budget else 0.0


def _figures(world: s.Floats, lane: _Lane) -> str:
    at = lane.at
    if not lane.is_object:
        return f"{world[at]:.2f}"
    motion = "locked" if world[at + s.LOCKED] else f"{world[at + s.VELOCITY] + 0.0:.1f} m/s"
    return f"{world[at]:.2f} m, {motion}"


def _ending(world: s.Floats) -> str:
    return _ENDINGS.get(REASONS[int(world[s.ENDING]) % len(REASONS)] or "", "")


def draw_scene(task: Task, world: s.Floats, title: str, note: str = "") -> Image.Image:
    lanes = _lanes(task, world, world)
    pitch = max(min(_LANE, _ALL_LANES // max(len(lanes), 1)), 2) // 2 * 2
    top, full = 88, _WIDTH - 2 * _MARGIN
    image = Image.new("RGB", (_WIDTH, top + pitch * len(lanes) + 76), colors.WHITE)
    pen = ImageDraw.Draw(image)
    write(image, _MARGIN, 12, title, 18, colors.INK, full)
    for column, (text, share) in enumerate(_budgets(task, world)):
        left, width = _MARGIN + column * (full // 2 + 10), full // 2 - 10
        write(image, left, 42, text, 13, colors.MUTED, width)
        pen.rectangle((left, 64, left + width, 69), colors.RULE)
        pen.rectangle((left, 64, left + width * share, 69), colors.BLUE if share else colors.RULE)
    for index, lane in enumerate(lanes):
        _draw_lane(image, lane, world, top + pitch * index + pitch // 2, pitch)
    bottom = top + pitch * len(lanes) + 8
    color = colors.GREEN if world[s.ENDING] == s.SOLVED else colors.RED
    write(image, _MARGIN, bottom, _ending(world), 15, color, full)
    for line, text in enumerate(wrap(note, 13, full, 2) if note else ()):
        write(image, _MARGIN, bottom + 24 + 18 * line, text, 13, colors.INK, full)
    return image


def _draw_lane(image: Image.Image, lane: _Lane, world: s.Floats, y: int, pitch: int) -> None:
    pen, half = ImageDraw.Draw(image), max(pitch // 4, 1)

    def x(position: float) -> float:
        return _TRACK_LEFT + lane.share(position) * (_TRACK_RIGHT - _TRACK_LEFT)

    pen.line((_TRACK_LEFT, y, _TRACK_RIGHT, y), colors.RULE, max(half // 2, 1))
    for low, high, color in lane.windows:
        pen.rectangle((x(low), y - 1.5 * half, x(high), y + 1.5 * half), lighter(color, 0.45))
    here, push = x(world[lane.at]), np.sign(world[lane.at + s.PUSH]) if lane.is_object else 0
    if push:
        back, tip = here - push * half, here - push * half * 3
        pen.polygon([(back, y - half * 0.7), (back, y + half * 0.7), (tip, y)], colors.RED)
    body = colors.MUTED if lane.is_object and world[lane.at + s.LOCKED] else colors.BLUE
    pen.ellipse((here - half, y - half, here + half, y + half), body)
    if pitch >= 12:
        size = min(pitch - 2, 13)
        write(image, _MARGIN, y - size * 2 // 3, lane.name, size, colors.INK, _TRACK_LEFT - 40)
        left = _TRACK_RIGHT + 22
        figures = _figures(world, lane)
        write(image, left, y - size * 2 // 3, figures, size, colors.MUTED, _WIDTH - left)


def draw_raster(task: Task, world: s.Floats) -> NDArray[np.uint8]:
    """Show only what the sensors read, so that pixels tell no more than numbers do."""
    machine = task.machine
    seen = machine.initial.copy()
    subjects = (g[s.SUBJECT] for g in machine.goals.values() if g[s.KIND] == s.REACH)
    seen[[*machine.objects.values(), *_varying(task), *subjects]] = np.nan
    for at, slot in zip(machine.sensors.values(), machine.sensed_slots, strict=True):
        seen[slot] = seen[at] = world[at + s.READING]
    lanes = _lanes(task, world, seen)
    height, width, _ = RASTER_SHAPE
    frame = np.zeros(RASTER_SHAPE, np.uint8)
    for row, (_, share) in enumerate(_budgets(task, world)):
        frame[2 * row : 2 * row + 2, : round(share * width)] = colors.MUTED
    for index, lane in enumerate(lanes):
        top, bottom = (4 + (height - 4) * edge // len(lanes) for edge in (index, index + 1))
        rows = frame[top : max(bottom - (bottom - top > 3), top + 1)]
        for low, high, color in lane.windows:
            rows[
                :, int(lane.share(low) * (width - 1)) : int(lane.share(high) * (width - 1)) + 1
            ] = color
        if isfinite(seen[lane.at]):
            column = round(lane.share(seen[lane.at]) * (width - 2))
            rows[:, column : column + 2] = colors.WHITE
    return frame


def _varying(task: Task) -> list[int]:
    """The variables whose values the description does not give away, as it does a parameter's."""
    machine = task.machine
    unknown = set(machine.spread_slots.tolist()).union(*(w for _, w in machine.program.flows()))
    return [at for at in machine.variables.values() if at in unknown or machine.program.has_python]


def draw_text(task: Task, world: s.Floats, title: str) -> str:
    lanes = _lanes(task, world, world)
    lines = [f"{title}: " + ", ".join(text for text, _ in _budgets(task, world))]
    marks = {colors.AMBER: "=", colors.GREEN: "+", colors.RED: "x"}
    width = max((len(lane.name) for lane in lanes), default=0)
    for lane in lanes:
        cells = ["."] * (_TEXT_TRACK + 1)
        for low, high, color in lane.windows:
            first, last = (round(lane.share(edge) * _TEXT_TRACK) for edge in (low, high))
            cells[first : last + 1] = marks[color] * (last + 1 - first)
        cells[round(lane.share(world[lane.at]) * _TEXT_TRACK)] = "O"
        lines.append(f"{lane.name:<{width}} |{''.join(cells)}| {_figures(world, lane)}")
    return "\n".join(filter(None, [*lines, _ending(world)])) + "\n"
