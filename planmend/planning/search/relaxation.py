"""The FF heuristic: the size of a plan for the task in which nothing is ever undone.

The relaxed task is a graph. A fact's node, and its negation's, is reached by any one edge. A rule's
node needs all of its own. Any update in a helpful direction is taken to satisfy a comparison.
"""

from typing import NamedTuple

import numpy as np

from planmend.jit import compiled, inlined
from planmend.planning.ground import GroundTask
from planmend.planning.ground import stepping as st
from planmend.planning.ground.columns import literals_of, owners, single
from planmend.planning.ground.joins import Column
from planmend.planning.ground.pruning import starts_of
from planmend.planning.ground.stepping import Bits, Flags, Floats, Ints, is_set

DEAD_END = -1
_EQUAL = st.COMPARATORS.index("=")


class Relaxation(NamedTuple):
    """Nodes are numbered: rules, facts, negated facts, refuted axioms, and last the goal."""

    sizes: Ints
    """The number of actions, of rules and of facts."""
    out_starts: Ints
    out_nodes: Ints
    in_starts: Ints
    in_nodes: Ints
    needs_all: Flags
    waits: Ints
    prices: Floats
    """What each node adds to the price of reaching it, which decides who supports what."""
    unseen_costs: Floats
    left: Ints
    supporters: Ints
    queue: Ints
    totals: Floats
    is_used: Flags
    """After an estimate: the nodes of the relaxed plan."""


def no_relaxation() -> Relaxation:
    ints, flags, floats = np.zeros(0, np.int32), np.zeros(0, np.bool_), np.zeros(0)
    graph = (ints, ints, ints, ints, ints, flags, ints)
    return Relaxation(*graph, floats, floats, ints, ints, ints, floats, flags)


def relax(task: GroundTask, is_unseen: Flags) -> Relaxation:
    t = task.tables
    rule_count, fact_count = len(t.costs), task.fact_count
    true, false, refuted = rule_count, rule_count + fact_count, rule_count + 2 * fact_count
    first_axiom, first_effect = task.action_count + task.goal_count, int(t.effect_starts[0])
    goal = refuted + first_effect - first_axiom
    rules, roles, facts = literals_of(t)
    tests, is_positive = roles <= st.REFUSES, (roles == st.NEEDS) | (roles == st.ADDS)
    literals = facts + np.where(is_positive, true, false)
    opposites = facts + np.where(is_positive, false, true)
    of_axiom = (rules >= first_axiom) & (rules < first_effect)
    refutations = rules - first_axiom + refuted
    is_recursive = np.zeros(rule_count, np.bool_)
    for start, end, recursive in t.strata.tolist():
        is_recursive[start:end] = recursive
    # A derived fact is false once each of its axioms is refuted; in a recursion, that is free.
    heads = of_axiom & ~tests & ~is_recursive[rules]
    goals = np.arange(task.action_count, first_axiom)
    edges = [
        (literals[tests], rules[tests]),
        (rules[~tests], literals[~tests]),
        (
            owners(t.effect_starts),
            np.arange(first_effect, rule_count),
        ),
        (opposites[of_axiom & tests], refutations[of_axiom & tests]),
        (refutations[heads], opposites[heads]),
        (goals, np.full(len(goals), goal)),
        *_numeric_edges(t, true, false),
    ]
    sources, targets = (np.concatenate(column) for column in zip(*edges, strict=True))
    needs_all = np.arange(goal + 1) < rule_count
    needs_all[opposites[of_axiom & ~tests]] = True
    in_starts = starts_of(targets, goal + 1)
    forward, backward = np.argsort(sources, kind="stable"), np.argsort(targets, kind="stable")
    costs = t.costs[: task.action_count].clip(min=0)
    prices = np.zeros(goal + 1)
    prices[: task.action_count] = costs + costs[costs > 0].min(initial=1)
    return Relaxation(
        sizes=np.array([task.action_count, rule_count, fact_count], np.int32),
        out_starts=starts_of(sources, goal + 1).astype(np.int32),
        out_nodes=targets[forward].astype(np.int32),
        in_starts=in_starts.astype(np.int32),
        in_nodes=sources[backward].astype(np.int32),
        needs_all=needs_all,
        waits=np.where(needs_all, np.diff(in_starts), 1).astype(np.int32),
        prices=prices,
        unseen_costs=costs * is_unseen,
        left=np.zeros(goal + 1, np.int32),
        supporters=np.zeros(goal + 1, np.int32),
        queue=np.zeros(goal + 1, np.int32),
        totals=np.zeros(goal + 1),
        is_used=np.zeros(goal + 1, np.bool_),
    )


