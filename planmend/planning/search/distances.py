"""Exact distances to the goal in an abstraction, worked out for the states that come up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planmend.jit import compiled, inlined
from planmend.planning.ground.stepping import Bits, Flags, Floats, Ints, count_ones
from planmend.planning.search.abstraction import Abstraction

UNKNOWN = 0
"""The abstract state of all that no longer fit."""
FAR, _MANY_STEPS = 1e14, 100
_MOST_STATES = 2**15
_MOST_WORK = 2**26
"""A bound on states times moves times counters, which the time to explore follows."""
_EDGES_A_STATE = 16


class Distances(NamedTuple):
    masks: Bits
    fluents: Ints
    caps: Ints
    is_sticky: Flags
    needs: Ints
    needed: Bits
    """For each move, the counters that must not be 0, folded into one word."""
    deltas: Ints
    costs: Floats
    is_goal: Flags
    visibility: Ints
    states: NDArray[np.int16]
    slots: Ints
    cost_left: Floats
    steps_left: Ints
    edges: Ints
    filled: Ints
    """How many states there are, and whether one was ever left unexplored for want of room."""


def distances_in(abstraction: Abstraction, words: int, shuns_the_rest: bool = False) -> Distances:
    """What does not fit is at distance 0, which is admissible, or else far away but not dead."""
    a = abstraction
    capacity = min(_MOST_STATES, 1 << (_MOST_WORK // max(a.needs.size, 1)).bit_length() - 1)
    members = np.zeros((len(a.members), 64 * words), np.bool_)
    members[:, : a.members.shape[1]] = a.members
    flags = np.uint64(1) << (np.arange(len(a.caps)) % 64).astype(np.uint64)
    distances = Distances(
        np.packbits(members, axis=1, bitorder="little").view(np.uint64),
        a.fluents.astype(np.int32), a.caps.astype(np.int32), np.ascontiguousarray(a.is_sticky),
        np.ascontiguousarray(a.needs, np.int32), np.bitwise_or.reduce(flags * (a.needs > 0), 1),
        np.ascontiguousarray(a.deltas, np.int32),
        np.ascontiguousarray(a.costs), np.ascontiguousarray(a.is_goal),
        a.visibility.astype(np.int32),
        np.empty((capacity + 1, len(a.caps)), np.int16), np.zeros(2 * capacity, np.int32),
        np.empty(capacity), np.empty(capacity, np.int32),
        np.empty((_EDGES_A_STATE * capacity, 3), np.int32), np.array([1, 0], np.int32),
    )  # fmt: skip
    distances.cost_left[UNKNOWN] = FAR * shuns_the_rest
    distances.steps_left[UNKNOWN] = _MANY_STEPS * shuns_the_rest
    return distances


@inlined
def _intern(d: Distances) -> int:
    """Return the number of the state that was written after the last, adding it if it is new."""
    new = d.filled[0]
    digest = np.uint64(0)
    for counter in range(d.states.shape[1]):
        digest = (digest + np.uint64(d.states[new, counter])) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(digest >> np.uint64(40)) & (len(d.slots) - 1)
    while d.slots[slot]:
        known, is_same = d.slots[slot], True
        for counter in range(d.states.shape[1]):
            is_same &= d.states[known, counter] == d.states[new, counter]
        if is_same:
            return int(known)
        slot = (slot + 1) & (len(d.slots) - 1)
    if new == len(d.cost_left):
        d.filled[1] = True
        return UNKNOWN
    d.slots[slot], d.filled[0] = new, new + 1
    return int(new)


@compiled
def _explore(d: Distances, first: int) -> None:
    """Find every new state that follows from `first`, and then all their distances."""
    edges, state = 0, first
    while state < d.filled[0]:
        d.cost_left[state], d.steps_left[state] = np.inf, 0
        own = d.states[state]
        has_room = edges + len(d.costs) <= len(d.edges)
        if not has_room:
            d.cost_left[state], d.steps_left[state] = d.cost_left[UNKNOWN], d.steps_left[UNKNOWN]
            d.filled[1] = True
        held = np.uint64(0)
        for counter in range(len(own)):
            held |= np.uint64(own[counter] > 0) << np.uint64(counter & 63)
        for move in range(len(d.costs) * has_room):
            if d.needed[move] & ~held:
                continue
            is_possible = d.cost_left[state] > 0
            for counter in range(len(own)):
                is_possible &= own[counter] >= d.needs[move, counter]
            if not is_possible:
                continue
            if d.is_goal[move]:
                d.cost_left[state] = 0
                continue
            after = d.states[d.filled[0]]
            for counter in range(len(own)):
                cap = d.caps[counter]
                is_stuck = d.is_sticky[counter] & (own[counter] == cap)
                moved = max(0, min(cap, own[counter] + d.deltas[move, counter]))
                after[counter] = cap if is_stuck else moved
            d.edges[edges, 0], d.edges[edges, 1], d.edges[edges, 2] = state, _intern(d), move
            edges += 1
        state += 1
    # Edges mostly lead to later states, so a few backward sweeps settle everything.
    is_changing = True
    while is_changing:
        is_changing = False
        for edge in range(edges - 1, -1, -1):
            source, target = d.edges[edge, 0], d.edges[edge, 1]
            cost, steps = d.cost_left[target] + d.costs[d.edges[edge, 2]], d.steps_left[target] + 1
            known = d.cost_left[source]
            if cost < known or (cost == known and steps < d.steps_left[source]):
                d.cost_left[source], d.steps_left[source], is_changing = cost, steps, True


@compiled
def locate(d: Distances, bits: Bits, values: Floats) -> int:
    """Return the abstract state of a real one, with its distances in place."""
    new = d.filled[0]
    for counter in range(len(d.caps)):
        amount = 0.0
        if d.fluents[counter] < 0:
            for word in range(len(bits)):
                amount += count_ones(bits[word] & d.masks[counter, word])
        elif values[d.fluents[counter]] > 0:
            amount = np.ceil(values[d.fluents[counter]])
        d.states[new, counter] = int(min(amount, float(d.caps[counter])))
    state = _intern(d)
    if state == new:
        _explore(d, state)
    return state
