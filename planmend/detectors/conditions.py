"""Finds the simplest condition that tells one set of situations from another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import islice
from math import inf
from typing import NamedTuple

from planmend.detectors.features import Claim, features_of
from planmend.detectors.language import Language
from planmend.detectors.thresholds import Situation, Threshold, Thresholds
from planmend.planning.formulas import (
    Formula,
    Parameter,
    any_of,
    negate,
)
from planmend.planning.model import Case

_MOST_LITERALS = 4
_MOST_CANDIDATES = 120
_MOST_VISITS = 20_000
_MOST_RIVALS = 6
_RIVAL_MARGIN = 1.0
"""How much more a condition may weigh than the chosen one, and still be kept as its rival."""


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
        self._case = case
        self._masks = [0] * len(self.features.listed)
        for index, situation in enumerate(situations):
            bit = 1 << index
            for number in self.features.true_in(*situation):
                self._masks[number] |= bit
        self._thresholds = Thresholds(self.features.roles, case, situations)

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
        if isinstance(literal, Threshold) and (
            bound := self._thresholds.strictest(literal, wanted)
        ):
            yield Rival(part, bound, 0.0)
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
        return self._with_claims(self._thresholds.separating(wanted, unwanted))

    def conjectural_literals(self) -> Iterable[Candidate]:
        """Yield the same, with thresholds between the amounts that were seen and beyond them."""
        return self._with_claims(self._thresholds.conjectural())

    def _with_claims(self, thresholds: list[Threshold]) -> Iterable[Candidate]:
        masks, everywhere = self._masks, self.everywhere
        claims = ((c, masks[c.feature] ^ everywhere * c.negated) for c in self.features.claims)
        thresholds.sort(key=lambda threshold: (threshold.weight, threshold.edge))
        tests = ((threshold, self._thresholds.true_in(threshold)) for threshold in thresholds)
        return merge(claims, tests, key=lambda candidate: candidate[0].weight)

    def is_open(self, literal: Literal) -> bool:
        """Whether it could go either way where the operator applies. A guess has to."""
        return isinstance(literal, Threshold) or not self.features.is_decided(
            literal.feature, self._case
        )

    def formula(self, literal: Literal) -> Formula:
        if isinstance(literal, Threshold):
            return self._thresholds.formula(literal)
        positive = self.features.formula(literal.feature)
        return negate(positive) if literal.negated else positive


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
