"""Steps a batch of worlds by interpreting rule tables. It knows no item, action or novelty.

The tables' layout is defined here, because numba freezes constants into its cache and checks only
this file for changes.
"""

import numpy as np
from numpy.typing import NDArray

from planmend.envs.grid.chance import Streams, uniform
from planmend.envs.grid.jit import compiled, inlined

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Grids = NDArray[np.int16]

# agents[world, agent]; the inventory and then the hidden variables start at COUNTERS.
SUCCEEDED, ENDING, TRUNCATED, MESSAGE, ROW, COL, FACING, SELECTED, STEPS, ACTION, COUNTERS = range(11)
# scores[world, agent]
REWARD, COST, UNPAID = range(3)
ONGOING, GOAL, DEATH = range(3)

# rules[rule]: where its clauses lie, and its flags. Row 0 is the goal.
CONDITIONS, REWARD_CONDITIONS, EFFECTS, END, SUCCEEDS, FATAL, PAYS, TEXT, SUBJECT, RECIPE = range(10)
GOAL_RULE = 0
# numbers[rule]
RULE_REWARD, RULE_COST, RULE_CHANCE = range(3)
# clauses[clause]: FIRST and LAST bound its cells in `offsets`; ITEMS is a row of `members`.
KIND, NEGATED, FIRST, LAST, ITEMS, OPERAND, AMOUNT = range(7)
CELL_IS, AT_LEAST, SELECTED_IS, FACING_IS, GAIN, ASSIGN, SET, COLLECT, MOVE, TURN, SELECT = range(11)
# An operand is a counter's number, one of these, or IN_CELL minus a row of `offsets`.
NOTHING, IN_HAND, SHORTFALL, IN_CELL = -1, -2, -3, -4
# offsets[facing, cell]: the cell, and the one that it is a neighbour of, which must exist too.
D_ROW, D_COL, ANCHOR_ROW, ANCHOR_COL = range(4)
# header; each action's first rule follows from FIRST_RULES on.
AFTER_START, AFTER_END, MAX_STEPS, IS_SPARSE, FIRST_RULES = range(5)

EMPTY = 0
SKIP = -1
"""The action that leaves an agent alone."""
LARGEST_COUNT = 2**31 - 1


@inlined
def _item_at(grids: Grids, agents: Ints, w: int, a: int, offsets: Ints, cell: int) -> int:
    """Return what a cell holds; NOTHING outside the grid and where another agent stands."""
    facing = agents[w, a, FACING]
    row = agents[w, a, ROW] + offsets[facing, cell, D_ROW]
    col = agents[w, a, COL] + offsets[facing, cell, D_COL]
    anchor_row = agents[w, a, ROW] + offsets[facing, cell, ANCHOR_ROW]
    anchor_col = agents[w, a, COL] + offsets[facing, cell, ANCHOR_COL]
    if min(row, col, anchor_row, anchor_col) < 0:
        return NOTHING
    if max(row, anchor_row) >= grids.shape[1] or max(col, anchor_col) >= grids.shape[2]:
        return NOTHING
    if agents.shape[1] > 1:
        for other in range(agents.shape[1]):
            if other != a and agents[w, other, ROW] == row and agents[w, other, COL] == col:
                return NOTHING
    return int(grids[w, row, col])


@inlined
def _resolve(grids: Grids, agents: Ints, w: int, a: int, offsets: Ints, operand: int) -> int:
    if operand >= NOTHING:
        return int(operand)
    if operand == IN_HAND:
        return int(agents[w, a, SELECTED])
    return _item_at(grids, agents, w, a, offsets, IN_CELL - operand)


@inlined
def _hold(
    grids: Grids, agents: Ints, w: int, a: int,
    clauses: Ints, offsets: Ints, members: Flags, start: int, end: int,
) -> bool:  # fmt: skip
    for c in range(start, end):
        kind = clauses[c, KIND]
        found = False
        if kind == CELL_IS:
            for cell in range(clauses[c, FIRST], clauses[c, LAST]):
                item = _item_at(grids, agents, w, a, offsets, cell)
                if item >= 0 and members[clauses[c, ITEMS], item]:
                    found = True
                    break
        elif kind == AT_LEAST:
            counter = _resolve(grids, agents, w, a, offsets, clauses[c, OPERAND])
            found = counter >= 0 and agents[w, a, COUNTERS + counter] >= clauses[c, AMOUNT]
        elif kind == SELECTED_IS:
            item = agents[w, a, SELECTED]
            found = item >= 0 and members[clauses[c, ITEMS], item]
        else:
            found = agents[w, a, FACING] == clauses[c, AMOUNT]
        if found == (clauses[c, NEGATED] == 1):
            return False
    return True


@inlined
def _add(agents: Ints, w: int, a: int, counter: int, amount: int) -> None:
    total = agents[w, a, COUNTERS + counter] + amount
    agents[w, a, COUNTERS + counter] = max(-LARGEST_COUNT, min(total, LARGEST_COUNT))


