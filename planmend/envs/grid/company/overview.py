"""The whole of a crowd's state as one vector, for a learner's central critic."""

import numpy as np
from gymnasium import spaces

from planmend.domains.world import World
from planmend.envs.grid import kernel as k
from planmend.envs.grid.company.crowd import Crowd
from planmend.envs.grid.sensors.base import counts_by_slot
from planmend.envs.grid.slots import Slots


class Overview:
    """The cells' item ids; then for each agent 1, row, column, facing, selection and counts."""

    def __init__(self, world: World, agents: int, spare_items: int) -> None:
        self._slots = slots = len(Slots(world, spare_items, 0).item_names)
        self._shown_ids = np.array([*map(world.items.index, world.shown_as)])
        height, width = world.layout.shape
        own = [1, height, width, 3, slots, *[k.LARGEST_COUNT] * slots]
        high = np.concatenate([np.full(height * width, slots - 1), own * agents])
        self.space = spaces.Box(0, high.astype(np.int32), dtype=np.int32)

    def read(self, crowd: Crowd) -> k.Ints:
        """An agent that has left is all zeros, and so is a selection of nothing."""
        is_there = np.isin(np.arange(len(crowd.rows)), crowd.standing)[:, None]
        pose = crowd.rows[:, k.ROW : k.SELECTED + 1] + np.array([0, 0, 0, -k.NOTHING])
        own = np.hstack([is_there, pose, counts_by_slot(crowd.views, self._slots)]) * is_there
        return np.concatenate([self._shown_ids[crowd.ground.ravel()], own.ravel()]).astype(np.int32)
