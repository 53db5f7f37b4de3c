"""Atoms, numbers and actions, in the ways that people write them in JSON and in Python."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from planmend.errors import unknown
from planmend.planning.state import Fact, State

_NAME = re.compile(r"[^\s(),;?:][^\s(),;]*")
_SPELLINGS = re.compile(r"\(([^()]*)\)|([^\s()]+\s*\([^()]*)\)|([^()]*)")
_VALUE = re.compile(r"\s*\(\s*=\s*(\([^()]*\)|[^\s()]+)\s*([^\s()]+)\s*\)\s*")
_STATE_KEYS = ("objects", "atoms", "values")


class Misfit(Exception):
    """Recorded data is malformed or does not fit the domain. Whoever knows the place adds it."""


def shown(data: object) -> str:
    text = repr(data)
    return text if len(text) <= 60 else f"{text[:57]}..."


def fact_of(data: Any) -> Fact:
    """Read `("at", "a")`, `["at", "a"]`, `"(at a)"`, `"at a"` or `"at(a)"`, in lower case."""
    if isinstance(data, str):
        return _spelled(data)
    if isinstance(data, list | tuple) and data:
        # An `Action` holds its arguments as one tuple.
        is_nested = len(data) == 2 and isinstance(data[1], list | tuple)
        words = (data[0], *data[1]) if is_nested else tuple(data)
        if all(isinstance(word, str | Integral) for word in words):
            return _checked(words)
    raise Misfit(f'expected a name and arguments, such as "(at a b)", but found {shown(data)}')


@lru_cache(maxsize=2**16)
def _spelled(text: str) -> Fact:
    found = _SPELLINGS.fullmatch(text.strip())
    words = re.sub(r"[(,]", " ", found[found.lastindex or 0]).split() if found else []
    if not words:
        is_denial = re.match(r"\s*\(?\s*not\b", text, re.IGNORECASE)
        hint = "; a state lists only what is true" if is_denial else ""
        raise Misfit(f'expected an atom such as "(at a b)", but found {shown(text)}{hint}')
    return _checked(tuple(words))


@lru_cache(maxsize=2**16)
def _checked(words: tuple[str | int, ...]) -> Fact:
    for word in words:
        if not _NAME.fullmatch(str(word)):
            raise Misfit(f"{shown(word)} cannot be a name in PDDL")
    return tuple(str(word).lower() for word in words)


def number_of(data: Any, subject: str) -> float:
    try:
        if isinstance(data, Real) and not isinstance(data, bool) and math.isfinite(data):
            return float(data)
    except OverflowError:
        pass
    raise Misfit(f"{subject} must be a finite number, not {shown(data)}")


def listed(data: Any, subject: str) -> Iterable[Any]:
    if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
        raise Misfit(f"{subject} must be a list, not {shown(data)}")
    return data


def values_of(data: Any) -> dict[Fact, float]:
    """Read `{"(fuel a)": 3}`, `[["fuel", "a", 3]]` or `["(= (fuel a) 3)"]`."""
    if isinstance(data, Mapping):
        return {fact_of(key): number_of(v, f"the value of {key}") for key, v in data.items()}
    return dict(map(_valued, listed(data, "values")))


def _valued(item: Any) -> tuple[Fact, float]:
    if isinstance(item, str) and (found := _VALUE.fullmatch(item)):
        try:
            item = [*fact_of(found[1]), float(found[2])]
        except ValueError:
            item = [*fact_of(found[1]), found[2]]
    if not (isinstance(item, list | tuple) and len(item) > 1):
        raise Misfit(f'expected a value such as "(= (fuel a) 3)", but found {shown(item)}')
    fact = fact_of(item[0] if len(item) == 2 else item[:-1])
    return fact, number_of(item[-1], f"the value of ({' '.join(fact)})")


def state_of(data: Any, functions: Iterable[str]) -> tuple[Any, set[Fact], dict[Fact, float]]:
    """Return the objects, if they are given, the atoms and the values of a whole state.

    A state is a list of atoms and values, a mapping from each to its truth or its number, or a
    mapping with the keys `atoms`, `values` and `objects`.
    """
    data = data.to_json() if isinstance(data, State) else data
    objects, items, values = None, data, {}
    if isinstance(data, Mapping):
        if any(isinstance(v, Iterable) and not isinstance(v, str) for v in data.values()):
            for key in data:
                if key not in _STATE_KEYS:
                    raise Misfit(f"in the state: {unknown('key', key, _STATE_KEYS)}")
            objects, items = data.get("objects"), data.get("atoms", ())
            values = values_of(data.get("values", ()))
        else:
            items = list(_true_keys(data, set(functions), values))
    atoms = set()
    for item in listed(items, "a state"):
        if isinstance(item, str):
            is_value = "=" in item
        else:
            is_value = _ends_in_number(item) and str(item[0]).lower() in functions
        if is_value:
            values.update([_valued(item)])
        else:
            atoms.add(fact_of(item))
    return objects, atoms, values


def _ends_in_number(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) > 1 and isinstance(item[-1], Real)


def _true_keys(
    data: Mapping[Any, Any], functions: set[str], values: dict[Fact, float]
) -> Iterator[Any]:
    for key, value in data.items():
        if fact_of(key)[0] in functions or value not in (True, False):
            values.update(values_of({key: value}))
        elif value:
            yield key