@inlined
def _apply(
    grids: Grids, agents: Ints, w: int, a: int,
    clauses: Ints, offsets: Ints, members: Flags, operands: Ints, start: int, end: int,
) -> None:  # fmt: skip
    # Operands are read first and the pose is written last, so that effects happen at once.
    for c in range(start, end):
        operands[c] = _resolve(grids, agents, w, a, offsets, clauses[c, OPERAND])
    row, col, facing = agents[w, a, ROW], agents[w, a, COL], agents[w, a, FACING]
    new_row, new_col, new_facing = row, col, facing
    for c in range(start, end):
        kind, cell = clauses[c, KIND], clauses[c, FIRST]
        if kind == MOVE:
            new_row = row + offsets[facing, cell, D_ROW]
            new_col = col + offsets[facing, cell, D_COL]
        elif kind == TURN:
            new_facing = (clauses[c, AMOUNT] >> (2 * facing)) & 3
        elif kind == GAIN:
            _add(agents, w, a, operands[c], clauses[c, AMOUNT])
        elif kind == SET:
            target = row + offsets[facing, cell, D_ROW], col + offsets[facing, cell, D_COL]
            grids[w, target[0], target[1]] = operands[c]
        elif kind == SELECT:
            agents[w, a, SELECTED] = operands[c]
        elif kind == ASSIGN:
            agents[w, a, COUNTERS + operands[c]] = clauses[c, AMOUNT]
        else:
            for near in range(cell, clauses[c, LAST]):
                item = _item_at(grids, agents, w, a, offsets, near)
                if item >= 0 and members[clauses[c, ITEMS], item]:
                    target = row + offsets[facing, near, D_ROW], col + offsets[facing, near, D_COL]
                    grids[w, target[0], target[1]] = EMPTY
                    _add(agents, w, a, item, 1)
    agents[w, a, ROW], agents[w, a, COL], agents[w, a, FACING] = new_row, new_col, new_facing


@inlined
def _message(
    grids: Grids, agents: Ints, w: int, a: int, rules: Ints, clauses: Ints, offsets: Ints, rule: int
) -> int:
    """Return the number of the rule's message, in the form that fits the present state."""
    if rules[rule, SUBJECT] != SHORTFALL:
        subject = _resolve(grids, agents, w, a, offsets, rules[rule, SUBJECT])
        return int(rules[rule, TEXT]) + 1 + subject
    recipe = rules[rule, RECIPE]
    lacking = 0
    for c in range(rules[recipe, CONDITIONS], rules[recipe, END]):
        is_short = agents[w, a, COUNTERS + clauses[c, OPERAND]] < clauses[c, AMOUNT]
        lacking |= is_short << (c - rules[recipe, CONDITIONS])
    return int(rules[rule, TEXT]) + lacking


@compiled
def step(
    actions: NDArray[np.int64], grids: Grids, agents: Ints, scores: Floats, streams: Streams,
    header: Ints, rules: Ints, numbers: Floats, clauses: Ints, offsets: Ints, members: Flags,
    operands: Ints, step_reward: float,
) -> None:  # fmt: skip
    """Take one action for each agent of each world; a world's agents act in turn."""
    after_start, after_end = header[AFTER_START], header[AFTER_END]
    for w in range(agents.shape[0]):
        for a in range(agents.shape[1]):
            if actions[w, a] == SKIP:
                continue
            reward, ending, acted = step_reward, ONGOING, False
            # The action's rules until one matches, and then every after-step rule.
            rule = header[FIRST_RULES + actions[w, a]]
            while not acted or rule < after_end:
                tests, paid, effects = (
                    rules[rule, CONDITIONS],
                    rules[rule, REWARD_CONDITIONS],
                    rules[rule, EFFECTS],
                )
                chance = numbers[rule, RULE_CHANCE]
                if not _hold(grids, agents, w, a, clauses, offsets, members, tests, paid) or (
                    chance < 1 and uniform(streams, w) >= chance
                ):
                    rule += 1
                    continue
                if rules[rule, PAYS] and _hold(
                    grids, agents, w, a, clauses, offsets, members, paid, effects
                ):
                    reward = numbers[rule, RULE_REWARD]
                if rules[rule, TEXT] or not acted:
                    message = _message(grids, agents, w, a, rules, clauses, offsets, rule)
                    agents[w, a, MESSAGE] = message
                end = rules[rule, END]
                if end > effects:
                    _apply(grids, agents, w, a, clauses, offsets, members, operands, effects, end)
                if rules[rule, FATAL]:
                    ending = DEATH
                if acted:
                    rule += 1
                else:
                    agents[w, a, SUCCEEDED] = rules[rule, SUCCEEDS]
                    scores[w, a, COST] = numbers[rule, RULE_COST]
                    acted, rule = True, after_start
            tests, end = rules[GOAL_RULE, CONDITIONS], rules[GOAL_RULE, END]
            if ending == ONGOING and _hold(grids, agents, w, a, clauses, offsets, members, tests, end):
                reward, ending = numbers[GOAL_RULE, RULE_REWARD], GOAL
            agents[w, a, STEPS] += 1
            truncated = agents[w, a, STEPS] >= header[MAX_STEPS]
            if header[IS_SPARSE]:
                owed = scores[w, a, UNPAID] + reward
                reward = owed if truncated or ending != ONGOING else 0.0
                scores[w, a, UNPAID] = owed - reward
            scores[w, a, REWARD] = reward
            agents[w, a, ACTION] = actions[w, a]
            agents[w, a, ENDING] = ending
            agents[w, a, TRUNCATED] = truncated
