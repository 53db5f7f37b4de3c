"""A grid world with its novelties applied: checked, resolved and ready to run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from planmend.domains.looks import Look
from planmend.domains.rules import Condition, ItemSet, Rule

Scattering = Literal["attach", "sprinkle", "surround", "replace"]


@dataclass(frozen=True)
class LayoutStep:
    kind: Scattering
    item: str
    target: ItemSet
    percent: tuple[int, int]


@dataclass(frozen=True)
class Layout:
    rows: tuple[tuple[str, ...], ...]
    """The items that every episode starts from."""
    start: tuple[int, int] | None
    facing: str | None
    """This and `start` are drawn at each reset where they are None."""
    margin: int
    """The agent and the blocks are placed at least this far from the edge."""
    spaced: bool
    """Whether a block needs empty cells on its four sides."""
    blocks: Mapping[str, int]
    steps: tuple[LayoutStep, ...]
    inventory: Mapping[str, int]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])


@dataclass(frozen=True)
class Novelty:
    """A novelty as it was applied, with its place in the taxonomy."""

    name: str
    difficulty: str | None
    args: tuple[str, ...]
    classes: tuple[str, ...]
    types: tuple[str, ...]

    def __str__(self) -> str:
        return ":".join(filter(None, (self.name, self.difficulty, *self.args)))


@dataclass(frozen=True)
class World:
    name: str
    about: str
    looks: Mapping[str, Look]
    """Every item in id order. The first is what empty cells hold."""
    variables: Mapping[str, int]
    actions: Mapping[str, tuple[Rule, ...]]
    """In id order. The first matching rule counts, and the last one always matches."""
    remap: Mapping[str, str]
    """From the action issued to the one whose rules run, where they differ."""
    after_rules: tuple[Rule, ...]
    goal: tuple[Condition, ...]
    step_reward: float
    goal_reward: float
    sparse_rewards: bool
    max_steps: int
    layout: Layout
    lidar_blind_to: ItemSet
    lidar_uncounted: ItemSet
    novelties: tuple[Novelty, ...]
    original_items: int
    original_actions: int
    """How many items and actions there were before any novelty."""

    @property
    def items(self) -> tuple[str, ...]:
        return tuple(self.looks)

    @property
    def empty(self) -> str:
        return next(iter(self.looks))

    @property
    def rules(self) -> list[Rule]:
        return [*(rule for rules in self.actions.values() for rule in rules), *self.after_rules]

    @property
    def uses_facing(self) -> bool:
        return any(rule.uses_facing for rule in self.rules)

    def rules_of(self, action: str) -> tuple[Rule, ...]:
        return self.actions[self.remap.get(action, action)]
