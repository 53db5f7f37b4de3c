"""Text in the DejaVu font that matplotlib ships, measured, shortened and cached."""

import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from planmend.envs.grid.pictures.colors import Color

ELLIPSIS = "..."
_SCALE = 0.92
"""DejaVu's letters are large for their nominal size."""


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    # Pillow has a scalable font of its own only from 10.1, and PDDLGym pins it below 10.
    # Importing matplotlib just for its path would be slow.
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"
    points = max(1, round(size * _SCALE))
    return ImageFont.truetype(str(path), points, layout_engine=ImageFont.Layout.BASIC)


def printable(text: str) -> str:
    """One line of ASCII, which needs no shaping and has no missing glyphs."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split()))
    return "".join(c if " " <= c <= "~" else "?" for c in letters if not unicodedata.combining(c))


@lru_cache(maxsize=4096)
def measure(text: str, size: int) -> int:
    return round(font(size).getlength(text))


def _fitting(text: str, size: int, width: int, suffix: str = "") -> int:
    """How many characters fit in front of the suffix."""
    # Summing cached widths is much quicker than laying out each prefix.
    used = measure(suffix, size)
    for count, letter in enumerate(text):
        used += measure(letter, size)
        if used > width:
            return count
    return len(text)


@lru_cache(maxsize=2048)
def elide(text: str, size: int, width: int) -> str:
    text = printable(text)
    if _fitting(text, size, width) == len(text):
        return text
    return text[: _fitting(text, size, width, ELLIPSIS)].rstrip() + ELLIPSIS


@lru_cache(maxsize=256)
def wrap(text: str, size: int, width: int, most_lines: int) -> tuple[str, ...]:
    """Break at spaces where there are any, and elide the last line."""
    rest = printable(text)
    lines: list[str] = []
    while len(lines) < most_lines - 1 and (end := _fitting(rest, size, width)) < len(rest):
        space = rest.rfind(" ", 0, end + 1)
        end = space if space > 0 else end
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return (*lines, elide(rest, size, width)) if rest else tuple(lines)


@lru_cache(maxsize=2048)
def _mask(text: str, size: int) -> Image.Image:
    mask = Image.new("L", (measure(text, size) + 2, size * 3 // 2))
    ImageDraw.Draw(mask).text((0, 0), text, fill=255, font=font(size))
    return mask


def write(
    image: Image.Image, x: int, y: int, text: str, size: int, color: Color, width: int
) -> int:
    """Write one line, at most `width` wide, from its top left corner; return where it ends."""
    text = elide(text, size, width)
    image.paste(color, (x, y), _mask(text, size))
    return x + measure(text, size)
