"""How far each count must go, and what may happen at the ends without misleading a planner."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from planmend.planning.export import SEPARATOR
from planmend.planning.formulas import Fluent
from planmend.planning.strips.draft import GOAL


@dataclass
class Use:
    """What one operator asks of one count, and does to it."""

    at_least: int | None = None
    below: int | None = None
    change: int = 0
    assigned: int | None = None

    @property
    def thresholds(self) -> list[int]:
        return [bound for bound in (self.at_least, self.below) if bound is not None]

    def admits(self, value: int) -> bool:
        is_enough = self.at_least is None or value >= self.at_least
        return is_enough and (self.below is None or value < self.below)


Uses = Mapping[str, Mapping[Fluent, Use]]
"""By operator."""


@dataclass(frozen=True)
class Scale:
    """The values of a count. A step past an end stops there if that is safe, or is barred."""

    low: int
    high: int
    stops_low: bool
    stops_high: bool

    def clamped(self, value: int) -> int:
        return max(self.low, min(value, self.high))

    def after(self, value: int, change: int) -> int | None:
        total = value + change
        if (total > self.high and not self.stops_high) or (total < self.low and not self.stops_low):
            return None
        return self.clamped(total)


def scale_of(fluent: Fluent, start: int, uses: Uses, least_cap: int) -> Scale | None:
    """Return None for a count that nothing tests."""
    own = [used[fluent] for used in uses.values() if fluent in used]
    thresholds = [bound for use in own for bound in use.thresholds]
    if not thresholds:
        return None
    given = [start, *(use.assigned for use in own if use.assigned is not None)]
    gain = max(0, *(use.change for use in own))
    loss = max(0, *(-use.change for use in own))
    low = min(0, *given)
    if any(use.change < 0 and (use.at_least is None or use.at_least < -use.change) for use in own):
        low = min(low, min(thresholds) - loss - (least_cap if gain else 0))
    if not loss:
        # Past the last threshold, no test can tell values apart.
        return Scale(low, max(low, *thresholds), False, True)
    if not gain:
        return Scale(low, max(given), True, False)
    # With room for a gain on top of what falls just short, making things as needed wastes nothing.
    high = max(least_cap, *given, max(thresholds) - 1 + gain, demand(fluent, uses))
    # To forget a surplus is safe unless some operator asks for less than an amount.
    return Scale(low, high, False, all(use.below is None for use in own))


def demand(fluent: Fluent, uses: Uses, known: dict[Fluent, int] | None = None) -> int:
    """Add up what the goal keeps, and what each action spends in making enough of its products."""
    known = {} if known is None else known
    if fluent in known:
        return known[fluent]
    # Where recipes form a circle, going round it adds nothing.
    sources = _sources(fluent, uses)
    spent: dict[str, int] = {}
    needed = 0
    for name, used in uses.items():
        if fluent not in used:
            continue
        use, owner = used[fluent], name.split(SEPARATOR)[0]
        needed = max(needed, use.at_least or 0)
        if name.startswith(GOAL):
            spent[GOAL] = max(spent.get(GOAL, 0), use.at_least or 0)
        elif use.change < 0:
            runs = [
                ceil(demand(product, uses, known) / made.change)
                for product, made in used.items()
                if made.change > 0 and product not in sources
            ]
            spent[owner] = max(spent.get(owner, 0), -use.change * max([1, *runs]))
    known[fluent] = max(needed, sum(spent.values()))
    return known[fluent]


def _sources(fluent: Fluent, uses: Uses) -> set[Fluent]:
    """Return the count, and all those that it can be made of."""
    found, newest = {fluent}, {fluent}
    while newest:
        makers = (own for own in uses.values() if any(own[f].change > 0 for f in newest & {*own}))
        newest = {part for own in makers for part, use in own.items() if use.change < 0} - found
        found |= newest
    return found
