"""Everything that a repair can say about the situations in which one operator applies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from planmend.detectors.roles import Language, Role, Roles, breadth
from planmend.planning.formulas import (
    And,
    Atom,
    Binding,
    Formula,
    Not,
    Or,
    Parameter,
    all_of,
    equals,
    exists,
    free_variables,
    negate,
    walk,
)
from planmend.planning.matching import holds
from planmend.planning.model import Case
from planmend.planning.state import State

_FAMILIAR = 0.9
"""The weight of a condition that some other operator already has, however long it is."""
_NOWHERE = State.of({}, (), {})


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
class Claim:
    """That a feature is true, or false."""

    feature: int
    negated: bool
    weight: float
    is_about_new: bool


class Features:
    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self._language = roles.language
        self._truths: dict[tuple[State, tuple[str, ...]], list[int]] = {}
        self._formulas: dict[int, Formula] = {}

    @cached_property
    def listed(self) -> list[Feature]:
        return [feature for role in (None, *self.roles.all) for feature in self._of_role(role)]

    @cached_property
    def claims(self) -> list[Claim]:
        """Likeliest first: what is simple, new or familiar weighs less."""
        claims = []
        for number, feature in enumerate(self.listed):
            is_new = feature.member in self._language.new
            weight = self._weight(feature)
            # A new thing that is there is a likelier obstacle than one that is missing.
            denied = weight * 0.55 if is_new else weight + 0.02
            # Among equals, the condition that is hardest to meet is the safest guess.
            tilt = breadth(feature.role)
            claims.append(Claim(number, False, weight + tilt, is_new))
            claims.append(Claim(number, True, denied - tilt, is_new))
        return sorted(claims, key=lambda claim: claim.weight)

    def true_in(self, state: State, binding: Binding) -> list[int]:
        key = (state, tuple(binding.values()))
        if key not in self._truths:
            members = self.roles.members(state, binding)
            self._truths[key] = [
                number
                for number, feature in enumerate(self.listed)
                if _holds(feature, members[feature.role] if feature.role else None, state, binding)
            ]
        return self._truths[key]

    def formula(self, number: int) -> Formula:
        if number not in self._formulas:
            self._formulas[number] = self._spell(self.listed[number])
        return self._formulas[number]

    def is_decided(self, number: int) -> bool:
        """Whether the operator's own conditions leave a feature only one way to be."""
        feature, conditions = self.listed[number], self.roles.case.conditions
        formula, role = self.formula(number), feature.role
        if formula in conditions or negate(formula) in conditions:
            return True
        if role is None or feature.predicate:
            return False
        if role.key in self.roles.pinned:
            return True
        if not role.variable or not feature.member:
            return False
        choices = (c for c in conditions if _is_about_identity(c, role.variable))
        return not holds(all_of(choices), _NOWHERE, {role.variable: feature.member})

    def _spell(self, feature: Feature) -> Formula:
        if feature.role is None:
            return Atom(str(feature.predicate))
        if feature.role.variable and feature.member:
            return equals(feature.role.variable, feature.member)
        parameters, atoms, term = self.roles.spell(feature.role, feature.member)
        if feature.predicate:
            atoms.append(Atom(feature.predicate, (term,)))
        return exists(parameters, atoms)

    def _of_role(self, role: Role | None) -> Iterator[Feature]:
        vocabulary = self._language.vocabulary
        for name, parameters in vocabulary.predicates.items():
            fits = [parameter.type for parameter in parameters] == ([role.type] if role else [])
            if fits and name not in vocabulary.pointers and not (role and role.predicate == name):
                yield Feature(role, predicate=name)
        if role is None:
            return
        if not role.variable:
            yield Feature(role)
        if role.type in self._language.named_types:
            yield from (Feature(role, c) for c, t in vocabulary.constants.items() if t == role.type)
        elif role.hops == 1:
            for own in self.roles.all:
                if own.variable and own.type == role.type and own not in role.inputs:
                    yield Feature(role, own.variable)

    def _weight(self, feature: Feature) -> float:
        language, role = self._language, feature.role
        weight = 1 + (role.weight if role else 0)
        if role is None or feature.predicate:
            return weight
        if feature.member in language.new:
            return weight / 2
        if (role.key, feature.member) in language.familiar:
            return _FAMILIAR
        is_far_fetched = feature.member is None or (
            role.type in language.named_types and role.type not in language.used_types
        )
        return weight + is_far_fetched


def features_of(language: Language, case: Case, visible: tuple[Parameter, ...] = ()) -> Features:
    """Return an operator's features, which remember the situations that they have looked at."""
    return _features(language, Case(case.parameters, case.conditions), visible)


@lru_cache(maxsize=48)
def _features(language: Language, case: Case, visible: tuple[Parameter, ...]) -> Features:
    return Features(Roles(language, case, visible))


def _is_about_identity(condition: Formula, variable: str) -> bool:
    """Whether it only says which objects the variable may be."""
    leaves = (node for node in walk([condition]) if not isinstance(node, Not | And | Or))
    return free_variables(condition) == {variable} and all(
        isinstance(node, Atom) and node.predicate == "=" for node in leaves
    )


def _holds(feature: Feature, members: set[str] | None, state: State, binding: Binding) -> bool:
    if feature.predicate:
        rows = [()] if members is None else [(member,) for member in members]
        return not state.relation(feature.predicate).isdisjoint(rows)
    if feature.member is None or members is None:
        return bool(members)
    return binding.get(feature.member, feature.member) in members
