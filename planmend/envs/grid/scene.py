"""Everything that a picture of one moment shows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planmend.domains.looks import Look


@dataclass(frozen=True)
class Figure:
    """One agent of several. The fields are a scene's."""

    name: str
    position: tuple[int, int] | None
    """None once it has left the grid."""
    facing: str | None
    inventory: Mapping[str, int]
    action: str | None
    succeeded: bool
    ending: str | None


@dataclass(frozen=True)
class Scene:
    title: str
    looks: Mapping[str, Look]
    """Every item of the world in id order; the first is the one that empty cells hold."""
    grid: NDArray[np.int16]
    """Item ids, row 0 at the north."""
    position: tuple[int, int]
    facing: str | None
    """`north`, `south`, `west` or `east`; None in a world where the agent never turns."""
    inventory: Mapping[str, int]
    """Only what is held."""
    selected: str | None = None
    steps: int = 0
    action: str | None = None
    """The last action, None after a reset. The next four fields describe its outcome."""
    succeeded: bool = True
    reward: float = 0.0
    cost: float = 0.0
    message: str = ""
    ending: str | None = None
    """`goal`, `death` or `time`, once the episode is over."""
    note: str = ""
    """A remark to highlight, such as what surprised the agent at this step."""
    company: tuple[Figure, ...] = ()
    subject: str = ""
    """In a shared world: every agent, and the name of the one that the fields above are about."""
