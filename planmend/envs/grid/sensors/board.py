"""The whole grid, row after row, in hyphi-gym's codes."""

from itertools import count
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from planmend.domains.traits import rearranges
from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch
from planmend.envs.grid.sensors.base import Sensor
from planmend.envs.grid.slots import Slots
from planmend.jit import compiled

_CODES = {"wall": 0, "target": 3, "hole": 4}
_FLOOR, _AGENT, _FIRST_OTHER = 1, 2, 5


class Board(Sensor):
    def __init__(self, slots: Slots, is_batched: bool) -> None:
        world = slots.world
        others = count(_FIRST_OTHER)
        named = {**_CODES, world.empty: _FLOOR}
        codes = [named[item] if item in named else next(others) for item in world.items]
        kinds = _FIRST_OTHER + sum(name not in named for name in slots.item_names)
        dtype = np.int8 if is_batched and kinds <= np.iinfo(np.int8).max else np.int64
        self._codes: NDArray[Any] = np.array(codes, dtype)
        self._is_still = not any(map(rearranges, world.rules))
        height, width = world.layout.shape
        self._boards: NDArray[Any] = np.zeros((0, height * width), dtype)
        self._shown = np.zeros(0, np.int32)
        self.space = spaces.MultiDiscrete(np.full(height * width, kinds), dtype)

    def read(self, batch: Batch) -> NDArray[Any]:
        # The boards are kept between steps, most of which only move the agent.
        is_kept = len(self._boards) == len(batch.grids)
        if not is_kept:
            self._boards = np.zeros((len(batch.grids), self._boards.shape[1]), self._boards.dtype)
            self._shown = np.zeros(len(batch.grids), np.int32)
        _update(
            self._boards, self._shown, batch.grids, batch.agents, self._codes,
            is_kept, self._is_still,
        )  # fmt: skip
        return self._boards.copy()


@compiled
def _update(
    boards: NDArray[Any], shown: k.Ints, grids: k.Grids, agents: k.Ints, codes: NDArray[Any],
    is_kept: bool, is_still: bool,
) -> None:  # fmt: skip
    """`shown` has the cell where each board shows its agent."""
    height, width = grids.shape[1], grids.shape[2]
    for w in range(len(grids)):
        agent, board, grid = agents[w, 0], boards[w], grids[w]
        if is_kept and agent[k.STEPS] > 0 and (is_still or agent[k.SCANNED]):
            row, col = divmod(np.uint32(shown[w]), np.uint32(width))
            board[shown[w]] = codes[grid[row, col]]
        else:
            for row in range(height):
                for col in range(width):
                    board[np.uint64(row * width + col)] = codes[np.uint16(grid[row, col])]
        agent[k.SCANNED], shown[w] = True, agent[k.ROW] * width + agent[k.COL]
        if agent[k.ENDING] != k.DEATH:
            board[shown[w]] = _AGENT
