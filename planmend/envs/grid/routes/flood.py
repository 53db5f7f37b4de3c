"""Breadth-first search on one world's grid, whose cells are numbered row after row."""

from planmend.envs.grid.kernel import Flags, Grids, Ints
from planmend.jit import compiled, inlined, wide

NOWHERE = -1
"""No cell, and the distance of a cell that cannot be reached."""


@inlined
def beside(cell: int, side: int, width: int, size: int) -> int:
    """Return the cell to the north, east, south or west."""
    if side == 0:
        return cell - width if cell >= width else NOWHERE
    if side == 2:
        return cell + width if cell + width < size else NOWHERE
    if side == 1:
        return cell + 1 if (cell + 1) % width else NOWHERE
    return cell - 1 if cell % width else NOWHERE


@compiled
def flood(grid: Grids, width: int, closed: Flags, origin: int, steps: Ints, order: Ints) -> int:
    """Fill in the distances. Return how many cells were reached; `order` has the nearest first."""
    for cell in range(grid.size):
        steps[cell] = NOWHERE
    steps[origin], order[0] = 0, origin
    done, reached = 0, 1
    while done < reached:
        cell = wide(order[done])
        done += 1
        for side in range(4):
            near = beside(cell, side, width, grid.size)
            if near != NOWHERE and steps[near] == NOWHERE and not closed[grid[near]]:
                steps[near], order[reached] = steps[cell] + 1, near
                reached += 1
    return reached


@inlined
def find(grid: Grids, item: int) -> int:
    for cell in range(grid.size):
        if grid[cell] == item:
            return cell
    return NOWHERE


@compiled
def walk_length(
    grid: Grids, width: int, start: int,
    to: int, closed: Flags, locks: Ints, shut: Flags, work: Ints,
) -> int:  # fmt: skip
    """Return the steps to the item `to`, fetching the nearest key for as long as doors bar it.

    A row of `locks` is a door and its key. `shut` and `work` are scratch space.
    """
    steps, order, end, walked = work[0], work[1], find(grid, to), 0
    for item in range(closed.size):
        shut[item] = closed[item]
    for lock in range(len(locks)):
        shut[locks[lock, 0]] = True
    while end != NOWHERE and start != NOWHERE:
        reached = flood(grid, width, shut, start, steps, order)
        if steps[end] != NOWHERE:
            return int(walked + steps[end])
        start = NOWHERE
        for index in range(reached):
            cell = wide(order[index])
            for lock in range(len(locks)):
                if shut[locks[lock, 0]] and grid[cell] == locks[lock, 1]:
                    shut[locks[lock, 0]], start = False, cell
            if start != NOWHERE:
                walked += steps[start]
                break
    return NOWHERE
