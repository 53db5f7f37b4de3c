"""A contact sheet: how a world starts under several seeds."""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any

import gymnasium
import numpy as np
from PIL import Image

from planmend.envs.grid.pictures.colors import MUTED, WHITE
from planmend.envs.grid.pictures.frame import board_in
from planmend.envs.grid.pictures.lettering import write
from planmend.envs.grid.pictures.tiles import Pixels
from planmend.envs.grid.scene import Scene

_SHEET_WIDTH, _NARROWEST_TILE = 1500, 120
_GAP, _CAPTION = 12, 20


def contact_sheet(env: gymnasium.Env[Any, Any], seeds: Sequence[int]) -> Pixels:
    columns = ceil(sqrt(len(seeds)))
    tiles = [_tile(env, seed, max(_SHEET_WIDTH // columns, _NARROWEST_TILE)) for seed in seeds]
    width = max(tile.width for tile in tiles) + _GAP
    height = max(tile.height for tile in tiles) + _CAPTION + _GAP
    rows = ceil(len(tiles) / columns)
    sheet = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), WHITE)
    for index, (seed, tile) in enumerate(zip(seeds, tiles, strict=True)):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        sheet.paste(tile, (left, top))
        write(sheet, left, top + tile.height + 4, f"seed {seed}", 13, MUTED, tile.width)
    return np.asarray(sheet)


def _tile(env: gymnasium.Env[Any, Any], seed: int, side: int) -> Image.Image:
    env.reset(seed=seed)
    frame: Any = env.render()
    scene = env.scene() if hasattr(env, "scene") else None
    tile = Image.fromarray(board_in(frame, scene) if isinstance(scene, Scene) else frame)
    tile.thumbnail((side, side), Image.Resampling.LANCZOS)
    return tile
