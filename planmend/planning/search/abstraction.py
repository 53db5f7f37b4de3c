"""Derives a counting abstraction from a ground task.

It forgets which object is where, and keeps only how many facts of each kind hold and how large
each number is. Every count is an upper bound and every condition a lower bound, so an abstract plan
never costs more than a real one. In a crafting world this leaves the recipes and drops the walking.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planmend.planning.formulas import constants
from planmend.planning.ground import GroundTask
from planmend.planning.ground import stepping as st
from planmend.planning.ground.columns import literals_of, owners, single, unpacked
from planmend.planning.ground.joins import Column, is_among

Matrix = NDArray[np.int64]

UNSEEN, SEEN, HARMLESS = range(3)
"""What an action is to the abstraction.

A harmless one changes nothing that was forgotten, and uses up nothing that another move needs.
"""

_MOST_COUNTERS = 128
_MOST_MOVES = 1500
_MOST_RULES = 100_000
_PLENTY_OF_FACTS = 12
_LARGEST_COUNT = 30_000
_GREATER, _EQUAL = st.COMPARATORS.index(">"), st.COMPARATORS.index("=")


@dataclass
class Abstraction:
    members: st.Flags
    """`[counter, fact]`"""
    fluents: Column
    """For each counter, the fluent that it follows, or -1 if it counts facts."""
    caps: Column
    is_sticky: st.Flags
    """A sticky counter at its cap stands for any larger number, and stays there."""
    needs: Matrix
    deltas: Matrix
    costs: st.Floats
    is_goal: st.Flags
    """These four describe each distinct abstract move; goals come first."""
    visibility: Column
    """For each ground action."""


def abstract(task: GroundTask, headroom: int) -> Abstraction:
    """`headroom` is how many times its largest threshold a number may grow before it is capped."""
    t = task.tables
    rule_count = len(t.costs)
    if rule_count > _MOST_RULES:
        return blind(task)
    rules, roles, facts = literals_of(t)
    groups, group_count = _fact_groups(task, facts[roles == st.NEEDS])
    width = group_count + len(task.values)
    if width > _MOST_COUNTERS:
        return blind(task)
    is_effect = np.arange(rule_count) >= t.effect_starts[0]

    # The extra last column collects whatever no counter follows.
    needs, deltas = np.zeros((2, rule_count, width + 1), np.int64)
    columns = np.where(groups < 0, width, groups)[facts]
    required = roles == st.NEEDS
    needs[rules[required], columns[required]] = 1
    pairs = rules * len(groups) + facts
    # Only a fact that the rule needs is surely there to be deleted.
    lost = np.flatnonzero((roles == st.DELETES) & ~is_effect[rules])
    lost = lost[is_among(pairs[lost], pairs[required])]
    np.subtract.at(deltas, (rules[lost], columns[lost]), 1)
    np.add.at(deltas, (rules[roles == st.ADDS], columns[roles == st.ADDS]), 1)
    thresholds = _thresholds(task, len(groups))
    tested = required & (thresholds[facts, 0] >= 0)
    fluents, bounds = thresholds[facts[tested]].T
    np.maximum.at(needs, (rules[tested], group_count + fluents), bounds)
    is_followed = np.ones(width, np.bool_)
    is_followed[group_count:] = _add_updates(task, deltas[:, group_count:], is_effect)

    members = np.arange(width)[:, None] == groups
    sizes = members.sum(axis=1)
    initial = unpacked(task.bits, task.fact_count)
    start = (members & initial).sum(axis=1)
    start[group_count:] = np.ceil(np.nan_to_num(task.values).clip(0, _LARGEST_COUNT))
    costs = np.where(is_effect, 0, t.costs.clip(min=0))
    is_goal = np.zeros(rule_count, np.bool_)
    is_goal[task.action_count : task.action_count + task.goal_count] = True
    first, kinds = _distinct(needs[:, :width], deltas[:, :width], costs, is_goal)
    if len(first) > _MOST_MOVES:
        return blind(task)
    needs, deltas, costs, is_goal = (
        needs[first, :width],
        deltas[first, :width],
        costs[first],
        is_goal[first],
    )

    is_group = np.arange(width) < group_count
    caps, is_sticky = _caps(needs, deltas, start, sizes, is_group, headroom)
    kept = _worth_keeping(
        needs, deltas, is_goal, is_group, is_followed & ~(is_sticky & (start >= caps))
    )
    changes = (deltas[:, kept] != 0).any(axis=1)
    moves = np.flatnonzero(changes | is_goal)
    moves = moves[
        _distinct(needs[moves][:, kept], deltas[moves][:, kept], costs[moves], is_goal[moves])[0]
    ]

    moves = moves[np.argsort(~is_goal[moves], kind="stable")]

    is_seen = changes[kinds[: task.action_count]]
    effect_owners = owners(t.effect_starts)
    is_seen[effect_owners[changes[kinds[is_effect]]]] = True
    may_harm = np.zeros(rule_count, np.bool_)
    may_harm[rules[(roles >= st.DELETES) & _is_one_of_many(task)[facts]]] = True
    is_contested = (needs[moves] > 0).sum(axis=0) > 1
    may_harm |= np.any(deltas[kinds][:, kept & is_contested] < 0, axis=1)
    visibility = is_seen * np.where(may_harm[: task.action_count], SEEN, HARMLESS)
    return Abstraction(
        members[kept], np.where(is_group, -1, np.arange(width) - group_count)[kept],
        caps[kept], is_sticky[kept],
        needs[moves][:, kept], deltas[moves][:, kept], costs[moves], is_goal[moves], visibility,
    )  # fmt: skip


def blind(task: GroundTask) -> Abstraction:
    """Return the abstraction that forgets everything."""
    nothing, no_counters = np.zeros(0, np.int64), np.zeros((1, 0), np.int64)
    return Abstraction(
        np.zeros((0, 1), np.bool_), nothing, nothing, nothing > 0,
        no_counters, no_counters, np.zeros(1), np.ones(1, np.bool_),
        np.zeros(task.action_count, np.int64),
    )  # fmt: skip


def _fact_groups(task: GroundTask, needed: Column) -> tuple[Column, int]:
    """Group the facts that differ only in objects which the domain and the goal never name."""
    groups = np.full(task.fact_count, -1)
    is_needed = np.zeros(task.fact_count, np.bool_)
    is_needed[needed] = True
    is_needed &= unpacked(task.tables.basic, task.fact_count)
    named = set(constants([*task.task.domain.nodes, task.task.goal]))
    labels = np.array(
        [n + 1 if name in named else 0 for n, name in enumerate(task.task.init.objects)], np.int64
    )
    for _, own, objects in task.arguments():
        keys = labels[objects] @ (len(labels) + 1) ** np.arange(objects.shape[1])
        most = _MOST_COUNTERS // 4
        # A number written as an object, as in (count plank n4), must not be forgotten.
        if objects.shape[1] > 1 and labels[objects[:, :-1]].all() and len(keys) <= 3 * most:
            keys, most = np.arange(len(keys)), len(keys)
        distinct = np.unique(keys[is_needed[own]])
        if len(distinct) > most:
            keys, distinct = keys * 0, distinct[:1] * 0
        if len(distinct):
            places = distinct.searchsorted(keys).clip(max=len(distinct) - 1)
            groups[own] = np.where(distinct[places] == keys, groups.max() + 1 + places, -1)
    return groups, int(groups.max(initial=-1)) + 1


def _is_one_of_many(task: GroundTask) -> st.Flags:
    has_arguments = np.zeros(task.fact_count, np.bool_)
    for _, own, objects in task.arguments():
        has_arguments[own] = len(objects) > 1
    return has_arguments


def _thresholds(task: GroundTask, fact_count: int) -> Matrix:
    """Return for each fact the fluent that it bounds from below, or -1, and the whole bound."""
    facts, left, comparators, right = task.tables.comparisons.T
    is_fluent, fluents = single(task.tables, left, st.PUSH_FLUENT)
    is_number, bounds = single(task.tables, right, st.PUSH_NUMBER)
    is_bound = is_fluent & is_number & (comparators >= _EQUAL)
    bounds = np.where(comparators == _GREATER, np.floor(bounds) + 1, np.ceil(bounds))
    thresholds = np.full((fact_count, 2), -1)
    thresholds[facts[is_bound], 0] = fluents[is_bound]
    thresholds[facts[is_bound], 1] = bounds[is_bound].clip(0, _LARGEST_COUNT)
    return thresholds


def _add_updates(task: GroundTask, deltas: Matrix, is_effect: st.Flags) -> st.Flags:
    """Add the numeric effects, and say which fluents only ever change by fixed amounts."""
    t = task.tables
    rules = owners(t.update_starts)
    fluents, expressions, assigns = t.updates.T
    is_fixed, amounts = single(t, expressions, st.PUSH_NUMBER)
    is_fixed &= (assigns == 0) & (abs(amounts) < _LARGEST_COUNT)
    is_followed = np.ones(len(task.values), np.bool_)
    is_followed[fluents[~is_fixed & (fluents != st.UNTRACKED)]] = False
    counted = is_fixed & (fluents != st.UNTRACKED) & ~(is_effect[rules] & (amounts < 0))
    np.add.at(
        deltas, (rules[counted], fluents[counted]), np.ceil(amounts[counted]).astype(np.int64)
    )
    return is_followed


def _distinct(
    needs: Matrix, deltas: Matrix, costs: st.Floats, is_goal: st.Flags
) -> tuple[Column, Column]:
    """Return one row of each kind, and each row's kind, by a 64-bit hash."""
    salt = np.random.default_rng(0).integers(2**63, size=(2, needs.shape[1])) | 1
    keys = needs @ salt[0] + deltas @ salt[1] + (costs + 0.0).view(np.int64) + is_goal
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return first, kinds


