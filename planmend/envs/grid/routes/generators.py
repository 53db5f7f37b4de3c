"""Draws mazes, scattered items and the two ends of a route, in compiled code."""

import numpy as np

from planmend.envs.grid.chance import Streams, below
from planmend.envs.grid.kernel import COL, EMPTY, FACING, ROW, Flags, Grids, Ints
from planmend.envs.grid.routes.flood import NOWHERE, flood
from planmend.jit import compiled, inlined, wide

# recipe: WALL is the item to carve a maze from, or EMPTY. START and END are cells, or NOWHERE.
WALL, TO, START, END, DRAWS_START, DRAWS_END, LONGEST, FACES, MOST_DRAWS = range(9)
TERRAIN_SIDE, ENDS_SIDE = range(9, 11)
"""The side of the split that the grid, or the pair of ends, must fall on."""
SIDES = (None, "train", "test")
ANY_FACING = -1


@inlined
def _carve(grid: Grids, width: int, wall: int, trail: Ints, streams: Streams, w: int) -> None:
    """Join the cells whose row and column are odd into a tree, depth first from the lower left."""
    for cell in range(grid.size):
        grid[cell] = wall
    trail[0], depth = grid.size - 2 * width + 1, 1
    grid[trail[0]] = EMPTY
    while depth:
        cell = wide(trail[depth - 1])
        column = np.uint32(cell) % np.uint32(width)
        north = cell > 2 * width and grid[cell - 2 * width] != EMPTY
        east = column + 2 < width and grid[cell + 2] != EMPTY
        south = cell + 2 * width < grid.size and grid[cell + 2 * width] != EMPTY
        west = column > 1 and grid[cell - 2] != EMPTY
        ways = wide(north) + wide(east) + wide(south) + wide(west)
        if ways == 0:
            depth -= 1
            continue
        way = below(streams, w, ways) - wide(north)
        step = -width if way < 0 else 1 if way < east else width if way - east < south else -1
        grid[cell + step] = grid[cell + 2 * step] = EMPTY
        trail[depth] = cell + 2 * step
        depth += 1


@inlined
def _has_walls(grid: Grids, walls: Flags) -> bool:
    for cell in range(walls.size):
        if walls[cell] != (grid[cell] != EMPTY):
            return False
    return walls.size > 0


@inlined
def _mixed(digest: int, number: int) -> int:
    product = (np.uint64(digest) + np.uint64(number + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return wide(product ^ (product >> np.uint64(29)))


@inlined
def _side_of(digest: int) -> int:
    """A quarter of all digests are for testing."""
    return 2 if np.uint64(_mixed(digest, 0)) >> np.uint64(62) == 0 else 1


@inlined
def _digest_of(grid: Grids) -> int:
    digest = wide(0)
    for cell in range(grid.size):
        digest = _mixed(digest, wide(grid[cell] != EMPTY))
    return digest


@compiled
def free_cells(grid: Grids, start: int, end: int, cells: Ints) -> int:
    """List the empty cells but two, and return how many there are."""
    count = 0
    for cell in range(grid.size):
        if grid[cell] == EMPTY and cell != start and cell != end:
            cells[count] = cell
            count += 1
    return count


@inlined
def take(cells: Ints, left: int, streams: Streams, w: int) -> int:
    """Draw one of the first `left` cells, and put the last of them in its place."""
    if left <= 0:
        return NOWHERE
    index = below(streams, w, left)
    cell, cells[index] = wide(cells[index]), cells[left - 1]
    return cell


@compiled
def _draw_near(
    grid: Grids, width: int, closed: Flags, origin: int, old: int, longest: int,
    work: Ints, streams: Streams, w: int,
) -> int:  # fmt: skip
    """Draw an empty cell, other than `old`, to which a way of at most `longest` steps leads."""
    if origin == NOWHERE:
        return NOWHERE
    steps, order, count = work[0], work[1], 0
    for index in range(1, flood(grid, width, closed, origin, steps, order)):
        cell = order[index]
        if grid[cell] == EMPTY and cell != old and steps[cell] <= longest:
            order[count] = cell
            count += 1
    return take(order, count, streams, w)


@compiled
def draw_routes(
    chosen: Flags, grids: Grids, agents: Ints, streams: Streams, width: int,
    template: Grids, recipe: Ints, unlike: Flags, scattered: Ints, closed: Flags, work: Ints,
) -> bool:  # fmt: skip
    """Lay out the chosen worlds, and set their first agent's pose. False: no draw has a route."""
    longest, cells = wide(recipe[LONGEST]), work[1]
    for w in range(len(grids)):
        if not chosen[w]:
            continue
        grid, draws = grids[w], 0
        while True:
            draws += 1
            if draws > recipe[MOST_DRAWS]:
                return False
            start, end = wide(recipe[START]), wide(recipe[END])
            if recipe[WALL] == EMPTY:
                for cell in range(grid.size):
                    grid[cell] = template[cell]
            else:
                _carve(grid, width, recipe[WALL], cells, streams, w)
                if _has_walls(grid, unlike):
                    continue
            if scattered.size:
                left = free_cells(grid, start, end, cells)
                if left < scattered.size:
                    return False
                for index in range(scattered.size):
                    grid[take(cells, left - index, streams, w)] = scattered[index]
                if not (recipe[DRAWS_START] or recipe[DRAWS_END]):
                    flood(grid, width, closed, start, work[0], cells)
                    if not 0 < work[0, end] <= longest:
                        continue
            if recipe[TERRAIN_SIDE] and recipe[TERRAIN_SIDE] != _side_of(_digest_of(grid)):
                continue
            if recipe[DRAWS_START] and recipe[DRAWS_END]:
                start = take(cells, free_cells(grid, start, end, cells), streams, w)
            elif recipe[DRAWS_START]:
                start = _draw_near(grid, width, closed, end, start, longest, work, streams, w)
            if recipe[DRAWS_END]:
                end = _draw_near(grid, width, closed, start, end, longest, work, streams, w)
            if recipe[ENDS_SIDE] and recipe[ENDS_SIDE] != _side_of(_mixed(_mixed(0, start), end)):
                continue
            if start != NOWHERE and end != NOWHERE:
                break
        grid[end] = recipe[TO]
        agents[w, 0, ROW], agents[w, 0, COL] = start // width, start % width
        agents[w, 0, FACING] = (
            below(streams, w, 4) if recipe[FACES] == ANY_FACING else recipe[FACES]
        )
    return True
