"""The predicates in which every grid world's state is told. No novelty ever needs another."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from planmend.domains.cells import CLOCKWISE, SPREADS, STEPS
from planmend.planning.formulas import Parameter
from planmend.planning.model import Vocabulary
from planmend.planning.state import Relation

CELL, DIRECTION, ITEM = "cell", "direction", "item"

_PREDICATES = {
    "at": (Parameter("?cell", CELL),),
    "facing": (Parameter("?direction", DIRECTION),),
    "selected": (Parameter("?item", ITEM),),
    "holds": (Parameter("?cell", CELL), Parameter("?item", ITEM)),
    "clockwise": (Parameter("?from", DIRECTION), Parameter("?to", DIRECTION)),
    "adjacent": (
        Parameter("?from", CELL),
        Parameter("?direction", DIRECTION),
        Parameter("?to", CELL),
    ),
    "around": (Parameter("?cell", CELL), Parameter("?neighbour", CELL)),
}
_FUNCTIONS = {"count": (Parameter("?item", ITEM),)}

VOCABULARY_WORDS = (*_PREDICATES, *_FUNCTIONS, "total-cost", "total-time", "unsettled")


def vocabulary_of(world_name: str, items: Iterable[str]) -> Vocabulary:
    name = re.sub(r"[^a-z0-9_]+", "-", world_name.lower()).strip("-")
    constants = dict.fromkeys(CLOCKWISE, DIRECTION) | dict.fromkeys(items, ITEM)
    return Vocabulary(
        name if name[:1].isalpha() else f"world{name}",
        dict.fromkeys((CELL, DIRECTION, ITEM), ()),
        constants,
        _PREDICATES,
        _FUNCTIONS,
        pointers=("at", "facing"),
        closed_types=(DIRECTION, ITEM),
    )


def cell_name(row: int, col: int) -> str:
    return f"c{row}_{col}"


@lru_cache(maxsize=4)
def geometry(height: int, width: int) -> tuple[list[str], dict[str, Relation]]:
    """Return the cells row by row, and the relations that never change."""
    names = {cell: cell_name(*cell) for cell in product(range(height), range(width))}
    adjacent = Relation(
        (name, direction, names[row + r, col + c])
        for (row, col), name in names.items()
        for direction, (r, c) in STEPS.items()
        if (row + r, col + c) in names
    )
    around = Relation(
        (name, names[row + r, col + c])
        for (row, col), name in names.items()
        for r, c in SPREADS["around"]
        if (row + r, col + c) in names
    )
    clockwise = Relation(zip(CLOCKWISE, (*CLOCKWISE[1:], CLOCKWISE[0]), strict=True))
    return list(names.values()), {"adjacent": adjacent, "around": around, "clockwise": clockwise}
