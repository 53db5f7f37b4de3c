"""What every sensor does."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium import Space

from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch


class Sensor(ABC):
    space: Space[Any]
    """The space of one world's observation."""

    @abstractmethod
    def read(self, batch: Batch) -> Any:
        """Return fresh observations of all the worlds, batched as Gymnasium does it."""

    def read_first(self, batch: Batch) -> Any:
        return self.pick(self.read(batch), 0)

    def pick(self, observations: Any, index: int) -> Any:
        """Return one world's part of what `read` returned."""
        return observations[index]


def counts_by_slot(batch: Batch, slots: int) -> k.Ints:
    """Return the inventories, with zeros for the slots that no item fills."""
    items = len(batch.world.shown_items)
    counts = np.zeros((len(batch.grids), slots), np.int32)
    counts[:, :items] = batch.agents[:, 0, k.COUNTERS : k.COUNTERS + items]
    return counts
