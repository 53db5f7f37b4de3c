"""Pictures of grid worlds: frames, observation tiles, text, image files and a window."""

from planmend.envs.grid.pictures.atlas import tile_atlas
from planmend.envs.grid.pictures.encode import encode_gif, encode_png
from planmend.envs.grid.pictures.frame import draw_scene
from planmend.envs.grid.pictures.text import draw_text
from planmend.envs.grid.pictures.window import Window

__all__ = ["Window", "draw_scene", "draw_text", "encode_gif", "encode_png", "tile_atlas"]
