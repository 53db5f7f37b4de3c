"""A whole picture: the board and the panel side by side."""

import numpy as np

from planmend.envs.grid.pictures.board import board_size, draw_agent, draw_board
from planmend.envs.grid.pictures.colors import RULE
from planmend.envs.grid.pictures.panel import (
    PANEL_WIDTH,
    SHORTEST_PANEL,
    draw_panel,
    ending_color,
)
from planmend.envs.grid.pictures.styles import styles_of
from planmend.envs.grid.pictures.tiles import Pixels
from planmend.envs.grid.scene import Scene

_MARGIN = 18
_GUTTER = 24
_NARROWEST_BOARD = 200


def _plan(scene: Scene) -> tuple[int, int, int, int]:
    """Return the height and width of the board's area, and the board's top and left."""
    height, width = board_size(*scene.grid.shape)
    inner_height = max(height + height % 2, SHORTEST_PANEL)
    inner_width = max(width + width % 2, _NARROWEST_BOARD)
    top, left = _MARGIN + (inner_height - height) // 2, _MARGIN + (inner_width - width) // 2
    return inner_height, inner_width, top, left


def board_in(frame: Pixels, scene: Scene) -> Pixels:
    """Cut the board out of a scene's picture."""
    (height, width), (*_, top, left) = board_size(*scene.grid.shape), _plan(scene)
    return frame[top : top + height, left : left + width]


def draw_scene(scene: Scene) -> Pixels:
    """Return an RGB picture of shape (height, width, 3).

    Its size depends on the grid's shape alone and is even both ways, as video encoders need.
    """
    height, width = board_size(*scene.grid.shape)
    inner_height, inner_width, top, left = _plan(scene)
    panel_left = _MARGIN + inner_width + _GUTTER
    shape = (inner_height + 2 * _MARGIN, panel_left + PANEL_WIDTH + _MARGIN, 3)
    frame = np.full(shape, 255, np.uint8)

    styles = styles_of(scene.looks)
    color, rim = (RULE, 1) if scene.ending is None else (ending_color(scene.ending), 4)
    # Whole rows are copied far faster than one colour is broadcast.
    row = np.full((width + 2 * rim, 3), color, np.uint8)
    frame[top - rim : top + height + rim, left - rim : left + width + rim] = row
    frame[top : top + height, left : left + width] = draw_board(scene, list(styles.values()))
    draw_agent(frame, top, left, scene)
    frame[_MARGIN:-_MARGIN, panel_left:-_MARGIN] = draw_panel(scene, styles, inner_height)
    return frame
