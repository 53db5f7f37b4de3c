"""Item ids as a map, whole or around the agent, under the keys of NovelGridworlds."""

from abc import abstractmethod
from typing import Any

import numpy as np
from gymnasium import spaces

from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch
from planmend.envs.grid.sensors.base import Sensor, counts_by_slot
from planmend.envs.grid.slots import Slots

_FACING, _INVENTORY = "agent_facing_id", "inventory_items_quantity"
_LOCAL_RADIUS = 5


class _MapSensor(Sensor):
    def __init__(self, slots: Slots, own_spaces: dict[str, spaces.Box]) -> None:
        self._names = slots.item_names
        world = slots.world
        self._shown_ids = np.array([*map(world.items.index, world.shown_as)], np.int32)
        counts = {name: spaces.Box(0, k.LARGEST_COUNT, (), np.int32) for name in self._names}
        self.space = spaces.Dict(
            {**own_spaces, _FACING: spaces.Discrete(4), _INVENTORY: spaces.Dict(dict(counts))}
        )

    @abstractmethod
    def _own_readings(self, batch: Batch) -> dict[str, k.Ints]: ...

    def _shown(self, ids: k.Grids, batch: Batch) -> k.Ints:
        return self._shown_ids[ids] if batch.world.varieties else ids.astype(np.int32)

    def read(self, batch: Batch) -> dict[str, Any]:
        counts = counts_by_slot(batch, len(self._names))
        return {
            **self._own_readings(batch),
            _FACING: batch.agents[:, 0, k.FACING].astype(np.int64),
            _INVENTORY: dict(zip(self._names, counts.T, strict=True)),
        }

    def pick(self, observations: dict[str, Any], index: int) -> dict[str, Any]:
        picked = {key: value[index] for key, value in observations.items() if key != _INVENTORY}
        # A Box holds arrays, even those with no axes.
        counts = {name: column[index, ...] for name, column in observations[_INVENTORY].items()}
        return {**picked, _INVENTORY: counts}


def _id_space(slots: Slots, shape: tuple[int, int]) -> spaces.Box:
    return spaces.Box(0, len(slots.item_names) - 1, shape, np.int32)


class FullMap(_MapSensor):
    def __init__(self, slots: Slots) -> None:
        shape = slots.world.layout.shape
        location = spaces.Box(0, max(shape) - 1, (2,), np.int32)
        super().__init__(slots, {"map": _id_space(slots, shape), "agent_location": location})

    def _own_readings(self, batch: Batch) -> dict[str, k.Ints]:
        location = batch.agents[:, 0, k.ROW : k.COL + 1].copy()
        return {"map": self._shown(batch.grids, batch), "agent_location": location}


class LocalMap(_MapSensor):
    def __init__(self, slots: Slots) -> None:
        side = 2 * _LOCAL_RADIUS + 1
        super().__init__(slots, {"agent_map": _id_space(slots, (side, side))})

    def _own_readings(self, batch: Batch) -> dict[str, k.Ints]:
        count, height, width = batch.grids.shape
        span = np.arange(-_LOCAL_RADIUS, _LOCAL_RADIUS + 1)
        rows = batch.agents[:, 0, k.ROW, None, None] + span[:, None]
        cols = batch.agents[:, 0, k.COL, None, None] + span
        inside = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        seen = batch.grids[np.arange(count)[:, None, None], rows % height, cols % width]
        return {"agent_map": self._shown(np.where(inside, seen, k.EMPTY), batch)}
