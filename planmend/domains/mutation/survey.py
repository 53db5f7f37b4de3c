"""What a world's plans do, so that a novelty can be aimed where it will be met."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from planmend.domains import traits
from planmend.domains.cells import FACINGS, RELATIVE, Place
from planmend.domains.rules import AtLeast, CellIs, Gain, Move, Rule, SetCell
from planmend.domains.vocabulary import cell_name
from planmend.domains.world import World
from planmend.planning.state import State

UNKNOWN = "?"
"""Stands for an item that no rule names."""


@dataclass(frozen=True)
class Use:
    """One step of a plan."""

    action: str
    """The one whose rules ran, which under a remapping is not the one issued."""
    rule: Rule
    before: State
    gained: Mapping[str, int]
    spent: Mapping[str, int]

    @property
    def held(self) -> list[str]:
        return [item for item, count in _counts(self.before).items() if count]

    @property
    def cell(self) -> Place | None:
        """The cell that it enters, changes or works at."""
        touched = (e.cell for e in self.rule.effects if isinstance(e, Move | SetCell))
        tested = (c.cell for c in self.rule.conditions if isinstance(c, CellIs) and not c.negated)
        return next((cell for cell in (*touched, *tested) if cell is not None), None)

    @property
    def target(self) -> str | None:
        return None if self.cell is None else next(iter(self.seen(self.cell)), None)

    @property
    def yields(self) -> list[Gain]:
        return [
            e for e in self.rule.effects if isinstance(e, Gain) and e.amount > 0 and self.gained
        ]

    def seen(self, place: Place) -> list[str]:
        return _seen(self.before, place)


class Survey:
    def __init__(self, world: World, plans: Iterable[Iterable[tuple[State, str, State]]]) -> None:
        """A plan's steps are each a state, the action issued and the state after it."""
        self.world = world
        self._plans = [[use for step in plan if (use := _use(world, *step))] for plan in plans]
        self.uses = [use for plan in self._plans for use in plan]
        self.moves = [use for use in self.uses if traits.moves(use.rule)]
        self.works = [
            use for use in self.uses if not (traits.wanders(use.rule) or traits.selects(use.rule))
        ]
        self.goods = sorted({item for use in self.uses for item in use.spent})
        """The items that plans spend."""
        lying = {item for use in self.uses[:1] for _, item in use.before.relation("holds")}
        self.placed = sorted(lying - {world.empty})
        self.sides = RELATIVE if world.uses_facing else FACINGS
        self.walks = {
            action: effect.cell
            for action, rules in world.actions.items()
            for rule in rules
            for effect in rule.effects
            if isinstance(effect, Move) and rule.succeeds
        }
        """Each action that moves the agent, and where to."""

    def most_uses(self, action: str) -> int:
        return max(sum(use.action == action for use in plan) for plan in self._plans)

    def succeeding(self, action: str) -> list[Rule]:
        return [rule for rule in self.world.actions[action] if rule.succeeds]

    def enters(self, action: str, item: str) -> bool:
        cell = self.walks[action]
        rules = filter(traits.moves, self.succeeding(action))
        return any(traits.admits(rule, cell, item) for rule in rules)

    def is_solid(self, item: str) -> bool:
        return not any(self.enters(action, item) for action in self.walks)

    def gatherers(self, item: str) -> list[tuple[str, Place]]:
        """Return the actions that would take this item from a cell, with that cell."""
        return [
            (action, effect.counter)
            for action in self.world.actions
            for rule in self.succeeding(action)
            for effect in rule.effects
            if isinstance(effect, Gain)
            and isinstance(effect.counter, Place)
            and traits.admits(rule, effect.counter, item)
        ]


def _use(world: World, before: State, issued: str, after: State) -> Use | None:
    action = world.remap.get(issued, issued)
    had, has = _counts(before), _counts(after)
    rules = (rule for rule in world.actions[action] if rule.succeeds and _may_fire(rule, before))
    if (rule := next(rules, None)) is None:
        return None
    gained = {item: has[item] - had[item] for item in had if has[item] > had[item]}
    spent = {item: had[item] - has[item] for item in had if has[item] < had[item]}
    return Use(action, rule, before, gained, spent)


def _may_fire(rule: Rule, state: State) -> bool:
    """It reads cells and counts only, which is enough to aim by."""
    for condition in rule.conditions:
        match condition:
            case CellIs(area, items, negated):
                if any(i in items for place in area for i in _seen(state, place)) == negated:
                    return False
            case AtLeast(str(item), amount, negated):
                if (_counts(state).get(item, 0) >= amount) == negated:
                    return False
    return True


def _counts(state: State) -> dict[str, int]:
    return {key[1]: int(n) for key, n in sorted(state.values.items()) if key[0] == "count"}


def _seen(state: State, place: Place) -> list[str]:
    ((here,),), ((facing,),) = state.relation("at"), state.relation("facing")
    row, col = map(int, here[1:].split("_"))
    cells = (cell_name(row + r, col + c) for r, c in place.offsets(facing))
    return [item for cell in cells for _, item in state.relation("holds").lookup((0,), (cell,))]
