"""A world without its geometry: blocks are counted by kind, and approaching a kind replaces moves.

Whatever depends on where things lie is assumed to be arrangeable, so a plan at this level still
has to be refined on the grid.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from planmend.domains import rules
from planmend.domains.cells import FACINGS, Place
from planmend.domains.rules import CellIs, Condition, Hand, ItemSet, Rule, Variable
from planmend.domains.traits import FRONT, is_free, is_spatial, moves, wanders
from planmend.domains.vocabulary import ITEM, vocabulary_of
from planmend.domains.world import World
from planmend.errors import InputError
from planmend.planning.export import SEPARATOR
from planmend.planning.formulas import (
    FALSE,
    TRUE,
    Atom,
    Compare,
    Effect,
    Fluent,
    Formula,
    Parameter,
    SetAtom,
    Update,
    all_of,
    any_of,
    conjuncts,
    negate,
)
from planmend.planning.model import Vocabulary
from planmend.planning.naming import unused
from planmend.planning.relevance import without_useless_operators
from planmend.planning.state import Fact, State
from planmend.planning.task import TOTAL_COST, Domain, Operator, Task

Slots = Mapping[Place | Hand, str]
"""The item that is in each cell, or in the hand, that a rule reads."""


@dataclass(frozen=True)
class Intent:
    """What an abstract operator means on the grid."""

    kind: Literal["action", "after", "approach", "goal"]
    """Take an action, set off an after-step rule, face a block, or be where the goal holds."""
    conditions: tuple[Condition, ...]
    """The rule's own, and those that pin its items down."""
    operator: Operator
    rule: Rule | None = None
    action: str | None = None


