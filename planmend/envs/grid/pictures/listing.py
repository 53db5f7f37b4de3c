"""A headed list of items in two columns: the inventory or the legend."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from planmend.envs.grid.pictures.colors import BLUE, INK, MUTED, RULE, lighter
from planmend.envs.grid.pictures.lettering import elide, measure, write
from planmend.envs.grid.pictures.styles import Style
from planmend.envs.grid.pictures.tiles import icon

HEADING_HEIGHT = 32
ROW_HEIGHT = 28

_COLUMNS = 2
_GAP = 6
_ICON = 22
_TEXT = 13


class Entry(NamedTuple):
    name: str
    style: Style
    count_text: str = ""
    selected: bool = False


def rows_needed(entries: Sequence[Entry]) -> int:
    return max(1, -(-len(entries) // _COLUMNS))


def draw_listing(
    image: Image.Image, top: int, heading: str, entries: Sequence[Entry], rows: int
) -> int:
    """Draw as many entries as fit in `rows`, count the others, and return where the list ends."""
    image.paste(RULE, (0, top + 4, image.width, top + 5))
    write(image, 0, top + 12, heading, 11, MUTED, image.width)
    top += HEADING_HEIGHT
    width = (image.width - _GAP) // _COLUMNS
    places = [
        (column * (width + _GAP), top + row * ROW_HEIGHT)
        for row in range(rows)
        for column in range(_COLUMNS)
    ]
    shown = _shortlist(entries, len(places))
    for entry, (x, y) in zip(shown, places, strict=False):
        _draw_entry(image, x, y, width, entry)
    if not entries or len(shown) < len(entries):
        x, y = places[len(shown)]
        remark = f"+{len(entries) - len(shown)} more" if entries else "empty"
        write(image, x + 3, y + 5, remark, _TEXT, MUTED, width)
    return top + rows * ROW_HEIGHT


def _shortlist(entries: Sequence[Entry], places: int) -> Sequence[Entry]:
    """Keep one place to count what is left out, and never leave out the selected entry."""
    if len(entries) <= places:
        return entries
    selected = [entry for entry in entries[places - 1 :] if entry.selected]
    return [*entries[: places - 1 - len(selected)], *selected]


def _draw_entry(image: Image.Image, x: int, y: int, width: int, entry: Entry) -> None:
    if entry.selected:
        box = (x, y, x + width - 1, y + ROW_HEIGHT - 3)
        ImageDraw.Draw(image).rounded_rectangle(box, 3, lighter(BLUE, 0.88), BLUE)
    picture = icon(entry.style, _ICON)
    image.paste(picture, (x + 3, y + 2), picture)
    left, right = x + _ICON + 9, x + width - 5
    count = elide(entry.count_text, _TEXT, width // 3)
    count_width = measure(count, _TEXT)
    end = write(image, left, y + 5, entry.name, _TEXT, INK, right - left - count_width - 6)
    write(image, end + 6, y + 5, count, _TEXT, BLUE, width)
