"""What the rest of a plan will need, so that refining one step does not spoil it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planmend.domains.abstraction import Abstraction, Intent
from planmend.domains.rules import CellIs, Condition
from planmend.domains.traits import is_spatial
from planmend.planning.formulas import Compare, Fluent, Formula, Update, conjuncts

Pattern = tuple[Condition, ...]


@dataclass(frozen=True)
class Outlook:
    lying: Mapping[str, int]
    """The least number of each block that must be on the grid."""
    held: Mapping[str, int]
    patterns: tuple[Pattern, ...]
    """Arrangements of several cells, such as a tap beside a log."""


def outlooks(abstraction: Abstraction, plan: Sequence[Intent]) -> list[Outlook]:
    """Return the outlook before each step, and after the last."""
    needs = _raised({}, conjuncts(abstraction.goal))
    patterns = with_pattern((), abstraction.world.goal)
    found = [_outlook(abstraction, needs, patterns)]
    for intent in reversed(plan):
        for effect in intent.operator.effects:
            if isinstance(effect, Update) and isinstance(effect.amount, int):
                needs[effect.fluent] = needs.get(effect.fluent, 0)
                needs[effect.fluent] = max(0, needs[effect.fluent] - effect.amount)
        needs = _raised(needs, intent.operator.conditions)
        patterns = with_pattern(patterns, intent.conditions)
        found.append(_outlook(abstraction, needs, patterns))
    return found[::-1]


def _raised(needs: dict[Fluent, int], conditions: Sequence[Formula]) -> dict[Fluent, int]:
    for condition in conditions:
        match condition:
            case Compare(Fluent() as fluent, ">=", int(amount)):
                needs[fluent] = max(needs.get(fluent, 0), amount)
    return needs


def with_pattern(patterns: tuple[Pattern, ...], conditions: Pattern) -> tuple[Pattern, ...]:
    areas = {part.area for part in conditions if isinstance(part, CellIs) and not part.negated}
    pattern = tuple(filter(is_spatial, conditions))
    return (*patterns, pattern) if len(areas) > 1 and pattern not in patterns else patterns


def _outlook(
    abstraction: Abstraction, needs: Mapping[Fluent, int], patterns: tuple[Pattern, ...]
) -> Outlook:
    lying, held = (
        {f.args[0]: amount for f, amount in needs.items() if f.function == function and amount}
        for function in (abstraction.blocks, "count")
    )
    return Outlook(lying, held, patterns)
