"""Learns a rule that moves a pointer after every action, as a wind or a current moves the agent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from planmend.detectors.conditions import Contrast
from planmend.detectors.monitor import Transition, agrees
from planmend.detectors.roles import Language
from planmend.planning.formulas import Atom, Parameter, SetAtom
from planmend.planning.matching import compile_query
from planmend.planning.model import Case
from planmend.planning.prediction import Outcome, apply
from planmend.planning.state import State

_TARGET = "?to"

Expectation = tuple[Transition, Outcome]
"""A transition, and what would have come of it without the rule."""


def drift_rules(expectations: Sequence[Expectation], language: Language) -> Iterator[Case]:
    """Yield a rule for each pointer that several actions left one and the same step off."""
    quiet = [outcome.state for t, outcome in expectations if agrees(outcome, t.observed)]
    for pointer in language.vocabulary.pointers:
        moved = [(t, outcome.state) for t, outcome in expectations if _is_off(pointer, t, outcome)]
        # What follows one action alone is that action's own effect.
        if len({transition.action.name for transition, _ in moved}) < 2:
            continue
        pairs = [(expected, transition.observed.state) for transition, expected in moved]
        for step in _steps(pointer, *pairs[0], language):
            if rule := _conditioned(step, pairs, quiet, language):
                yield rule
                break


def _is_off(pointer: str, transition: Transition, expected: Outcome) -> bool:
    """Whether the pointer is all that the expectation got wrong."""
    observed = transition.observed
    change = expected.state.change_to(observed.state)
    return (
        {atom[0] for atom in change.added | change.deleted} == {pointer}
        and not change.values
        and agrees(replace(expected, state=observed.state), observed)
    )


def _steps(pointer: str, expected: State, found: State, language: Language) -> Iterator[Case]:
    """Yield the moves along one relation that lead from the expected object to the one found."""
    vocabulary = language.vocabulary
    context = language.pointed(Case())
    variables = {c.predicate: c.args[0] for c in context.conditions if isinstance(c, Atom)}
    pointed = {row[0]: v for name, v in variables.items() for row in expected.relation(name)}
    ((old,),), ((new,),) = expected.relation(pointer), found.relation(pointer)
    ends = {old: variables[pointer], new: _TARGET}
    target = Parameter(_TARGET, vocabulary.predicates[pointer][0].type)
    effects = (SetAtom(Atom(pointer, (ends[old],)), False), SetAtom(Atom(pointer, (_TARGET,))))
    for predicate in vocabulary.predicates:
        for row in sorted(row for row in expected.relation(predicate) if {old, new} <= set(row)):
            for terms in (ends, pointed | ends):
                if all(name in terms or name in vocabulary.constants for name in row):
                    link = Atom(predicate, tuple(terms.get(name, name) for name in row))
                    yield Case(
                        (*context.parameters, target),
                        (*context.conditions, link),
                        effects,
                        label="drift",
                    )


def _conditioned(
    step: Case, pairs: Sequence[tuple[State, State]], quiet: Sequence[State], language: Language
) -> Case | None:
    """Add when the step is taken; None if it is not the one that was taken every time."""
    query = compile_query(step.parameters, step.conditions)
    situations = []
    for expected, found in pairs:
        bindings = list(query(expected, {}))
        if [apply(step.effects, expected, binding) for binding in bindings] != [found]:
            return None
        situations.append((expected, bindings[0]))
    situations += [(state, b) for state in dict.fromkeys(quiet) for b in query(state, {})]
    taken = (1 << len(pairs)) - 1
    condition = Contrast(language, step, situations).separate(
        taken, (1 << len(situations)) - 1 - taken
    )
    if condition is None:
        return None
    rule = replace(step, conditions=(*step.conditions, *condition.parts))
    return language.unpointed(rule, Case())
