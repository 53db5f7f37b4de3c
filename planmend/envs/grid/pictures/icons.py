"""Each shape's drawing and its default colour."""

from collections.abc import Callable
from typing import NamedTuple

from planmend.envs.grid.pictures import goods, scenery
from planmend.envs.grid.pictures.colors import Color, rgb
from planmend.envs.grid.pictures.pen import Pen


class Icon(NamedTuple):
    draw: Callable[[Pen, Color], None]
    color: Color


ICONS = {
    "arrow": Icon(goods.arrow, rgb("#b98a50")),
    "axe": Icon(goods.axe, rgb("#9aa6b2")),
    "ball": Icon(goods.ball, rgb("#4b505c")),
    "block": Icon(scenery.block, rgb("#7d8590")),
    "bow": Icon(goods.bow, rgb("#b0733a")),
    "bricks": Icon(scenery.bricks, rgb("#737b87")),
    "crate": Icon(scenery.crate, rgb("#d19a52")),
    "door": Icon(scenery.door, rgb("#a5683a")),
    "drop": Icon(goods.drop, rgb("#45a3e6")),
    "fence": Icon(scenery.fence, rgb("#c0925a")),
    "fire": Icon(scenery.fire, rgb("#ee5a24")),
    "flag": Icon(scenery.flag, rgb("#2fa85a")),
    "floor": Icon(scenery.floor, rgb("#bcd6e6")),
    "gem": Icon(goods.gem, rgb("#2fc0cf")),
    "hole": Icon(scenery.hole, rgb("#454b58")),
    "ingot": Icon(goods.ingot, rgb("#aab3bd")),
    "key": Icon(goods.key, rgb("#f0bf35")),
    "log": Icon(scenery.log, rgb("#8b5e34")),
    "planks": Icon(goods.planks, rgb("#dfb473")),
    "plant": Icon(scenery.plant, rgb("#55ad4c")),
    "pogo": Icon(goods.pogo, rgb("#dd3f4b")),
    "spring": Icon(goods.spring, rgb("#9fb2c4")),
    "sticks": Icon(goods.sticks, rgb("#a8763e")),
    "string": Icon(goods.string, rgb("#e6e1d6")),
    "table": Icon(scenery.table, rgb("#bd7b3e")),
    "tap": Icon(goods.tap, rgb("#c98548")),
    "wool": Icon(goods.wool, rgb("#fbfaf7")),
}