def _numeric_edges(t: st.Tables, true: int, false: int) -> list[tuple[Column, Column]]:
    rules = owners(t.update_starts)
    fluents, amounts, assigns = t.updates.T
    is_fixed, values = single(t, amounts, st.PUSH_NUMBER)
    signs = np.where(is_fixed & (assigns == 0), np.sign(values), 0)
    order = np.argsort(fluents, kind="stable")
    ordered = fluents[order]
    edges = []
    for fact, left, comparator, right in t.comparisons.tolist():
        left_code, right_code = (range(*t.code_starts[side : side + 2]) for side in (left, right))
        read = [t.operands[i] for i in (*left_code, *right_code) if t.opcodes[i] == st.PUSH_FLUENT]
        is_simple = len(read) == len(left_code) == 1 and t.opcodes[left_code[0]] == st.PUSH_FLUENT
        rising = np.sign(comparator - _EQUAL) if is_simple else 0
        for fluent in set(read):
            own = order[slice(*ordered.searchsorted([fluent, fluent + 1]))]
            for node, direction in ((true + fact, rising), (false + fact, -rising)):
                helpful = rules[own[signs[own] * direction >= 0]]
                edges.append((helpful, np.full(len(helpful), node)))
    return edges


@inlined
def _enqueue(r: Relaxation, size: int, node: int) -> None:
    hole = size
    while hole and r.totals[r.queue[(hole - 1) >> 1]] > r.totals[node]:
        r.queue[hole], hole = r.queue[(hole - 1) >> 1], (hole - 1) >> 1
    r.queue[hole] = node


@inlined
def _dequeue(r: Relaxation, size: int) -> int:
    """Take the cheapest node from a heap that is left with `size` others."""
    first, last, hole = r.queue[0], r.queue[size], 0
    while 2 * hole + 1 < size:
        below = 2 * hole + 1
        below += below + 1 < size and r.totals[r.queue[below + 1]] < r.totals[r.queue[below]]
        if r.totals[r.queue[below]] >= r.totals[last]:
            break
        r.queue[hole], hole = r.queue[below], below
    r.queue[hole] = last
    return int(first)


@inlined
def _reach(r: Relaxation, bits: Bits, by_price: bool) -> bool:
    """Spread from a derived state, cheapest first or else breadth first, up to the goal."""
    rule_count, fact_count = r.sizes[1], r.sizes[2]
    goal = len(r.waits) - 1
    for node in range(goal + 1):
        r.left[node], r.totals[node] = r.waits[node], r.prices[node] * by_price
        r.supporters[node], r.is_used[node] = -1, False
    for fact in range(fact_count):
        r.left[rule_count + fact + (0 if is_set(bits, fact) else fact_count)] = 0
    # With no prices nothing ever rises in the heap, so it can be read as a plain queue.
    start, end = 0, 0
    for node in range(goal + 1):
        if r.left[node] == 0:
            _enqueue(r, end, node)
            end += 1
    while start < end and r.left[goal] > 0:
        if by_price:
            end -= 1
            node = _dequeue(r, end)
        else:
            node = r.queue[start]
            start += 1
        for edge in range(r.out_starts[node], r.out_starts[node + 1]):
            target = r.out_nodes[np.uint32(edge)]
            if r.left[np.uint32(target)] == 0:
                continue
            r.left[np.uint32(target)] -= 1
            r.totals[np.uint32(target)] += r.totals[node]
            if r.left[np.uint32(target)] == 0:
                r.supporters[target] = node
                _enqueue(r, end, target)
                end += 1
    return bool(r.left[goal] == 0)


@compiled
def estimate(r: Relaxation, bits: Bits, by_price: bool) -> tuple[int, float]:
    """Return the relaxed plan's length, and the part of its cost that the abstraction misses."""
    if not _reach(r, bits, by_price):
        return DEAD_END, 0.0
    r.queue[0] = len(r.waits) - 1
    actions, unseen, waiting = 0, 0.0, 1
    while waiting:
        waiting -= 1
        node = r.queue[waiting]
        if node < r.sizes[0]:
            actions, unseen = actions + 1, unseen + r.unseen_costs[node]
        if r.supporters[node] < 0:
            continue
        for edge in range(
            r.in_starts[node], r.in_starts[node + 1] if r.needs_all[node] else r.in_starts[node] + 1
        ):
            source = r.in_nodes[edge] if r.needs_all[node] else r.supporters[node]
            if not r.is_used[source]:
                r.is_used[source], r.queue[waiting] = True, source
                waiting += 1
    return actions, unseen
