"""A world as each of several agents in it meets it. The others are blocks that no rule can use."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from math import ceil, sqrt
from typing import TypeVar

from planmend.domains.looks import Look
from planmend.domains.rules import CellIs, Collect, ItemSet, Rule
from planmend.domains.world import Layout, World
from planmend.errors import InputError

T = TypeVar("T")

OTHER, WAIT = "other_agent", "Wait"
_ALL_BUT_OTHER = ItemSet((OTHER,), all_but=True)


def shared(world: World, supply: int = 1) -> World:
    """Add the item `OTHER` and the action `WAIT`, and scatter `supply` times the blocks.

    Both come after the world's own names and before its novelties', so spare slots still work.
    """
    if OTHER in world.items or OTHER in world.variables:
        raise InputError(f"{world.name}: with several agents the name {OTHER!r} is taken")
    taken = {look.symbol for look in world.looks.values()}
    symbol = next(s for s in map(chr, count(ord("&"))) if s not in taken and s.isprintable())
    looks = list(world.looks.items())
    looks.insert(world.original_items, (OTHER, Look(symbol, "#d6336c", "ball")))
    actions = [(name, tuple(map(_sparing, rules))) for name, rules in world.actions.items()]
    lacks_waiting = WAIT.lower() not in map(str.lower, world.actions)
    if lacks_waiting:
        actions.insert(world.original_actions, (WAIT, (Rule(), Rule(succeeds=False))))
    return replace(
        world,
        looks=dict(looks),
        actions=dict(actions),
        after_rules=tuple(map(_sparing, world.after_rules)),
        goal=_narrowed(world.goal),
        layout=_stocked(world.layout, supply),
        lidar_blind_to=world.lidar_blind_to & _ALL_BUT_OTHER,
        lidar_uncounted=world.lidar_uncounted | ItemSet((OTHER,)),
        original_items=world.original_items + 1,
        original_actions=world.original_actions + lacks_waiting,
    )


def roomy_size(layout: Layout, supply: int) -> tuple[int, int] | None:
    """Return the size at which a room is as full with that supply; None if it cannot grow."""
    if not layout.is_room or layout.route or not any(layout.blocks.values()):
        return None
    rim = 2 * layout.margin
    rows, columns = (rim + ceil((side - rim) * sqrt(supply)) for side in layout.shape)
    return rows, columns


def _sparing(rule: Rule) -> Rule:
    """Every cell that an effect names is also tested, so narrowing the tests protects it."""
    return replace(
        rule,
        conditions=_narrowed(rule.conditions),
        effects=_narrowed(rule.effects),
        reward_conditions=_narrowed(rule.reward_conditions),
    )


def _narrowed(parts: Iterable[T]) -> tuple[T, ...]:
    return tuple(
        replace(part, items=part.items & _ALL_BUT_OTHER)
        if isinstance(part, CellIs | Collect)
        else part
        for part in parts
    )


def _stocked(layout: Layout, supply: int) -> Layout:
    """The other kinds of step place a share of something, which grows by itself."""
    steps = (s for step in layout.steps for s in [step] * (supply if step.kind == "attach" else 1))
    blocks = {item: number * supply for item, number in layout.blocks.items()}
    return replace(layout, blocks=blocks, steps=tuple(steps))
