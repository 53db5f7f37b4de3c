"""Proposes where to try which action, when the mended model offers no way to the goal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge

from planmend.detectors.conditions import Contrast, Situation
from planmend.detectors.features import Claim
from planmend.detectors.mender import Mender
from planmend.planning.formulas import Binding, Exists, Formula, equals
from planmend.planning.model import Case
from planmend.planning.prediction import bind_arguments, match
from planmend.planning.state import State

Kind = tuple[tuple[str, str], ...]
"""The named objects, such as an item, to which a try bound a case's parameters."""

_HEAVIEST_RIVAL = 1.8
_HEAVIEST_LAST_RESORT = 2.5
"""Up to this, it still varies the operator's own parameters, and how much is held."""
_HEAVIEST_NEW_FEATURE = 0.9
_RETRY = 0.15
"""Added where a condition has been tried, but only with less in stock than there is now."""
_NEAR_MISS = -0.6
"""Added where an unknown action failed at an unusual cost, as if some of its needs were met."""
_UNDOUBTED = 1.0
"""Added for actions that have given no cause for doubt, so that they are tried last."""


@dataclass(frozen=True)
class Experiment:
    action: str
    setting: Case
    """Matches where the action is to be tried; its first parameters are the action's own."""
    weight: float


def experiments(mender: Mender, state: State) -> Iterator[Experiment]:
    """Yield tries under conditions that no earlier try met, the most promising first."""
    lines: list[Iterator[Experiment]] = []
    anywhere = mender.language.pointed(Case())
    for action, found in mender.fits.items():
        is_unknown = found.behaviour.is_inert
        is_in_doubt = is_unknown or any(edit.kind == "rebind" for edit in found.edits)
        first_weight = 0.0 if is_in_doubt else _UNDOUBTED
        lines.append(_Tries(mender, state, action, Case()).for_the_first_time(first_weight))
        for case in (anywhere,) if is_unknown else found.doubted:
            lines += _Tries(mender, state, action, case).where_it_failed()
        if is_unknown:
            lines += _Tries(mender, state, action, anywhere).near_misses()
        lines += [
            _Tries(mender, state, action, case).for_the_first_time() for case in found.guessed
        ]
        if mender.language.new and not is_unknown:
            lines.append(_Tries(mender, state, action, anywhere).at_new_things())
    return merge(*lines, key=lambda experiment: experiment.weight)


class _Tries:
    """The times that an action was taken where a case matched."""

    def __init__(self, mender: Mender, state: State, action: str, case: Case) -> None:
        self._language = mender.language
        self._state = state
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

    def where_it_failed(self) -> Iterator[Iterator[Experiment]]:
        """What failed on one kind of thing is tried again on that kind, since a plan wanted it."""
        kinds = (self._kind(binding) for t, binding in self._tries if not t.observed.succeeded)
        for kind in dict.fromkeys(kinds):
            situations = [(t.before, b) for t, b in self._tries if self._kind(b) == kind]
            as_rich = sum(
                1 << i
                for i, (state, _) in enumerate(situations)
                if _has_as_much(state, self._state)
            )
            yield self._varied(kind, situations, counted=-1, extra_weight=0.0)
            yield self._varied(kind, situations, counted=as_rich, extra_weight=_RETRY)

    def near_misses(self) -> Iterator[Iterator[Experiment]]:
        """Follow up the rarest kind of failure, while there is as much in stock as there was."""
        costs = Counter(t.observed.cost for t, _ in reversed(self._tries))
        if len(costs) > 1:
            rarest = min(costs, key=costs.__getitem__)
            situations = [(t.before, b) for t, b in self._tries if t.observed.cost == rarest]
            if any(_has_as_much(self._state, state) for state, _ in situations):
                yield self._varied((), situations, counted=-1, extra_weight=_NEAR_MISS)

    def at_new_things(self) -> Iterator[Experiment]:
        tries = self._contrast([(t.before, binding) for t, binding in self._tries])
        for literal, true_in in tries.literals(0, -1):
            if literal.weight >= _HEAVIEST_NEW_FEATURE:
                return
            if literal.is_about_new and not true_in and not getattr(literal, "negated", False):
                yield self._experiment([tries.formula(literal)], literal.weight + _UNDOUBTED)

    def _varied(
        self, kind: Kind, situations: Sequence[Situation], counted: int, extra_weight: float
    ) -> Iterator[Experiment]:
        """Yield a try for each condition that held in none of the `counted` situations."""
        tries = self._contrast(situations)
        for literal, true_in in tries.literals(0, -1):
            if literal.weight >= _HEAVIEST_LAST_RESORT:
                return
            if true_in & counted or (extra_weight == _RETRY and not true_in):
                continue
            role = (
                tries.features.listed[literal.feature].role if isinstance(literal, Claim) else None
            )
            is_remote = literal.weight >= _HEAVIEST_RIVAL and role and not role.variable
            if is_remote or not tries.is_open(literal):
                continue
            fixed = [equals(v, name) for v, name in kind if not (role and v == role.variable)]
            conditions = [*fixed, tries.formula(literal)]
            experiment = self._experiment(conditions, literal.weight + extra_weight)
            if len(fixed) == len(kind) or not self._was_tried(experiment.setting):
                yield experiment

    def _kind(self, binding: Binding) -> Kind:
        return tuple((variable, binding[variable]) for variable in self._variables)

    def _was_tried(self, setting: Case) -> bool:
        return any(match(setting, t.before, {}) is not None for t, _ in self._tries)

    def _contrast(self, situations: Sequence[Situation]) -> Contrast:
        return Contrast(self._language, self._case, situations, self._visible)

    def _experiment(self, conditions: Sequence[Formula], weight: float) -> Experiment:
        setting = _narrowed(self._case, conditions)
        parameters = (*self._visible, *setting.parameters)
        return Experiment(self._action, replace(setting, parameters=parameters), weight)


def _has_as_much(state: State, other: State) -> bool:
    return all(state.values.get(key, 0) >= value for key, value in other.values.items())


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
