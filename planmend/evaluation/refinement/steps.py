"""Reads an abstract plan, and issues actions until each of its steps has come about."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from planmend.domains import rules
from planmend.domains.abstraction import Abstraction, Intent
from planmend.errors import InputError, unknown
from planmend.evaluation.refinement.outlook import Outlook, outlooks
from planmend.evaluation.refinement.physics import Physics, Situation
from planmend.evaluation.refinement.search import Router, fulfils
from planmend.planning.export import BOOKKEEPING, SEPARATOR
from planmend.planning.formulas import Update
from planmend.planning.plans import PlanLine
from planmend.planning.strips.draft import original_name
from planmend.planning.task import TOTAL_COST


class Stuck(Exception):
    """An abstract step cannot be carried out on this grid."""


class Refinement:
    def __init__(self, abstraction: Abstraction, plan: Sequence[PlanLine]) -> None:
        self._abstraction = abstraction
        self._physics = Physics(abstraction.world)
        self._router = Router(self._physics)
        self._lines = [
            line for line in plan if line.step.operator.split(SEPARATOR)[0] != BOOKKEEPING
        ]
        self._intents = [self._intent(line) for line in self._lines]

    def actions(self, look: Callable[[], dict[str, Any]]) -> Iterator[tuple[str, PlanLine]]:
        """Yield one action at a time. `look` gives the world's snapshot once it has been taken."""
        needs = outlooks(self._abstraction, self._intents)
        for index, line in enumerate(self._lines):
            if not self._is_left_to_a_later_step(index):
                for action in self._realised(index, needs[index], needs[index + 1], look):
                    yield action, line

    def _intent(self, line: PlanLine) -> Intent:
        intents = self._abstraction.intents
        name = SEPARATOR.join((line.step.operator, *line.step.args))
        for candidate in (name, line.step.operator, original_name(line.step.operator)):
            if candidate in intents:
                return intents[candidate]
        raise InputError(f"{line.place}: {unknown('abstract step', line.step.operator, intents)}")

    def _is_left_to_a_later_step(self, index: int) -> bool:
        """Which block to approach is best chosen by the step that acts on it."""
        intent = self._intents[index]
        for later in self._intents[index + 1 :] if intent.kind == "approach" else ():
            if later.kind != "action":
                return False
            if intent.conditions[0] in later.conditions:
                return True
        return False

    def _realised(
        self, index: int, before: Outlook, after: Outlook, look: Callable[[], dict[str, Any]]
    ) -> Iterator[str]:
        physics, intent, line = self._physics, self._intents[index], self._lines[index]
        ways = [intent, *(way for way in self._abstraction.intents.values() if _alike(way, intent))]
        now = physics.situation(look())
        while not self._is_done_already(now, intent, after):
            lacking = self._shortage(now, intent)
            route = None if lacking else self._router.route(now, ways, before, after)
            if route is None:
                reason = lacking or "no safe route leads to where it could be done"
                raise Stuck(f"{line.place}: {line.step} failed: {reason}")
            for step in route:
                yield step.action
                now = physics.situation(look())
                possible = physics.transitions(step.start, step.action)
                happened = [own for own in possible if own.end == now]
                if step is route[-1] and any(
                    fulfils(physics, h, w) for h in happened for w in ways
                ):
                    return
                if now != step.end:
                    break  # Chance went the other way, so search again from here.

    def _is_done_already(self, now: Situation, intent: Intent, after: Outlook) -> bool:
        if intent.kind == "approach":
            return self._physics.hold(now, intent.conditions)
        # An after-step rule, such as picking up, may have applied on the way to something else.
        gains = [
            effect.fluent.args[0]
            for effect in intent.operator.effects
            if isinstance(effect, Update) and effect.fluent.function == "count"
            if isinstance(effect.amount, int) and effect.amount > 0
        ]
        stock = [rules.AtLeast(item, after.held.get(item, 1)) for item in gains]
        return intent.kind == "after" and bool(stock) and self._physics.hold(now, stock)

    def _shortage(self, now: Situation, intent: Intent) -> str | None:
        for condition in intent.conditions:
            match condition:
                case rules.AtLeast(str(item), amount, False):
                    if not self._physics.hold(now, [condition]):
                        return f"it needs {amount} {item}"
        return None


def _alike(way: Intent, intent: Intent) -> bool:
    """Whether another operator does the same, as `Take_north` may for `Take_south`."""
    effects = [
        [e for e in own.operator.effects if not (isinstance(e, Update) and e.fluent == TOTAL_COST)]
        for own in (way, intent)
    ]
    return way is not intent and way.kind == intent.kind and effects[0] == effects[1]
