"""The all-outcomes determinisation: each way an operator can turn out becomes an operator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from planmend.errors import InputError
from planmend.files import limit
from planmend.planning.formulas import Chance, Effect, ForEach, constants, substitute, walk
from planmend.planning.state import Objects
from planmend.planning.task import Operator, Task

DEFAULT_MAX_OUTCOMES = 4096
# What the reader allows probabilities to be off by, as in three times 0.333333.
_ROUNDING = 1.5e-6

_Outcome = tuple[Effect, ...]


class _TooMany(Exception):
    pass


def has_chance(effects: Sequence[Effect]) -> bool:
    return any(isinstance(node, Chance) for node in walk(effects))


def determinise(task: Task) -> tuple[Task, Mapping[str, str]]:
    """Return a task in which the planner picks each outcome, and its operators' original names.

    Parameters stay as they are, so a step translates back by its name alone. A task without
    chance is returned as it is.
    """
    domain = task.domain
    if not any(has_chance(operator.effects) for operator in domain.operators.values()):
        return task, {name: name for name in domain.operators}
    operators: dict[str, Operator] = {}
    origins: dict[str, str] = {}
    for name, operator in domain.operators.items():
        found = outcomes(name, operator, task.init.objects)
        for number, effects in enumerate(found, 1):
            own = name if len(found) == 1 else f"{name}_outcome{number}"
            while own != name and (own in domain.operators or own in operators):
                own += "_"
            operators[own], origins[own] = replace(operator, effects=effects), name
    domain = replace(domain, operators=operators)
    # Unrolling a `forall` names objects of the problem, which only constants may be in a domain.
    named = {name: task.init.objects[name] for name in constants(domain.nodes)}
    vocabulary = replace(domain.vocabulary, constants={**domain.vocabulary.constants, **named})
    return replace(task, domain=replace(domain, vocabulary=vocabulary)), origins


def outcomes(name: str, operator: Operator, objects: Objects) -> list[_Outcome]:
    """Return the operator's effects for each way that chance can fall."""
    most = limit("PLANMEND_MAX_OUTCOMES", DEFAULT_MAX_OUTCOMES)
    try:
        return _joint(operator.effects, objects, most)
    except _TooMany:
        raise InputError(
            f"the action {name!r} has over {most} outcomes; PLANMEND_MAX_OUTCOMES raises the limit"
        ) from None


def _joint(effects: Sequence[Effect], objects: Objects, most: int) -> list[_Outcome]:
    joint: list[_Outcome] = [()]
    for effect in effects:
        own = _alternatives(effect, objects, most)
        if len(joint) * len(own) > most:
            raise _TooMany
        joint = list(dict.fromkeys(before + after for before in joint for after in own))
    return joint


def _alternatives(effect: Effect, objects: Objects, most: int) -> list[_Outcome]:
    match effect:
        case Chance(probabilities, branches):
            possible = [b for p, b in zip(probabilities, branches, strict=True) if p > 0]
            found = [outcome for branch in possible for outcome in _joint(branch, objects, most)]
            return [*found, ()] if sum(probabilities) < 1 - _ROUNDING else found
        case ForEach((), conditions, inner) if has_chance(inner):
            found = _joint(inner, objects, most)
            return [(ForEach((), conditions, outcome),) if outcome else () for outcome in found]
        case ForEach(parameters, conditions, inner) if has_chance(inner):
            # Chance falls anew for each binding.
            names = [parameter.name for parameter in parameters]
            body = ForEach((), conditions, inner)
            rows = product(*(objects.of_type(parameter.type) for parameter in parameters))
            unrolled = [substitute(body, dict(zip(names, row, strict=True))) for row in rows]
            return _joint(unrolled, objects, most)
    return [(effect,)]
