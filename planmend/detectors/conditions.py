"""Finds the simplest condition that tells one set of situations from another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge

from planmend.detectors.features import Claim, features_of
from planmend.detectors.roles import Language
from planmend.planning.formulas import (
    Binding,
    Compare,
    Fluent,
    Formula,
    Parameter,
    all_of,
    any_of,
    conjuncts,
    negate,
    walk,
)
from planmend.planning.model import Case
from planmend.planning.state import Fact, State

Situation = tuple[State, Binding]

_MOST_LITERALS = 4
_MOST_CANDIDATES = 120
_MOST_VISITS = 20_000


@dataclass(frozen=True)
class Threshold:
    test: Compare
    weight: float
    is_about_new: bool


Literal = Claim | Threshold


@dataclass(frozen=True)
class Condition:
    parts: tuple[Formula, ...]
    weight: float

    def negated(self) -> "Condition":
        return Condition(conjuncts(negate(all_of(self.parts))), self.weight)


class Contrast:
    """A list of situations in which one operator applied; bit i of a mask stands for the i-th."""

    def __init__(
        self,
        language: Language,
        case: Case,
        situations: Sequence[Situation],
        visible: tuple[Parameter, ...] = (),
    ) -> None:
        self.features = features_of(language, case, visible)
        self._language = language
        self._situations = situations
        self._own_fluents = {
            (node.function, *node.args) for node in walk(case.nodes) if isinstance(node, Fluent)
        }
        self._masks = [0] * len(self.features.listed)
        for index, situation in enumerate(situations):
            for number in self.features.true_in(*situation):
                self._masks[number] |= 1 << index

    def separate(self, wanted: int, unwanted: int) -> Condition | None:
        """Return a conjunction or a disjunction that holds in `wanted` and not in `unwanted`."""
        options = (self.conjunction(wanted, unwanted), self._disjunction(wanted, unwanted))
        return min(filter(None, options), key=lambda condition: condition.weight, default=None)

    def _disjunction(self, wanted: int, unwanted: int) -> Condition | None:
        cheapest: dict[int, Literal] = {}
        for literal, true_in in self.literals(0, unwanted):
            if not true_in & unwanted:
                cheapest.setdefault(wanted & true_in, literal)
        cover = _cheapest_cover(wanted, cheapest) if wanted else None
        if cover is None:
            return None
        # On a tie the conjunction wins: it is the more cautious.
        weight = 0.3 + sum(part.weight for part in cover)
        return Condition((any_of(map(self.formula, cover)),), weight)

    def conjunction(self, wanted: int, unwanted: int) -> Condition | None:
        cheapest: dict[int, Literal] = {}
        for literal, true_in in self.literals(wanted, unwanted):
            settled = unwanted & ~true_in
            if (
                true_in & wanted == wanted
                and settled not in cheapest
                and (wanted or self.is_open(literal))
            ):
                cheapest[settled] = literal
        cover = _cheapest_cover(unwanted, cheapest)
        if cover is None:
            return None
        return Condition(tuple(map(self.formula, cover)), sum(part.weight for part in cover))

    def literals(self, wanted: int, unwanted: int) -> Iterable[tuple[Literal, int]]:
        """Yield the candidates, likeliest first, with the situations in which each is true.

        Numeric thresholds lie just past the unwanted situations, for plans to put to the test.
        """
        everywhere = (1 << len(self._situations)) - 1
        claims = (
            (claim, self._masks[claim.feature] ^ everywhere * claim.negated)
            for claim in self.features.claims
        )
        return merge(claims, sorted(self._thresholds(wanted, unwanted), key=_weight), key=_weight)

    def is_open(self, literal: Literal) -> bool:
        """Whether it could go either way where the operator applies. A guess has to."""
        return isinstance(literal, Threshold) or not self.features.is_decided(literal.feature)

    def formula(self, literal: Literal) -> Formula:
        if isinstance(literal, Threshold):
            return literal.test
        positive = self.features.formula(literal.feature)
        return negate(positive) if literal.negated else positive

    def _thresholds(self, wanted: int, unwanted: int) -> Iterator[tuple[Literal, int]]:
        constants = self._language.vocabulary.constants
        for key in self._situations[0][0].values if self._situations else ():
            if all(argument in constants for argument in key[1:]):
                yield from self._bounds(key, wanted, unwanted)

    def _bounds(self, key: Fact, wanted: int, unwanted: int) -> Iterator[tuple[Literal, int]]:
        values = [state.values.get(key, 0) for state, _ in self._situations]
        inside = [value for index, value in enumerate(values) if wanted >> index & 1]
        outside = [value for index, value in enumerate(values) if unwanted >> index & 1]
        fluent = Fluent(key[0], key[1:])
        is_new = not self._language.new.isdisjoint(key[1:])
        below = [value for value in outside if all(value < other for other in inside)]
        above = [value for value in outside if all(value > other for other in inside)]
        if below:
            edge = max(below)
            is_whole = all(value == int(value) for value in values)
            test = Compare(fluent, ">=", edge + 1) if is_whole else Compare(fluent, ">", edge)
            weight = 0.95 if key in self._own_fluents else 1.3 if edge == 0 else 2.2
            true_in = _mask([value > edge for value in values])
            yield Threshold(test, weight * (0.42 if is_new else 1), is_new), true_in
        if above and min(above) > 0:
            true_in = _mask([value < min(above) for value in values])
            weight = 1.2 if is_new and min(above) == 1 else 2.3
            yield Threshold(Compare(fluent, "<", min(above)), weight, is_new), true_in


def _weight(candidate: tuple[Literal, int]) -> float:
    return candidate[0].weight


def _mask(truths: Sequence[bool]) -> int:
    return sum(1 << index for index, truth in enumerate(truths) if truth)


def _cheapest_cover(target: int, literals: dict[int, Literal]) -> list[Literal] | None:
    """Choose literals, keyed by the situations that each settles, that together settle `target`."""
    candidates = [(mask, literal) for mask, literal in literals.items() if mask][:_MOST_CANDIDATES]
    best = [literals[target]] if target in literals else None
    bound = best[0].weight if best else float("inf")
    visits = 0

    def extend(left: int, chosen: list[Literal], weight: float) -> None:
        nonlocal best, bound, visits
        if not left:
            best, bound = chosen, weight
            return
        visits += 1
        if len(chosen) == _MOST_LITERALS or visits > _MOST_VISITS:
            return
        first = left & -left
        for mask, literal in candidates:
            if weight + literal.weight >= bound:
                break
            if mask & first:
                extend(left & ~mask, [*chosen, literal], weight + literal.weight)

    extend(target, [], 0.0)
    return best
