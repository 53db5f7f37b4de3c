"""Beams that report the first block they meet, laid out as in NovelGridworlds."""

import math

import numpy as np
from gymnasium import spaces

from planmend.envs.grid import kernel as k
from planmend.envs.grid.batch import Batch
from planmend.envs.grid.sensors.base import Sensor
from planmend.envs.grid.slots import Slots
from planmend.jit import compiled, inlined

_FACING_DEGREES = (180, 0, 270, 90)
_UNSENSED, _CLEAR = -1, -2


class Lidar(Sensor):
    def __init__(self, slots: Slots, beams: int) -> None:
        world = slots.world
        reach = max(1, math.floor(math.sqrt(2) * (max(world.layout.shape) - 2)))
        self._rays = _rays(beams, reach)
        channels = slots.sensed_items(world.lidar_blind_to)
        self._channel_count = len(channels)
        positions = {item: position for position, item in enumerate(channels)}
        positions[k.EMPTY] = _CLEAR
        shown = map(world.items.index, world.shown_as)
        self._channels = np.array([positions.get(item, _UNSENSED) for item in shown], np.int32)
        items = range(len(world.shown_items))
        counted = slots.sensed_items(world.lidar_uncounted)
        columns = [k.COUNTERS + item if item in items else _UNSENSED for item in counted]
        self._counted = np.array(columns, np.int32)
        high = [reach] * (beams * len(channels)) + [k.LARGEST_COUNT] * len(counted)
        self._readings = np.zeros((0, len(high)), np.int32)
        self.space = spaces.Box(0, np.array(high, np.int32), dtype=np.int32)

    def read(self, batch: Batch) -> k.Ints:
        # Most steps change no cell and no position, so the beams are kept between steps.
        if len(self._readings) != len(batch.grids):
            self._readings = np.zeros((len(batch.grids), self._readings.shape[1]), np.int32)
            batch.agents[:, 0, k.SCANNED] = False
        _scan(
            self._readings, batch.grids, batch.agents, k.ROW, k.SCANNED,
            self._rays, self._channels, self._channel_count, self._counted,
        )  # fmt: skip
        return self._readings.copy()


def _rays(beams: int, reach: int) -> k.Ints:
    """Return `rays[facing, beam, step]`: the row and column offsets that a beam visits."""
    degrees = np.add.outer(_FACING_DEGREES, np.arange(beams) * 360 / beams - 180)
    angles = np.radians(degrees)
    # The original rounds each direction to two decimals, which decides the diagonal cells.
    directions = np.round(np.stack([np.cos(angles), np.sin(angles)], axis=-1), 2)
    distances = np.arange(1, reach + 1)[:, None]
    return np.ascontiguousarray(np.round(distances * directions[:, :, None, :]), np.int32)


@inlined
def _rotate(reading: k.Ints, quarter: int, turns: int) -> None:
    """Shift the beams by whole quarters, which is all that turning on the spot does to them."""
    for i in range(quarter):
        a, b = reading[(turns & 3) * quarter + i], reading[((turns + 1) & 3) * quarter + i]
        c, d = reading[((turns + 2) & 3) * quarter + i], reading[((turns + 3) & 3) * quarter + i]
        reading[i], reading[quarter + i] = a, b
        reading[2 * quarter + i], reading[3 * quarter + i] = c, d


@compiled
def _scan(
    readings: k.Ints, grids: k.Grids, agents: k.Ints, pose: int, scanned: int,
    rays: k.Ints, channels: k.Ints, channel_count: int, counted: k.Ints,
) -> None:  # fmt: skip
    height, width = np.uint64(grids.shape[1]), np.uint64(grids.shape[2])
    beams = rays.shape[1]
    for w in range(grids.shape[0]):
        agent, reading = agents[w, 0], readings[w]
        counts = reading[beams * channel_count :]
        for position in range(counted.shape[0]):
            if counted[position] != _UNSENSED:
                counts[position] = agent[np.uint32(counted[position])]
        row, col, facing = agent[pose], agent[pose + 1], agent[pose + 2]
        kept_facing, agent[scanned] = agent[scanned] - 1, facing + 1
        if kept_facing == facing:
            continue
        if kept_facing >= 0 and beams % 4 == 0:
            quarters = (_FACING_DEGREES[facing] - _FACING_DEGREES[kept_facing]) // 90
            _rotate(reading, beams // 4 * channel_count, quarters)
            continue
        for position in range(beams * channel_count):
            reading[position] = 0
        for beam in range(beams):
            ray = rays[facing, beam]
            for step in range(ray.shape[0]):
                # Unsigned, so that one comparison covers both edges and indexing needs no wrap.
                r, c = np.uint64(row + ray[step, 0]), np.uint64(col + ray[step, 1])
                if r >= height or c >= width:
                    break
                item = grids[w, r, c]
                if item and channels[item] != _CLEAR:
                    if channels[item] != _UNSENSED:
                        reading[beam * channel_count + channels[item]] = step + 1
                    break
