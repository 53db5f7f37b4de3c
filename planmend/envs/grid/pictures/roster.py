"""The list of agents in the panel of a shared world."""

from collections.abc import Sequence

from PIL import Image

from planmend.envs.grid.pictures.captions import doings, holdings
from planmend.envs.grid.pictures.colors import INK, MUTED, RULE, color_of_agent
from planmend.envs.grid.pictures.lettering import write
from planmend.envs.grid.pictures.tiles import agent
from planmend.envs.grid.scene import Figure

_ICON, _ROW = 26, 36
_MOST_ROWS = 4


def draw_roster(image: Image.Image, top: int, company: Sequence[Figure]) -> int:
    """Draw a row for each agent that fits, count the others, and return where the list ends."""
    image.paste(RULE, (0, top + 4, image.width, top + 5))
    shown = company if len(company) <= _MOST_ROWS else company[: _MOST_ROWS - 1]
    top, left = top + 12, _ICON + 6
    for number, figure in enumerate(shown):
        marker = agent(figure.facing, _ICON, color_of_agent(number))
        image.paste(marker, (0, top + 2), marker)
        end = write(image, left, top, figure.name, 13, INK, image.width // 2) + 8
        write(image, end, top, doings(figure), 13, MUTED, image.width - end)
        write(image, left, top + 17, holdings(figure.inventory), 11, MUTED, image.width - left)
        top += _ROW
    if len(shown) < len(company):
        write(image, left, top, f"+{len(company) - len(shown)} more", 13, MUTED, image.width)
        top += _ROW // 2
    return top
