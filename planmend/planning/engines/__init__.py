"""Planners, behind one call."""

from planmend.errors import InputError, unknown
from planmend.planning.engines import kairos
from planmend.planning.engines.solution import Solution, Status
from planmend.planning.task import Task

__all__ = ["ENGINES", "Solution", "Status", "solve"]

ENGINES = {"kairos": "Kairos: classical and numeric tasks, in process"}


def solve(task: Task, *, timeout: float, engine: str = "kairos", optimal: bool = False) -> Solution:
    if engine not in ENGINES:
        raise InputError(unknown("engine", engine, ENGINES))
    return kairos.solve(task, timeout=timeout, optimal=optimal)
