"""Runs transitions that were compiled to instructions: (operation, result, left, right)."""

import numpy as np

from planmend.jit import compiled, wide
from planmend.mechanics import slots as s

SKIP_UNLESS, STORE, STORE_POSITIVE, STORE_NON_NEGATIVE, COPY, COPY_IF = range(6)
ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, RAISE, LESS, AT_MOST, EQUAL, UNEQUAL = range(6, 16)
AND, OR, MIN, MAX, ABS, FLOOR, SIGN, SQRT, SIN, COS, EXP, LOG, ATAN2, RANDOM = range(16, 30)
CEIL, ROUND, TAN, TANH = range(30, 34)


@compiled
def draw(world: s.Floats) -> float:
    """Return a uniform number. It hashes a counter, which a float can hold exactly."""
    if world[s.CHANCE] < 0:
        return 0.5
    world[s.CHANCE] += 1
    bits = np.uint64(world[s.CHANCE])
    for _ in range(3):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return float(bits >> np.uint64(11)) / 2.0**53


@compiled
def interpret(world: s.Floats, code: s.Indexes, line: int, end: int) -> None:
    """An impossible value is not stored: it ends the episode as BROKEN."""
    while line < end:
        row = np.uint64(line)
        operation, result = code[row, 0], code[row, 1]
        left, right = world[code[row, 2]], world[code[row, 3]]
        line += 1
        if operation == SKIP_UNLESS:
            line = line if left != 0 else wide(result)
            continue
        if operation <= STORE_NON_NEGATIVE:
            is_low = left <= 0 if operation == STORE_POSITIVE else left < 0 and operation != STORE
            if is_low or not abs(left) < np.inf:
                world[s.ENDING], world[s.CULPRIT] = s.BROKEN, line - 1
                return
            value = left
        elif operation == COPY:
            value = left
        elif operation == COPY_IF:
            value = left if right != 0 else world[result]
        elif operation == ADD:
            value = left + right
        elif operation == SUBTRACT:
            value = left - right
        elif operation == MULTIPLY:
            value = left * right
        elif operation == DIVIDE:
            value = np.divide(left, right)
        elif operation == MODULO:
            value = left - right * np.floor(np.divide(left, right))
        elif operation == RAISE:
            value = left * left if right == 2 else np.power(left, right)
        elif operation == LESS:
            value = 1.0 * (left < right)
        elif operation == AT_MOST:
            value = 1.0 * (left <= right)
        elif operation == EQUAL:
            value = 1.0 * (left == right)
        elif operation == UNEQUAL:
            value = 1.0 * (left != right)
        elif operation == AND:
            value = 1.0 * (left != 0 and right != 0)
        elif operation == OR:
            value = 1.0 * (left != 0 or right != 0)
        elif operation == MIN:
            value = np.minimum(left, right)
        elif operation == MAX:
            value = np.maximum(left, right)
        elif operation == ABS:
            value = abs(left)
        elif operation == FLOOR:
            value = np.floor(left)
        elif operation == SIGN:
            value = np.sign(left)
        elif operation == SQRT:
            value = np.sqrt(left)
        elif operation == SIN:
            value = np.sin(left)
        elif operation == COS:
            value = np.cos(left)
        elif operation == EXP:
            value = np.exp(left)
        elif operation == LOG:
            value = np.log(left)
        elif operation == ATAN2:
            value = np.arctan2(left, right)
        elif operation == RANDOM:
            value = draw(world)
        else:
            value = _rarer(operation, left)
        world[result] = value


@compiled
def _rarer(operation: int, value: float) -> float:
    if operation == CEIL:
        return float(np.ceil(value))
    if operation == ROUND:
        return float(np.rint(value))
    return float(np.tan(value) if operation == TAN else np.tanh(value))
