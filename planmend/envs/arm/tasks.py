"""The three tasks: their scenes, and where things are placed. Lengths are in metres."""

from collections.abc import Iterable
from dataclasses import dataclass

Span = tuple[float, float]
Region = tuple[Span, Span, Span]

REACHED = 0.05
"""A thing nearer to the target than this is at it."""


@dataclass(frozen=True)
class Task:
    name: str
    about: str
    scene: str
    base: float
    """Where the robot stands along x."""
    starts: Region
    """For the gripper."""
    targets: Region
    thing: str = "gripper"
    """What has to get to the target."""
    things: Region | None = None
    """Where the object starts, if there is one."""
    workspace: Region | None = None
    """Where the gripper can get at the object from every side."""
    airborne: float = 0.0
    """The share of targets that lie above the table, where there is an object."""
    fingers_move: bool = False
    fingers_jammed: bool = False
    speed: float = 1.0
    """A factor on how far an action moves the gripper."""

    def can_reach(self, place: Iterable[float]) -> bool:
        spans = zip(self.workspace or self.targets, place, strict=True)
        return all(low <= value <= high for (low, high), value in spans)


_ABOVE_TABLE = ((1.19, 1.49), (0.6, 0.9))
_BLOCK, _PUCK = 0.425, 0.42

TASKS = {
    task.name: task
    for task in (
        Task(
            "reach",
            "Move the gripper to a point",
            scene="reach.xml",
            base=0.4049,
            starts=(*_ABOVE_TABLE, (0.43, 0.68)),
            targets=(*_ABOVE_TABLE, (0.43, 0.68)),
        ),
        Task(
            "slide",
            "Strike a puck so that it slides to a point, mostly out of reach",
            scene="slide.xml",
            base=0.05,
            starts=((0.9, 1.1), (0.65, 0.85), (0.48, 0.56)),
            targets=((1.1, 1.7), (0.45, 1.05), (_PUCK, _PUCK)),
            thing="puck",
            things=((0.9, 1.1), (0.65, 0.85), (_PUCK, _PUCK)),
            workspace=((0.82, 1.2), (0.5, 1.0), (0.4, 0.46)),
        ),
        Task(
            "place",
            "Bring a block to a point on the table or above it",
            scene="pick_and_place.xml",
            base=0.405,
            starts=(*_ABOVE_TABLE, (0.5, 0.68)),
            targets=(*_ABOVE_TABLE, (_BLOCK, _BLOCK + 0.45)),
            thing="block",
            things=(*_ABOVE_TABLE, (_BLOCK, _BLOCK)),
            workspace=((1.1, 1.55), (0.45, 1.05), (0.4, 1.0)),
            airborne=0.5,
            fingers_move=True,
        ),
    )
}
