"""Finds the actions for one abstract step."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from planmend.domains import rules, traits
from planmend.domains.abstraction import Intent
from planmend.domains.rules import Hand, Rule
from planmend.evaluation.refinement.outlook import Outlook
from planmend.evaluation.refinement.physics import Physics, Situation, Transition
from planmend.evaluation.refinement.sites import Sites

_MOST_SITES_TRIED = 24
Route = list[Transition]


def fulfils(physics: Physics, step: Transition, intent: Intent) -> bool:
    if intent.kind == "action":
        is_meant = step.action == intent.action and step.rule is intent.rule
        return is_meant and physics.hold(step.start, intent.conditions)
    if intent.kind == "after":
        found = (now for rule, now in step.triggered if rule is intent.rule)
        return any(physics.hold(now, intent.conditions) for now in found)
    return physics.hold(step.end, intent.conditions)


class Router:
    """Walks, clears the way and picks tools. As a last resort, it also carries blocks about."""

    def __init__(self, physics: Physics) -> None:
        self._physics = physics
        self._sites = Sites(physics)
        world = physics.world
        parts = [part for rule in world.rules for part in (*rule.conditions, *rule.effects)]
        parts += world.goal
        tests = [part.items for part in parts if isinstance(part, rules.SelectedIs)]
        reads_hand = any(Hand.SELECTED in vars(part).values() for part in parts)
        self._tools = {i for i in world.items if reads_hand or any(i in test for test in tests)}
        self._swept = {
            item
            for rule in world.rules
            for effect in rule.effects
            if isinstance(effect, rules.Collect)
            for item in world.items
            if item in effect.items
        }
        self._chores = [
            rule
            for rule in world.rules
            if traits.wanders(rule)
            or traits.rearranges(rule)
            or (traits.selects(rule) and self._tools)
        ]
        effects = [effect for rule in self._chores for effect in rule.effects]
        self._in_reach = list(
            dict.fromkeys(e.cell for e in effects if isinstance(e, rules.SetCell))
        )
        self._carried = {
            part.counter: part.amount
            for rule in self._chores
            if not traits.selects(rule)
            for part in rule.conditions
            if isinstance(part, rules.AtLeast) and isinstance(part.counter, str)
        }

    def route(
        self, start: Situation, ways: Sequence[Intent], before: Outlook, after: Outlook
    ) -> Route | None:
        """Return actions that end by fulfilling one of `ways`, and leave what `after` needs."""
        free = list(filter(traits.is_free, self._chores))
        aims = self._aims(start, ways, after)
        for least, obstacles in aims[:_MOST_SITES_TRIED]:
            if found := self._search(start, ways, before, after, free, least, obstacles):
                return found
        return self._search(start, ways, before, after, self._chores, 0, frozenset())

    def _aims(
        self, start: Situation, ways: Sequence[Intent], after: Outlook
    ) -> list[tuple[int, frozenset[int]]]:
        """Return, best first, how many later patterns a site would leave, and its obstacles."""
        if not any(traits.is_spatial(part) for way in ways for part in way.conditions):
            return [(self._prospects(start, after), frozenset()), (0, frozenset())]
        hints = [test for pattern in after.patterns for test in self._sites.landmarks(pattern)]
        row, col = divmod(start.cell, self._physics.width)
        distances: dict[tuple[int, frozenset[int]], int] = {}
        for way in ways:
            for imagined, obstacles in self._sites.find(start, way.conditions, hints):
                there = divmod(imagined.cell, self._physics.width)
                distance = abs(there[0] - row) + abs(there[1] - col)
                if way.rule and self._physics.hold(imagined, way.conditions):
                    imagined = self._physics.apply(imagined, way.rule)
                aim = self._prospects(imagined, after), obstacles
                distances[aim] = min(distance, distances.get(aim, distance))
        return sorted(distances, key=lambda aim: (-aim[0], len(aim[1]), distances[aim]))

    def _prospects(self, now: Situation, outlook: Outlook) -> int:
        return sum(any(self._sites.find(now, pattern)) for pattern in outlook.patterns)

    def _search(
        self,
        start: Situation,
        ways: Sequence[Intent],
        before: Outlook,
        after: Outlook,
        chores: Sequence[Rule],
        least_prospects: int,
        obstacles: frozenset[int],
    ) -> Route | None:
        physics = self._physics
        allowed = set(map(id, chores))
        actions = [
            action
            for action in physics.world.actions
            if any(way.action == action for way in ways)
            or any(id(rule) in allowed for rule in physics.world.rules_of(action))
        ]
        carries = chores is self._chores
        spares = self._guard(start, before, carries)
        is_stocked = self._guard(start, before, carries=False)

        def steps(now: Situation) -> Iterator[tuple[Transition, bool]]:
            for action in actions:
                outcomes = list(physics.transitions(now, action))
                # Luck is welcome, but no route counts on surviving.
                for step in [] if any(own.is_fatal for own in outcomes) else outcomes:
                    if any(fulfils(physics, step, way) for way in ways) and is_stocked(now):
                        if self._prospects(step.end, after) >= least_prospects:
                            yield step, True
                    elif id(step.rule) in allowed and _is_usual(step) and spares(step.end):
                        yield step, False

        return _cheapest(start, steps, lambda now: self._key(now, obstacles))

    def _guard(
        self, start: Situation, needs: Outlook, carries: bool
    ) -> Callable[[Situation], bool]:
        """Return a test that the blocks and items which are needed are still there.

        While carrying, what has been picked up or put down has not been lost.
        """
        physics = self._physics

        def amounts(now: Situation) -> list[int]:
            lying = [physics.lying(now, item) for item in items]
            held = [now.counts[physics.ids[item]] for item in items]
            return [*lying, *held]

        items = [item for item in {**needs.lying, **needs.held} if item not in self._swept]
        wanted = [own.get(item, 0) for own in (needs.lying, needs.held) for item in items]
        least = list(map(min, wanted, amounts(start)))
        pooled = [carries and item in self._carried for item in items]

        def is_kept(now: Situation) -> bool:
            surplus = [have - need for have, need in zip(amounts(now), least, strict=True)]
            return all(
                lying + held >= 0 if is_pooled else min(lying, held) >= 0
                for lying, held, is_pooled in zip(
                    surplus, surplus[len(items) :], pooled, strict=False
                )
            )

        return is_kept

    def _key(self, now: Situation, obstacles: frozenset[int]) -> tuple[int, Hashable]:
        """Return how many obstacles are left, and what tells situations apart.

        The rest of the grid is left out, or there would be a state for each set of cleared blocks.
        """
        physics = self._physics
        left = tuple(cell for cell in obstacles if ord(now.grid[cell]))
        cells = (cell for place in self._in_reach for cell in physics.cells(now, place))
        in_reach = "".join(now.grid[cell] for cell in cells)
        tool = now.selected if now.selected in self._tools else None
        stock = tuple(
            min(now.counts[physics.ids[item]], amount) for item, amount in self._carried.items()
        )
        return len(left), (now.cell, now.facing, in_reach, tool, stock, left)


def _is_usual(step: Transition) -> bool:
    return all(rule.chance == 1 for rule, _ in step.triggered)


def _cheapest(
    start: Situation,
    steps: Callable[[Situation], Iterator[tuple[Transition, bool]]],
    key: Callable[[Situation], tuple[int, Hashable]],
) -> Route | None:
    """Search by least cost, among the situations that have the fewest obstacles left."""
    order = count()
    trail: dict[int, tuple[int, Transition]] = {}
    queue = [(0, 0.0, next(order), start, False)]
    seen: set[Hashable] = set()
    while queue:
        _, cost, number, now, is_done = heappop(queue)
        if is_done:
            route = []
            while number:
                number, step = trail[number]
                route.append(step)
            return route[::-1]
        if (identity := key(now)[1]) in seen:
            continue
        seen.add(identity)
        for step, is_last in steps(now):
            left, identity = key(step.end)
            if is_last or identity not in seen:
                entry = next(order)
                trail[entry] = number, step
                rank = -1 if is_last else left
                heappush(queue, (rank, cost + step.rule.cost, entry, step.end, is_last))
    return None
