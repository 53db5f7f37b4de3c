"""Finds the ground rules that can ever apply, and the facts that can ever change."""

import numpy as np

from planmend.jit import compiled
from planmend.planning.ground.joins import Column
from planmend.planning.ground.stepping import ADDS, DELETES, NEEDS, REFUSES, Flags


def starts_of(sorted_owners: Column, count: int) -> Column:
    """Return where each owner's entries start, and at the end where the last one's stop."""
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(sorted_owners, minlength=count), out=starts[1:])
    return starts


def live_rules(
    rules: Column, roles: Column, facts: Column, parents: Column, is_axiom: Flags,
    possible: Flags, certain: Flags,
) -> tuple[Flags, Flags, Flags]:  # fmt: skip
    """Return the rules that can apply, the facts that can hold, and those that always do.

    `possible` and `certain` say what may and what must hold at the start.
    """
    count, fact_count = len(parents), len(possible)
    # A rule is also a node of its own, which its conditional effects wait for.
    effects = np.flatnonzero(parents != np.arange(count))
    needs, adds = roles == NEEDS, roles == ADDS
    sources = np.concatenate(
        [facts[needs], parents[effects] + fact_count, rules[adds] + fact_count]
    )
    targets = np.concatenate([rules[needs] + fact_count, effects + fact_count, facts[adds]])
    nodes = fact_count + count
    waits = np.bincount(targets, minlength=nodes)
    waits[:fact_count] = ~possible
    following, first = np.empty(len(sources), np.int64), np.empty(nodes, np.int64)
    queue = np.empty(nodes, np.int64)
    deletes, refuses, tests = roles == DELETES, roles == REFUSES, roles <= REFUSES
    while True:
        left = waits.copy()
        _propagate(sources, targets, left, first, following, queue)
        reached, live = left[:fact_count] <= 0, left[fact_count:] <= 0
        is_live = live[rules]
        always = certain.copy()
        always[facts[deletes & is_live]] = False
        if is_axiom.any():
            is_open = np.zeros(count, np.bool_)
            is_open[rules[tests & np.where(needs, ~always[facts], reached[facts])]] = True
            always[facts[adds & (live & is_axiom & ~is_open)[rules]]] = True
        refuted = rules[refuses & is_live & always[facts]]
        if not len(refuted):
            return live, reached, always
        waits[refuted + fact_count] += 1


@compiled
def _propagate(
    sources: Column, targets: Column, waits: Column, first: Column, following: Column, queue: Column
) -> None:
    """Count down `waits` along the edges from each node whose own has reached zero."""
    end = 0
    for node in range(len(waits)):
        first[node] = -1
        if waits[node] == 0:
            queue[end] = node
            end += 1
    for edge in range(len(sources)):
        following[edge], first[sources[edge]] = first[sources[edge]], edge
    position = 0
    while position < end:
        edge = first[queue[position]]
        position += 1
        while edge >= 0:
            waits[targets[edge]] -= 1
            if waits[targets[edge]] == 0:
                queue[end] = targets[edge]
                end += 1
            edge = following[edge]
