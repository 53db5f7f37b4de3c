"""Colour arithmetic and the colours that all pictures share."""

Color = tuple[int, int, int]


def rgb(code: str) -> Color:
    """Read `#rrggbb`."""
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red, green, blue


WHITE = rgb("#ffffff")
INK = rgb("#1f2733")
MUTED = rgb("#687280")
RULE = rgb("#dcdfe4")
FLOOR = rgb("#f4f1ea")
BLUE = rgb("#1d5fe0")
GREEN = rgb("#1e8449")
RED = rgb("#c8352b")
AMBER = rgb("#e9a510")
_AGENTS = (BLUE, *map(rgb, ("#d6336c", "#0c8f7a", "#e8730c", "#7a45d0", "#3b4350")))


def color_of_agent(number: int) -> Color:
    return _AGENTS[number % len(_AGENTS)]


def mix(color: Color, other: Color, share: float) -> Color:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


def darker(color: Color, share: float = 0.4) -> Color:
    return mix(color, (24, 16, 12), share)


def lighter(color: Color, share: float = 0.4) -> Color:
    return mix(color, WHITE, share)
