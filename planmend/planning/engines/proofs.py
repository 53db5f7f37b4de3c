"""Keeps an engine's word from being passed on as a proof where it is none."""

from planmend.errors import LimitError
from planmend.planning.engines.solution import Solution
from planmend.planning.task import Task


def proved(task: Task, engine: str, solution: Solution, doubt: str | None) -> Solution:
    """Return a solution that claims unsolvability or optimality, unless there is a doubt."""
    if doubt is None:
        return solution
    if solution.status == "solved":
        claim = "found a plan, but no proof that it is the cheapest"
    else:
        claim = "gave no plan, and no proof that there is none"
    raise LimitError(f"{task.name}: {engine} {claim}: {doubt}; try the builtin engine")
