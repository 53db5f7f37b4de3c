"""How an item is shown, in text and in pictures."""

from dataclasses import dataclass

SHAPES = (
    "arrow", "axe", "ball", "block", "bow", "bricks", "crate", "door", "drop", "fence", "fire",
    "flag", "floor", "gem", "hole", "ingot", "key", "log", "planks", "plant", "pogo", "spring",
    "sticks", "string", "table", "tap", "wool",
)  # fmt: skip


@dataclass(frozen=True)
class Look:
    """An item's appearance. What is None is derived from the item's name when it is drawn."""

    symbol: str
    """One character, unique in its world."""
    color: str | None = None
    """`#rrggbb`."""
    shape: str | None = None
    """One of `SHAPES`."""
