"""Replaces `(not (p ...))` by a predicate `not-p` that the operators keep up to date.

Planners that take negation often multiply it out over the atom's alternatives, which for the
eight neighbours of a cell makes thousands of operators of each one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from planmend.planning.formulas import Atom, Formula, Not, SetAtom, is_variable, substitute
from planmend.planning.state import Row
from planmend.planning.strips.draft import Draft, can_coincide
from planmend.planning.task import Operator


def make_conditions_positive(draft: Draft) -> None:
    denied: dict[str, dict[Atom, None]] = {}
    for name, operator in draft.operators.items():
        for part in operator.conditions:
            atom = part.part if isinstance(part, Not) else part
            if isinstance(atom, Atom) and atom.predicate == "=":
                raise draft.refusal(f"{name} compares objects that are not constants")
            if isinstance(atom, Atom) and atom is not part:
                pattern = tuple("?" if is_variable(term) else term for term in atom.args)
                denied.setdefault(atom.predicate, {})[replace(atom, args=pattern)] = None
    opposites = {
        predicate: draft.declare(
            f"not-{predicate}",
            [parameter.type for parameter in draft.predicates[predicate]],
            [row for pattern in patterns for row in _false_instances(draft, pattern)],
            changes=True,
        )
        for predicate, patterns in denied.items()
    }

    def variants(name: str, operator: Operator) -> Iterator[tuple[str, Operator]]:
        watched = [
            effect
            for effect in operator.effects
            if isinstance(effect, SetAtom)
            if any(can_coincide(effect.atom, p) for p in denied.get(effect.atom.predicate, ()))
        ]
        if _can_add_what_it_deletes(draft, operator, watched):
            raise draft.refusal(f"{name} may add and delete an atom that another operator negates")
        upkeep = [SetAtom(_opposite(e.atom, opposites), not e.true) for e in watched]
        conditions = tuple(_positive(part, opposites) for part in operator.conditions)
        yield name, Operator(operator.parameters, conditions, (*upkeep, *operator.effects))

    draft.rewrite(variants)


def _false_instances(draft: Draft, pattern: Atom) -> Iterator[Row]:
    columns = zip(pattern.args, draft.predicates[pattern.predicate], strict=True)
    ranges = [draft.objects(p.type) if is_variable(term) else [term] for term, p in columns]
    return (row for row in product(*ranges) if row not in draft.relations[pattern.predicate])


def _opposite(atom: Atom, opposites: Mapping[str, str]) -> Atom:
    return Atom(opposites[atom.predicate], atom.args)


def _positive(literal: Formula, opposites: Mapping[str, str]) -> Formula:
    if isinstance(literal, Not) and isinstance(literal.part, Atom):
        return _opposite(literal.part, opposites)
    return literal


def _can_add_what_it_deletes(draft: Draft, operator: Operator, effects: Sequence[SetAtom]) -> bool:
    """Adds win, so the atom and its opposite would then both hold."""
    for add, delete in product(effects, repeat=2):
        if add.true and not delete.true and can_coincide(add.atom, delete.atom):
            pairs = zip(add.atom.args, delete.atom.args, strict=True)
            merged = dict((a, b) if is_variable(a) else (b, a) for a, b in pairs)
            conditions = [substitute(part, merged) for part in operator.conditions]
            if draft.statics_allow(operator.parameters, conditions):
                return True
    return False