class Abstraction:
    def __init__(self, world: World) -> None:
        _check_walking_is_free(world)
        self.world = world
        taken = {*world.variables, *world.items}
        self.blocks, self._in_front = unused("blocks", taken), unused("in-front", taken)
        self._arrived = Atom(unused("arrived", taken))
        self._walk_cost = min((r.cost for r in world.rules if moves(r) and is_free(r)), default=1)
        self.intents: dict[str, Intent] = {}
        for action in world.actions:
            self._add_action(action)
        for rule in world.after_rules:
            for items, intent in self._intents(rule, ()):
                self._add(("reach", rule.label or "rule", *items), intent)
        self._add_approaches()
        self.goal = all_of(self._hope(condition, {}) for condition in world.goal)
        self._is_goal_spatial = any(map(is_spatial, world.goal))
        if self._is_goal_spatial:
            effects: tuple[Effect, ...] = (SetAtom(self._arrived), *_paying(self._walk_cost))
            arrival = Operator((), conjuncts(self.goal), effects)
            self._add(("reach", "goal"), Intent("goal", world.goal, arrival))

    def task(self, state: State) -> Task:
        """Return the task for a cell-level state, hidden variables included."""
        world, item = self.world, (Parameter("?item", ITEM),)
        predicates = {self._in_front: item, "selected": item}
        functions = {self.blocks: item, "count": item, TOTAL_COST.function: ()}
        vocabulary = Vocabulary(
            f"{vocabulary_of(world.name, ()).name}-abstract",
            {ITEM: ()},
            dict.fromkeys(world.items, ITEM),
            predicates | ({self._arrived.predicate: ()} if self._is_goal_spatial else {}),
            functions | dict.fromkeys(world.variables, ()),
        )
        lying = Counter(name for _, name in state.relation("holds"))
        values: dict[Fact, float] = {(self.blocks, name): lying[name] for name in world.items[1:]}
        atoms: list[Fact] = [(self._in_front, _item_in_front(state) or world.empty)]
        atoms += [("selected", *row) for row in state.relation("selected")]
        init = State.of(vocabulary.constants, atoms, {**values, **state.values, ("total-cost",): 0})
        domain = Domain(vocabulary, {name: own.operator for name, own in self.intents.items()})
        goal = self._arrived if self._is_goal_spatial else self.goal
        task = Task(domain, f"{vocabulary.name}-problem", init, goal, TOTAL_COST)
        return without_useless_operators(task)

    def _add(self, words: Iterable[str], intent: Intent) -> None:
        name = SEPARATOR.join(filter(None, words)).lower()
        self.intents[unused(name, self.intents, SEPARATOR)] = intent

    def _add_action(self, action: str) -> None:
        listed = self.world.rules_of(action)
        meaning = self.world.remap.get(action, action)
        alias = "" if meaning == action else f"as-{meaning}"
        for index, rule in enumerate(listed):
            rivals = [rival for rival in listed[:index] if rival.chance == 1]
            for items, intent in self._intents(rule, rivals, action):
                self._add((action, alias, rule.label, *items), intent)

    def _add_approaches(self) -> None:
        wanted = {part for own in self.intents.values() for part in own.operator.conditions}
        for item in self.world.items:
            if Atom(self._in_front, (item,)) in wanted:
                effects = (*self._only(self._in_front, item), *_paying(self._walk_cost))
                operator = Operator((), conjuncts(self._lies(item)), effects)
                facing = (CellIs((FRONT,), ItemSet((item,))),)
                self._add(("approach", item), Intent("approach", facing, operator))

    def _intents(
        self, rule: Rule, rivals: Sequence[Rule], action: str | None = None
    ) -> Iterator[tuple[list[str], Intent]]:
        """Yield an intent for each choice of the rule's items, with those that tell it apart."""
        if rule.fatal:
            return
        ranges = {slot: self._candidates(slot, rule) for slot in _slots(rule)}
        for row, found in product(product(*ranges.values()), self._finds(rule)):
            slots = dict(zip(ranges, row, strict=True))
            faces = action is not None and FRONT in slots
            effects = self._effects(rule, slots, found)
            needs = [Atom(self._in_front, (slots[FRONT],))] if faces else []
            conditions = all_of(
                [
                    *needs,
                    *self._supplies(slots, found),
                    *(self._hope(condition, slots) for condition in rule.conditions),
                    *(negate(self._overrules(rival, rule, slots)) for rival in rivals),
                ]
            )
            if not effects or conditions == FALSE or (faces and self._is_swept_up(slots[FRONT])):
                continue
            if action is None or wanders(rule):
                effects += self._only(self._in_front, self.world.empty)
            cost = self._walk_cost if action is None else rule.cost
            operator = Operator((), conjuncts(conditions), (*effects, *_paying(cost)))
            pins = [_pin(slot, item) for slot, item in [*slots.items(), *found]]
            pinned = tuple(dict.fromkeys((*pins, *rule.conditions)))
            chosen = [item for slot, item in slots.items() if len(ranges[slot]) > 1]
            chosen += [item for _, item in found if item not in rule.label]
            kind: Literal["action", "after"] = "after" if action is None else "action"
            yield chosen, Intent(kind, pinned, operator, rule, action)

    def _candidates(self, slot: Place | Hand, rule: Rule) -> list[str]:
        return [
            item
            for item in self.world.items
            if all(self._verdict(c, {slot: item}) != FALSE for c in rule.conditions)
        ]

    def _finds(self, rule: Rule) -> list[list[tuple[Place, str]]]:
        """A rule that collects is taken to find nothing, or one block."""
        areas = [effect for effect in rule.effects if isinstance(effect, rules.Collect)]
        blocks = self.world.items[1:]
        return [[], *([(own.area, item)] for own in areas for item in blocks if item in own.items)]

    def _supplies(self, slots: Slots, found: Sequence[tuple[Place, str]]) -> list[Formula]:
        lying = Counter(item for slot, item in [*slots.items(), *found] if slot != Hand.SELECTED)
        held = [Atom("selected", (slots[Hand.SELECTED],))] if Hand.SELECTED in slots else []
        return [*held, *(self._lies(item, amount) for item, amount in lying.items())]

    def _lies(self, item: str, amount: int = 1) -> Formula:
        is_plentiful = item == self.world.empty
        return TRUE if is_plentiful else Compare(Fluent(self.blocks, (item,)), ">=", amount)

    def _verdict(self, condition: Condition, slots: Slots) -> Formula | None:
        """Return None if the answer depends on where things lie."""
        found: Formula
        match condition:
            case CellIs(_, items) if condition.cell in slots:
                assert condition.cell is not None
                found = TRUE if slots[condition.cell] in items else FALSE
            case rules.SelectedIs(items) if Hand.SELECTED in slots:
                found = TRUE if slots[Hand.SELECTED] in items else FALSE
            case rules.SelectedIs(items):
                found = any_of(Atom("selected", (i,)) for i in self.world.items if i in items)
            case rules.AtLeast(counter, amount):
                if isinstance(counter, Place | Hand) and counter not in slots:
                    return None
                found = Compare(_fluent(counter, slots), ">=", amount)
            case _:
                return None
        return negate(found) if condition.negated else found

    def _hope(self, condition: Condition, slots: Slots) -> Formula:
        """Return what must hold for the condition to be arrangeable."""
        if verdict := self._verdict(condition, slots):
            return verdict
        if isinstance(condition, CellIs) and not condition.negated:
            return any_of(self._lies(item) for item in self.world.items if item in condition.items)
        return TRUE

    def _overrules(self, rival: Rule, rule: Rule, slots: Slots) -> Formula:
        """Return when an earlier rule matches wherever the agent stands."""
        unshared = [part for part in rival.conditions if part not in rule.conditions]
        return all_of(self._verdict(part, slots) or FALSE for part in unshared)

    def _effects(
        self, rule: Rule, slots: Slots, found: Sequence[tuple[Place, str]]
    ) -> list[Effect]:
        changes: Counter[Fluent] = Counter()
        effects: list[Effect] = []
        for effect in rule.effects:
            match effect:
                case rules.Gain(counter, amount):
                    changes[_fluent(counter, slots)] += amount
                case rules.Assign(variable, value):
                    effects.append(Update(_fluent(variable, slots), value, assigns=True))
                case rules.Select(item):
                    effects += self._only("selected", None if item is None else _item(item, slots))
                case rules.SetCell(cell, item):
                    changes[Fluent(self.blocks, (slots[cell],))] -= 1
                    changes[Fluent(self.blocks, (_item(item, slots),))] += 1
        for _, name in found:
            changes[Fluent(self.blocks, (name,))] -= 1
            changes[Fluent("count", (name,))] += 1
        del changes[Fluent(self.blocks, (self.world.empty,))]
        effects += [Update(fluent, amount) for fluent, amount in changes.items() if amount]
        if effects and rule not in self.world.after_rules and not wanders(rule):
            effects += self._new_front(rule, slots)
        return effects

    def _new_front(self, rule: Rule, slots: Slots) -> list[Effect]:
        for effect in rule.effects:
            if isinstance(effect, rules.SetCell) and effect.cell == FRONT:
                old = Atom(self._in_front, (slots[FRONT],))
                new = replace(old, args=(_item(effect.item, slots),))
                return [] if old == new else [SetAtom(old, False), SetAtom(new)]
        return []

    def _only(self, predicate: str, item: str | None) -> list[Effect]:
        return [SetAtom(Atom(predicate, (other,)), other == item) for other in self.world.items]

    def _is_swept_up(self, item: str) -> bool:
        """Whether the block is always collected before the agent can act on it."""
        return any(
            item in effect.items and all(FRONT.anchor(f) in effect.area.offsets(f) for f in FACINGS)
            for rule in self.world.after_rules
            if rule.chance == 1 and not rule.conditions
            for effect in rule.effects
            if isinstance(effect, rules.Collect)
        )


