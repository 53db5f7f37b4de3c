"""Solves PDDL text with Kairos."""

import time
from types import ModuleType

from planmend.errors import InputError, LimitError
from planmend.planning.engines.solution import Solution
from planmend.planning.plans import Step
from planmend.planning.task import Task
from planmend.planning.writer import write_domain, write_problem


def solve(task: Task, *, timeout: float, optimal: bool = False) -> Solution:
    """Plan on one thread, so that runs repeat."""
    kairos = _import_kairos()
    started = time.perf_counter()
    try:
        parsed = kairos.parse_problem(
            write_problem(task), kairos.parse_domain(write_domain(task.domain))
        )
    except kairos.PddlError as error:
        raise InputError(str(error)) from None
    result = kairos.Planner().solve(parsed, timeout=timeout, anytime=optimal, threads=1)
    seconds = time.perf_counter() - started
    status = result.status.name
    if status == "SOLVED" and optimal and result.stop_reason.name != "PROVEN_OPTIMAL":
        status = "TIMEOUT"
    if status == "SOLVED":
        steps = tuple(Step(step.name, tuple(step.args)) for step in result.plan.steps)
        cost = len(steps) if result.plan.cost is None else round(result.plan.cost, 9)
        return Solution("solved", seconds, steps, cost)
    if status == "UNSOLVABLE":
        return Solution("unsolvable", seconds)
    if status in ("TIMEOUT", "NO_PLAN_FOUND"):
        return Solution("timeout", seconds)
    reason = "; ".join(str(diagnostic) for diagnostic in result.diagnostics) or status.lower()
    if status in ("OUT_OF_MEMORY", "GROUNDING_TOO_LARGE"):
        raise LimitError(f"{task.name}: too large for Kairos: {reason}")
    raise InputError(f"{task.name}: Kairos cannot solve this task: {reason}")


def _import_kairos() -> ModuleType:
    try:
        import kairos
    except ImportError:
        raise InputError(
            "planning needs Kairos, which has wheels for Linux only; "
            "to build it from source, run: pip install kairos-planner"
        ) from None
    return kairos
