"""Proposes where to try which action, when the mended model offers no way to the goal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from planmend.detectors.conditions import Contrast, Feature, Literal
from planmend.detectors.mender import Mender
from planmend.detectors.roles import Roles
from planmend.planning.formulas import Binding, Exists, Formula, equals
from planmend.planning.model import Case
from planmend.planning.prediction import bind_arguments, match
from planmend.planning.state import State

_HEAVIEST_RIVAL = 1.8
_HEAVIEST_NEW_FEATURE = 0.9
_UNDOUBTED = 1.0
"""Added for actions that have given no cause for doubt, so that they are tried last."""


@dataclass(frozen=True)
class Experiment:
    action: str
    setting: Case
    """Matches where the action is to be tried; its first parameters are the action's own."""
    weight: float


def experiments(mender: Mender, state: State) -> list[Experiment]:
    """Return tries under conditions that no earlier try met, the most promising first."""
    proposed: list[Experiment] = []
    anywhere = mender.language.pointed(Case())
    for action, found in mender.fits.items():
        is_unknown = not found.behaviour.cases
        is_in_doubt = is_unknown or any(edit.kind == "rebind" for edit in found.edits)
        if not mender.evidence[action]:
            setting = Case(found.behaviour.parameters)
            proposed.append(Experiment(action, setting, 0.0 if is_in_doubt else _UNDOUBTED))
        for case in (anywhere,) if is_unknown else found.doubted:
            proposed += _untried(mender, action, case, only_new=False)
        if mender.language.new and not is_unknown:
            proposed += _untried(mender, action, anywhere, only_new=True)
    return sorted(proposed, key=lambda experiment: experiment.weight)


def _untried(mender: Mender, action: str, case: Case, only_new: bool) -> Iterator[Experiment]:
    behaviour = mender.fits[action].behaviour
    tries = [
        (transition, binding)
        for transition in mender.evidence[action]
        if (binding := match(case, transition.before, bind_arguments(behaviour, transition.action.args))) is not None
    ]
    roles = Roles(mender.language, case, behaviour.parameters)
    # What failed on one kind of thing is tried again on that kind, since a plan wanted it.
    kinds = [
        role.variable
        for role in roles.all
        if role.variable and role.type in mender.language.used_types
    ]
    failed_on = (_only(binding, kinds) for t, binding in tries if not t.observed.succeeded)
    for kind in dict.fromkeys([()] if only_new else failed_on):
        situations = [(t.before, binding) for t, binding in tries if _only(binding, kinds) == kind]
        contrast = Contrast(roles, case, situations)
        for literal in contrast.literals(0, (1 << len(situations)) - 1):
            if literal.true_in or not _is_worth_trying(literal, only_new):
                continue
            subject = literal.subject
            varied = subject.role.variable if isinstance(subject, Feature) and subject.role else ""
            fixed = [equals(variable, name) for variable, name in kind if variable != varied]
            setting = _narrowed(case, [*fixed, contrast.formula(literal)])
            if varied in kinds and any(match(setting, t.before, {}) for t, _ in tries):
                continue
            setting = replace(setting, parameters=(*behaviour.parameters, *setting.parameters))
            yield Experiment(action, setting, literal.weight + _UNDOUBTED * only_new)


def _is_worth_trying(literal: Literal, only_new: bool) -> bool:
    if only_new:
        return literal.is_about_new and not literal.negated and literal.weight < _HEAVIEST_NEW_FEATURE
    return literal.weight < _HEAVIEST_RIVAL


def _only(binding: Binding, variables: Sequence[str]) -> tuple[tuple[str, str], ...]:
    return tuple((variable, binding[variable]) for variable in variables)


def _narrowed(case: Case, conditions: Sequence[Formula]) -> Case:
    """Add conditions. Quantified variables become parameters, which planners ground faster."""
    narrowed = Case(case.parameters, case.conditions)
    for condition in conditions:
        is_quantified = isinstance(condition, Exists)
        narrowed = Case(
            (*narrowed.parameters, *(condition.parameters if is_quantified else ())),
            (*narrowed.conditions, *(condition.parts if is_quantified else (condition,))),
        )
    return narrowed
