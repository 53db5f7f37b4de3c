"""PDDL text, laid out for people to read and to diff."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from textwrap import fill

from planmend.planning.formulas import (
    And,
    Atom,
    Compare,
    Exists,
    Fluent,
    ForEach,
    Formula,
    Node,
    Not,
    Or,
    Parameter,
    SetAtom,
    Update,
    walk,
)
from planmend.planning.model import Case, Vocabulary
from planmend.planning.state import Fact, State

TOTAL_COST = Fluent("total-cost")
_WIDTH = 96


def write_number(value: float) -> str:
    """Write a number with no exponent, which PDDL does not have."""
    return f"{value:.9f}".rstrip("0").rstrip(".")


def write_fact(fact: Fact) -> str:
    return _list(*fact)


def write(node: Node) -> str:
    """Write a condition or an effect on one line."""
    match node:
        case Atom(name, args) | Fluent(name, args):
            return _list(name, *args)
        case Compare(fluent, comparator, value):
            return _list(comparator, write(fluent), write_number(value))
        case Not(part):
            return _list("not", write(part))
        case And(parts):
            return _list("and", *map(write, parts))
        case Or(parts):
            return _list("or", *map(write, parts))
        case Exists(parameters, parts):
            return _list("exists", _list(*_typed(parameters)), _conjunction(parts))
        case SetAtom(atom, true):
            return write(atom if true else Not(atom))
        case Update(fluent, amount, assigns):
            if assigns:
                return _list("assign", write(fluent), write_number(amount))
            verb = "decrease" if amount < 0 else "increase"
            return _list(verb, write(fluent), write_number(abs(amount)))
        case ForEach(parameters, conditions, effects):
            body = _conjunction(effects)
            if conditions:
                body = _list("when", _conjunction(conditions), body)
            return _list("forall", _list(*_typed(parameters)), body) if parameters else body


def operator_lines(name: str, case: Case, keyword: str = ":action") -> list[str]:
    """Write an operator with one condition or effect a line, so that an edit is a line too."""
    effects = (*case.effects, Update(TOTAL_COST, case.cost)) if case.cost else case.effects
    return [
        f"({keyword} {name}",
        f"  :parameters {_list(*_typed(case.parameters))}",
        "  :precondition (and",
        *(f"    {write(condition)}" for condition in case.conditions),
        "  )",
        "  :effect (and",
        *(f"    {write(effect)}" for effect in effects),
        "  ))",
    ]


def write_domain(vocabulary: Vocabulary, operators: Mapping[str, Case]) -> str:
    functions = {**vocabulary.functions, TOTAL_COST.function: ()}
    lines = [
        *_wrapped(":requirements", _requirements(vocabulary, operators.values())),
        *_wrapped(":types", vocabulary.types),
        *_block(":constants", _object_lines(vocabulary.constants)),
        *_block(":predicates", _declarations(vocabulary.predicates)),
        *_block(":functions", _declarations(functions)),
    ]
    for name, case in operators.items():
        lines += ["", *operator_lines(name, case)]
    return _define(f"(domain {vocabulary.name})", lines)


def write_problem(vocabulary: Vocabulary, state: State, goal: Formula) -> str:
    objects = {name: t for name, t in state.objects.items() if name not in vocabulary.constants}
    facts = [
        _list(predicate, *row)
        for predicate in vocabulary.predicates
        for row in sorted(state.relation(predicate))
    ]
    values = {**state.values, (TOTAL_COST.function,): 0}
    facts += [_list("=", write_fact(key), write_number(value)) for key, value in values.items()]
    lines = [
        f"(:domain {vocabulary.name})",
        *_block(":objects", _object_lines(objects)),
        *_block(":init", facts),
        f"(:goal {write(goal)})",
        f"(:metric minimize {write(TOTAL_COST)})",
    ]
    return _define(f"(problem {vocabulary.name}-problem)", lines)


def _requirements(vocabulary: Vocabulary, operators: Iterable[Case]) -> list[str]:
    nodes = list(walk(node for case in operators for node in case.nodes))
    kinds = {type(node) for node in nodes}
    negates_formula = any(isinstance(n, Not) and not isinstance(n.part, Atom) for n in nodes)
    needed = {
        ":typing": True,
        ":negative-preconditions": Not in kinds,
        ":disjunctive-preconditions": Or in kinds or negates_formula,
        ":equality": any(isinstance(node, Atom) and node.predicate == "=" for node in nodes),
        ":existential-preconditions": Exists in kinds,
        ":conditional-effects": ForEach in kinds,
        ":numeric-fluents": bool(vocabulary.functions),
        ":action-costs": True,
    }
    return [name for name, is_needed in needed.items() if is_needed]


def _list(*words: str) -> str:
    return f"({' '.join(words)})"


def _conjunction(nodes: Sequence[Node]) -> str:
    return write(nodes[0]) if len(nodes) == 1 else _list("and", *map(write, nodes))


def _typed(parameters: Iterable[Parameter]) -> list[str]:
    groups = groupby(parameters, key=lambda parameter: parameter.type)
    return [f"{' '.join(p.name for p in group)} - {type_name}" for type_name, group in groups]


def _declarations(signatures: Mapping[str, Sequence[Parameter]]) -> list[str]:
    return [_list(name, *_typed(parameters)) for name, parameters in signatures.items()]


def _object_lines(objects: Mapping[str, str]) -> list[str]:
    by_type = sorted(objects.items(), key=lambda entry: entry[1])
    groups = _typed(Parameter(name, type_name) for name, type_name in by_type)
    return [line for group in groups for line in _fill(group)]


def _fill(text: str, indent: str = "") -> list[str]:
    wrapped = fill(
        text, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapped.splitlines()


def _wrapped(keyword: str, words: Sequence[str]) -> list[str]:
    return _fill(_list(keyword, *words), indent="  ") if words else []


def _block(keyword: str, lines: Sequence[str]) -> list[str]:
    if not lines:
        return []
    return [f"({keyword}", *(f"  {line}" for line in lines[:-1]), f"  {lines[-1]})"]


def _define(header: str, lines: Iterable[str]) -> str:
    body = "\n".join(f"  {line}" if line else "" for line in lines)
    return f"(define {header}\n{body}\n)\n"
