"""Leaves out operators that can never apply, such as breaking what never lies on the grid."""

from functools import cache

from planmend.planning.formulas import Atom, Compare, Fluent, Formula, SetAtom, Update, is_variable
from planmend.planning.matching import holds
from planmend.planning.strips.draft import Draft, can_coincide


def drop_impossible_operators(draft: Draft) -> None:
    """Ignore deletes and amounts, so that nothing which a plan could use is lost."""
    added: set[Atom] = set()
    updated: set[Fluent] = set()

    @cache
    def starts_true(atom: Atom) -> bool:
        positions = tuple(i for i, term in enumerate(atom.args) if not is_variable(term))
        key = tuple(atom.args[i] for i in positions)
        return bool(draft.relations[atom.predicate].lookup(positions, key))

    def can_hold(literal: Formula) -> bool:
        match literal:
            case Atom(predicate) if predicate != "=":
                return starts_true(literal) or any(can_coincide(literal, atom) for atom in added)
            case Compare(Fluent() as fluent, ">=", int() | float()):
                is_lifted = any(map(is_variable, fluent.args))
                return is_lifted or fluent in updated or holds(literal, draft.task.init)
        return True

    waiting = dict(draft.operators)
    while ready := [name for name, own in waiting.items() if all(map(can_hold, own.conditions))]:
        for effect in [effect for name in ready for effect in waiting.pop(name).effects]:
            if isinstance(effect, SetAtom) and effect.true:
                added.add(effect.atom)
            elif isinstance(effect, Update):
                updated.add(effect.fluent)
    draft.operators = {name: own for name, own in draft.operators.items() if name not in waiting}
