"""Learns rules that follow every action: where death comes, and what happens by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from planmend.detectors.conditions import Contrast
from planmend.detectors.drift import drift_rules
from planmend.detectors.effects import ground_effects
from planmend.detectors.features import features_of
from planmend.detectors.monitor import Transition, explains, same_cost
from planmend.detectors.roles import Language, breadth
from planmend.planning.formulas import (
    Effect,
    ForEach,
    SetAtom,
    Update,
    constants,
    negate,
    substitute,
)
from planmend.planning.model import Behaviour, Case, Model
from planmend.planning.prediction import apply, match, outcomes
from planmend.planning.state import State

_SUBJECT = "?subject"

Occurrence = tuple[State, State]
"""The state that an action should have left, and the one that was found."""


def learn_after_rules(
    prior: Model, current: Model, evidence: Sequence[Transition], language: Language
) -> tuple[Case, ...]:
    """Return the prior's rules that still stand, and new ones."""
    survived = [t.observed.state for t in evidence if not t.observed.died]
    standing = [
        rule
        for rule in prior.after_rules
        if not (rule.fatal and rule.chance == 1 and any(_fires(rule, s) for s in survived))
    ]
    behaviours = list({b.name: b for b in prior.actions.values()}.values())
    beliefs = {
        name: prior.actions.get(behaviour.name, behaviour)
        for name, behaviour in current.actions.items()
    }
    certain = (
        (t, list(outcomes(beliefs[t.action.name], standing, t.before, t.action.args)))
        for t in evidence
    )
    standing += drift_rules([(t, found[0]) for t, found in certain if len(found) == 1], language)
    patterns: dict[tuple[Effect, ...], list[Occurrence]] = {}
    unforeseen_deaths = []
    for transition in evidence:
        believed = beliefs[transition.action.name]
        if explains(believed, standing, transition):
            continue
        after = transition.observed.state
        if transition.observed.died and not any(r.fatal and _fires(r, after) for r in standing):
            unforeseen_deaths.append(transition)
        expected = _expected_state([believed, *behaviours], standing, transition)
        if expected is not None and (pattern := _pattern(expected, after, language)):
            patterns.setdefault(pattern, []).append((expected, after))
    settled = [t.observed.state for t in evidence]
    ambient = (_ambient_rule(*entry, settled, language) for entry in patterns.items())
    return (*standing, *filter(None, ambient), *_death_rules(unforeseen_deaths, survived, language))


def _fires(rule: Case, state: State) -> bool:
    return match(rule, state, {}) is not None


def _expected_state(
    behaviours: Sequence[Behaviour], after_rules: Sequence[Case], transition: Transition
) -> State | None:
    """Return a known outcome that happened in full, though perhaps with more beside it."""
    before, observed = transition.before, transition.observed
    seen = set(ground_effects(before, before.change_to(observed.state)))
    for behaviour in behaviours:
        if len(behaviour.parameters) == len(transition.action.args):
            for outcome in outcomes(behaviour, after_rules, before, transition.action.args):
                if (
                    outcome.succeeded == observed.succeeded
                    and same_cost(outcome.cost, observed.cost)
                    and seen.issuperset(ground_effects(before, before.change_to(outcome.state)))
                ):
                    return outcome.state
    return None


def _pattern(expected: State, found: State, language: Language) -> tuple[Effect, ...] | None:
    """Return the surplus as effects on one object, if the same happened to each that it touches."""
    effects = ground_effects(expected, expected.change_to(found))
    subjects = [name for name in constants(effects) if name not in language.vocabulary.constants]
    if not subjects:
        return None
    readings = {
        tuple(
            replace(effect, amount=effect.amount / len(subjects))
            if isinstance(effect, Update)
            and isinstance(effect.amount, float | int)
            and subject not in constants([effect])
            else substitute(effect, {subject: _SUBJECT})
            for effect in effects
            if not set(constants([effect])) & (set(subjects) - {subject})
        )
        for subject in subjects
    }
    return readings.pop() if len(readings) == 1 else None


def _ambient_rule(
    pattern: tuple[Effect, ...],
    occurrences: Sequence[Occurrence],
    settled: Sequence[State],
    language: Language,
) -> Case | None:
    """Find whom the pattern befalls. It uses up its own cause, so no settled state shows that."""
    causes = [effect.atom for effect in pattern if isinstance(effect, SetAtom) and not effect.true]
    context = language.pointed(Case())
    roles = features_of(language, context).roles
    for role in sorted(roles.all, key=lambda role: role.weight - breadth(role)):
        if not causes or role.type in language.named_types:
            continue
        parameters, atoms, term = roles.spell(role)
        conditions = (*atoms, *(substitute(cause, {_SUBJECT: term}) for cause in causes))
        effects = tuple(substitute(effect, {_SUBJECT: term}) for effect in pattern)
        label = next(iter(constants(causes)), "")
        surplus = ForEach(tuple(parameters), conditions, effects)
        rule = replace(context, effects=(surplus,), label=label)
        if all(_after(rule, expected) == found for expected, found in occurrences) and all(
            _after(rule, state) == state for state in settled
        ):
            return language.unpointed(rule, Case())
    return None


def _after(rule: Case, state: State) -> State:
    binding = match(rule, state, {})
    return state if binding is None else apply(rule.effects, state, binding)


def _death_rules(
    deaths: Sequence[Transition], survived: Sequence[State], language: Language
) -> Iterator[Case]:
    """Yield the fewest conditions that between them mark every death and no survival."""
    if not deaths:
        return
    context = language.pointed(Case(fatal=True))
    states = [*dict.fromkeys(survived), *(t.observed.state for t in deaths)]
    situations = [(state, match(context, state, {}) or {}) for state in states]
    contrast = Contrast(language, context, situations)
    alive = (1 << len(states) - len(deaths)) - 1
    dead = (1 << len(states)) - 1 - alive
    # Safety is what gets learnt, so that the cautious guess is the wide danger.
    if safe := contrast.conjunction(alive, dead):
        for part in safe.parts:
            rule = replace(context, conditions=(*context.conditions, negate(part)))
            yield language.unpointed(rule, Case())
