"""What every engine returns."""

from dataclasses import dataclass
from typing import Literal

from planmend.planning.plans import Step

Status = Literal["solved", "unsolvable", "timeout"]


@dataclass(frozen=True)
class Solution:
    status: Status
    """`unsolvable` only when that was proved."""
    seconds: float
    steps: tuple[Step, ...] = ()
    cost: float | None = None
