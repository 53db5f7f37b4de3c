"""An experiment: which trials it has, and in which order they run."""

import heapq
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from planmend.evaluation.sweep.seeds import read_seeds, write_seeds

_OWN_SEED = re.compile(r"\{seed(?:\+([0-9]{1,18}))?\}")


class Place(NamedTuple):
    """A cell's labels."""

    block: str
    world: str
    novelty: str

    def __str__(self) -> str:
        return f"{self.world} with {self.novelty}" + (f" in {self.block}" if self.block else "")


class Key(NamedTuple):
    """What tells a trial from every other in its experiment."""

    block: str
    world: str
    novelty: str
    agent: str
    seed: int

    @property
    def place(self) -> Place:
        return Place(self.block, self.world, self.novelty)

    def __str__(self) -> str:
        return f"{self.place}, agent {self.agent}, seed {self.seed}"


@dataclass(frozen=True)
class Cell:
    """One world with one stack of novelties."""

    place: Place
    world: str
    novelties: Sequence[Any]
    settings: Mapping[str, Any]

    def setup(self, seed: int) -> dict[str, Any]:
        """Return the arguments of `run_trial`, but for the agent."""
        novelties = [
            _OWN_SEED.sub(lambda found: str(seed + int(found[1] or 0)), novelty)
            if isinstance(novelty, str)
            else novelty
            for novelty in self.novelties
        ]
        setup = {"world": self.world, "novelties": novelties, "seed": seed, **self.settings}
        # A block's schedule has nothing to time in its cell without a change.
        return setup if novelties or "true_domain" in setup["options"] else {**setup, "when": ""}


@dataclass(frozen=True)
class Block:
    cells: Sequence[Cell]
    agents: Sequence[str]
    seeds: Sequence[int]


@dataclass(frozen=True)
class Experiment:
    name: str
    about: str
    folder: str
    """Where its relative paths start."""
    blocks: Sequence[Block]
    listed_agents: Sequence[str]
    """As the file has them. They order the results, whichever of them are run first."""
    metrics: Sequence[str]
    published: Sequence[Mapping[str, Any]]
    trial_timeout: float

    @property
    def cells(self) -> dict[Place, Cell]:
        return {cell.place: cell for block in self.blocks for cell in block.cells}

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(agent for block in self.blocks for agent in block.agents))

    def trials(self) -> Iterator[Key]:
        """Go seed by seed, and through all blocks at one pace, so that any part is balanced."""

        def rounds(index: int, block: Block) -> Iterator[tuple[float, int, int]]:
            return ((rank / len(block.seeds), index, seed) for rank, seed in enumerate(block.seeds))

        for _, index, seed in heapq.merge(*map(rounds, range(len(self.blocks)), self.blocks)):
            for cell in self.blocks[index].cells:
                for agent in self.blocks[index].agents:
                    yield Key(*cell.place, agent, seed)

    def narrowed(
        self, agents: Sequence[str], seeds: Sequence[int], first_seeds: int | None
    ) -> "Experiment":
        """Put these agents and seeds, where any are given, in place of each block's own."""
        chosen = list(dict.fromkeys(agents))
        blocks = [
            replace(
                block, agents=chosen or block.agents, seeds=(seeds or block.seeds)[:first_seeds]
            )
            for block in self.blocks
        ]
        return replace(self, blocks=blocks)

    def difference_from(self, earlier: "Experiment") -> str:
        """Name one thing, other than agents and seeds, that sets the two apart, if any does."""
        mine, theirs = self.cells, earlier.cells
        for place, cell in mine.items():
            if place not in theirs:
                return f"they have no {place}"
            now, then = (
                {"world": c.world, "novelty": c.novelties, **c.settings}
                for c in (cell, theirs[place])
            )
            # A setting that only one of them has comes from another release, at its default.
            for key in now:
                if key in then and now[key] != then[key]:
                    return f"for {place}, {key} was {then[key]!r} and is now {now[key]!r}"
        return next((f"they also have {place}" for place in theirs if place not in mine), "")

    def to_json(self) -> dict[str, Any]:
        blocks = [
            {
                "cells": [asdict(cell) for cell in block.cells],
                "agents": block.agents,
                "seeds": write_seeds(block.seeds),
            }
            for block in self.blocks
        ]
        return {**vars(self), "blocks": blocks}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Experiment":
        blocks = [
            Block(
                [Cell(**{**cell, "place": Place(*cell["place"])}) for cell in block["cells"]],
                block["agents"],
                read_seeds(block["seeds"]),
            )
            for block in data["blocks"]
        ]
        return cls(**{**data, "blocks": blocks})
