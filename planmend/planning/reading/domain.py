"""Reads a domain's sections, in whatever order they come."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from planmend.errors import unknown
from planmend.planning.formulas import Atom, Node, Not, Parameter, SetAtom, children, walk
from planmend.planning.model import Vocabulary
from planmend.planning.reading import sections as s
from planmend.planning.reading.expressions import Expressions
from planmend.planning.reading.tokens import Fault, Tree, shown
from planmend.planning.state import Parents
from planmend.planning.task import TOTAL_COST, Derived, Domain, Operator

_SECTIONS = (
    ":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action",
)  # fmt: skip
_RESERVED = ("and", "or", "not", "+", "*", "/", "<", "<=", ">=", ">")
_ACTION_KEYS = (":parameters", ":precondition", ":effect")


def domain_from(top: list[Tree]) -> Domain:
    name, sections = s.definition(top, "domain", _SECTIONS)
    types = _types(sections[":types"])
    constants: dict[str, str] = {}
    for section in sections[":constants"]:
        s.declare_objects(section[1:], types, constants)
    predicates = _signatures(sections[":predicates"], "predicate", types)
    functions = _signatures(sections[":functions"], "function", types)
    for section in sections[":derived"]:
        predicate, parameters = _derived_head(section, types)
        predicates.setdefault(predicate, parameters)
    vocabulary = Vocabulary(name, types, constants, predicates, functions)
    # Many domains use total-cost without declaring it.
    lenient = replace(vocabulary, functions={TOTAL_COST.function: (), **functions})
    expressions = Expressions(lenient, constants)
    derived = _derived_rules(sections[":derived"], vocabulary, expressions)
    operators: dict[str, Operator] = {}
    for section in sections[":action"]:
        action = s.name(section[1] if len(section) > 1 else section, "the action's name")
        if action in operators:
            raise Fault(action, f"the action {str(action)!r} is defined twice")
        operators[str(action)] = _operator(section, types, expressions)
        _check_not_derived(section, operators[action], derived)
    domain = Domain(vocabulary, operators, derived)
    return replace(domain, vocabulary=lenient) if TOTAL_COST in walk(domain.nodes) else domain


def _types(sections: list[list[Tree]]) -> Parents:
    parents: dict[str, list[str]] = {}
    for section in sections:
        for entry, kind in s.typed_list(section[1:]):
            child = s.name(entry, "a type")
            listed = [parent for parent in s.type_names(kind) if parent != "object"]
            if child != "object":
                parents.setdefault(child, []).extend(listed)
            for parent in listed:
                parents.setdefault(parent, [])
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise Fault(cycle[0], f"types descend from each other: {' - '.join(cycle[::-1])}") from None
    return {str(name): tuple(dict.fromkeys(map(str, own))) for name, own in parents.items()}


def _signatures(
    sections: list[list[Tree]], kind: str, types: Parents
) -> dict[str, tuple[Parameter, ...]]:
    signatures: dict[str, tuple[Parameter, ...]] = {}
    for section in sections:
        for entry, result in s.typed_list(section[1:]):
            declaration = s.form(entry, f"a {kind}")
            name = _declared_name(declaration, kind)
            if result not in (None, "number", "int", "float"):
                raise Fault(name, f"{str(name)!r} has objects as values, which is not supported")
            parameters = s.parameters(declaration[1:], types, may_repeat=True)
            if len(signatures.setdefault(str(name), parameters)) != len(parameters):
                raise Fault(name, f"the {kind} {str(name)!r} is declared twice, differently")
    return signatures


def _declared_name(declaration: list[Tree], kind: str) -> str:
    name = s.name(s.head(declaration, f"a {kind}'s name"), f"a {kind}'s name")
    if name in _RESERVED:
        raise Fault(name, f"{str(name)!r} is PDDL's own word, so it cannot name a {kind}")
    return name


def _operator(section: list[Tree], types: Parents, expressions: Expressions) -> Operator:
    parts: dict[str, Tree] = {}
    for index in range(2, len(section), 2):
        key = s.word(section[index], "a keyword such as :effect")
        if key == ":vars":
            raise Fault(key, "PDDL 1.2's :vars is not supported; list them under :parameters")
        if key not in _ACTION_KEYS:
            raise Fault(key, unknown("keyword", str(key), _ACTION_KEYS))
        if key in parts or index + 1 == len(section):
            raise Fault(key, f"{shown(key)} must come once, with its value after it")
        parts[key] = section[index + 1]
    parameters = s.parameters(s.form(parts.get(":parameters", []), "parameters"), types)
    scope = frozenset(parameter.name for parameter in parameters)
    return Operator(
        parameters,
        expressions.conditions(parts.get(":precondition", []), scope),
        expressions.effects(parts.get(":effect", []), scope),
    )


def _derived_head(section: list[Tree], types: Parents) -> tuple[str, tuple[Parameter, ...]]:
    if len(section) != 3:
        raise Fault(section, "expected (:derived (PREDICATE VARIABLES) CONDITION)")
    declaration = s.form(section[1], "a predicate")
    return str(_declared_name(declaration, "predicate")), s.parameters(declaration[1:], types)


def _derived_rules(
    sections: list[list[Tree]], vocabulary: Vocabulary, expressions: Expressions
) -> tuple[Derived, ...]:
    rules = []
    for section in sections:
        predicate, parameters = _derived_head(section, vocabulary.types)
        if len(parameters) != len(vocabulary.predicates[predicate]):
            raise Fault(section[1], f"{predicate!r} is declared with another number of arguments")
        scope = frozenset(parameter.name for parameter in parameters)
        rules.append(Derived(predicate, parameters, expressions.conditions(section[2], scope)))
    strata = {rule.predicate: 0 for rule in rules}
    uses = [[use for part in rule.conditions for use in _uses(part, False)] for rule in rules]
    is_stable = False
    while not is_stable:
        is_stable = True
        for rule, section, own in zip(rules, sections, uses, strict=True):
            least = max((strata[p] + negated for p, negated in own if p in strata), default=0)
            if least > len(strata):
                raise Fault(section[1], f"{rule.predicate!r} depends on its own negation")
            if least > strata[rule.predicate]:
                strata[rule.predicate], is_stable = least, False
    return tuple(replace(rule, stratum=strata[rule.predicate]) for rule in rules)


def _uses(node: Node, negated: bool) -> list[tuple[str, bool]]:
    if isinstance(node, Atom):
        return [(node.predicate, negated)]
    return [
        use for child in children(node) for use in _uses(child, negated != isinstance(node, Not))
    ]


def _check_not_derived(section: list[Tree], operator: Operator, rules: tuple[Derived, ...]) -> None:
    derived = {rule.predicate for rule in rules}
    for node in walk(operator.effects):
        if isinstance(node, SetAtom) and node.atom.predicate in derived:
            raise Fault(section[1], f"an effect changes {node.atom.predicate!r}, which is derived")
