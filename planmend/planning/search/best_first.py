"""One best-first search, run in slices so that time limits and Ctrl-C take effect."""

import time
from dataclasses import dataclass
from enum import IntEnum
from math import inf

import numpy as np

from planmend.jit import compiled, wide
from planmend.planning.ground import GroundTask
from planmend.planning.ground.stepping import Bits, Floats, Ints, Tables, applicable, apply, derive
from planmend.planning.search import frontier as fr
from planmend.planning.search.abstraction import HARMLESS, UNSEEN
from planmend.planning.search.distances import Distances, locate
from planmend.planning.search.frontier import Frontier, find_or_index, pop, push
from planmend.planning.search.relaxation import DEAD_END, Relaxation, estimate, no_relaxation

_SLICE_SECONDS = 0.02
_BOOST = 1000
_LEVELS = 2**16
_SUCCESSORS_AN_EXPANSION = 6
"""An expansion with more counts as several, so that a budget bounds the time."""
_BEST_ESTIMATE, _PREFERRED_CREDIT, _EXPANDED, _GOAL = range(4)


class End(IntEnum):
    SOLVED = 0
    EXHAUSTED = 1
    OUT_OF_BUDGET = 2
    OUT_OF_TIME = 3
    OUT_OF_ROOM = 4
    NEGATIVE_COST = 5


@dataclass(frozen=True)
class Strategy:
    """With the defaults it is A*, and its plan is optimal."""

    step_bonus: float = 0.0
    """What each abstract step that remains adds to the estimate. More is greedier."""
    commits: bool = False
    """Take an action alone if it is harmless and on a best abstract plan. This loses plans."""
    relaxation: Relaxation | None = None
    relaxed_weight: float = 0.0
    """How much the relaxed plan's unseen cost counts. At 0, only its length does, greedily."""
    expansions: float = inf
    cost_bound: float = inf
    stops_at_goals: bool = True
    staleness: float = 0.0
    """In greedy search, a penalty for each earlier expansion with the same estimates.

    It lets the search climb out of a dead end that the heuristics cannot see.
    """


@dataclass(frozen=True)
class Result:
    end: End
    expansions: int
    actions: tuple[int, ...] = ()
    cost: float = inf


def best_first(
    task: GroundTask, distances: Distances, strategy: Strategy, deadline: float
) -> Result:
    words = len(task.bits)
    f = fr.new_frontier(words + len(task.values), 2**13)
    f.states[0, :words], f.values[0, words:] = task.bits, task.values + 0.0
    f.links[0], f.paid[0] = (-1, -1, locate(distances, task.bits, task.values), False), 0
    f.queues[fr.ALL, 0], f.counts[:] = 0, (1, 0, 1)
    find_or_index(f, 0)
    progress = np.array([inf, 0, 0, 0])
    bits, found = task.bits.copy(), np.empty(task.action_count + task.goal_count, np.int32)
    relaxation = strategy.relaxation or no_relaxation()
    visits = np.zeros(_LEVELS if strategy.staleness else 0, np.int32)
    size = 8
    while True:
        started = time.perf_counter()
        until = min(progress[_EXPANDED] + size, strategy.expansions)
        code = _advance(
            task.tables, distances, relaxation, f, progress, bits, found,
            strategy.step_bonus, strategy.relaxed_weight, strategy.commits, strategy.cost_bound,
            strategy.stops_at_goals, strategy.staleness, visits, float(until),
        )  # fmt: skip
        end = End(code)
        now = time.perf_counter()
        if end is End.OUT_OF_ROOM:
            f = fr.doubled(f)
        elif end is not End.OUT_OF_BUDGET or until == strategy.expansions:
            break
        elif now > deadline:
            return Result(End.OUT_OF_TIME, int(until))
        size *= 2 if now - started < _SLICE_SECONDS and size < 2**20 else 1
    if end is not End.SOLVED:
        return Result(end, int(progress[_EXPANDED]))
    node, actions = int(progress[_GOAL]), []
    cost = float(f.paid[node])
    while node:
        actions.append(int(f.links[node, fr.ACTION]))
        node = f.links[node, fr.PARENT]
    return Result(end, int(progress[_EXPANDED]), tuple(reversed(actions)), cost)


@compiled
def _committed(
    t: Tables, d: Distances, f: Frontier, node: int, bits: Bits, found: Ints, count: int
) -> int:
    """Keep only the first of the actions that is worth committing to, if there is one."""
    words, spare, here = len(bits), f.counts[fr.NODES], f.links[node, fr.ABSTRACT]
    next_bits, next_values = f.states[spare, :words], f.values[spare, words:]
    for action in found[:count]:
        if d.visibility[action] == HARMLESS:
            cost = apply(t, wide(action), bits, f.values[node, words:], next_bits, next_values)
            there = locate(d, next_bits, next_values)
            is_nearer = d.steps_left[there] < d.steps_left[here]
            if is_nearer and cost + d.cost_left[there] <= d.cost_left[here] * (1 + 1e-12):
                found[0] = action
                return 1
    return count


