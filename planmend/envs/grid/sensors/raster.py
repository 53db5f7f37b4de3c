"""A small picture for learners: the grid, and below it the inventory."""

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch
from planmend.envs.grid.sensors.base import Sensor, counts_by_slot
from planmend.envs.grid.slots import Slots

TILE = 8
_BARE, _FIRST_FACING, _DISC, _VARIANTS = 0, 1, 5, 6
_LARGEST_SHOWN = TILE * TILE


class Raster(Sensor):
    """A held item shows as its tile, marked if selected, over a tile with one dot a unit."""

    def __init__(self, slots: Slots) -> None:
        from planmend.envs.grid.pictures import tile_atlas

        world = slots.world
        self._uses_facing = world.uses_facing
        self._slot_count = len(slots.item_names)
        self._counted = np.array(slots.sensed_items(world.lidar_uncounted), np.intp)
        items = tile_atlas(world.looks, TILE).reshape(-1, TILE, TILE, 3)
        lit = np.arange(_LARGEST_SHOWN) < np.arange(_LARGEST_SHOWN + 1)[:, None]
        dots = np.repeat(lit.reshape(-1, TILE, TILE, 1), 3, axis=3).astype(np.uint8) * 255
        self._tiles = np.concatenate([items, dots])
        self._blank = len(items)
        height, width = world.layout.shape
        lines, self._columns = np.divmod(np.arange(len(self._counted)), width)
        self._rows = height + 2 * lines
        self._shape = (int(self._rows.max(initial=height - 2)) + 2, width)
        self.space = spaces.Box(0, 255, (self._shape[0] * TILE, width * TILE, 3), np.uint8)

    def read(self, batch: Batch) -> NDArray[np.uint8]:
        count, height, width = batch.grids.shape
        agent = batch.agents[:, 0]
        chosen = np.full((count, *self._shape), self._blank, np.intp)
        chosen[:, :height] = batch.grids * _VARIANTS
        mark = _FIRST_FACING + agent[:, k.FACING] if self._uses_facing else _DISC
        chosen[np.arange(count), agent[:, k.ROW], agent[:, k.COL]] += mark
        held = counts_by_slot(batch, self._slot_count)[:, self._counted]
        is_selected = agent[:, k.SELECTED, None] == self._counted
        icons = self._counted * _VARIANTS + np.where(is_selected, _DISC, _BARE)
        chosen[:, self._rows, self._columns] = np.where(
            (held > 0) | is_selected, icons, self._blank
        )
        chosen[:, self._rows + 1, self._columns] = self._blank + held.clip(0, _LARGEST_SHOWN)
        return self._tiles[chosen].swapaxes(2, 3).reshape(count, -1, width * TILE, 3)
