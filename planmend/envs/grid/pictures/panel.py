"""The column of text beside the grid."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from planmend.domains.looks import Look
from planmend.envs.grid.pictures.captions import ending_caption, items_on_grid, number
from planmend.envs.grid.pictures.colors import AMBER, GREEN, INK, MUTED, RED, WHITE, Color, lighter
from planmend.envs.grid.pictures.lettering import elide, measure, wrap, write
from planmend.envs.grid.pictures.listing import (
    HEADING_HEIGHT,
    ROW_HEIGHT,
    Entry,
    draw_listing,
    rows_needed,
)
from planmend.envs.grid.pictures.roster import draw_roster
from planmend.envs.grid.pictures.styles import Style, style_of
from planmend.envs.grid.pictures.tiles import Pixels
from planmend.envs.grid.scene import Scene

PANEL_WIDTH = 300
SHORTEST_PANEL = 560

_LISTS_TOP = 168
_LINE = 17
_USUAL_INVENTORY_ROWS = 3


def ending_color(ending: str) -> Color:
    return {"goal": GREEN, "death": RED}.get(ending, MUTED)


def draw_panel(scene: Scene, styles: Mapping[str, Style], height: int) -> Pixels:
    """The banner and the note sit at the bottom, so that nothing jumps when they appear."""
    image = Image.new("RGB", (PANEL_WIDTH, height), WHITE)
    _draw_title(image, scene.title)
    _draw_figures(image, scene)
    _draw_action(image, scene)
    bottom = height
    if scene.ending is not None:
        bottom = _draw_banner(image, scene.ending, bottom)
    if scene.note.strip():
        bottom = _draw_note(image, scene.note, bottom)
    if scene.company:
        top = draw_roster(image, _LISTS_TOP, scene.company)
        if (rows := (bottom - top - HEADING_HEIGHT) // ROW_HEIGHT) > 0:
            draw_listing(image, top, "ON THE GRID", _legend(scene, styles), rows)
    else:
        _draw_lists(image, scene, styles, bottom)
    return np.asarray(image)


def _largest_fitting(text: str, sizes: tuple[int, ...], width: int) -> int:
    return next((size for size in sizes if measure(text, size) <= width), sizes[-1])


def _draw_title(image: Image.Image, title: str) -> None:
    size = _largest_fitting(title, (22, 19, 16), PANEL_WIDTH)
    write(image, 0, 20 - size, title, size, INK, PANEL_WIDTH)


def _draw_figures(image: Image.Image, scene: Scene) -> None:
    acted = scene.action is not None
    figures = {
        "STEP": str(scene.steps),
        "FACING": scene.facing,
        "REWARD": number(scene.reward) if acted else "-",
        "COST": number(scene.cost) if acted else "-",
    }
    shown = [(label, value) for label, value in figures.items() if value is not None]
    width = PANEL_WIDTH // len(shown)
    for column, (label, value) in enumerate(shown):
        size = _largest_fitting(value, (17, 14, 11), width - 6)
        write(image, column * width, 38, label, 11, MUTED, width)
        write(image, column * width, 70 - size, value, size, INK, width - 6)


def _draw_action(image: Image.Image, scene: Scene) -> None:
    heading = "LAST ACTION" + (f" OF {scene.subject}" if scene.subject else "")
    write(image, 0, 86, heading, 11, MUTED, PANEL_WIDTH)
    if scene.action is None or scene.succeeded:
        write(image, 0, 101, scene.action or "-", 17, INK, PANEL_WIDTH)
    else:
        left = write(image, 0, 101, scene.action, 17, RED, PANEL_WIDTH - 62) + 8
        image.paste(RED, (left, 103, left + measure("FAILED", 11) + 12, 121))
        write(image, left + 6, 105, "FAILED", 11, WHITE, 54)
    for row, line in enumerate(wrap(scene.message, 13, PANEL_WIDTH, 2)):
        write(image, 0, 128 + row * _LINE, line, 13, MUTED, PANEL_WIDTH)


def _draw_banner(image: Image.Image, ending: str, bottom: int) -> int:
    top = bottom - 40
    image.paste(ending_color(ending), (0, top, PANEL_WIDTH, bottom))
    caption = elide(ending_caption(ending), 19, PANEL_WIDTH)
    left = (PANEL_WIDTH - measure(caption, 19)) // 2
    write(image, left, top + 8, caption, 19, WHITE, PANEL_WIDTH)
    return top - 8


def _draw_note(image: Image.Image, note: str, bottom: int) -> int:
    width = PANEL_WIDTH - 22
    lines = wrap(note, 13, width, 4)
    top = bottom - len(lines) * _LINE - 16
    image.paste(lighter(AMBER, 0.8), (0, top, PANEL_WIDTH, bottom))
    image.paste(AMBER, (0, top, 4, bottom))
    for row, line in enumerate(lines):
        write(image, 14, top + 8 + row * _LINE, line, 13, INK, width)
    return top - 8


def _legend(scene: Scene, styles: Mapping[str, Style]) -> list[Entry]:
    return [Entry(name, styles[name]) for name in items_on_grid(scene)]


def _draw_lists(image: Image.Image, scene: Scene, styles: Mapping[str, Style], bottom: int) -> None:
    held = [
        Entry(
            name, styles.get(name) or style_of(name, Look("?")), str(count), name == scene.selected
        )
        for name, count in scene.inventory.items()
    ]
    legend = _legend(scene, styles)
    rows = (bottom - _LISTS_TOP - 2 * HEADING_HEIGHT) // ROW_HEIGHT
    # Spare inventory rows keep the legend still while the first items are collected.
    spare = rows - rows_needed(legend)
    wanted = max(rows_needed(held), min(_USUAL_INVENTORY_ROWS, spare))
    held_rows = min(wanted, max(spare, (rows + 1) // 2))
    top = draw_listing(image, _LISTS_TOP, "INVENTORY", held, held_rows)
    draw_listing(image, top, "ON THE GRID", legend, rows - held_rows)
