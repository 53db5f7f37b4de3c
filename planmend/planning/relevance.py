"""Leaves out the operators that cannot bring the goal any nearer."""

from collections.abc import Iterator
from dataclasses import replace

from planmend.planning.formulas import (
    And,
    Atom,
    Compare,
    Effect,
    Fluent,
    Formula,
    Not,
    Or,
    SetAtom,
    Update,
)
from planmend.planning.task import Task

Wish = tuple[Atom | Fluent, bool]
"""That an atom be true or a fluent larger; or else the opposite."""


def without_useless_operators(task: Task) -> Task:
    """For ground tasks whose numeric conditions are thresholds. The least cost stays the same."""
    operators = task.domain.operators
    wishes = set(_wishes(task.goal))
    useless = dict(operators)
    while useful := [
        name
        for name, operator in useless.items()
        if any(wish in wishes for effect in operator.effects for wish in _grants(effect))
    ]:
        for name in useful:
            wishes.update(_wishes(And(useless.pop(name).conditions)))
    kept = {name: operator for name, operator in operators.items() if name not in useless}
    return replace(task, domain=replace(task.domain, operators=kept))


def _wishes(formula: Formula) -> list[Wish]:
    match formula:
        case Atom():
            return [(formula, True)]
        case Not(part):
            return [(subject, not more) for subject, more in _wishes(part)]
        case And(parts) | Or(parts):
            return [wish for part in parts for wish in _wishes(part)]
        case Compare(Fluent() as fluent, comparator, int() | float()) if comparator != "=":
            return [(fluent, comparator in (">", ">="))]
    raise ValueError(f"neither a ground literal nor a threshold: {formula}")


def _grants(effect: Effect) -> Iterator[Wish]:
    match effect:
        case SetAtom(atom, true):
            yield atom, true
        case Update(fluent, int(amount) | float(amount), False):
            yield fluent, amount > 0
        case Update(fluent):
            yield from ((fluent, True), (fluent, False))
        case _:
            raise ValueError(f"not a plain effect: {effect}")
