"""The whole grid, row after row, in hyphi-gym's codes."""

import itertools
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from planmend.domains.traits import rearranges
from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch
from planmend.envs.grid.sensors.base import Sensor
from planmend.envs.grid.slots import Slots
from planmend.jit import bound, compiled

_CODES = {"wall": 0, "target": 3, "hole": 4}
_FLOOR, _AGENT, _FIRST_OTHER = 1, 2, 5
_UNSEEN = -1


class Board(Sensor):
    def __init__(self, slots: Slots, is_batched: bool) -> None:
        world = slots.world
        others = itertools.count(_FIRST_OTHER)
        named = {**_CODES, world.empty: _FLOOR}
        codes = [named[item] if item in named else next(others) for item in world.shown_items]
        codes = [codes[world.items.index(item)] for item in world.shown_as]
        kinds = _FIRST_OTHER + sum(name not in named for name in slots.item_names)
        dtype = np.int8 if is_batched and kinds <= np.iinfo(np.int8).max else np.int64
        self._codes: NDArray[Any] = np.array(codes, dtype)
        self._is_still = not any(map(rearranges, world.rules))
        height, width = world.layout.shape
        self._batch: Batch | None = None
        self.space = spaces.MultiDiscrete(np.full(height * width, kinds), dtype)

    def read(self, batch: Batch) -> NDArray[Any]:
        if batch is not self._batch:
            self._watch(batch)
        self._update()
        return self._boards.copy()

    def read_first(self, batch: Batch) -> Any:
        if batch is not self._batch:
            self._watch(batch)
        self._update()
        return self._boards[0].copy()

    def _watch(self, batch: Batch) -> None:
        """Keep boards between steps, most of which only move the agent."""
        self._batch, count = batch, len(batch.grids)
        self._boards: NDArray[Any] = np.zeros((count, batch.grids[0].size), self._codes.dtype)
        shown = np.full(count, _UNSEEN, np.int32)
        self._update = bound(
            _update, self._boards, shown, batch.grids, batch.agents, self._codes, self._is_still
        )


@compiled
def _update(
    boards: NDArray[Any], shown: k.Ints, grids: k.Grids, agents: k.Ints, codes: NDArray[Any],
    is_still: bool,
) -> None:  # fmt: skip
    """`shown` has the cell where each board shows its agent."""
    height, width = grids.shape[1], grids.shape[2]
    for w in range(len(grids)):
        agent, board, grid = agents[w, 0], boards[w], grids[w]
        if shown[w] != _UNSEEN and agent[k.STEPS] > 0 and (is_still or agent[k.SCANNED]):
            last = np.uint32(shown[w])
            board[last] = codes[grid[last // np.uint32(width), last % np.uint32(width)]]
        else:
            for row in range(height):
                for col in range(width):
                    board[np.uint64(row * width + col)] = codes[np.uint16(grid[row, col])]
        agent[k.SCANNED], shown[w] = True, agent[k.ROW] * width + agent[k.COL]
        if agent[k.ENDING] != k.DEATH:
            board[shown[w]] = _AGENT
