"""One compiled call for a whole step: take an action, test the goal, list what can be done next."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import typeof

from planmend.jit import compiled
from planmend.planning.ground import stepping
from planmend.planning.ground.stepping import Bits, Flags, Floats, Ints, Tables

ACTION, RANK, LOW, HIGH = range(4)
"""A rule's columns: the action that fires it, its rank among those that the action could fire,
and the draws for which it is the outcome."""
RULE_COUNT, ACTION_COUNT, IS_GOAL = range(3)
NO_ACTION = -1
LARGEST = float(np.finfo(np.float32).max)
"""A vector's entries are clipped to this size, so that none is infinite."""


class Workspace(NamedTuple):
    """An episode's state, the rules and actions that apply in it, and their counts in `status`."""

    bits: Bits
    values: Floats
    spare_bits: Bits
    spare_values: Floats
    found: Ints
    listed: Ints
    is_listed: Flags
    status: Ints


def specialised(function: Any, example: tuple[Any, ...]) -> Callable[..., float]:
    """Return the machine code for arguments of the example's types, which it does not check.

    Working out the types of two dozen arrays takes numba four times as long as the step does.
    """
    is_compiled = hasattr(function, "compile")
    return function.compile(tuple(map(typeof, example))) if is_compiled else function  # type: ignore[no-any-return]


@compiled
def advance(
    t: Tables, rules: Floats, bits: Bits, values: Floats, spare_bits: Bits, spare_values: Floats,
    found: Ints, listed: Ints, is_listed: Flags, status: Ints, action: int, draw: float,
) -> float:  # fmt: skip
    """Take an action in place and return its cost, or NaN if it fails and nothing changes.

    The arrays after `rules` are a `Workspace`, which `NO_ACTION` only brings up to date.
    """
    cost = 0.0
    if action != NO_ACTION:
        chosen = -1
        for index in range(status[RULE_COUNT]):
            rule = found[index]
            fires = rules[rule, ACTION] == action and rules[rule, LOW] <= draw < rules[rule, HIGH]
            if fires and (chosen < 0 or rules[rule, RANK] < rules[chosen, RANK]):
                chosen = rule
        if chosen < 0:
            return np.nan
        cost = stepping.apply(t, chosen, bits, values, spare_bits, spare_values)
        for word in range(len(bits)):
            bits[word] = spare_bits[word]
        for fluent in range(len(values)):
            values[fluent] = spare_values[fluent]
    stepping.derive(t, bits, values)
    for index in range(status[ACTION_COUNT]):
        is_listed[listed[index]] = False
    kept = actions = is_goal = 0
    for index in range(stepping.applicable(t, bits, found)):
        rule = found[index]
        if rule >= len(rules):
            is_goal = 1
            continue
        # Only trying a numeric effect shows whether it is defined.
        if len(values) and np.isnan(
            stepping.apply(t, rule, bits, values, spare_bits, spare_values)
        ):
            continue
        found[kept] = rule
        kept += 1
        own = int(rules[rule, ACTION])
        if not is_listed[own]:
            is_listed[own] = True
            listed[actions] = own
            actions += 1
    status[RULE_COUNT], status[ACTION_COUNT], status[IS_GOAL] = kept, actions, is_goal
    return cost


@compiled
def fill(
    bits: Bits, values: Floats, places: Ints, vector: np.ndarray[tuple[int], np.dtype[np.float32]]
) -> None:
    """Write each fact and then each value to its place in the vector, unless that is negative."""
    fact_count = len(places) - len(values)
    for fact in range(fact_count):
        if places[fact] >= 0 and stepping.is_set(bits, fact):
            vector[places[fact]] = 1
    for fluent in range(len(values)):
        place = places[fact_count + fluent]
        if place >= 0 and not np.isnan(values[fluent]):
            vector[place] = min(max(values[fluent], -LARGEST), LARGEST)
