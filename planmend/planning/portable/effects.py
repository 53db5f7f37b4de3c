"""Effects without nesting, and without an atom that one step both adds and deletes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from planmend.planning.formulas import (
    FALSE,
    TRUE,
    Effect,
    ForEach,
    Formula,
    Not,
    Parameter,
    SetAtom,
    Update,
    all_of,
    conjuncts,
    equals,
    exists,
    substitute,
    walk,
)
from planmend.planning.naming import unused
from planmend.planning.task import Operator, Task


class Flat(NamedTuple):
    """One effect, with every `forall` and `when` that it stands under."""

    parameters: tuple[Parameter, ...]
    conditions: tuple[Formula, ...]
    effect: SetAtom | Update


def flattened(effects: Iterable[Effect]) -> Iterator[Flat]:
    """The effects must be deterministic."""
    for effect in effects:
        if isinstance(effect, ForEach):
            for parameters, conditions, inner in flattened(effect.effects):
                yield Flat(effect.parameters + parameters, effect.conditions + conditions, inner)
        else:
            assert isinstance(effect, SetAtom | Update)
            yield Flat((), (), effect)


def with_exclusive_effects(task: Task) -> Task:
    """Delete an atom only where the same step does not add it.

    PDDL lets the add win, but ENHSP lets the delete win, and then calls solvable tasks unsolvable.
    """
    operators = {name: _exclusive(operator) for name, operator in task.domain.operators.items()}
    return replace(task, domain=replace(task.domain, operators=operators))


def _exclusive(operator: Operator) -> Operator:
    flats = list(flattened(operator.effects))
    quantified = [p for n in walk(operator.effects) for p in getattr(n, "parameters", ())]
    taken = {parameter.name for parameter in (*operator.parameters, *quantified)}
    effects: list[Effect] = []
    for flat in flats:
        clashes = (_adds_back(other, flat, taken) for other in flats)
        guards = (FALSE if clash == TRUE else Not(clash) for clash in clashes if clash != FALSE)
        condition = all_of((*flat.conditions, *guards))
        if condition == TRUE and not flat.parameters:
            effects.append(flat.effect)
        elif condition != FALSE:
            effects.append(ForEach(flat.parameters, conjuncts(condition), (flat.effect,)))
    return replace(operator, effects=tuple(effects))


def _adds_back(add: Flat, delete: Flat, taken: set[str]) -> Formula:
    """Return the condition under which one effect adds the atom that another deletes."""
    match add.effect, delete.effect:
        case SetAtom(added, True), SetAtom(deleted, False) if added.predicate == deleted.predicate:
            fresh: dict[str, str] = {}
            for parameter in add.parameters:
                fresh[parameter.name] = unused(parameter.name, (*taken, *fresh.values()))
            pairs = zip(substitute(added, fresh).args, deleted.args, strict=True)
            same = [equals(one, other) for one, other in pairs if one != other]
            conditions = [substitute(condition, fresh) for condition in add.conditions]
            parameters = [Parameter(fresh[p.name], p.type) for p in add.parameters]
            return exists(parameters, (*conditions, *same))
    return FALSE
