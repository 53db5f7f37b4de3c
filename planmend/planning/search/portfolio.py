"""Chooses which searches to run on a task, and in what order.

Budgets are counted in expansions rather than seconds, so that a task always gets the same plan.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from math import inf

import numpy as np

from planmend.errors import InputError
from planmend.planning.engines.solution import Solution
from planmend.planning.ground import GroundTask, ground
from planmend.planning.search.abstraction import UNSEEN, abstract, blind
from planmend.planning.search.best_first import End, Result, Strategy, best_first
from planmend.planning.search.distances import Distances, distances_in, locate
from planmend.planning.search.relaxation import relax
from planmend.planning.simulation import plan_cost, validate
from planmend.planning.task import Task

_HEADROOMS = (8, 3, 1)
_EXPANSIONS = 6000


def search(task: Task, *, timeout: float, optimal: bool = False) -> Solution:
    """Plan for a task without chance. Compiling, on first use, does not count against the limit."""
    _compile()
    started = time.perf_counter()
    grounded = ground(task, for_search=True)
    if optimal:
        _check_costs(grounded)
    result = Result(End.EXHAUSTED, 0)
    if grounded.goal_count:
        distances, deadline = _distances(grounded), started + timeout
        find = _cheapest if optimal else _good
        result = find(grounded, distances, deadline)
    if result.end is not End.SOLVED:
        status = "unsolvable" if result.end is End.EXHAUSTED else "timeout"
        return Solution(status, time.perf_counter() - started)  # type: ignore[arg-type]
    steps = tuple(map(grounded.step, result.actions))
    if _has_plain_costs(grounded):
        paid = -result.cost if task.maximizes else result.cost
        cost = round(plan_cost(task, task.init, 0) + paid, 9)
    else:
        cost = validate(task, steps).cost or 0.0
    return Solution("solved", time.perf_counter() - started, steps, cost)


def _has_plain_costs(task: GroundTask) -> bool:
    t = task.tables
    return task.has_true_costs and not t.weights.any() and not (t.costs < 0).any()


def _check_costs(task: GroundTask) -> None:
    if not task.has_true_costs:
        raise InputError(f"{task.task.name}: an optimal plan needs a metric that is linear")
    if (task.tables.costs < 0).any():
        raise _improving_action(task)


def _improving_action(task: GroundTask) -> InputError:
    return InputError(
        f"{task.task.name}: an action improves the metric, so no plan can be proved optimal"
    )


def _distances(task: GroundTask) -> Distances:
    """Return the finest abstraction that fits."""
    for headroom in _HEADROOMS:
        distances = distances_in(abstract(task, headroom), len(task.bits))
        locate(distances, task.bits, task.values)
        if not distances.count[1]:
            return distances
    return distances_in(blind(task), len(task.bits))


def _cheapest(task: GroundTask, distances: Distances, deadline: float) -> Result:
    result = best_first(task, distances, Strategy(), deadline)
    if result.end is End.NEGATIVE_COST:
        raise _improving_action(task)
    return result


def _good(task: GroundTask, distances: Distances, deadline: float) -> Result:
    for strategy in _nearly_exact(task, distances):
        result = best_first(task, distances, strategy, deadline)
        if result.end in (End.SOLVED, End.OUT_OF_TIME):
            return result
    # Only this search drops no state that could lead to the goal, so only it can prove anything.
    best = best_first(
        task, distances, Strategy(relaxation=relax(task, distances.visibility == UNSEEN)), deadline
    )
    if best.end is End.SOLVED:
        for strategy in _improving(task, distances):
            result = best_first(task, distances, replace(strategy, cost_bound=best.cost), deadline)
            best = result if result.end is End.SOLVED else best
    return best


def _unseen_costs(task: GroundTask, distances: Distances) -> np.ndarray:
    """Return the costs that the abstraction misses, which set the scale of its error."""
    costs = task.tables.costs[: task.action_count]
    unseen = costs[(distances.visibility == UNSEEN) & (costs > 0)]
    return unseen if len(unseen) else np.ones(1)


def _nearly_exact(task: GroundTask, distances: Distances) -> Iterator[Strategy]:
    unit = float(_unseen_costs(task, distances).min())
    # A maze is solved outright if there is an expansion for every fact.
    expansions = max(_EXPANSIONS, 2 * task.fact_count)
    for bonus in (1, 4):
        yield Strategy(bonus * unit, commits=True, expansions=expansions)


def _improving(task: GroundTask, distances: Distances) -> Iterator[Strategy]:
    yield from ()


def _compile() -> None:
    pass
