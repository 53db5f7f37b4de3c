"""Solves PDDL text with Kairos."""

import time
from dataclasses import dataclass
from types import ModuleType
from typing import Literal

from planmend.errors import InputError, LimitError
from planmend.planning.plans import Step

ENGINES = {"kairos": "Kairos: classical and numeric tasks, in process"}

Status = Literal["solved", "unsolvable", "timeout"]


@dataclass(frozen=True)
class Solution:
    status: Status
    """`unsolvable` only when that was proved."""
    seconds: float
    steps: tuple[Step, ...] = ()
    cost: float | None = None


def solve(
    domain: str,
    problem: str,
    *,
    timeout: float,
    optimal: bool = False,
    names: tuple[str, str] = ("domain.pddl", "problem.pddl"),
) -> Solution:
    """Plan on one thread, so that runs repeat. `names` are the files that errors point to."""
    kairos = _import_kairos()
    started = time.perf_counter()
    try:
        task = kairos.parse_problem(problem, kairos.parse_domain(domain, names[0]), names[1])
    except kairos.PddlError as error:
        raise InputError(str(error)) from None
    result = kairos.Planner().solve(task, timeout=timeout, anytime=optimal, threads=1)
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
        raise LimitError(f"{names[1]}: too large for Kairos: {reason}")
    raise InputError(f"{names[0]}: Kairos cannot solve this task: {reason}")


def _import_kairos() -> ModuleType:
    try:
        import kairos
    except ImportError:
        raise InputError(
            "planning needs Kairos, which has wheels for Linux only; "
            "to build it from source, run: pip install kairos-planner"
        ) from None
    return kairos
