"""Proposes where to try which action, when the mended model offers no way to the goal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge

from planmend.detectors.conditions import Contrast, Literal
from planmend.detectors.features import Claim
from planmend.detectors.mender import Mender
from planmend.planning.formulas import Binding, Exists, Formula, equals
from planmend.planning.model import Case
from planmend.planning.prediction import bind_arguments, match

Kind = tuple[tuple[str, str], ...]
"""The named objects, such as an item, to which a try bound a case's parameters."""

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


def experiments(mender: Mender) -> Iterator[Experiment]:
    """Yield tries under conditions that no earlier try met, the most promising first."""
    lines: list[Iterator[Experiment]] = []
    anywhere = mender.language.pointed(Case())
    for action, found in mender.fits.items():
        is_unknown = not found.behaviour.cases
        is_in_doubt = is_unknown or any(edit.kind == "rebind" for edit in found.edits)
        first_weight = 0.0 if is_in_doubt else _UNDOUBTED
        lines.append(_Tries(mender, action, Case()).for_the_first_time(first_weight))
        for case in (anywhere,) if is_unknown else found.doubted:
            lines += _Tries(mender, action, case).where_it_failed()
        lines += [_Tries(mender, action, case).for_the_first_time() for case in found.guessed]
        if mender.language.new and not is_unknown:
            lines.append(_Tries(mender, action, anywhere).at_new_things())
    return merge(*lines, key=lambda experiment: experiment.weight)


class _Tries:
    """The times that an action was taken where a case matched."""

    def __init__(self, mender: Mender, action: str, case: Case) -> None:
        self._language = mender.language
        self._action = action
        self._case = case
        behaviour = mender.fits[action].behaviour
        self._visible = behaviour.parameters
        bound = (
            (t, match(case, t.before, bind_arguments(behaviour, t.action.args)))
            for t in mender.evidence[action]
        )
        self._tries = [(t, binding) for t, binding in bound if binding is not None]
        parameters = (*self._visible, *case.parameters)
        self._variables = [p.name for p in parameters if p.type in self._language.used_types]

    def for_the_first_time(self, weight: float = 0.0) -> Iterator[Experiment]:
        if not self._tries:
            yield self._experiment([], weight)

    def where_it_failed(self) -> list[Iterator[Experiment]]:
        """What failed on one kind of thing is tried again on that kind, since a plan wanted it."""
        kinds = (self._kind(binding) for t, binding in self._tries if not t.observed.succeeded)
        return [self._varied(kind) for kind in dict.fromkeys(kinds)]

    def at_new_things(self) -> Iterator[Experiment]:
        for literal, formula, _ in self._untried(self._tries_on(()), _HEAVIEST_NEW_FEATURE):
            if literal.is_about_new and not (isinstance(literal, Claim) and literal.negated):
                yield self._experiment([formula], literal.weight + _UNDOUBTED)

    def _varied(self, kind: Kind) -> Iterator[Experiment]:
        for literal, formula, varied in self._untried(self._tries_on(kind), _HEAVIEST_RIVAL):
            fixed = [equals(variable, name) for variable, name in kind if variable != varied]
            experiment = self._experiment([*fixed, formula], literal.weight)
            if varied not in self._variables or not any(
                match(experiment.setting, t.before, {}) is not None for t, _ in self._tries
            ):
                yield experiment

    def _kind(self, binding: Binding) -> Kind:
        return tuple((variable, binding[variable]) for variable in self._variables)

    def _tries_on(self, kind: Kind) -> Contrast:
        situations = [(t.before, b) for t, b in self._tries if set(kind) <= set(self._kind(b))]
        return Contrast(self._language, self._case, situations, self._visible)

    def _untried(self, tries: Contrast, heaviest: float) -> Iterator[tuple[Literal, Formula, str]]:
        """Yield what held in none of the tries, and the parameter that it is about, if any."""
        for literal, true_in in tries.literals(0, -1):
            if literal.weight >= heaviest:
                return
            if not true_in:
                features = tries.features.listed
                role = features[literal.feature].role if isinstance(literal, Claim) else None
                yield literal, tries.formula(literal), role.variable if role else ""

    def _experiment(self, conditions: Sequence[Formula], weight: float) -> Experiment:
        setting = _narrowed(self._case, conditions)
        parameters = (*self._visible, *setting.parameters)
        return Experiment(self._action, replace(setting, parameters=parameters), weight)


def _narrowed(case: Case, conditions: Sequence[Formula]) -> Case:
    """Add conditions. Quantified variables become parameters, which planners ground faster."""
    parameters, parts = list(case.parameters), list(case.conditions)
    for condition in conditions:
        if isinstance(condition, Exists):
            parameters += condition.parameters
            parts += condition.parts
        else:
            parts.append(condition)
    return Case(tuple(parameters), tuple(parts))
