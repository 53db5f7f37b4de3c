"""Ground numeric expressions, as postfix code with whatever is constant worked out."""

from collections.abc import Collection, Mapping
from math import isnan

import numpy as np

from planmend.planning.formulas import Arithmetic, Binding, Compare, Expression, Fluent
from planmend.planning.ground import stepping
from planmend.planning.matching import evaluate, ground, holds
from planmend.planning.state import Fact, State
from planmend.planning.task import TOTAL_TIME

Code = tuple[tuple[int, float], ...]
Comparison = tuple[int, int, int]
"""The left expression, the comparator and the right one."""

_OPCODES = {"+": stepping.ADD, "-": stepping.SUBTRACT, "*": stepping.MULTIPLY, "/": stepping.DIVIDE}


class Numbers:
    """Numbers each distinct fluent, expression and comparison."""

    def __init__(self, init: State, changing: Collection[str]) -> None:
        self.fluents: dict[Fact, int] = {}
        self.expressions: dict[Code, int] = {}
        self.comparisons: dict[Comparison, int] = {}
        self._init = init
        self._changing = changing

    def fluent(self, fluent: Fluent, binding: Binding) -> int:
        return self.fluents.setdefault(ground(fluent, binding), len(self.fluents))

    def expression(self, expression: Expression, binding: Binding) -> int:
        return self.expressions.setdefault(self._code(expression, binding), len(self.expressions))

    def comparison(self, test: Compare, binding: Binding) -> int | bool:
        """Return the comparison's number, or its truth if that never changes."""
        if self._is_constant(test.left) and self._is_constant(test.right):
            return holds(test, self._init, binding)
        left, right = self.expression(test.left, binding), self.expression(test.right, binding)
        key = (left, stepping.COMPARATORS.index(test.comparator), right)
        return self.comparisons.setdefault(key, len(self.comparisons))

    def linear(self, expression: Expression) -> dict[Fact, float] | None:
        """Return each changing fluent's weight, or None if the expression is not linear."""
        if self._is_constant(expression):
            return {}
        if not isinstance(expression, Arithmetic):
            return {ground(expression, {}): 1.0} if isinstance(expression, Fluent) else None
        *rest, last = expression.operands
        if expression.operator in "+-":
            terms = [*((part, 1.0) for part in rest), (last, 1 - 2 * (expression.operator == "-"))]
        elif self._is_constant(last) and (value := evaluate(last, self._init, {})):
            terms = [(rest[0], value if expression.operator == "*" else 1 / value)]
        elif expression.operator == "*" and self._is_constant(rest[0]):
            terms = [(last, evaluate(rest[0], self._init, {}))]
        else:
            return None
        weights: dict[Fact, float] = {}
        for part, factor in terms:
            inner = self.linear(part)
            if inner is None or isnan(factor):
                return None
            for key, weight in inner.items():
                weights[key] = weights.get(key, 0) + factor * weight
        return weights

    def _is_constant(self, expression: Expression) -> bool:
        if isinstance(expression, Fluent):
            return expression.function not in self._changing and expression != TOTAL_TIME
        return not isinstance(expression, Arithmetic) or all(
            map(self._is_constant, expression.operands)
        )

    def _code(self, expression: Expression, binding: Binding) -> Code:
        if self._is_constant(expression):
            return ((stepping.PUSH_NUMBER, evaluate(expression, self._init, binding)),)
        if isinstance(expression, Fluent):
            return ((stepping.PUSH_FLUENT, self.fluent(expression, binding)),)
        assert isinstance(expression, Arithmetic)
        operands = (0.0, *expression.operands)[-2:]
        pushed = (step for operand in operands for step in self._code(operand, binding))
        return (*pushed, (_OPCODES[expression.operator], 0))


def code_arrays(
    expressions: Mapping[Code, int], places: stepping.Ints
) -> tuple[stepping.Ints, stepping.Ints, stepping.Floats]:
    """Return where each expression starts, and its opcodes and operands, fluents renumbered."""
    starts = np.cumsum([0, *map(len, expressions)], dtype=np.int32)
    steps = [step for code in expressions for step in code]
    opcodes = np.array([opcode for opcode, _ in steps], np.int32)
    operands = np.array([operand for _, operand in steps], np.float64)
    reads = opcodes == stepping.PUSH_FLUENT
    operands[reads] = places[operands[reads].astype(np.intp)]
    return starts, opcodes, operands
