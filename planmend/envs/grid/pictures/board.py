"""The grid and the agent, scaled to fit a frame."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from planmend.envs.grid.pictures.colors import color_of_agent
from planmend.envs.grid.pictures.styles import Style
from planmend.envs.grid.pictures.tiles import Pixels, agent, ground_of, tile
from planmend.envs.grid.scene import Figure, Scene

_USUAL_SIDE = 560
_LONGEST_SIDE = 740
_LARGEST_TILE = 160
_SMALLEST_ICON = 6
_SMALLEST_AGENT = 20


def board_size(rows: int, columns: int) -> tuple[int, int]:
    """Height and width in pixels."""
    height = _USUAL_SIDE if rows <= 28 else _LONGEST_SIDE
    scale = min(height / rows, _LONGEST_SIDE / columns, _LARGEST_TILE)
    if scale >= 2:
        scale = int(scale)
    return max(1, round(rows * scale)), max(1, round(columns * scale))


def draw_board(scene: Scene, styles: Sequence[Style]) -> Pixels:
    rows, columns = scene.grid.shape
    height, width = board_size(rows, columns)
    size = width // columns
    if size < _SMALLEST_ICON:
        colors = np.array([style.color for style in styles], np.uint8)
        cells = Image.fromarray(colors.take(scene.grid, axis=0))
        whole = width == size * columns
        method = Image.Resampling.NEAREST if whole else Image.Resampling.BILINEAR
        return np.asarray(cells.resize((width, height), method))
    board = np.empty((rows, size, columns, size, 3), np.uint8)
    for item in np.unique(scene.grid):
        down, across = np.nonzero(scene.grid == item)
        board[down, :, across] = tile(styles[item], ground_of(styles[0]), size)
    return board.reshape(height, width, 3)


def draw_agent(frame: Pixels, top: int, left: int, scene: Scene) -> None:
    """Draw on a frame whose board starts at (top, left) and has a margin around it.

    Where cells are tiny the agent is larger than its cell, or nobody would find it.
    """
    rows, columns = scene.grid.shape
    height, width = board_size(rows, columns)
    size = max(width // columns, _SMALLEST_AGENT)
    figures: Sequence[Figure | Scene] = scene.company or [scene]
    for number, figure in enumerate(figures):
        if figure.position is None:
            continue
        row, column = figure.position
        y = top + round((row + 0.5) * height / rows - size / 2)
        x = left + round((column + 0.5) * width / columns - size / 2)
        patch = Image.fromarray(frame[y : y + size, x : x + size])
        marker = agent(figure.facing, size, color_of_agent(number))
        patch.paste(marker, mask=marker)
        frame[y : y + size, x : x + size] = np.asarray(patch)
