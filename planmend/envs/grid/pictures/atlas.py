"""The tiles from which raster observations are assembled."""

from collections.abc import Mapping

import numpy as np

from planmend.domains.looks import Look
from planmend.envs.grid.pictures.styles import digest, styles_of
from planmend.envs.grid.pictures.tiles import Pixels, ground_of, tile, with_agent

_FACINGS = ("north", "south", "west", "east", None)
_CONTRAST = 16
"""Two items differ by at least this much in some channel of some pixel."""
_ATTEMPTS = 32


def tile_atlas(looks: Mapping[str, Look], size: int) -> Pixels:
    """Return every item's tiles, with shape (items, 6, size, size, 3).

    Index 0 is the bare tile, 1 to 4 have the agent on it facing north, south, west and east, and
    5 has the agent that never turns. An item that would look like an earlier one gets a coloured
    corner, so appending items never changes the tiles of those before them.
    """
    if size < 1:
        raise ValueError(f"a tile must be at least 1 pixel wide, but size is {size}")
    styles = styles_of(looks)
    atlas = np.empty((len(styles), 1 + len(_FACINGS), size, size, 3), np.uint8)
    corner = max(1, size // 4)
    for index, (name, style) in enumerate(styles.items()):
        bare = tile(style, ground_of(next(iter(styles.values()))), size)
        atlas[index] = [bare, *(with_agent(bare, facing) for facing in _FACINGS)]
        for attempt in range(_ATTEMPTS):
            if not _resembles(atlas[index], atlas[:index]):
                break
            atlas[index, :, :corner, :corner] = list(digest(f"{name} {attempt}")[:3])
    return atlas


def _resembles(tiles: Pixels, earlier: Pixels) -> bool:
    gaps = np.maximum(earlier, tiles) - np.minimum(earlier, tiles)
    return bool((gaps.max(axis=(2, 3, 4)) < _CONTRAST).any())