@compiled
def _advance(
    t: Tables, d: Distances, r: Relaxation, f: Frontier, progress: Floats, bits: Bits, found: Ints,
    step_bonus: float, relaxed_weight: float, commits: bool, cost_bound: float,
    stops_at_goals: bool, staleness: float, visits: Ints, until: float,
) -> int:  # fmt: skip
    words, action_count = len(bits), len(d.visibility)
    is_relaxing = len(r.waits) > 0
    is_greedy = is_relaxing and not relaxed_weight
    is_exact = not (is_relaxing or commits or step_bonus)
    while progress[_EXPANDED] < until:
        if f.counts[fr.ALL] == 0:
            return End.EXHAUSTED.value
        prefers = f.counts[fr.PREFERRED] > 0 and progress[_PREFERRED_CREDIT] > 0
        queue = fr.PREFERRED if prefers else fr.ALL
        node = int(f.queues[queue, 0, 2])
        if f.links[node, fr.IS_CLOSED]:
            pop(f, queue)
            continue
        values = f.values[node, words:]
        for word in range(words):
            bits[word] = f.states[node, word]
        derive(t, bits, values)
        count = applicable(t, bits, found)
        if max(f.counts[0], f.counts[1], f.counts[2]) + count >= len(f.paid):
            return End.OUT_OF_ROOM.value
        pop(f, queue)
        f.links[node, fr.IS_CLOSED] = True
        progress[_EXPANDED] += max(1.0, count / _SUCCESSORS_AN_EXPANSION)
        progress[_PREFERRED_CREDIT] = max(progress[_PREFERRED_CREDIT] - 1, 0) if prefers else 1
        listed, count = count, 0
        for rule in found[:listed]:
            if rule >= action_count and stops_at_goals:
                progress[_GOAL] = node
                return End.SOLVED.value
            found[count] = rule
            count += rule < action_count
        relaxed, unseen, penalty = 0, 0.0, 0.0
        if is_relaxing:
            relaxed, unseen = estimate(r, bits, not is_greedy)
            if relaxed == DEAD_END:
                continue
            total = relaxed + d.steps_left[f.links[node, fr.ABSTRACT]]
            if total < progress[_BEST_ESTIMATE]:
                progress[_BEST_ESTIMATE] = total
                progress[_PREFERRED_CREDIT] += _BOOST
            if staleness:
                level = (f.links[node, fr.ABSTRACT] * 97 + relaxed) & (len(visits) - 1)
                visits[level] += 1
                penalty = staleness * visits[level]
        if commits:
            count = _committed(t, d, f, node, bits, found, count)
        for action in found[:count]:
            new = wide(f.counts[fr.NODES])
            next_bits, next_values = f.states[new, :words], f.values[new, words:]
            cost = apply(t, wide(action), bits, values, next_bits, next_values)
            if np.isnan(cost):
                continue
            if cost < 0 and is_exact:
                return End.NEGATIVE_COST.value
            abstract = wide(f.links[node, fr.ABSTRACT])
            if d.visibility[action] != UNSEEN:
                abstract = locate(d, next_bits, next_values)
            paid = f.paid[node] + max(cost, 0.0)
            least = paid + d.cost_left[abstract]
            if least >= cost_bound:
                continue
            child = find_or_index(f, new)
            if child == new:
                f.counts[fr.NODES] += 1
            elif paid >= f.paid[child] * (1 - 1e-12) or (
                f.links[child, fr.IS_CLOSED] and not is_exact
            ):
                continue
            link = f.links[child]
            link[fr.PARENT], link[fr.ACTION], link[fr.ABSTRACT] = node, action, abstract
            link[fr.IS_CLOSED], f.paid[child] = False, paid
            steps = float(d.steps_left[abstract])
            is_preferred = is_relaxing and r.is_used[action]
            priority, tie = relaxed + steps + penalty, paid
            if not is_greedy:
                unseen_left = unseen - r.unseen_costs[action] if is_preferred else unseen
                priority, tie = least + step_bonus * steps + relaxed_weight * unseen_left, steps
            for queue in range(fr.PREFERRED + 1 if is_preferred else fr.ALL + 1):
                push(f, queue, priority, tie, child)
    return End.OUT_OF_BUDGET.value
