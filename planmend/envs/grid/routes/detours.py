"""Layout steps that get in a route's way: `shift`, `block` and `bar`.

Each changes the worlds that are marked in `sound`, and clears the mark where it finds no place.
They share their arguments, and each is compiled only when a world uses it. Where `is_strict`, a
step must make the way longer; that is given up only for layouts that leave no room for it.
"""

from planmend.envs.grid.chance import Streams, below
from planmend.envs.grid.kernel import COL, EMPTY, ROW, Flags, Grids, Ints
from planmend.envs.grid.routes.flood import NOWHERE, beside, find, flood, walk_length
from planmend.envs.grid.routes.generators import free_cells, take
from planmend.jit import compiled, inlined, wide

# items
TO, ITEM, DOOR, KEY = range(4)
# work: the distances from the start and to the end, and two lists of cells.
FROM_START, TO_END, CELLS, CUT = range(4)
_MOST_ROUNDS = 8


@inlined
def _start_of(agents: Ints, w: int, width: int) -> int:
    return wide(agents[w, 0, ROW] * width + agents[w, 0, COL])


@compiled
def _survey(grid: Grids, width: int, closed: Flags, start: int, to: int, work: Ints) -> int:
    """Measure from both ends, and return the length of the shortest paths."""
    end = find(grid, to)
    if end == NOWHERE:
        return NOWHERE
    flood(grid, width, closed, start, work[FROM_START], work[CELLS])
    flood(grid, width, closed, end, work[TO_END], work[CELLS])
    return wide(work[FROM_START, end])


@inlined
def _is_on_the_way(work: Ints, cell: int, length: int) -> bool:
    return bool(work[TO_END, cell] >= 0 and work[FROM_START, cell] + work[TO_END, cell] == length)


@compiled
def _draw_cut(grid: Grids, length: int, work: Ints, streams: Streams, w: int) -> int:
    """List empty cells that all the shortest paths cross at one step, and return how many."""
    if length < 2:
        return 0
    step, count = 1 + below(streams, w, length - 1), 0
    for cell in range(grid.size):
        if work[FROM_START, cell] == step and _is_on_the_way(work, cell, length):
            if grid[cell] != EMPTY:
                return 0
            work[CUT, count] = cell
            count += 1
    return count


@compiled
def shift_end(
    sound: Flags, grids: Grids, agents: Ints, streams: Streams, is_strict: bool,
    width: int, items: Ints, targets: Flags, closed: Flags, work: Ints,
) -> None:  # fmt: skip
    """Move the route's end off its shortest paths, or, if they fill the grid, anywhere else."""
    for w in range(len(grids)):
        if not sound[w]:
            continue
        grid, to, cells, count = grids[w], wide(items[TO]), work[CELLS], 0
        length = _survey(grid, width, closed, _start_of(agents, w, width), to, work)
        for is_picky in (True, False):
            for cell in range(0 if count else grid.size):
                is_free = grid[cell] == EMPTY and work[FROM_START, cell] > 0
                if is_free and not (is_picky and _is_on_the_way(work, cell, length)):
                    cells[count] = cell
                    count += 1
        sound[w] = count > 0 and length > 0
        if sound[w]:
            grid[find(grid, to)] = EMPTY
            grid[take(cells, count, streams, w)] = to


@compiled
def shift(
    sound: Flags, grids: Grids, agents: Ints, streams: Streams, is_strict: bool,
    width: int, items: Ints, targets: Flags, closed: Flags, work: Ints,
) -> None:  # fmt: skip
    """Move all of an item: first across the shortest paths, and what is left to empty cells."""
    for w in range(len(grids)):
        if not sound[w]:
            continue
        grid, start, cells = grids[w], _start_of(agents, w, width), work[CELLS]
        length = _survey(grid, width, closed, start, wide(items[TO]), work)
        across, count = _draw_cut(grid, length, work, streams, w), 0
        for cell in range(grid.size):
            if grid[cell] == items[ITEM]:
                work[TO_END, count] = cell
                count += 1
        for index in range(across):
            grid[work[CUT, index]] = items[ITEM]
        left = free_cells(grid, start, start, cells)
        sound[w] = 0 < across <= count <= across + left
        for index in range(count if sound[w] else 0):
            grid[work[TO_END, index]] = EMPTY
            if index < count - across:
                grid[take(cells, left - index, streams, w)] = items[ITEM]


@inlined
def _is_among(cell: int, cells: Ints, count: int) -> bool:
    found = False
    for index in range(count):
        found |= cells[index] == cell
    return found