def _check_walking_is_free(world: World) -> None:
    walks = [rule for listed in world.actions.values() for rule in listed if moves(rule)]
    if walks and not any(map(is_free, walks)):
        reason = "every move spends an item or changes a variable"
    elif any(not rule.conditions and not is_free(rule) for rule in world.after_rules):
        reason = "a rule spends an item or changes a variable after every step"
    else:
        return
    raise InputError(
        f"{world.name}: has no abstract level: {reason}, "
        "so a plan has to count its moves; use the cell level"
    )


def _slots(rule: Rule) -> list[Place | Hand]:
    """Return the cells, and the hand, whose content decides what the rule does to the counts."""
    tests = [c for c in rule.conditions if isinstance(c, CellIs) and not c.negated]
    named: list[object] = [FRONT] if any(test.cell == FRONT for test in tests) else []
    for part in (*rule.conditions, *rule.effects):
        if isinstance(part, rules.AtLeast | rules.Gain | rules.SetCell | rules.Select):
            named += vars(part).values()
    return list(dict.fromkeys(slot for slot in named if isinstance(slot, Place | Hand)))


def _pin(slot: Place | Hand, item: str) -> Condition:
    items = ItemSet((item,))
    return rules.SelectedIs(items) if isinstance(slot, Hand) else CellIs((slot,), items)


def _item(item: rules.Item, slots: Slots) -> str:
    return item if isinstance(item, str) else slots[item]


def _fluent(counter: rules.Item | Variable, slots: Slots) -> Fluent:
    if isinstance(counter, Variable):
        return Fluent(counter.name)
    return Fluent("count", (_item(counter, slots),))


def _paying(cost: float) -> tuple[Update, ...]:
    return (Update(TOTAL_COST, cost),) if cost else ()


def _item_in_front(state: State) -> str | None:
    ((here,),), ((ahead,),) = state.relation("at"), state.relation("facing")
    for *_, front in state.relation("adjacent").lookup((0, 1), (here, ahead)):
        return state.relation("holds").lookup((0,), (front,))[0][1]
    return None
