"""Avoids what ENHSP gets wrong. Each of these makes it claim a proof that it does not have."""

from dataclasses import replace
from functools import reduce
from typing import Any

from planmend.planning.formulas import (
    Arithmetic,
    Atom,
    Effect,
    Expression,
    Fluent,
    Parameter,
    Update,
    minus,
    plus,
    walk,
)
from planmend.planning.portable.effects import with_exclusive_effects
from planmend.planning.portable.rewriting import rewritten, unused
from planmend.planning.portable.type_tree import with_type_tree
from planmend.planning.state import Change
from planmend.planning.task import Operator, Task


def for_enhsp(task: Task) -> Task:
    task = with_exclusive_effects(with_type_tree(task))
    if any(map(_is_equality, walk([task.goal]))):
        task = _without_equality(task)
    return rewritten(rewritten(task, _with_increases_summed), _without_negation)


def _is_equality(node: Any) -> bool:
    return isinstance(node, Atom) and node.predicate == "="


def _without_equality(task: Task) -> Task:
    """ENHSP misjudges `=` between objects in a goal, so a static predicate takes its place."""
    vocabulary = task.domain.vocabulary
    same = unused("same", vocabulary.predicates)
    signature = Parameter("?x", "object"), Parameter("?y", "object")
    vocabulary = replace(vocabulary, predicates={**vocabulary.predicates, same: signature})
    init = task.init.after(Change(frozenset((same, name, name) for name in task.init.objects)))
    task = rewritten(task, lambda node: Atom(same, node.args) if _is_equality(node) else node)
    return replace(task, domain=replace(task.domain, vocabulary=vocabulary), init=init)


def _with_increases_summed(node: Any) -> Any:
    """Of several increases of the metric, ENHSP takes only one as the action's cost."""
    if not isinstance(node, Operator):
        return node
    others: list[Effect] = []
    amounts: dict[Fluent, list[Expression]] = {}
    for effect in node.effects:
        if isinstance(effect, Update) and not effect.assigns:
            amounts.setdefault(effect.fluent, []).append(effect.amount)
        else:
            others.append(effect)
    sums = (Update(fluent, reduce(plus, own)) for fluent, own in amounts.items())
    return replace(node, effects=(*others, *sums))


def _without_negation(node: Any) -> Any:
    """ENHSP fails on (- x), but takes (- 0 x) and `decrease`."""
    match node:
        case Arithmetic("-", (operand,)):
            return Arithmetic("-", (0, operand))
        case Update(fluent, Arithmetic("-", (0, operand)), False):
            return Update(fluent, minus(operand))
    return node
