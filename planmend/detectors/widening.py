"""Weakens a case's conditions so that it covers successes that it had ruled out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from planmend.detectors.edits import Edit, edit_of, total_size
from planmend.detectors.effects import Variant
from planmend.detectors.monitor import Transition
from planmend.planning.formulas import Atom, Compare, Fluent, Formula, free_variables
from planmend.planning.matching import ground
from planmend.planning.model import Case
from planmend.planning.writer import write

_MOST_DROPPED = 3

Test = Callable[[Case, Transition], bool]


def widen(
    cases: Sequence[Case], unmatched: Sequence[Transition], matches: Test, predicts: Test
) -> tuple[int, Variant] | None:
    """Return the case to weaken, and how, to cover most of the transitions with least change."""
    best, best_score = None, (0, 0, 0.0)
    for index, case in enumerate(cases):
        for variant in _weakenings(case, unmatched):
            matched = [t for t in unmatched if matches(variant.case, t)]
            predicted = sum(predicts(variant.case, t) for t in matched)
            score = (predicted, len(matched), -total_size(variant.edits))
            if matched and score > best_score:
                best, best_score = (index, variant), score
    return best


def _weakenings(case: Case, unmatched: Sequence[Transition]) -> Iterator[Variant]:
    tests = _tests(case)
    for size in range(1, _MOST_DROPPED + 1):
        for chosen in combinations(tests, size):
            weaker = {test: _lowered(test, unmatched) for test in chosen}
            conditions = (weaker.get(condition, condition) for condition in case.conditions)
            edits = (
                Edit("change number", f"{write(test)} -> {write(lower)}")
                if lower
                else edit_of("drop precondition", [test])
                for test, lower in weaker.items()
            )
            yield Variant(replace(case, conditions=tuple(filter(None, conditions))), tuple(edits))


def _tests(case: Case) -> list[Formula]:
    """Return the conditions that bind no parameter, so that the case can do without them."""
    unbound = {parameter.name for parameter in case.parameters}
    tests = []
    for condition in case.conditions:
        is_positive = isinstance(condition, Atom) and condition.predicate != "="
        if is_positive and free_variables(condition) & unbound:
            unbound -= free_variables(condition)
        else:
            tests.append(condition)
    return tests


def _lowered(test: Formula, unmatched: Sequence[Transition]) -> Compare | None:
    """Return a threshold that the transitions all meet, if some threshold above zero does."""
    match test:
        case Compare(Fluent() as fluent, ">=", bound) if isinstance(bound, float | int):
            least = min(t.before.values.get(ground(fluent, {}), 0) for t in unmatched)
            return replace(test, right=least) if 0 < least < bound else None
    return None
