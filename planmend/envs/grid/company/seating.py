"""Finds starting cells for several agents in a world that has a single start."""

from collections import deque

from planmend.domains.cells import STEPS
from planmend.domains.world import Cell
from planmend.envs.grid.kernel import EMPTY, Grids


def cells_near(grid: Grids, start: Cell, count: int) -> list[Cell]:
    """Return the start and the empty cells nearest to it by foot, up to `count` in all."""
    height, width = grid.shape
    found, waiting = [start], deque([start])
    while waiting and len(found) < count:
        row, col = waiting.popleft()
        for cell in ((row + r, col + c) for r, c in STEPS.values()):
            is_inside = 0 <= cell[0] < height and 0 <= cell[1] < width
            if is_inside and grid[cell] == EMPTY and cell not in found:
                found.append(cell)
                waiting.append(cell)
    if len(found) < count:
        # The start is shut in, so the rest go outside, by the distance through the air.
        rest = [(r, c) for r in range(height) for c in range(width) if grid[r, c] == EMPTY]
        rest.sort(key=lambda cell: abs(cell[0] - start[0]) + abs(cell[1] - start[1]))
        found = list(dict.fromkeys([*found, *rest]))
    return found[:count]
