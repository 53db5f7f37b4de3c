"""Fills in what a look leaves open, from the item's name alone."""

import colorsys
import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from planmend.domains.looks import Look
from planmend.envs.grid.pictures.badges import VARIANTS
from planmend.envs.grid.pictures.colors import FLOOR, Color, rgb
from planmend.envs.grid.pictures.icons import ICONS
from planmend.envs.grid.pictures.lettering import printable

MATERIALS = {
    "acacia": "#d9703a",
    "birch": "#e6d7a8",
    "diamond": "#4fd6dd",
    "gold": "#f0c030",
    "golden": "#f0c030",
    "iron": "#b4bec9",
    "jungle": "#7f8a3c",
    "lava": "#ee5a24",
    "oak": "#c99c5c",
    "spruce": "#6b4a2c",
    "stone": "#7d8187",
    "water": "#45a3e6",
    "wooden": "#c08a4a",
}
"""Words in a name that say more about its colour than its shape does."""


class Style(NamedTuple):
    """All that decides an item's pixels, and so the key of the tile caches."""

    color: Color
    shape: str | None
    variant: int = 0
    initial: str = ""


def digest(name: str) -> bytes:
    """Bytes that are the same in every process, unlike those of `hash`."""
    return hashlib.sha256(name.encode(errors="replace")).digest()


def styles_of(looks: Mapping[str, Look]) -> dict[str, Style]:
    return {
        name: style_of(name, look, empty=index == 0)
        for index, (name, look) in enumerate(looks.items())
    }


@lru_cache(maxsize=4096)
def style_of(name: str, look: Look, *, empty: bool = False) -> Style:
    given = None if look.color is None else rgb(look.color)
    if empty and look.shape in (None, "floor"):
        return Style(given or FLOOR, "floor")
    if look.shape is not None:
        return Style(given or _tinted(name, look.shape), look.shape)
    hue, light, saturation, variant = digest(name)[:4]
    color = _from_hls(hue / 256, 0.40 + 0.2 * light / 255, 0.45 + 0.25 * saturation / 255)
    initial = next((c for c in printable(name) if c.isalnum()), "?").upper()
    return Style(given or color, None, variant % VARIANTS, initial)


def _tinted(name: str, shape: str) -> Color:
    if name == shape:
        return ICONS[shape].color
    materials = [MATERIALS[word] for word in re.split(r"[\W_]", name.lower()) if word in MATERIALS]
    base = rgb(materials[0]) if materials else ICONS[shape].color
    reach = 0.4 if materials else 1.0
    hue, light, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in base))
    shifts = [reach * (byte / 127.5 - 1) for byte in digest(name)[:3]]
    # Keeping clear of the extremes leaves room to tint a nearly white default.
    light = min(light, 0.86) + 0.11 * shifts[1]
    # Leaning towards red keeps wood from turning into gold.
    hue += 0.025 * shifts[0] - 0.01 * reach
    return _from_hls(hue, light, min(1, saturation * (1 + 0.25 * shifts[2])))


def _from_hls(hue: float, light: float, saturation: float) -> Color:
    red, green, blue = (round(255 * v) for v in colorsys.hls_to_rgb(hue % 1, light, saturation))
    return red, green, blue
