"""Chooses which searches to run on a task, and in what order.

Budgets are counted in expansions rather than seconds, so that a task always gets the same plan.
"""

import time
from dataclasses import replace
from functools import cache
from math import inf, isnan

from planmend.planning.engines.solution import Solution, Status
from planmend.planning.formulas import Atom, SetAtom
from planmend.planning.ground import GroundTask, ground
from planmend.planning.model import Vocabulary
from planmend.planning.search.abstraction import UNSEEN, abstract, blind
from planmend.planning.search.best_first import End, Result, Strategy, best_first
from planmend.planning.search.costs import (
    check_costs,
    has_plain_costs,
    improving_action,
    might_gain,
)
from planmend.planning.search.distances import FAR, Distances, distances_in, locate
from planmend.planning.search.relaxation import relax
from planmend.planning.simulation import plan_cost, validate
from planmend.planning.state import State
from planmend.planning.task import Domain, Operator, Task

_HEADROOMS = (8, 3, 1)
_EXPANSIONS = 6000
_FEW_EXPANSIONS = 100
_STALENESS = 0.1
_THOROUGH_EXPANSIONS = 300_000


def search(
    task: Task,
    *,
    timeout: float,
    optimal: bool = False,
    thorough: bool = False,
    expansions: float = inf,
) -> Solution:
    """Plan for a task without chance. Compiling, on first use, does not count against the limit.

    With `thorough`, the plan is optimal if a fixed budget suffices for that, and otherwise good.
    `expansions` bounds each search that is not `optimal`; running out of them is a `timeout`.
    With fewer than 6,000, the first plan that is found is not improved.
    """
    _compile()
    started = time.perf_counter()
    deadline = started + timeout
    try:
        grounded = ground(task, for_search=True, deadline=deadline)
    except TimeoutError:
        return Solution("timeout", time.perf_counter() - started)
    if optimal:
        check_costs(grounded)
    result = Result(End.EXHAUSTED, 0)
    if grounded.goal_count:
        find = _thorough if thorough and has_plain_costs(grounded) else _good
        result = _cheapest(grounded, deadline) if optimal else find(grounded, deadline, expansions)
    if result.end is not End.SOLVED:
        status: Status = "unsolvable" if result.end is End.EXHAUSTED else "timeout"
        return Solution(status, time.perf_counter() - started)
    steps = tuple(map(grounded.step, result.actions))
    cost: float | None
    if has_plain_costs(grounded):
        cost = plan_cost(task, task.init, 0) + (-result.cost if task.maximizes else result.cost)
        cost = None if isnan(cost) else round(cost, 9)
    else:
        cost = validate(task, steps).cost
    return Solution("solved", time.perf_counter() - started, steps, cost)


def finest_distances(task: GroundTask) -> Distances:
    """Return the finest abstraction that fits."""
    for headroom in _HEADROOMS:
        distances = distances_in(abstract(task, headroom), len(task.bits))
        locate(distances, task.bits, task.values)
        if not distances.filled[1]:
            return distances
    return _no_distances(task)


def _no_distances(task: GroundTask) -> Distances:
    return distances_in(blind(task), len(task.bits))


def _rough_distances(task: GroundTask) -> Distances:
    """Where the finest abstraction does not fit, a part of it that holds a plan guides better."""
    distances = distances_in(abstract(task, _HEADROOMS[0]), len(task.bits), shuns_the_rest=True)
    start = locate(distances, task.bits, task.values)
    return finest_distances(task) if FAR <= distances.cost_left[start] < inf else distances


def _cheapest(task: GroundTask, deadline: float) -> Result:
    result = best_first(task, finest_distances(task), Strategy(), deadline)
    if result.end is End.SOLVED and might_gain(task):
        # A* stops at its first goal, so only seeing every step shows that none gains.
        survey = best_first(task, _no_distances(task), Strategy(stops_at_goals=False), deadline)
        result = result if survey.end is End.EXHAUSTED else survey
    if result.end is End.NEGATIVE_COST:
        raise improving_action(task)
    return result


def _thorough(task: GroundTask, deadline: float, expansions: float) -> Result:
    exact = Strategy(expansions=min(expansions, _THOROUGH_EXPANSIONS))
    result = best_first(task, finest_distances(task), exact, deadline)
    if result.end is not End.OUT_OF_BUDGET:
        return result
    return _good(task, deadline, expansions, polishes=True)


def _good(task: GroundTask, deadline: float, expansions: float, polishes: bool = False) -> Result:
    distances = _rough_distances(task)
    is_unseen = distances.visibility == UNSEEN
    # What the abstraction misses, such as walking, sets the scale of its error.
    costs = task.tables.costs[: task.action_count]
    missed = costs[is_unseen & (costs > 0)]
    least, most = (float(missed.min()), float(missed.max())) if len(missed) else (1.0, 1.0)
    # With an expansion for every fact, a maze of any size is solved outright.
    budget = max(min(_EXPANSIONS, expansions), 2 * task.fact_count)
    is_hurried = expansions < _EXPANSIONS
    bonuses = (2, 4) if is_hurried else (1, 2, 4)
    nearly_exact = [Strategy(bonus * least, commits=True, expansions=budget) for bonus in bonuses]
    for strategy in (Strategy(expansions=_FEW_EXPANSIONS), *nearly_exact):
        result = best_first(task, distances, strategy, deadline)
        is_proof = result.end is End.EXHAUSTED and not strategy.commits
        if is_proof or result.end in (End.SOLVED, End.OUT_OF_TIME):
            return result
        if result.end is End.EXHAUSTED:
            break  # The others would meet the same states in another order.
    relaxation = relax(task, is_unseen)
    # This search drops no state that could lead to the goal, so its failure is a proof.
    greedy = Strategy(relaxation=relaxation, staleness=_STALENESS, expansions=expansions)
    best = best_first(task, distances, greedy, deadline)
    if is_hurried or best.end is not End.SOLVED:
        return best
    weighted = Strategy(1.5 * most, True, relaxation, relaxed_weight=1.5, expansions=budget // 10)
    improving = [weighted, Strategy(1.5 * most, True, expansions=2 * budget)]
    if polishes:
        improving = [
            Strategy(2.5 * most, True, expansions=6 * budget),
            replace(weighted, expansions=budget // 2),
            replace(weighted, step_bonus=0.5 * most, relaxed_weight=1.0, expansions=budget // 3),
        ]
    for strategy in improving:
        result = best_first(task, distances, replace(strategy, cost_bound=best.cost), deadline)
        best = result if result.end is End.SOLVED else best
    return best


@cache
def _compile() -> None:
    flag = Atom("done")
    domain = Domain(
        Vocabulary("", {}, {}, {"done": ()}, {}), {"do": Operator(effects=(SetAtom(flag),))}
    )
    task = ground(Task(domain, "", State.of({}, [], {}), flag))
    best_first(task, finest_distances(task), Strategy(), inf)
