"""Edits one behaviour until it reproduces all that an action was seen to do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from planmend.detectors.conditions import Condition, Contrast
from planmend.detectors.edits import Edit, edit_of, total_size
from planmend.detectors.effects import Variant, variants
from planmend.detectors.features import features_of
from planmend.detectors.monitor import Transition, explains, same_cost
from planmend.detectors.roles import Language, Roles
from planmend.detectors.widening import widen
from planmend.planning.formulas import Binding
from planmend.planning.model import Behaviour, Case
from planmend.planning.prediction import bind_arguments, match
from planmend.planning.writer import write_number

_MOST_VARIANTS = 5
_MOST_READ = 8
"""How many odd transitions are read as variants of one case."""


@dataclass(frozen=True)
class Fit:
    behaviour: Behaviour
    edits: tuple[Edit, ...] = ()
    unexplained: int = 0
    doubted: tuple[Case, ...] = ()
    """Where an added precondition says that the action fails, which may be too strict."""
    guessed: tuple[Case, ...] = ()
    """Cases whose added precondition no success had borne out when it was added."""

    @property
    def score(self) -> tuple[int, float]:
        return self.unexplained, total_size(self.edits)


def fit(
    base: Behaviour, evidence: Sequence[Transition], language: Language, after_rules: Sequence[Case]
) -> Fit:
    """Where no small edit explains some of the evidence, that part is left as it was."""
    return _Fitter(base, language, after_rules).fit(evidence)


class _Fitter:
    def __init__(self, base: Behaviour, language: Language, after_rules: Sequence[Case]) -> None:
        self._base = base
        self._language = language
        self._after_rules = after_rules
        self._edits: list[Edit] = []
        self._doubted: list[Case] = []
        self._guessed: list[Case] = []

    def fit(self, evidence: Sequence[Transition]) -> Fit:
        base = self._base
        idle = [t for t in evidence if self._did_nothing(t)]
        acted = [t for t in evidence if t not in idle]
        cases = self._widened([c for c in base.cases if not c.only_prices_failure], acted)
        mended: list[Case] = []
        for index, case in enumerate(cases):
            own = [t for t in acted if self._owner(cases, t) == index]
            mended += self._mended(case, own, idle) if case.chance == 1 else [case]
        if strays := [t for t in acted if self._owner(cases, t) is None]:
            self._edits.append(Edit("new operator", f"for {base.name}"))
            others = [t for t in evidence if t not in strays]
            mended += self._mended(Case(cost=strays[0].observed.cost), strays, others)
        behaviour = self._priced(mended, idle)
        unexplained = sum(not explains(behaviour, self._after_rules, t) for t in evidence)
        edits = tuple(dict.fromkeys(self._edits))
        return Fit(behaviour, edits, unexplained, tuple(self._doubted), tuple(self._guessed))

    def _did_nothing(self, transition: Transition) -> bool:
        inert = replace(self._base, cases=(), failure_cost=transition.observed.cost)
        return explains(inert, self._after_rules, transition)

    def _bind(self, case: Case, transition: Transition) -> Binding | None:
        return match(case, transition.before, bind_arguments(self._base, transition.action.args))

    def _matches(self, case: Case, transition: Transition) -> bool:
        return self._bind(case, transition) is not None

    def _predicts(self, case: Case, transition: Transition) -> bool:
        alone = replace(self._base, cases=(replace(case, chance=1.0),))
        return self._matches(case, transition) and explains(alone, self._after_rules, transition)

    def _owner(self, cases: Sequence[Case], transition: Transition) -> int | None:
        for index, case in enumerate(cases):
            test = self._matches if case.chance == 1 else self._predicts
            if test(case, transition):
                return index
        return None

    def _roles(self, case: Case) -> Roles:
        return features_of(self._language, case, self._base.parameters).roles

    def _separate(
        self, case: Case, wanted: Sequence[Transition], unwanted: Sequence[Transition]
    ) -> Condition | None:
        situations = [(t.before, self._bind(case, t) or {}) for t in (*wanted, *unwanted)]
        first = (1 << len(wanted)) - 1
        rest = ((1 << len(unwanted)) - 1) << len(wanted)
        return Contrast(self._language, case, situations, self._base.parameters).separate(
            first, rest
        )

    def _widened(self, cases: list[Case], acted: Sequence[Transition]) -> list[Case]:
        while unmatched := [t for t in acted if self._owner(cases, t) is None]:
            found = widen(cases, unmatched, self._matches, self._predicts)
            if found is None:
                break
            cases[found[0]] = found[1].case
            self._edits += found[1].edits
        return cases

    def _mended(
        self, original: Case, acted: Sequence[Transition], idle: Sequence[Transition]
    ) -> list[Case]:
        """Return the cases that do as in `acted`, and that do not match in `idle`."""
        case = self._language.pointed(original)
        mended = []
        for part, own in self._split(case, acted):
            if refused := [t for t in idle if self._matches(part, t)]:
                guard = self._separate(part, own, refused)
                self._doubted.append(_requiring(part, guard.negated()) if guard else part)
                if guard:
                    part = _requiring(part, guard)
                    self._guessed += [] if own else [part]
                    self._edits += [
                        edit_of("add precondition", [added], guard.weight / len(guard.parts))
                        for added in guard.parts
                    ]
            mended.append(self._language.unpointed(part, original))
        return mended

    def _split(
        self, case: Case, acted: Sequence[Transition]
    ) -> list[tuple[Case, Sequence[Transition]]]:
        """Return one case for each kind of outcome, with the transitions that show it."""
        groups = self._grouped(case, acted)
        if groups is None:
            return [(case, acted)]
        parts: list[tuple[Case, Sequence[Transition]]] = []
        edits: list[Edit] = []
        otherwise: list[Condition] = []
        while groups:
            # The outcome that the case always had stays the default.
            choices = groups[len(groups) > 1 and not groups[0][0].edits :]
            splits = [(self._marking(case, group, groups), group) for group in choices]
            found = [(condition, group) for condition, group in splits if condition]
            if not found:
                return [(case, acted)]
            condition, (variant, own) = min(found, key=lambda split: split[0].weight)
            groups = [group for group in groups if group[0] is not variant]
            parts.append((_requiring(variant.case, *otherwise, condition), own))
            edits += [edit_of("split", condition.parts, condition.weight)] * bool(groups)
            edits += variant.edits
            otherwise.append(condition.negated())
        self._edits += edits
        return parts[::-1]

    def _marking(
        self,
        case: Case,
        group: tuple[Variant, list[Transition]],
        groups: Sequence[tuple[Variant, list[Transition]]],
    ) -> Condition | None:
        others = [t for other in groups if other is not group for t in other[1]]
        return self._separate(case, group[1], others) if others else Condition((), 0.0)

    def _grouped(
        self, case: Case, acted: Sequence[Transition]
    ) -> list[tuple[Variant, list[Transition]]] | None:
        """Sort transitions by the variant that reproduces them; None if they need too many."""
        covers = {Variant(case): [t for t in acted if self._predicts(case, t)]}
        for _ in range(_MOST_READ):
            covered = {t for own in covers.values() for t in own}
            if odd := next((t for t in acted if t not in covered), None):
                binding = self._bind(case, odd) or {}
                for variant in variants(case, binding, odd, self._roles(case), self._after_rules):
                    covers[variant] = [t for t in acted if self._predicts(variant.case, t)]
        groups: list[tuple[Variant, list[Transition]]] = []
        left = set(acted)
        while left or not groups:
            best = max(covers, key=lambda variant: len(left.intersection(covers[variant])))
            own = [t for t in covers[best] if t in left]
            if (left and not own) or len(groups) == _MOST_VARIANTS:
                return None
            groups.append((best, own))
            left.difference_update(own)
        return sorted(groups, key=lambda group: bool(group[0].edits))

    def _priced(self, cases: Sequence[Case], idle: Sequence[Transition]) -> Behaviour:
        """Add the cases that say what a failure costs."""
        pricing = [case for case in self._base.cases if case.only_prices_failure]
        pricing.append(Case(cost=self._base.failure_cost, succeeds=False))
        failures = [t for t in idle if self._owner(cases, t) is None]
        priced: list[Case] = []
        for index, case in enumerate(pricing):
            priced += self._repriced(
                case, [t for t in failures if self._owner(pricing, t) == index]
            )
        return replace(self._base, cases=(*cases, *priced[:-1]), failure_cost=priced[-1].cost)

    def _repriced(self, case: Case, failures: Sequence[Transition]) -> list[Case]:
        costs = [cost for cost, _ in Counter(t.observed.cost for t in failures).most_common()]
        usual = case.cost if not costs or any(same_cost(c, case.cost) for c in costs) else costs[0]
        if usual != case.cost:
            change = f"cost of failure {write_number(case.cost)} -> {write_number(usual)}"
            self._edits.append(Edit("change number", change))
        pointed = self._language.pointed(case)
        exceptions = []
        for cost in (cost for cost in costs if not same_cost(cost, usual)):
            own = [t for t in failures if t.observed.cost == cost]
            failures = [t for t in failures if t not in own]
            if condition := self._separate(pointed, own, failures):
                exception = replace(_requiring(pointed, condition), cost=cost)
                exceptions.append(self._language.unpointed(exception, case))
                self._edits.append(edit_of("split", condition.parts, condition.weight))
                self._edits.append(Edit("change number", f"cost of failure {write_number(cost)}"))
        return [*exceptions, replace(case, cost=usual)]


def _requiring(case: Case, *conditions: Condition) -> Case:
    added = (part for condition in conditions for part in condition.parts)
    return replace(case, conditions=tuple(dict.fromkeys((*case.conditions, *added))))
