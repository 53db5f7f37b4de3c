"""A grid world with its novelties applied: checked, resolved and ready to run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from planmend.domains.looks import Look
from planmend.domains.navigation.names import Drawn
from planmend.domains.payoff import Payoff
from planmend.domains.rules import NOTHING, Condition, ItemSet, Rule

StepKind = Literal["attach", "sprinkle", "surround", "replace", "shift", "block", "bar"]
Split = Literal["train", "test"]
Cell = tuple[int, int]


@dataclass(frozen=True)
class LayoutStep:
    kind: StepKind
    item: str
    target: ItemSet
    percent: tuple[int, int]
    lock: tuple[str, str] | None = None
    """The door that a bar leaves, and its key."""
    closed: ItemSet = NOTHING
    """What routes avoid when this step runs."""

    @property
    def follows_route(self) -> bool:
        return self.kind in ("shift", "block", "bar")


@dataclass(frozen=True)
class Generator:
    name: Literal["maze", "scatter"]
    item: str
    count: int
    is_drawn_once: bool
    seed: int | None
    unlike: tuple[bool, ...]
    """The walls, row after row, of a maze that is never drawn."""


@dataclass(frozen=True)
class Route:
    """A way from the start to one item, which every drawn layout has."""

    to: str
    end: Cell | None
    start_drawn: Drawn
    end_drawn: Drawn
    closed_at_first: ItemSet
    closed: ItemSet
    """What the way avoids, before the novelties and after them."""
    longest: int | None
    budget: int
    """The most steps that it may take, before the layout's further steps and after them."""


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
    is_room: bool = False
    """Whether it was given by a size, and not by rows."""
    generator: Generator | None = None
    route: Route | None = None
    split: Split | None = None
    """The side of a partition of all layouts that is drawn from."""
    seed: int = 0
    novelty_seed: int = 0
    """These fix what the world, and what its novelties, draw once."""

    @property
    def is_regenerated(self) -> bool:
        return self.generator is not None and not self.generator.is_drawn_once

    @property
    def has_moving_ends(self) -> bool:
        return self.route is not None and "reset" in (self.route.start_drawn, self.route.end_drawn)

    @property
    def first_items(self) -> set[str]:
        """What can lie on the grid before the further steps."""
        placed = {item for row in set(self.rows) for item in row}
        placed |= {item for item, count in self.blocks.items() if count}
        placed |= {self.generator.item} if self.generator else set()
        return placed | ({self.route.to} if self.route else set())

    @property
    def items(self) -> set[str]:
        """What can lie on the grid when an episode starts."""
        return self.first_items | {
            i for step in self.steps for i in (step.item, *(step.lock or ()))
        }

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
    payoff: Payoff
    observation: str
    """The one that it has by default."""
    layout: Layout
    lidar_blind_to: ItemSet
    lidar_uncounted: ItemSet
    novelties: tuple[Novelty, ...]
    original_items: int
    original_actions: int
    """How many items and actions there were before any novelty."""
    varieties: Mapping[str, str] = field(default_factory=dict)
    """The items that only pictures tell from another, each with that other."""

    def __post_init__(self) -> None:
        # With varieties last, the ids that sensors report have no gaps.
        if self.varieties:
            ordered = sorted(self.looks.items(), key=lambda entry: entry[0] in self.varieties)
            object.__setattr__(self, "looks", dict(ordered))

    @property
    def max_steps(self) -> int:
        return self.payoff.max_steps

    @property
    def items(self) -> tuple[str, ...]:
        return tuple(self.looks)

    @property
    def shown_items(self) -> tuple[str, ...]:
        """The items that sensors and states name: all but the varieties."""
        return self.items[: len(self.looks) - len(self.varieties)]

    @property
    def shown_as(self) -> tuple[str, ...]:
        """By id, the name under which each item is reported."""
        own = {item: item for item in self.looks}
        return tuple(own[self.varieties.get(item, item)] for item in self.looks)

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
