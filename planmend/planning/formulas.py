"""Lifted conditions and effects. A term is a string: a variable (`?cell`) or an object's name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

Comparator = Literal["<", "<=", "=", ">=", ">"]
Binding = dict[str, str]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str


@dataclass(frozen=True, slots=True)
class Atom:
    """A predicate over terms. The predicate `=` compares two objects."""

    predicate: str
    args: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Fluent:
    function: str
    args: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Compare:
    fluent: Fluent
    comparator: Comparator
    value: float


@dataclass(frozen=True, slots=True)
class Not:
    part: Formula


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Exists:
    parameters: tuple[Parameter, ...]
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class SetAtom:
    """Add an atom or delete it. An atom that one step both adds and deletes ends up true."""

    atom: Atom
    true: bool = True


@dataclass(frozen=True, slots=True)
class Update:
    """Add `amount` to a fluent, or make it the fluent's value."""

    fluent: Fluent
    amount: float
    assigns: bool = False


@dataclass(frozen=True, slots=True)
class ForEach:
    """Effects for every binding under which the conditions held before the step."""

    parameters: tuple[Parameter, ...]
    conditions: tuple[Formula, ...]
    effects: tuple[Effect, ...]


Formula = Atom | Compare | Not | And | Or | Exists
Effect = SetAtom | Update | ForEach
Node = Formula | Effect | Fluent
NodeT = TypeVar("NodeT", bound=Node)

TRUE = And(())
FALSE = Or(())
_OPPOSITES: dict[str, Comparator] = {"<": ">=", "<=": ">", ">=": "<", ">": "<="}


def is_variable(term: str) -> bool:
    return term.startswith("?")


def equals(left: str, right: str) -> Formula:
    if is_variable(left) or is_variable(right):
        return Atom("=", (left, right))
    return TRUE if left == right else FALSE


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, And) else (formula,)


def all_of(parts: Iterable[Formula]) -> Formula:
    flat = tuple(dict.fromkeys(inner for part in parts for inner in conjuncts(part)))
    if FALSE in flat:
        return FALSE
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(parts: Iterable[Formula]) -> Formula:
    nested = (part.parts if isinstance(part, Or) else (part,) for part in parts)
    flat = tuple(dict.fromkeys(inner for group in nested for inner in group))
    if TRUE in flat:
        return TRUE
    return flat[0] if len(flat) == 1 else Or(flat)


def exists(parameters: Iterable[Parameter], parts: Iterable[Formula]) -> Formula:
    body, variables = all_of(parts), tuple(parameters)
    return Exists(variables, conjuncts(body)) if variables and body != FALSE else body


def negate(formula: Formula) -> Formula:
    match formula:
        case Not(part):
            return part
        case And(parts):
            return any_of(map(negate, parts))
        case Or(parts):
            return all_of(map(negate, parts))
        case Compare(fluent, comparator, value) if comparator in _OPPOSITES:
            return Compare(fluent, _OPPOSITES[comparator], value)
    return Not(formula)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Not(inner) | SetAtom(inner) | Compare(inner) | Update(inner):
            return (inner,)
        case And(parts) | Or(parts) | Exists(_, parts):
            return parts
        case ForEach(_, conditions, effects):
            return (*conditions, *effects)
    return ()


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(children(node))


def constants(nodes: Iterable[Node]) -> list[str]:
    """Return the objects that are named, in order of appearance."""
    terms = (t for node in walk(nodes) if isinstance(node, Atom | Fluent) for t in node.args)
    return list(dict.fromkeys(term for term in terms if not is_variable(term)))


def free_variables(node: Node) -> set[str]:
    if isinstance(node, Atom | Fluent):
        return set(filter(is_variable, node.args))
    found = {variable for child in children(node) for variable in free_variables(child)}
    if isinstance(node, Exists | ForEach):
        found -= {parameter.name for parameter in node.parameters}
    return found


def substitute(node: NodeT, terms: Mapping[str, str]) -> NodeT:
    """Replace terms everywhere, quantified variables too; the caller avoids capture."""

    def each(nodes: Iterable[NodeT]) -> tuple[NodeT, ...]:
        return tuple(substitute(inner, terms) for inner in nodes)

    changes: dict[str, object]
    match node:
        case Atom() | Fluent():
            changes = {"args": tuple(terms.get(term, term) for term in node.args)}
        case Not():
            changes = {"part": substitute(node.part, terms)}
        case SetAtom():
            changes = {"atom": substitute(node.atom, terms)}
        case Compare() | Update():
            changes = {"fluent": substitute(node.fluent, terms)}
        case And() | Or() | Exists():
            changes = {"parts": each(node.parts)}  # type: ignore[arg-type]
        case ForEach():
            changes = {"conditions": each(node.conditions), "effects": each(node.effects)}  # type: ignore[arg-type]
    if isinstance(node, Exists | ForEach):
        changes["parameters"] = tuple(
            Parameter(terms.get(p.name, p.name), p.type) for p in node.parameters
        )
    return replace(node, **changes)  # type: ignore[arg-type]
