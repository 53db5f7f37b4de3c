"""Says a rule's conditions and effects in the grid vocabulary, binding variables as it goes."""

from collections.abc import Iterable

from planmend.domains import rules
from planmend.domains.cells import RELATIVE, Place
from planmend.domains.rules import Hand, ItemSet, Variable
from planmend.domains.vocabulary import CELL, DIRECTION, ITEM
from planmend.planning.formulas import (
    TRUE,
    Atom,
    Compare,
    Effect,
    Fluent,
    ForEach,
    Formula,
    Parameter,
    SetAtom,
    Update,
    all_of,
    any_of,
    conjuncts,
    equals,
    exists,
    negate,
)


class Scope:
    """The parameters and conditions of one operator, or of one quantifier inside it."""

    def __init__(self, outer: "Scope | None" = None) -> None:
        self.parameters: list[Parameter] = []
        self.conditions: list[Formula] = []
        self._terms: dict[str, str] = dict(outer._terms) if outer else {}

    def closed(self) -> Formula:
        return exists(self.parameters, self.conditions)

    def require(self, conditions: Iterable[rules.Condition]) -> None:
        """Add the conditions that bind something. Those that pin an item down go first."""
        for condition in sorted(conditions, key=lambda c: not _pins_an_item(c)):
            if binds(condition):
                self.conditions += conjuncts(self._positive(condition))

    def test(self, condition: rules.Condition) -> Formula:
        """Return a condition as a formula that binds nothing new in this scope."""
        if isinstance(condition, rules.CellIs):
            found = any_of(self._somewhere(place, condition.items) for place in condition.area)
        else:
            inner = Scope(self)
            inner.conditions += conjuncts(inner._positive(condition))
            found = inner.closed()
        return negate(found) if condition.negated else found

    def effects(self, effect: rules.Effect, empty: str) -> list[Effect]:
        match effect:
            case rules.Gain(counter, amount):
                return [Update(self._fluent(counter), amount)]
            case rules.Assign(variable, value):
                return [Update(self._fluent(variable), value, assigns=True)]
            case rules.SetCell(place, item):
                old, new = self._item(place), self._item(item)
                return _exchange("holds", old, new, self.cell(place))
            case rules.Move(place):
                return _exchange("at", self.cell(Place()), self.cell(place))
            case rules.Turn(direction):
                return _exchange("facing", self._direction("front"), self._direction(direction))
            case rules.Select(item):
                anything = Parameter("?other", ITEM)
                cleared = ForEach((anything,), (), (SetAtom(Atom("selected", ("?other",)), False),))
                if item is None:
                    return [cleared]
                return [cleared, SetAtom(Atom("selected", (self._item(item),)))]
            case rules.Collect(place, items):
                self.cell(Place(place.steps))
                choices = [items] if items.all_but else [ItemSet((name,)) for name in items.names]
                return [self._collection(place, choice, empty) for choice in choices]

    def cell(self, place: Place) -> str:
        if not place.steps and not place.spread:
            return self._bind("?here", CELL, "at", "?here")
        name = _variable(place)
        if place.spread is None:
            origin = self.cell(Place(place.steps[:-1]))
            return self._bind(
                name, CELL, "adjacent", origin, self._direction(place.steps[-1]), name
            )
        origin = self.cell(Place(place.steps))
        if place.spread == "around":
            return self._bind(name, CELL, "around", origin, name)
        if name not in self._terms:
            self.parameters.append(Parameter("?side", DIRECTION))
        return self._bind(name, CELL, "adjacent", origin, "?side", name)

    def _bind(self, name: str, type_name: str, predicate: str, *args: str) -> str:
        if name not in self._terms:
            self._terms[name] = name
            self.parameters.append(Parameter(name, type_name))
            self.conditions.append(Atom(predicate, args))
        return self._terms[name]

    def _direction(self, word: str) -> str:
        if word not in RELATIVE:
            return word
        if word == "front":
            return self._bind("?ahead", DIRECTION, "facing", "?ahead")
        name = f"?to-{word}"
        if word == "left":
            return self._bind(name, DIRECTION, "clockwise", name, self._direction("front"))
        previous = self._direction(RELATIVE[RELATIVE.index(word) - 1])
        return self._bind(name, DIRECTION, "clockwise", previous, name)

    def _slot(self, item: Place | Hand) -> tuple[str, str, tuple[str, ...]]:
        """Return the variable for an item that the state binds, and the atom that binds it."""
        if isinstance(item, Hand):
            return "?selected", "selected", ()
        return f"{_variable(item)}-item", "holds", (self.cell(item),)

    def _item(self, item: rules.Item) -> str:
        if isinstance(item, str):
            return item
        name, predicate, args = self._slot(item)
        return self._bind(name, ITEM, predicate, *args, name)

    def _is_among(self, item: Place | Hand, items: ItemSet) -> Formula:
        name, predicate, args = self._slot(item)
        if items == rules.ANYTHING and isinstance(item, Place):
            return TRUE
        if items.only and name not in self._terms:
            self._terms[name] = items.only
            return Atom(predicate, (*args, items.only))
        term = self._item(item)
        found = any_of(equals(term, candidate) for candidate in items.names)
        return negate(found) if items.all_but else found

    def _fluent(self, counter: rules.Item | Variable) -> Fluent:
        if isinstance(counter, Variable):
            return Fluent(counter.name)
        return Fluent("count", (self._item(counter),))

    def _positive(self, condition: rules.Condition) -> Formula:
        match condition:
            case rules.CellIs(area, items):
                return self._is_among(area[0], items)
            case rules.SelectedIs(items):
                return self._is_among(Hand.SELECTED, items)
            case rules.AtLeast(counter, amount):
                return Compare(self._fluent(counter), ">=", amount)
            case rules.FacingIs(direction):
                return Atom("facing", (direction,))

    def _somewhere(self, place: Place, items: ItemSet) -> Formula:
        inner = Scope(self)
        found = inner._is_among(place, items)
        return exists(inner.parameters, [*inner.conditions, found])

    def _collection(self, place: Place, items: ItemSet, empty: str) -> ForEach:
        inner = Scope(self)
        found = inner._is_among(place, items)
        item = inner._item(place)
        taken = (
            *_exchange("holds", item, empty, inner.cell(place)),
            Update(inner._fluent(item), 1),
        )
        return ForEach(
            tuple(inner.parameters), conjuncts(all_of([*inner.conditions, found])), taken
        )


def binds(condition: rules.Condition) -> bool:
    """Whether the condition names single things that exist, which can be parameters."""
    is_several = isinstance(condition, rules.CellIs) and condition.cell is None
    return not condition.negated and not is_several


def _pins_an_item(condition: rules.Condition) -> bool:
    return isinstance(condition, rules.CellIs | rules.SelectedIs) and bool(condition.items.only)


def _variable(place: Place) -> str:
    return "?" + str(place).replace(".", "-")


def _exchange(predicate: str, old: str, new: str, *args: str) -> list[Effect]:
    if old == new:
        return []
    return [SetAtom(Atom(predicate, (*args, old)), False), SetAtom(Atom(predicate, (*args, new)))]
