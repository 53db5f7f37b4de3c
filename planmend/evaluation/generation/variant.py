"""A world under some rules, with the oracle's plans on a few tasks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any, ClassVar, Self

from planmend.planning.mutation.dice import Dice


@dataclass(frozen=True)
class Run:
    steps: tuple[Any, ...]
    cost: float
    """Expected, where an action may have to be tried again."""


class Variant(ABC):
    kinds: ClassVar[Mapping[str, Mapping[str, Any]]]
    """For each class of novelty, its kinds by name."""
    runs: Sequence[Run]
    about: str = ""
    """What the last mutation did, in a line."""

    @abstractmethod
    def mutated(self, novelty_class: str, kind: str, dice: Dice) -> Self | None:
        """Draw one novelty. None if it is refused, or if a task is no longer solved."""

    def compared_with(self, new: Self) -> Self | None:
        """Return these rules on the tasks of a later variant, if they solve them."""
        return self

    @abstractmethod
    def cost_of(self, index: int, steps: Sequence[Any]) -> float | None:
        """Return what these steps cost in one of the tasks, or None if they do not solve it."""

    @abstractmethod
    def surprises(self, believer: Self, index: int, steps: Sequence[Any]) -> bool:
        """Whether the believer's rules mispredict any of these steps in one of the tasks."""


@dataclass(frozen=True)
class Verdict:
    breaks_plans: bool
    costs_before: tuple[float, ...]
    costs_after: tuple[float, ...]

    @property
    def label(self) -> str:
        before, after = sum(self.costs_before), sum(self.costs_after)
        if isclose(before, after):
            return "irrelevant"
        return "beneficial" if after < before else "detrimental"


def judge(earlier: Variant, new: Variant) -> Verdict | None:
    """Return what a change does, or None if it does not bite.

    Each side may borrow the other's plan, so that one search's luck does not pass for a change.
    """
    old = earlier.compared_with(new)
    if old is None:
        return None
    before, after, bites, breaks = [], [], False, False
    for index, (was, now) in enumerate(zip(old.runs, new.runs, strict=True)):
        kept, borrowed = new.cost_of(index, was.steps), old.cost_of(index, now.steps)
        before.append(round(was.cost if borrowed is None else min(was.cost, borrowed), 6))
        after.append(round(now.cost if kept is None else min(now.cost, kept), 6))
        breaks |= kept is None
        bites = (
            bites
            or kept is None
            or not isclose(before[-1], after[-1])
            or any(new.surprises(old, index, run.steps) for run in (was, now))
        )
    return Verdict(breaks, tuple(before), tuple(after)) if bites else None