@inlined
def _nearest(steps: Ints, cell: int, width: int) -> int:
    """Return the least distance of an inner cell's neighbours."""
    least = NOWHERE
    for near in (cell - width, cell + 1, cell + width, cell - 1):
        if steps[near] != NOWHERE and (least == NOWHERE or steps[near] < least):
            least = steps[near]
    return least


@compiled
def block(
    sound: Flags, grids: Grids, agents: Ints, streams: Streams, is_strict: bool,
    width: int, items: Ints, targets: Flags, closed: Flags, work: Ints,
) -> None:  # fmt: skip
    """Put an item across the shortest paths until they are longer.

    If that leaves no way, a target is taken away to open a longer one. If none will do, the
    barrier gets a gap, and the next goes across the paths through that gap.
    """
    for w in range(len(grids)):
        if not sound[w]:
            continue
        grid, start, to = grids[w], _start_of(agents, w, width), wide(items[TO])
        sound[w] = False
        for _ in range(_MOST_ROUNDS):
            length = _survey(grid, width, closed, start, to, work)
            across = _draw_cut(grid, length, work, streams, w)
            for index in range(across):
                grid[work[CUT, index]] = items[ITEM]
            if across == 0:
                continue
            if _survey(grid, width, closed, start, to, work) > length:
                sound[w] = True
                break
            count = 0
            for cell in range(width, grid.size - width):
                if targets[grid[cell]] and 0 < cell % width < width - 1:
                    before = _nearest(work[FROM_START], cell, width)
                    after = _nearest(work[TO_END], cell, width)
                    if before == NOWHERE or after == NOWHERE or _is_among(cell, work[CUT], across):
                        continue
                    if before + 2 + after > length or not is_strict:
                        work[CELLS, count] = cell
                        count += 1
            if count:
                grid[take(work[CELLS], count, streams, w)], sound[w] = EMPTY, True
                break
            grid[take(work[CUT], across, streams, w)] = EMPTY


@compiled
def bar(
    sound: Flags, grids: Grids, agents: Ints, streams: Streams, is_strict: bool,
    width: int, items: Ints, targets: Flags, closed: Flags, work: Ints,
) -> None:  # fmt: skip
    """Put an item across all paths. A door goes on a shortest one, and its key off the way."""
    for w in range(len(grids)):
        if not sound[w]:
            continue
        grid, start, to = grids[w], _start_of(agents, w, width), wide(items[TO])
        from_start, to_end, cells = work[FROM_START], work[TO_END], work[CELLS]
        length = _survey(grid, width, closed, start, to, work)
        door = take(work[CUT], _draw_cut(grid, length, work, streams, w), streams, w)
        sound[w] = door != NOWHERE
        if not sound[w]:
            continue
        # Of the ring of cells as far out as the door, only those that lead to the end are needed.
        step, ring = from_start[door], 0
        for cell in range(grid.size):
            if from_start[cell] == step:
                sound[w] &= grid[cell] == EMPTY
                grid[cell], work[CUT, ring] = items[ITEM], cell
                ring += 1
        flood(grid, width, closed, find(grid, to), to_end, cells)
        for index in range(ring):
            cell, is_needed = wide(work[CUT, index]), False
            for side in range(4):
                near = beside(cell, side, width, grid.size)
                is_needed |= near != NOWHERE and to_end[near] != NOWHERE
            if not is_needed:
                grid[cell] = EMPTY
        if items[DOOR] == EMPTY:
            continue
        flood(grid, width, closed, start, from_start, cells)
        flood(grid, width, closed, door, to_end, cells)
        count = 0
        for cell in range(grid.size):
            is_free = grid[cell] == EMPTY and from_start[cell] > 0
            if is_free and (from_start[cell] + to_end[cell] > step or not is_strict):
                cells[count] = cell
                count += 1
        sound[w] &= count > 0
        if sound[w]:
            grid[door], grid[take(cells, count, streams, w)] = items[DOOR], items[KEY]


@compiled
def check_routes(
    sound: Flags, grids: Grids, agents: Ints, width: int,
    to: int, closed: Flags, locks: Ints, shut: Flags, work: Ints, budget: int,
) -> None:  # fmt: skip
    for w in range(len(grids)):
        if sound[w]:
            start = _start_of(agents, w, width)
            length = walk_length(grids[w], width, start, to, closed, locks, shut, work)
            sound[w] = 0 < length <= budget