def _caps(
    needs: Matrix, deltas: Matrix, start: Column, sizes: Column, is_group: st.Flags, headroom: int
) -> tuple[Column, st.Flags]:
    is_free = ((deltas > 0) & ~(deltas < 0).any(axis=1, keepdims=True)).any(axis=0)
    largest = needs.max(axis=0, initial=1)
    # What costs nothing but time would grow for ever, so it is cut off as soon as it is enough.
    numbers = np.where(is_free, largest * min(headroom, 3), largest * headroom)
    numbers = np.where(is_free, numbers, np.maximum(numbers, start + 1)).clip(1, _LARGEST_COUNT)
    facts = np.where(start < _PLENTY_OF_FACTS, np.maximum(start + 1, headroom), _PLENTY_OF_FACTS)
    caps = np.where(is_group, np.minimum(sizes, facts), numbers)
    return caps, ~is_group | (sizes > caps)


def _worth_keeping(
    needs: Matrix, deltas: Matrix, is_goal: st.Flags, is_group: st.Flags, kept: st.Flags
) -> st.Flags:
    """Drop the counters that never bind, and those that the goal does not depend on."""
    kept = kept & (deltas != 0).any(axis=0)
    while True:
        asks_nothing = ~(needs[:, kept] > 0).any(axis=1)
        is_goal_part = (needs[is_goal] > 0).any(axis=0)
        for_the_asking = kept & is_group & ~is_goal_part & (deltas[asks_nothing] > 0).any(axis=0)
        if not for_the_asking.any():
            break
        kept &= ~for_the_asking
    relevant = np.zeros(len(kept), np.bool_)
    while True:
        useful = is_goal | (deltas[:, relevant] > 0).any(axis=1)
        grown = kept & (needs[useful] > 0).any(axis=0)
        if (grown == relevant).all():
            return relevant
        relevant = grown
