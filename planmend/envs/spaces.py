"""The Gymnasium space of symbolic observations."""

from typing import Any

from gymnasium import Space

from planmend.planning.state import State


class StateSpace(Space[State]):
    """All symbolic states. Its members are not numbers, so it cannot be sampled or flattened."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        return isinstance(x, State)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StateSpace)

    def __repr__(self) -> str:
        return "StateSpace()"
