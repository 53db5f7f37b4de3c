"""A PDDL domain as a model: each operator is one action, with its parameters visible."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from planmend.errors import InputError
from planmend.planning.conversion.derived import inlined
from planmend.planning.determinisation import has_chance, outcomes
from planmend.planning.formulas import (
    Atom,
    Effect,
    Expression,
    Fluent,
    ForEach,
    SetAtom,
    Update,
    walk,
)
from planmend.planning.model import Behaviour, Case, Model
from planmend.planning.simulation import underived
from planmend.planning.state import Objects, State
from planmend.planning.task import TOTAL_COST, Domain, Operator


def model_of(
    domain: Domain, metric: Expression | None = None, examples: Iterable[State] = ()
) -> Model:
    """Return the model that predicts what the domain does to `visible` states.

    A failure is free. A success costs what it adds to `cost_fluent`, or 1 if there is none. If
    `total-cost` is the metric but depends on the state, it stays a number like any other and
    actions cost nothing beside it. Without `examples`, no predicate is taken for a pointer.
    """
    paid = cost_fluent(domain, metric)
    unit = 0.0 if metric == TOTAL_COST and TOTAL_COST in walk(domain.nodes) else 1.0
    known, states = domain.vocabulary, list(examples)
    derived = {rule.predicate for rule in domain.derived}
    predicates = {name: own for name, own in known.predicates.items() if name not in derived}
    vocabulary = replace(
        known,
        predicates=predicates,
        functions={f: own for f, own in known.functions.items() if Fluent(f) != paid},
        pointers=tuple(
            name
            for name, own in predicates.items()
            if len(own) == 1 and _is_pointer(name, domain, states)
        ),
        closed_types=tuple(
            name
            for name in dict.fromkeys(known.constants.values())
            if states and all(s.objects.of_type(name).keys() <= {*known.constants} for s in states)
        ),
    )
    actions = {name: behaviour_of(domain, name, paid, unit) for name in domain.operators}
    return Model(vocabulary, actions)


def cost_fluent(domain: Domain, metric: Expression | None) -> Fluent | None:
    """Return the metric if it only sums fixed costs, which a model keeps apart from its states."""
    if not isinstance(metric, Fluent) or metric.args:
        return None
    mentions = [node for node in walk(domain.nodes) if node == metric]
    payments = [
        effect
        for operator in domain.operators.values()
        for effect in operator.effects
        if _price(effect, metric) is not None
    ]
    return metric if payments and len(mentions) == len(payments) else None


def visible(domain: Domain, metric: Expression | None, state: State) -> State:
    """Return a state as the model sees it: with no derived atom, and no sum of fixed costs."""
    state, paid = underived(domain, state), cost_fluent(domain, metric)
    if paid is None:
        return state
    relations = {name: state.relation(name) for name in domain.vocabulary.predicates}
    values = {fact: value for fact, value in state.values.items() if fact != (paid.function,)}
    return State(state.objects, relations, values)


def behaviour_of(domain: Domain, name: str, paid: Fluent | None, unit: float = 0.0) -> Behaviour:
    """Return an operator as one case, or as one for each outcome of chance."""
    operator = domain.operators[name]
    prices = [_price(effect, paid) for effect in operator.effects]
    effects = tuple(
        inlined(domain, effect, operator.parameters)
        for effect, price in zip(operator.effects, prices, strict=True)
        if price is None
    )
    case = Case(
        conditions=tuple(inlined(domain, c, operator.parameters) for c in operator.conditions),
        effects=effects,
        cost=unit if paid is None else sum(price or 0.0 for price in prices),
    )
    if not has_chance(effects):
        return Behaviour(name, (case,), parameters=operator.parameters)
    if any(isinstance(n, ForEach) and n.parameters and has_chance([n]) for n in walk(effects)):
        raise InputError(
            f"the domain {domain.vocabulary.name!r} cannot be mended: the action {name!r} has a "
            "probabilistic effect inside forall, so its outcomes depend on the problem's objects"
        )
    cases, left = [], 1.0
    for outcome, share in outcomes(name, Operator(effects=effects), Objects({})).items():
        cases.append(replace(case, effects=outcome, chance=share / left))
        left -= share
    cases[-1] = replace(cases[-1], chance=1.0)
    return Behaviour(name, tuple(cases), parameters=operator.parameters)


def _price(effect: Effect, paid: Fluent | None) -> float | None:
    match effect:
        case Update(fluent, int(amount) | float(amount), False) if fluent == paid and amount >= 0:
            return amount
    return None


def _is_pointer(predicate: str, domain: Domain, examples: Sequence[State]) -> bool:
    """A predicate that never moves may hold of one object by accident, so it does not count."""
    writers = [o for o in domain.operators.values() if _writes(o.effects, predicate)]
    return (
        bool(examples and writers)
        and all(len(state.relation(predicate)) == 1 for state in examples)
        and all(_moves(operator, predicate, domain) for operator in writers)
    )


def _writes(effects: Iterable[Effect], predicate: str) -> list[SetAtom]:
    return [n for n in walk(effects) if isinstance(n, SetAtom) and n.atom.predicate == predicate]


def _moves(operator: Operator, predicate: str, domain: Domain) -> bool:
    """Tell whether the operator surely takes the predicate from its one object to one object."""
    adds = [effect for effect in _writes(operator.effects, predicate) if effect.true]
    if len(adds) != 1 or adds[0] not in operator.effects:
        return False
    whole = ("object", domain.vocabulary.predicates[predicate][0].type)
    for effect in operator.effects:
        match effect:
            case SetAtom(atom, False) if (
                atom.predicate == predicate and atom in operator.conditions
            ):
                return True
            case ForEach((each,), conditions, inner) if each.type in whole:
                atom = Atom(predicate, (each.name,))
                if conditions in ((), (atom,)) and SetAtom(atom, False) in inner:
                    return True
    return False
