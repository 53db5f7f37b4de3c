"""Draws fresh layouts, in compiled code, so that resets keep up with steps."""

from collections.abc import Mapping

import numpy as np

from planmend.domains.cells import FACINGS
from planmend.domains.world import LayoutStep, World
from planmend.envs.grid.chance import Streams, below
from planmend.envs.grid.kernel import EMPTY, ROW, Flags, Grids, Ints
from planmend.envs.grid.tables import membership
from planmend.jit import compiled, inlined

_KINDS = ("attach", "sprinkle", "surround", "replace")
_ATTACH, _SPRINKLE, _SURROUND, _REPLACE = range(4)
_DRAWN = -1
_FREE_DRAWS = 200
"""After this many failures, blocks go on one colour of a chessboard, where they always fit."""
_MOST_DRAWS = 1000


def placement_arguments(world: World) -> tuple[object, ...]:
    """Return what `draw_layouts` takes after the state."""
    layout = world.layout
    ids = {item: index for index, item in enumerate(world.items)}
    template = np.array([[ids[item] for item in row] for row in layout.rows], np.int16)
    height, width = template.shape
    inside = np.zeros(template.shape, np.bool_)
    margin = layout.margin
    inside[margin : max(height - margin, 0), margin : max(width - margin, 0)] = True
    steps = [step_row(step, ids) for step in layout.steps]
    return (
        template,
        np.flatnonzero(inside & (template == EMPTY)).astype(np.int32),
        np.array([ids[item] for item, n in layout.blocks.items() for _ in range(n)], np.int32),
        np.array(steps, np.int32).reshape(-1, 4),
        membership([step.target for step in layout.steps], world.items),
        np.zeros(4 * template.size, np.int32),
        layout.start[0] * width + layout.start[1] if layout.start else _DRAWN,
        FACINGS.index(layout.facing) if layout.facing else _DRAWN,
        layout.spaced,
    )


def step_row(step: LayoutStep, ids: Mapping[str, int]) -> tuple[int, ...]:
    return _KINDS.index(step.kind), ids[step.item], *step.percent


@inlined
def _take(cells: Ints, left: int, streams: Streams, w: int) -> int:
    """Draw one of the first `left` cells, and move it behind them."""
    index = below(streams, w, left)
    cells[index], cells[left - 1] = cells[left - 1], cells[index]
    return int(cells[left - 1])


@inlined
def _side(grid: Grids, cell: int, side: int) -> int:
    """Return the cell on one of the four sides, or -1 past the edge."""
    height, width = grid.shape
    row = cell // width + (side == 1) - (side == 0)
    col = cell % width + (side == 3) - (side == 2)
    return int(row * width + col) if 0 <= row < height and 0 <= col < width else -1


@inlined
def _is_free(grid: Grids, poses: Ints, cell: int) -> bool:
    row, col = divmod(cell, grid.shape[1])
    for agent in range(poses.shape[0]):
        if poses[agent, 0] == row and poses[agent, 1] == col:
            return False
    return bool(grid[row, col] == EMPTY)


@compiled
def _scatter(
    grid: Grids, poses: Ints, streams: Streams, w: int,
    pool: Ints, blocks: Ints, cells: Ints, start: int, spaced: bool, colour: int,
) -> bool:  # fmt: skip
    width = grid.shape[1]
    left = 0
    for cell in pool:
        if cell != start:
            cells[left] = cell
            left += 1
    for agent in range(poses.shape[0]):
        cell = start
        if agent > 0 or start == _DRAWN:
            if left == 0:
                return False
            cell = _take(cells, left, streams, w)
            left -= 1
        poses[agent, 0], poses[agent, 1] = divmod(cell, width)
    for block in blocks:
        fits = False
        while not fits:
            if left == 0:
                return False
            cell = _take(cells, left, streams, w)
            left -= 1
            fits = colour == _DRAWN or (cell // width + cell % width) % 2 == colour
            for side in range(4 if spaced else 0):
                beside = _side(grid, cell, side)
                fits = fits and (beside < 0 or grid[beside // width, beside % width] == EMPTY)
        grid[cell // width, cell % width] = block
    return True


@compiled
def _run_step(
    grid: Grids, poses: Ints, streams: Streams, w: int, step: Ints, targets: Flags, cells: Ints
) -> bool:
    kind, item, least, most = step[0], step[1], step[2], step[3]
    height, width = grid.shape
    left = 0
    for cell in range(height * width):
        held = grid[cell // width, cell % width]
        if not targets[held] or (kind == _SURROUND and held == EMPTY):
            continue
        for side in range(4 if kind == _ATTACH else 1):
            candidate = _side(grid, cell, side) if kind == _ATTACH else cell
            if kind != _ATTACH or (candidate >= 0 and _is_free(grid, poses, candidate)):
                cells[left] = candidate
                left += 1
    chosen = 1
    if kind != _ATTACH:
        chosen = (left * (least + below(streams, w, most - least + 1)) + 99) // 100
    if chosen > left:
        return False
    for taken in range(chosen):
        row, col = divmod(_take(cells, left - taken, streams, w), width)
        if kind == _REPLACE and grid[row, col] != EMPTY:
            grid[row, col] = item
        reach = 1 if kind == _SURROUND else 0
        for r in range(max(row - reach, 0), min(row + reach + 1, height)):
            for c in range(max(col - reach, 0), min(col + reach + 1, width)):
                if _is_free(grid, poses, r * width + c):
                    grid[r, c] = item
    return True


@compiled
def run_step_where(
    sound: Flags, grids: Grids, agents: Ints, streams: Streams,
    step: Ints, targets: Flags, cells: Ints,
) -> None:  # fmt: skip
    """Run one step in the marked worlds, and clear the mark where it finds no place."""
    for w in range(grids.shape[0]):
        poses = agents[w, :, ROW:]
        sound[w] = sound[w] and _run_step(grids[w], poses, streams, w, step, targets, cells)


@compiled
def draw_layouts(
    chosen: Flags, grids: Grids, poses: Ints, streams: Streams,
    template: Grids, pool: Ints, blocks: Ints, steps: Ints, targets: Flags, cells: Ints,
    start: int, facing: int, spaced: bool,
) -> bool:  # fmt: skip
    """Lay out the chosen worlds and set each agent's row, column and facing. False: no fit."""
    for w in range(grids.shape[0]):
        if not chosen[w]:
            continue
        grid, done = grids[w], False
        for draw in range(_MOST_DRAWS):
            for row in range(template.shape[0]):
                for col in range(template.shape[1]):
                    grid[row, col] = template[row, col]
            colour = draw % 2 if spaced and draw >= _FREE_DRAWS else _DRAWN
            done = _scatter(grid, poses[w], streams, w, pool, blocks, cells, start, spaced, colour)
            for agent in range(poses.shape[1]):
                poses[w, agent, 2] = below(streams, w, 4) if facing == _DRAWN else facing
            for s in range(steps.shape[0]):
                done = done and _run_step(grid, poses[w], streams, w, steps[s], targets[s], cells)
            if done:
                break
        if not done:
            return False
    return True
