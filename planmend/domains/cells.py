"""Cells named by their offset from the agent."""

from dataclasses import dataclass
from itertools import product

Offset = tuple[int, int]

FACINGS = ("north", "south", "west", "east")
"""In id order."""
CLOCKWISE = ("north", "east", "south", "west")
RELATIVE = ("front", "right", "back", "left")
"""By the number of clockwise quarter turns from the agent's facing."""
STEPS: dict[str, Offset] = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}
SPREADS: dict[str, tuple[Offset, ...]] = {
    "beside": tuple(STEPS.values()),
    "around": tuple((r, c) for r, c in product((-1, 0, 1), repeat=2) if r or c),
}


def heading(direction: str, facing: str) -> str:
    """Return the compass direction that `direction` means for an agent with this facing."""
    if direction not in RELATIVE:
        return direction
    return CLOCKWISE[(CLOCKWISE.index(facing) + RELATIVE.index(direction)) % 4]


@dataclass(frozen=True)
class Place:
    """The cell that `steps` lead to from the agent or, with a `spread`, that cell's neighbours."""

    steps: tuple[str, ...] = ()
    spread: str | None = None

    def anchor(self, facing: str) -> Offset:
        moves = [STEPS[heading(step, facing)] for step in self.steps]
        return sum(row for row, _ in moves), sum(col for _, col in moves)

    def offsets(self, facing: str) -> list[Offset]:
        row, col = self.anchor(facing)
        return [(row + r, col + c) for r, c in (SPREADS[self.spread] if self.spread else [(0, 0)])]

    def __str__(self) -> str:
        return ".".join(filter(None, (*self.steps, self.spread))) or "here"


Area = tuple[Place, ...]
