"""Finds the simplest condition that tells one set of situations from another."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from planmend.detectors.roles import Role, Roles
from planmend.planning.formulas import (
    Atom,
    Binding,
    Compare,
    Fluent,
    Formula,
    all_of,
    conjuncts,
    equals,
    exists,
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
class Feature:
    """Something true or false of a situation.

    A role holds `member` (an object or a parameter), or something of which `predicate` is true,
    or anything at all. With no role, it is a predicate without arguments.
    """

    role: Role | None
    member: str | None = None
    predicate: str | None = None


@dataclass(frozen=True)
class Literal:
    subject: Feature | Compare
    negated: bool
    weight: float
    """Lower for what is simple, new or familiar, and so more likely the cause."""
    true_in: int
    """A bit for each situation."""
    is_about_new: bool = False


@dataclass(frozen=True)
class Condition:
    parts: tuple[Formula, ...]
    weight: float

    def negated(self) -> "Condition":
        return Condition(conjuncts(negate(all_of(self.parts))), self.weight)


class Contrast:
    """A list of situations in which one operator applied; bit i of a mask stands for the i-th."""

    def __init__(self, roles: Roles, case: Case, situations: Sequence[Situation]) -> None:
        self._roles = roles
        self._language = roles.language
        self._situations = situations
        self._everywhere = (1 << len(situations)) - 1
        self._own_fluents = {
            (node.function, *node.args) for node in walk(case.nodes) if isinstance(node, Fluent)
        }

    def separate(self, wanted: int, unwanted: int) -> Condition | None:
        """Return a conjunction or a disjunction that holds in `wanted` and not in `unwanted`."""
        options = [self.conjunction(wanted, unwanted)]
        if wanted and (mirrored := self.conjunction(unwanted, wanted)):
            # On a tie the conjunction wins: it is the more cautious.
            options.append(Condition(mirrored.negated().parts, mirrored.weight + 0.3))
        return min(filter(None, options), key=lambda condition: condition.weight, default=None)

    def conjunction(self, wanted: int, unwanted: int) -> Condition | None:
        cheapest: dict[int, Literal] = {}
        for literal in self.literals(wanted, unwanted):
            if literal.true_in & wanted == wanted:
                cheapest.setdefault(unwanted & ~literal.true_in, literal)
        cover = _cheapest_cover(unwanted, cheapest)
        if cover is None:
            return None
        return Condition(tuple(map(self.formula, cover)), sum(part.weight for part in cover))

    def literals(self, wanted: int, unwanted: int) -> list[Literal]:
        """Return the candidates, likeliest first. Thresholds lie just past `unwanted`."""
        return sorted([*self._logical, *self._thresholds(wanted, unwanted)], key=_weight)

    def formula(self, literal: Literal) -> Formula:
        subject = literal.subject
        positive = subject if isinstance(subject, Compare) else self._spell(subject)
        return negate(positive) if literal.negated else positive

    def _spell(self, feature: Feature) -> Formula:
        if feature.role is None:
            return Atom(str(feature.predicate))
        if feature.role.variable and feature.member:
            return equals(feature.role.variable, feature.member)
        parameters, atoms, term = self._roles.spell(feature.role, feature.member)
        if feature.predicate:
            atoms.append(Atom(feature.predicate, (term,)))
        return exists(parameters, atoms)

    @cached_property
    def _logical(self) -> list[Literal]:
        members = [self._roles.members(*situation) for situation in self._situations]
        literals = []
        for role in (None, *self._roles.all):
            found = [of_role[role] if role else set() for of_role in members]
            tilt = breadth(role)
            for feature, true_in in self._features(role, found):
                weight, is_new = self._weigh(feature)
                # A new thing that is there is a likelier obstacle than one that is missing.
                denied = weight * 0.55 if is_new else weight + 0.02
                # Among equals, the condition that is hardest to meet is the safest guess.
                literals += [
                    Literal(feature, False, weight + tilt, true_in, is_new),
                    Literal(feature, True, denied - tilt, self._everywhere & ~true_in, is_new),
                ]
        return literals

    def _features(self, role: Role | None, found: list[set[str]]) -> Iterator[tuple[Feature, int]]:
        vocabulary, situations = self._language.vocabulary, self._situations
        for name, parameters in vocabulary.predicates.items():
            if [p.type for p in parameters] == ([role.type] if role else []):
                if role and (role.predicate == name or name in vocabulary.pointers):
                    continue
                rows = [[(member,) for member in each] if role else [()] for each in found]
                pairs = zip(situations, rows, strict=True)
                truths = [not state.relation(name).isdisjoint(own) for (state, _), own in pairs]
                yield Feature(role, predicate=name), _mask(truths)
        if role is None:
            return
        if not role.variable:
            yield Feature(role), _mask([bool(each) for each in found])
        if role.type in self._language.named_types:
            masks: dict[str, int] = {}
            for index, each in enumerate(found):
                for member in each:
                    masks[member] = masks.get(member, 0) | 1 << index
            for name, type_name in vocabulary.constants.items():
                if type_name == role.type:
                    yield Feature(role, name), masks.get(name, 0)
        elif role.hops == 1:
            for own in self._roles.all:
                if own.variable and own.type == role.type and own not in role.inputs:
                    pairs_bound = zip(situations, found, strict=True)
                    truths = [binding[own.variable] in each for (_, binding), each in pairs_bound]
                    yield Feature(role, own.variable), _mask(truths)

    def _weigh(self, feature: Feature) -> tuple[float, bool]:
        language, role = self._language, feature.role
        weight = 1 + (role.weight if role else 0)
        if role is None or feature.predicate:
            return weight, False
        if feature.member in language.new:
            return weight / 2, True
        pair: tuple[Hashable, str | None] = (role.key, feature.member)
        if pair in language.familiar:
            return 0.9, False
        is_far_fetched = feature.member is None or (
            role.type in language.named_types and role.type not in language.used_types
        )
        return weight + is_far_fetched, False

    def _thresholds(self, wanted: int, unwanted: int) -> Iterator[Literal]:
        constants = self._language.vocabulary.constants
        for key in self._situations[0][0].values if self._situations else ():
            if all(argument in constants for argument in key[1:]):
                yield from self._bounds(key, wanted, unwanted)

    def _bounds(self, key: Fact, wanted: int, unwanted: int) -> Iterator[Literal]:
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
            yield Literal(test, False, weight * (0.42 if is_new else 1), true_in, is_new)
        if above and min(above) > 0:
            true_in = _mask([value < min(above) for value in values])
            weight = 1.2 if is_new and min(above) == 1 else 2.3
            yield Literal(Compare(fluent, "<", min(above)), False, weight, true_in, is_new)


def _weight(literal: Literal) -> float:
    return literal.weight


def breadth(role: Role | None) -> float:
    """Return a tie-breaker that grows with the number of objects that the role can hold."""
    if role is None or role.variable:
        return 0.0
    sources = [given for given in role.inputs if isinstance(given, Role)]
    if not role.hops or any(source.hops == role.hops for source in sources[:1]):
        return sum(map(breadth, sources))
    is_pinned = len(role.inputs) > 2 and role.inputs.count(None) == 1
    own = 0.0 if is_pinned else 0.001 if len(role.inputs) > 2 else 0.002
    return own + sum(map(breadth, sources))


def _mask(truths: Sequence[bool]) -> int:
    return sum(1 << index for index, truth in enumerate(truths) if truth)


def _cheapest_cover(target: int, literals: dict[int, Literal]) -> list[Literal] | None:
    """Choose literals, keyed by what each rules out, that together rule out all of `target`."""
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
