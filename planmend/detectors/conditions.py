"""Finds the simplest condition that tells one set of situations from another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from math import inf
from operator import ge, gt, le, lt
from typing import NamedTuple

from planmend.detectors.features import Claim, features_of
from planmend.detectors.language import Language
from planmend.detectors.quantities import Quantity, quantities_of
from planmend.planning.formulas import (
    Binding,
    Comparator,
    Compare,
    Fluent,
    Formula,
    Parameter,
    any_of,
    negate,
)
from planmend.planning.model import Case
from planmend.planning.state import State

Situation = tuple[State, Binding]

_MOST_LITERALS = 4
_MOST_CANDIDATES = 120
_MOST_VISITS = 20_000
_MOST_RIVALS = 6
_RIVAL_MARGIN = 1.0
"""How much more a condition may weigh than the chosen one, and still be kept as its rival."""
_MOST_STEPS = 3
_FATIGUE = 0.1
_COMPARE: dict[str, Callable[[float, float], bool]] = {">=": ge, ">": gt, "<": lt, "<=": le}


class Threshold(NamedTuple):
    quantity: int
    comparator: Comparator
    edge: float
    weight: float
    is_about_new: bool


Literal = Claim | Threshold
Candidate = tuple[Literal, int]
"""A literal, and the situations in which it is true."""


class Rival(NamedTuple):
    """A condition that the evidence would allow in place of `part`."""

    part: Formula
    other: Formula
    handicap: float


@dataclass(frozen=True)
class Condition:
    parts: tuple[Formula, ...] = ()
    weight: float = 0.0
    rivals: tuple[Rival, ...] = ()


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
        self.everywhere = (1 << len(situations)) - 1
        self._language, self._case = language, case
        self._masks = [0] * len(self.features.listed)
        for index, situation in enumerate(situations):
            bit = 1 << index
            for number in self.features.true_in(*situation):
                self._masks[number] |= bit
        numeric = tuple(test for test in case.conditions if isinstance(test, Compare))
        self._quantities = quantities_of(self.features.roles, numeric) if situations else []
        self._amounts = [[q.read(*s) for s in situations] for q in self._quantities]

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
        possible = [c for c in self.literals(wanted, unwanted) if c[1] & wanted == wanted]
        cheapest: dict[int, Literal] = {}
        for literal, true_in in possible:
            settled = unwanted & ~true_in
            if settled not in cheapest and (wanted or self.is_open(literal)):
                cheapest[settled] = literal
        cover = _cheapest_cover(unwanted, cheapest)
        if cover is None:
            return None
        settles = {literal: mask for mask, literal in cheapest.items() if literal in cover}
        rivals: list[Rival] = []
        for literal in cover:
            alone = unwanted
            for other in cover:
                alone &= -1 if other is literal else ~settles[other]
            rivals += islice(self._rivals(literal, alone, wanted, possible), _MOST_RIVALS)
        weight = sum(part.weight for part in cover)
        return Condition(tuple(map(self.formula, cover)), weight, tuple(rivals))

    def _rivals(
        self, literal: Literal, settled: int, wanted: int, possible: Iterable[Candidate]
    ) -> Iterator[Rival]:
        part = self.formula(literal)
        if isinstance(literal, Threshold) and wanted:
            # The bound may lie anywhere up to the nearest of the wanted situations.
            inside = _picked(self._amounts[literal.quantity], wanted)
            is_lower = literal.comparator in (">=", ">")
            nearest = min(inside) if is_lower else max(inside)
            is_whole = literal.comparator == "<" and nearest == literal.edge - 1
            if nearest not in (literal.edge, -inf) and not is_whole:
                quantity = self._quantities[literal.quantity]
                yield Rival(part, quantity.test(">=" if is_lower else "<=", nearest), 0.0)
        for other, true_in in possible:
            if other.weight > literal.weight + _RIVAL_MARGIN:
                return
            if not true_in & settled and self.is_open(other) and self.formula(other) != part:
                yield Rival(part, self.formula(other), max(other.weight - literal.weight, 0.0))

    def enclose(
        self, wanted: int, others: int, price: Callable[[int], float]
    ) -> tuple[Condition, int]:
        """Return a conjunction that holds in `wanted`, and where among `others` it holds too.

        A literal is added while it weighs less than it takes off the `price` of those others.
        """
        possible = [c for c in self.literals(wanted, others) if c[1] & wanted == wanted]
        chosen: list[Literal] = []
        while others and possible and len(chosen) < _MOST_LITERALS:
            totals = [c[0].weight + price((others & c[1]).bit_count()) for c in possible]
            if min(totals) >= price(others.bit_count()):
                break
            literal, true_in = possible[totals.index(min(totals))]
            chosen.append(literal)
            others &= true_in
        return Condition(tuple(map(self.formula, chosen)), sum(c.weight for c in chosen)), others

    def literals(self, wanted: int, unwanted: int) -> Iterable[Candidate]:
        """Yield the candidates, likeliest first.

        Numeric thresholds lie just past the unwanted situations, for plans to put to the test.
        """
        thresholds = []
        for number, amounts in enumerate(self._amounts):
            inside, outside = _picked(amounts, wanted), _picked(amounts, unwanted)
            least, most = min(inside, default=inf), max(inside, default=-inf)
            if below := [value for value in outside if value < least]:
                fatigue = 0.0 if inside else _fatigue(below)
                thresholds += _heavier(self._above(number, max(below), least), fatigue)
            if above := [value for value in outside if value > most]:
                thresholds += self._below(number, min(above))
                if most < 1 < min(above):
                    thresholds += self._below(number, 1)
        return self._with_claims(thresholds)

    def conjectural_literals(self) -> Iterable[Candidate]:
        """Yield the same, with thresholds between the amounts that were seen and beyond them."""
        thresholds = []
        for number, amounts in enumerate(self._amounts):
            seen = sorted({value for value in amounts if value > -inf}, reverse=True)
            if not seen:
                continue
            measure = self._quantities[number].measure
            need = self._language.largest_needs.get(measure) if isinstance(measure, Fluent) else 0
            edges = {*seen[:_MOST_STEPS], seen[-1], 2 * seen[0], max((need or 0) - 1, seen[0])}
            for edge in edges:
                # Doubling finds a far bound sooner than going up by ones.
                fatigue = _fatigue(seen) * (0 if edge < seen[0] else 2 if edge == seen[0] else 1)
                thresholds += _heavier(
                    self._above(number, edge, inf), fatigue + (edge > seen[0]) / 10
                )
            for edge in {seen[0], seen[-1]}:
                thresholds += _heavier(self._below(number, edge), _fatigue(seen))
            if seen[-1] >= 1:
                thresholds += self._below(number, 1)
        return self._with_claims(thresholds)

    def _with_claims(self, thresholds: list[Threshold]) -> Iterable[Candidate]:
        masks, everywhere = self._masks, self.everywhere
        claims = ((c, masks[c.feature] ^ everywhere * c.negated) for c in self.features.claims)
        thresholds.sort(key=lambda threshold: (threshold.weight, threshold.edge))
        tests = ((threshold, self._true_in(threshold)) for threshold in thresholds)
        return merge(claims, tests, key=lambda candidate: candidate[0].weight)

    def is_open(self, literal: Literal) -> bool:
        """Whether it could go either way where the operator applies. A guess has to."""
        return isinstance(literal, Threshold) or not self.features.is_decided(
            literal.feature, self._case
        )

    def formula(self, literal: Literal) -> Formula:
        if isinstance(literal, Threshold):
            return self._quantities[literal.quantity].test(literal.comparator, literal.edge)
        positive = self.features.formula(literal.feature)
        return negate(positive) if literal.negated else positive

    def _true_in(self, threshold: Threshold) -> int:
        compare, amounts = _COMPARE[threshold.comparator], self._amounts[threshold.quantity]
        return sum(1 << i for i, value in enumerate(amounts) if compare(value, threshold.edge))

    def _above(self, number: int, edge: float, least: float) -> list[Threshold]:
        """Return the test that `edge` fails and that `least` passes, if it can be said."""
        quantity = self._quantities[number]
        if quantity.base is not None and not quantity.is_own:
            if not edge <= 0 <= least:
                return []
            return [Threshold(number, ">=" if edge < 0 else ">", 0, _weight(quantity, 0), False)]
        if edge == -inf:
            return []
        weight = _weight(quantity, edge) * (0.42 if quantity.is_about_new else 1)
        is_whole = edge == int(edge) and edge + 1 <= least
        comparator: Comparator = ">=" if is_whole else ">"
        return [Threshold(number, comparator, edge + is_whole, weight, quantity.is_about_new)]

    def _below(self, number: int, edge: float) -> list[Threshold]:
        quantity = self._quantities[number]
        if quantity.base is not None and not quantity.is_own:
            return [Threshold(number, "<" if edge >= 0 else "<=", 0, _weight(quantity, 0), False)]
        if edge <= 0 and quantity.base is None:
            return []
        is_absence = edge == 1 and quantity.base is None
        weight = _weight(quantity, 0) + (0.05 if is_absence else 0.9)
        weight *= 0.6 if quantity.is_about_new else 1
        return [Threshold(number, "<", edge, weight, quantity.is_about_new)]


def _weight(quantity: Quantity, edge: float) -> float:
    """Return the weight of "more than `edge`". Having any at all is the likeliest need."""
    if quantity.is_own:
        return 0.95
    if quantity.base is not None:
        return 1.7
    return (1.3 if edge == 0 else 2.0) + (quantity.role.weight if quantity.role else 0)


def _fatigue(amounts: Iterable[float]) -> float:
    """There is always a further bound to try, so each that failed makes the next less likely."""
    return _FATIGUE * (len(set(amounts)) - 1)


def _heavier(thresholds: Iterable[Threshold], extra: float) -> list[Threshold]:
    return [threshold._replace(weight=threshold.weight + extra) for threshold in thresholds]


def _picked(amounts: Sequence[float], mask: int) -> list[float]:
    return [value for index, value in enumerate(amounts) if mask >> index & 1]


def _cheapest_cover(target: int, literals: dict[int, Literal]) -> list[Literal] | None:
    """Choose literals, keyed by the situations that each settles, that together settle `target`."""
    candidates = [(mask, literal) for mask, literal in literals.items() if mask][:_MOST_CANDIDATES]
    best = [literals[target]] if target in literals else None
    bound = best[0].weight if best else inf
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
