"""Draws a world's layouts at each reset, after settling what is drawn only once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from planmend.domains.cells import FACINGS
from planmend.domains.rules import ItemSet
from planmend.domains.source import Source
from planmend.domains.world import Cell, LayoutStep, Route, World
from planmend.envs.grid.chance import Streams, start_of_stream
from planmend.envs.grid.kernel import COL, COUNTERS, EMPTY, LARGEST_COUNT, ROW, Flags, Grids, Ints
from planmend.envs.grid.placement import run_step_where, step_row
from planmend.envs.grid.routes import detours
from planmend.envs.grid.routes.flood import NOWHERE, walk_length
from planmend.envs.grid.routes.generators import ANY_FACING, SIDES, draw_routes
from planmend.envs.grid.tables import membership

_DETOURS = {
    "shift_end": detours.shift_end,
    "shift": detours.shift,
    "block": detours.block,
    "bar": detours.bar,
}
_MOST_DRAWS = 1000
_FEWEST_DRAWS = 100
_CELLS_TO_TRY = 10**7
"""A large grid gets fewer draws, so that a hopeless layout is refused soon."""


class Drawing(NamedTuple):
    """One layout."""

    grid: Grids
    start: Cell


class _Recipe(NamedTuple):
    template: Grids
    start: int
    end: int
    draws_start: bool = False
    draws_end: bool = False
    wall: int = EMPTY
    scattered: Sequence[int] = ()
    steps: Sequence[LayoutStep] = ()
    split: str | None = None


class RouteDrawer:
    def __init__(self, world: World, route: Route) -> None:
        self._world, self._route = world, route
        layout = world.layout
        self._ids = {item: index for index, item in enumerate(world.items)}
        self._width, cells = layout.shape[1], layout.shape[0] * layout.shape[1]
        self._work = np.zeros((4, cells), np.int32)
        self._most_draws = min(max(_CELLS_TO_TRY // cells, _FEWEST_DRAWS), _MOST_DRAWS)
        locks = [[self._ids[item] for item in step.lock] for step in layout.steps if step.lock]
        closed = self._members(route.closed)
        self._way = (
            self._ids[route.to], closed, np.array(locks, np.int32).reshape(-1, 2), closed.copy(),
            self._work,
        )  # fmt: skip
        self._settle()
        self.sample = self._draw_one(_stream(layout.novelty_seed))
        """A layout that a reset can give. Drawing it now shows up a world that has none."""

    def draw(self, chosen: Flags, grids: Grids, agents: Ints, streams: Streams) -> None:
        flat = grids.reshape(len(grids), -1)
        for draw in range(self._most_draws):
            if not draw_routes(chosen, flat, agents, streams, self._width, *self._arguments):
                raise self._no_route()
            if not self._steps:
                return
            sound, is_strict = chosen.copy(), draw < self._most_draws // 2
            for kind, arguments in self._steps:
                if kind in _DETOURS:
                    _DETOURS[kind](sound, flat, agents, streams, is_strict, *arguments)
                else:
                    run_step_where(sound, grids, agents, streams, *arguments)
            detours.check_routes(sound, flat, agents, self._width, *self._way, self._route.budget)
            chosen = chosen & ~sound
            if not chosen.any():
                return
        raise self._no_place()

    def length(self, drawing: Drawing) -> int | None:
        """Return the steps of the shortest path, by way of the key where a door is locked."""
        grid, start = drawing.grid.ravel(), self._number(drawing.start)
        length = walk_length(grid, self._width, start, *self._way)
        return None if length == NOWHERE else length

    def _settle(self) -> None:
        """Draw, in turn, the generator, the ends and the steps that no reset draws again."""
        layout, route = self._world.layout, self._route
        generator, stream = layout.generator, _stream(layout.seed)
        template = np.array([self._ids[item] for row in layout.rows for item in row], np.int16)
        recipe = _Recipe(template, self._number(layout.start), self._number(route.end))
        if generator:
            item = self._ids[generator.item]
            wall = item if generator.name == "maze" else EMPTY
            recipe = recipe._replace(wall=wall, scattered=[item] * generator.count)
            if generator.is_drawn_once:
                own = stream if generator.seed is None else _stream(generator.seed)
                drawn = self._drawn(recipe, own)
                recipe = _Recipe(drawn.template, recipe.start, recipe.end)
        if "once" in (route.start_drawn, route.end_drawn):
            recipe = self._with_settled_ends(recipe, stream)
        blocks = [self._ids[item] for item, count in layout.blocks.items() for _ in range(count)]
        recipe = recipe._replace(
            draws_start=route.start_drawn == "reset",
            draws_end=route.end_drawn == "reset",
            scattered=[*recipe.scattered, *blocks],
            steps=layout.steps,
            split=layout.split,
        )
        varies = recipe.draws_start or recipe.draws_end or recipe.wall or recipe.scattered
        self.is_fixed = not varies and all(step.follows_route for step in layout.steps)
        """Whether every reset gives the same layout."""
        if self.is_fixed:
            recipe = self._drawn(recipe, _stream(layout.novelty_seed))
        self._follow(recipe)
        if self.is_fixed and self.length(self._draw_one(stream)) is None:
            raise self._no_route()

    def _with_settled_ends(self, recipe: _Recipe, stream: Streams) -> _Recipe:
        keeps = (self._route.start_drawn == "once", self._route.end_drawn == "once")
        while True:
            drawn = self._drawn(recipe, stream, *keeps)
            start = drawn.start if keeps[0] else recipe.start
            end = drawn.end if keeps[1] else recipe.end
            # Only the cells whose row and column are odd are open in every maze.
            are_odd = all(n % 2 for cell in (start, end) for n in divmod(cell, self._width))
            if are_odd or recipe.wall == EMPTY:
                return recipe._replace(start=start, end=end)

    def _drawn(
        self, recipe: _Recipe, stream: Streams, start: bool = False, end: bool = False
    ) -> _Recipe:
        """Draw one layout, with any end that it lacks, and return the recipe for just that."""
        start, end = start or recipe.start == NOWHERE, end or recipe.end == NOWHERE
        self._follow(recipe._replace(draws_start=start, draws_end=end))
        drawing = self._draw_one(stream)
        template = drawing.grid.ravel()
        end_cell = int(np.argmax(template == self._ids[self._route.to]))
        template[end_cell] = EMPTY
        return _Recipe(template, self._number(drawing.start), end_cell)

    def _draw_one(self, stream: Streams) -> Drawing:
        grids = np.zeros((1, *self._world.layout.shape), np.int16)
        agents = np.zeros((1, 1, COUNTERS), np.int32)
        self.draw(np.ones(1, np.bool_), grids, agents, stream)
        return Drawing(grids[0], (int(agents[0, 0, ROW]), int(agents[0, 0, COL])))

    def _follow(self, recipe: _Recipe) -> None:
        layout, route = self._world.layout, self._route
        side = SIDES.index(recipe.split)
        numbers = [
            recipe.wall, self._ids[route.to], recipe.start, recipe.end,
            recipe.draws_start, recipe.draws_end, route.longest or LARGEST_COUNT,
            FACINGS.index(layout.facing) if layout.facing else ANY_FACING, self._most_draws,
            side * layout.is_regenerated, side * (not layout.is_regenerated),
        ]  # fmt: skip
        self._arguments = (
            recipe.template,
            np.array(numbers, np.int32),
            np.array(layout.generator.unlike if layout.generator else (), np.bool_),
            np.array(recipe.scattered, np.int32),
            self._members(route.closed_at_first),
            self._work,
        )
        self._steps = [self._step(step) for step in recipe.steps]

    def _step(self, step: LayoutStep) -> tuple[str, tuple[Any, ...]]:
        targets = self._members(step.target)
        if not step.follows_route:
            return step.kind, (
                np.array(step_row(step, self._ids), np.int32),
                targets,
                self._work.ravel(),
            )
        lock = [self._ids[item] for item in step.lock] if step.lock else [EMPTY, EMPTY]
        items = np.array([self._ids[self._route.to], self._ids[step.item], *lock], np.int32)
        closed = step.closed if step.kind == "shift" else step.closed | ItemSet((step.item,))
        kind = "shift_end" if (step.kind, step.item) == ("shift", self._route.to) else step.kind
        return kind, (self._width, items, targets, self._members(closed), self._work)

    def _members(self, items: ItemSet) -> Flags:
        return membership([items], self._world.items).ravel()

    def _number(self, cell: Cell | None) -> int:
        return NOWHERE if cell is None else cell[0] * self._width + cell[1]

    def _no_route(self) -> Exception:
        within = f" of at most {self._route.longest} steps" if self._route.longest else ""
        split = self._world.layout.split
        draw = f"draw for the {split} split" if split else "draw"
        return Source(self._world.name, "layout").error(
            f"no {draw} has room for everything and a path{within} to {self._route.to}"
        )

    def _no_place(self) -> Exception:
        cause = (
            f"no draw has a place for every step that leaves a path to {self._route.to} "
            f"of at most {self._route.budget} steps"
        )
        if not self._world.novelties:
            return Source(self._world.name, "layout.then").error(cause)
        names = " + ".join(map(str, self._world.novelties))
        return Source(f"novelty {names}").misfit(f"{self._world.name}, where {cause}")


def _stream(seed: int) -> Streams:
    # A key of its own keeps these draws apart from those of a reset with the same seed.
    generator = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
    return np.array([start_of_stream(generator)], np.uint64)
