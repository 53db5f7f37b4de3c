"""The lifted model that a world's rules imply."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from planmend.domains import rules
from planmend.domains.cells import Place
from planmend.domains.rules import Rule
from planmend.domains.scope import Scope, binds
from planmend.domains.vocabulary import vocabulary_of
from planmend.domains.world import World
from planmend.planning.formulas import (
    FALSE,
    Formula,
    all_of,
    any_of,
    conjuncts,
    negate,
)
from planmend.planning.model import Behaviour, Case, Model


def lift(world: World) -> Model:
    behaviours = {name: _behaviour(name, world) for name in world.actions}
    after_rules = (_case(rule, (), world.empty) for rule in world.after_rules)
    vocabulary = vocabulary_of(world.name, world.items)
    functions = {**vocabulary.functions, **dict.fromkeys(world.variables, ())}
    return Model(
        replace(vocabulary, functions=functions),
        {name: behaviours[world.remap.get(name, name)] for name in world.actions},
        tuple(case for case in after_rules if case and (case.effects or case.fatal)),
        hidden={(name,): start for name, start in world.variables.items()},
    )


def lift_goal(world: World) -> Formula:
    return all_of(Scope().test(condition) for condition in world.goal)


def _behaviour(name: str, world: World) -> Behaviour:
    *listed, fallback = world.actions[name]
    acting: list[Case] = []
    pricing: list[Case] = []
    for index, rule in enumerate(listed):
        only_prices = not (rule.succeeds or rule.effects or rule.fatal) and rule.chance == 1
        earlier = [] if only_prices else [other for other in listed[:index] if other.chance == 1]
        case = _case(rule, earlier, world.empty)
        if case:
            (pricing if only_prices else acting).append(case)
    while pricing and pricing[-1].cost == fallback.cost:
        pricing.pop()
    return Behaviour(name, (*acting, *pricing), fallback.cost)


def _case(rule: Rule, earlier: Sequence[Rule], empty: str) -> Case | None:
    """Lift a rule for where none of the earlier ones matches; None if that is nowhere."""
    scope = Scope()
    scope.require(rule.conditions)
    effects = [lifted for effect in rule.effects for lifted in scope.effects(effect, empty)]
    rivals = [other.conditions for other in earlier]
    if any(isinstance(c, rules.CellIs) for part in (rule.conditions, *rivals) for c in part):
        # With the agent's cell as a parameter, planners ground each quantifier over a few cells.
        scope.cell(Place())
    tests = [scope.test(condition) for condition in rule.conditions if not binds(condition)]
    known = list(conjuncts(all_of([*scope.conditions, *tests])))
    unshared = [[c for c in rival if c not in rule.conditions] for rival in rivals]
    known = _excluding(known, [conjuncts(all_of(map(scope.test, rival))) for rival in unshared])
    if FALSE in known:
        return None
    return Case(
        tuple(scope.parameters),
        tuple(known),
        tuple(effects),
        rule.cost,
        rule.succeeds,
        rule.fatal,
        rule.chance,
        rule.label,
    )


def _excluding(known: list[Formula], rivals: Iterable[Sequence[Formula]]) -> list[Formula]:
    """Add that no rival conjunction holds, leaving out what is known already."""
    denied: list[set[Formula]] = []
    for rival in sorted(rivals, key=lambda parts: sum(part not in known for part in parts)):
        denials = [negate(part) for part in rival if part not in known]
        is_implied = any(set(conjuncts(denial)) <= set(known) for denial in denials)
        if not is_implied and not any(earlier <= set(denials) for earlier in denied):
            denied.append(set(denials))
            known = [*known, *conjuncts(any_of(denials))]
    return known
