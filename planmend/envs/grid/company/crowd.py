"""One grid on which several agents take turns, in an order that is drawn anew for each round."""

import random
from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from planmend.domains.sharing import OTHER
from planmend.domains.world import World
from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch
from planmend.envs.grid.chance import start_of_stream
from planmend.envs.grid.company.seating import cells_near
from planmend.envs.grid.company.terms import Terms
from planmend.envs.grid.display import ending_of
from planmend.envs.grid.nearness import DISTANCE
from planmend.envs.grid.settings import Settings
from planmend.errors import InputError
from planmend.jit import Bound
from planmend.percept import Ending
from planmend.planning.state import Fact

_THE_ONE = np.ones(1, np.bool_)


class Moment(NamedTuple):
    """The grid as one agent sees it, and that agent's row of the kernel's `agents`."""

    grid: k.Grids
    row: k.Ints


class Crowd:
    """`world` is a shared one. Agents are known by their numbers."""

    def __init__(self, settings: Settings, world: World, terms: Terms) -> None:
        self.world, self.terms = world, terms
        count = len(terms.names)
        self.views, self.sensor, self.action_names = settings.build(world, count)
        """A batch with one world for each agent: its own row, and the grid as it sees it."""
        self._has_one_start = bool(world.layout.start or world.layout.route)
        placed = 1 if self._has_one_start else count
        self._site = Batch(world, 1, world.max_steps, len(self.action_names), placed)
        self._other = world.items.index(OTHER)
        self._order = random.Random(0)
        self.present: list[int] = []
        self.endings: dict[int, Ending] = {}
        self.turns: dict[int, tuple[Moment, Moment]] = {}
        """Just before and just after each action of the last round."""
        self.distances: dict[int, float] = {}
        self.rounds = 0
        self.reset()  # To show up a lack of room now.

    @property
    def ground(self) -> k.Grids:
        """The grid without the agents."""
        grid: k.Grids = self._site.grids[0]
        return grid

    @property
    def rows(self) -> k.Ints:
        return self.views.agents[:, 0]

    @cached_property
    def _passes(self) -> list[list[Bound]]:
        agents, scores = self.views.agents, self.views.scores
        own = (slice(agent, agent + 1) for agent in range(len(agents)))
        return [self._site.passes_over(agents[one], scores[one]) for one in own]

    def __getstate__(self) -> dict[str, object]:
        # A copy of a slice would no longer be part of the copied batch.
        return {name: value for name, value in vars(self).items() if name != "_passes"}

    def seed(self, generator: np.random.Generator) -> None:
        self._site.streams[0] = start_of_stream(generator)
        self._order.seed(start_of_stream(generator))

    def continue_draws(self, earlier: "Crowd") -> None:
        self._site.streams[:], self._order = earlier._site.streams, deepcopy(earlier._order)

    def reset(self) -> None:
        count = len(self.rows)
        try:
            self._site.reset(_THE_ONE)
        except InputError:
            raise self._no_room() from None
        drawn = self._site.agents[0, :, k.ROW : k.FACING + 1].tolist()
        if self._has_one_start:
            row, col, facing = drawn[0]
            drawn = [[*cell, facing] for cell in cells_near(self.ground, (row, col), count)]
            self._order.shuffle(drawn)
        if len(drawn) < count:
            raise self._no_room()
        self.views.clear(np.ones(count, np.bool_))
        self.rows[:, k.ROW : k.FACING + 1] = drawn
        self.begin(list(range(count)))

    def begin(self, present: list[int]) -> None:
        """Start an episode from `ground` and `rows`."""
        self.present, self.rounds = present, 0
        self.endings, self.turns, self.distances = {}, {}, {}

    def play(self, actions: Mapping[int, int]) -> None:
        """Take one round. Every agent that is present must have an action, which is in range."""
        order = list(self.present)
        self._order.shuffle(order)
        self.rounds += 1
        self.turns, self.distances = {}, {}
        for agent in order:
            self._turn(agent, actions[agent])
            ending = ending_of(self.views, agent)
            if self.world.payoff.explore:
                ending = "time" if self.rows[agent, k.TRUNCATED] else None
            if ending:
                self.endings[agent] = ending
            if ending in ("goal", "death"):
                self.present.remove(agent)
            if ending == "goal" and self.terms.first_goal_ends:
                self._stop()
                break
        self.present = [agent for agent in self.present if agent not in self.endings]

    def _turn(self, agent: int, action: int) -> None:
        ground, rows = self.ground, self.rows
        row, (step, *measuring) = rows[agent], self._passes[agent]
        cells = [self.cell(other) for other in self.present if other != agent]
        covered = [(cell, ground[cell]) for cell in cells]
        for cell in cells:
            ground[cell] = self._other
        # The others may have changed what the rules that follow a step make of this state.
        row[k.QUIET], self._site.actions[0, 0] = False, action
        before = Moment(ground.copy(), row.copy())
        step()
        self.turns[agent] = before, Moment(ground.copy(), row.copy())
        for cell, item in covered:
            ground[cell] = item
        if self._site.nearness:
            measuring[0]()
            self.distances[agent] = self._site.nearness.gauges.item(DISTANCE)
        held, purses = slice(k.COUNTERS, k.COUNTERS + len(self.world.looks)), self.terms.purses
        for other in self.present:
            if other != agent and purses[other] == purses[agent]:
                rows[other, held] = row[held]

    def _stop(self) -> None:
        """End the episode for all. Those whose turn had not come do nothing, and earn nothing."""
        for agent in self.present:
            row, score = self.rows[agent], self.views.scores[agent, 0]
            if agent not in self.turns:
                row[[k.ACTION, k.SUCCEEDED, k.MESSAGE]] = k.SKIP, False, 0
                score[[k.REWARD, k.COST]] = 0
            score[[k.REWARD, k.UNPAID]] = score[k.REWARD] + score[k.UNPAID], 0
            self.endings[agent] = "stopped"

    def hidden_before(self, agent: int) -> dict[Fact, float]:
        """Return the values that an agent's variables had as its last turn began."""
        values = self.turns[agent][0].row[k.COUNTERS + len(self.world.looks) :].tolist()
        return {(name,): value for name, value in zip(self.world.variables, values, strict=True)}

    def cell(self, agent: int) -> tuple[int, int]:
        agents = self.views.agents
        return agents.item(agent, 0, k.ROW), agents.item(agent, 0, k.COL)

    @property
    def standing(self) -> list[int]:
        """Those on the grid, which includes any whose episode was ended for them."""
        halted = [a for a, ending in self.endings.items() if ending in ("time", "stopped")]
        return sorted([*self.present, *halted])

    def look(self) -> Any:
        """Bring the views up to date, and return the sensor's readings of them all."""
        grids, rows = self.views.grids, self.rows
        grids[:] = self.ground
        for row, col in map(self.cell, self.standing):
            grids[:, row, col] = self._other
        for agent, grid in enumerate(grids):
            grid[self.cell(agent)] = self.ground[self.cell(agent)]
        # Sensors keep their last reading where they can, but not at what looks like a start.
        steps = rows[:, k.STEPS].copy()
        rows[:, k.SCANNED] = rows[:, k.STEPS] = 0
        readings = self.sensor.read(self.views)
        rows[:, k.STEPS] = steps
        return readings

    def _no_room(self) -> InputError:
        height, width = self.world.layout.shape
        return InputError(
            f"{self.world.name}: a {height}x{width} grid has no room for {len(self.rows)} agents "
            f"with supply={self.terms.supply}; give a larger size, fewer agents or a smaller supply"
        )
