"""Checks a state that a user hands to `reset`."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

from planmend.errors import InputError, unknown
from planmend.planning.formulas import Parameter
from planmend.planning.simulation import underived
from planmend.planning.state import Change, Fact, Objects, State
from planmend.planning.task import Task
from planmend.planning.writer import write_fact


def state_from(initial: Any, task: Task) -> State:
    """Return a snapshot, or a `State`, as a state of the task, which has the task's objects."""
    data = initial.to_json() if isinstance(initial, State) else initial
    try:
        atoms = frozenset(map(_fact, data["atoms"]))
        values = {_fact(entry[:-1]): float(entry[-1]) for entry in data.get("values", ())}
    except (TypeError, KeyError, IndexError, ValueError):
        raise InputError(
            "initial: expected a State, or what snapshot() returns: a dict with 'atoms' such as "
            "['at', 'van', 'home'] and 'values' such as ['fuel', 'van', 2]"
        ) from None
    vocabulary, objects = task.domain.vocabulary, task.init.objects
    for atom in sorted(atoms):
        _check(atom, "predicate", vocabulary.predicates, objects)
    for key, value in values.items():
        _check(key, "function", vocabulary.functions, objects)
        if not isfinite(value):
            raise InputError(f"initial: {write_fact(key)}: {value} is not a finite number")
    return underived(task.domain, State(objects, {}, values).after(Change(added=atoms)))


def _fact(entry: Any) -> Fact:
    if isinstance(entry, str) or not entry or not all(isinstance(word, str) for word in entry):
        raise TypeError
    return tuple(word.lower() for word in entry)


def _check(
    fact: Fact, kind: str, known: Mapping[str, tuple[Parameter, ...]], objects: Objects
) -> None:
    name, *args = fact
    if name not in known:
        cause = unknown(kind, name, known)
    elif len(args) != len(known[name]):
        cause = f"{name!r} takes {len(known[name])} arguments, not {len(args)}"
    elif strangers := [argument for argument in args if argument not in objects]:
        cause = unknown("object", strangers[0], objects)
    else:
        return
    raise InputError(f"initial: {write_fact(fact)}: {cause}")
