"""Compiled functions that list a packed state's applicable rules and apply one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planmend.jit import compiled, inlined

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]

NEEDS, REFUSES, DELETES, ADDS = range(4)
PUSH_NUMBER, PUSH_FLUENT, ADD, SUBTRACT, MULTIPLY, DIVIDE = range(6)
COMPARATORS = ("<", "<=", "=", ">=", ">")
UNTRACKED = -1
"""An update's fluent, where only the metric reads it."""


class Tables(NamedTuple):
    """Rules are numbered: actions, goals, axioms, conditional effects."""

    starts: Ints
    """`facts[starts[4 * rule + role] : starts[4 * rule + role + 1]]` have that role in the rule."""
    facts: Ints
    update_starts: Ints
    updates: Ints
    """Rows of a fluent, an expression, and whether it is assigned rather than added."""
    weights: Floats
    """What a unit of each update costs, beyond the rule's own cost."""
    costs: Floats
    effect_starts: Ints
    """Each action's conditional effects are the rules from here to the next action's."""
    code_starts: Ints
    opcodes: Ints
    operands: Floats
    stack: Floats
    comparisons: Ints
    """Rows of a fact, an expression, a comparator and an expression."""
    strata: Ints
    """Rows of the first axiom, the end, and whether they feed each other."""
    basic: Bits
    """The facts that are neither comparisons nor derived."""
    triggers: Bits
    trigger_starts: Ints
    triggered: Ints
    """Each action and goal is filed under a fact that it needs; those that need none come last."""


@inlined
def is_set(bits: Bits, fact: int) -> bool:
    index = np.uint32(fact)
    return bool(bits[index >> np.uint32(6)] >> np.uint64(index & np.uint32(63)) & np.uint64(1))


@inlined
def _set(bits: Bits, fact: int, true: bool) -> None:
    index = np.uint32(fact)
    word, mask = index >> np.uint32(6), np.uint64(1) << np.uint64(index & np.uint32(63))
    bits[word] = bits[word] | mask if true else bits[word] & ~mask


@inlined
def count_ones(word: np.uint64) -> int:
    word = word - (word >> np.uint64(1) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + (word >> np.uint64(2) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56)))


@inlined
def _holds(starts: Ints, facts: Ints, rule: int, bits: Bits) -> bool:
    first = np.uint32(4 * rule)
    refused = starts[first + REFUSES]
    for index in range(starts[first], starts[first + DELETES]):
        if is_set(bits, facts[np.uint32(index)]) != (index < refused):
            return False
    return True


@inlined
def _value(t: Tables, expression: int, values: Floats) -> float:
    top, depth = 0.0, 0
    for index in range(t.code_starts[expression], t.code_starts[expression + 1]):
        opcode, operand = t.opcodes[index], t.operands[index]
        if opcode <= PUSH_FLUENT:
            t.stack[depth] = top
            depth += 1
            top = values[int(operand)] if opcode == PUSH_FLUENT else operand
            continue
        depth -= 1
        left = t.stack[depth]
        if opcode == DIVIDE:
            top = left / top if top else np.nan
        else:
            top = left * top if opcode == MULTIPLY else left + top if opcode == ADD else left - top
    return top


@compiled
def derive(t: Tables, bits: Bits, values: Floats) -> None:
    for row in t.comparisons:
        left, right = _value(t, row[1], values), _value(t, row[3], values)
        # The bits of each mask are the comparators that each relation meets.
        meets = 0b00011 if left < right else 0b01110 if left == right else 0b11000 * (left > right)
        _set(bits, row[0], meets >> row[2] & 1 == 1)
    for stratum in t.strata:
        is_growing = True
        while is_growing:
            is_growing = False
            for rule in range(stratum[0], stratum[1]):
                head = t.facts[t.starts[4 * rule + ADDS]]
                if not is_set(bits, head) and _holds(t.starts, t.facts, rule, bits):
                    _set(bits, head, True)
                    is_growing = stratum[2] == 1


@compiled
def applicable(t: Tables, bits: Bits, found: Ints) -> int:
    """Put the actions and goals that hold in a derived state into `found`, and count them."""
    count = 0
    for word in range(len(bits) + 1):
        left = bits[word] & t.triggers[word] if word < len(bits) else np.uint64(1)
        while left:
            fact = 64 * word + count_ones(~left & (left - np.uint64(1)))
            left &= left - np.uint64(1)
            for index in range(t.trigger_starts[fact], t.trigger_starts[fact + 1]):
                rule = t.triggered[np.uint32(index)]
                if _holds(t.starts, t.facts, rule, bits):
                    found[count] = rule
                    count += 1
    return count


@compiled
def apply(
    t: Tables, action: int, bits: Bits, values: Floats, next_bits: Bits, next_values: Floats
) -> float:
    """Write the successor of a derived state, not yet derived, and return the step's cost.

    That is NaN if an update is undefined or overflows. A fluent takes the largest value that is
    assigned to it, and then its increases.
    """
    for word in range(len(bits)):
        next_bits[word] = bits[word] & t.basic[word]
    for fluent in range(len(values)):
        next_values[fluent] = values[fluent]
    cost, has_assigned = 0.0, False
    first, end = t.effect_starts[action], t.effect_starts[action + 1]
    # All deletions and assignments come before all additions and increases.
    for role in range(DELETES, ADDS + 1):
        for position in range(first - 1, end):
            rule = action if position < first else position
            if rule != action and not _holds(t.starts, t.facts, rule, bits):
                continue
            for index in range(t.starts[4 * rule + role], t.starts[4 * rule + role + 1]):
                _set(next_bits, t.facts[np.uint32(index)], role == ADDS)
            if role == DELETES:
                cost += t.costs[rule]
            for index in range(t.update_starts[rule], t.update_starts[rule + 1]):
                if (t.updates[index, 2] == 1) != (role == DELETES):
                    continue
                fluent = t.updates[index, 0]
                result = change = _value(t, t.updates[index, 1], values)
                if role == ADDS and fluent != UNTRACKED:
                    result += next_values[fluent]
                    next_values[fluent] = result + 0.0
                if not np.isfinite(result):
                    return np.nan
                if role == DELETES:
                    if not has_assigned:
                        # Until this pass ends, NaN marks what has not been assigned.
                        has_assigned = True
                        for other in range(len(values)):
                            next_values[other] = np.nan
                    before = next_values[fluent]
                    if result <= before:
                        continue
                    change -= values[fluent] if np.isnan(before) else before
                    next_values[fluent] = result + 0.0
                if t.weights[index]:
                    cost += t.weights[index] * change
        if has_assigned and role == DELETES:
            for fluent in range(len(values)):
                if np.isnan(next_values[fluent]):
                    next_values[fluent] = values[fluent]
    return cost
