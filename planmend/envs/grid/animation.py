"""Scenes as a GIF that lingers where there is something to read."""

from collections.abc import Sequence

from planmend.envs.grid.pictures import draw_scene, encode_gif
from planmend.envs.grid.scene import Scene

_STEP_MS, _PAUSE_MS = 200, 1600


def animate(scenes: Sequence[Scene]) -> bytes:
    pauses = [bool(scene.note or scene.ending) or scene is scenes[-1] for scene in scenes]
    return encode_gif(map(draw_scene, scenes), [_PAUSE_MS if p else _STEP_MS for p in pauses])
