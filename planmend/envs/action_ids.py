"""Checks the id that an environment with discrete actions is given."""

from operator import index
from typing import Any

from planmend.errors import InputError


def action_id(action: Any, count: int, listing: str) -> int:
    """`listing` says where a user finds the actions' names."""
    try:
        number = index(action)
    except TypeError:
        number = -1
    if not 0 <= number < count:
        raise InputError(
            f"the action must be an id from 0 to {count - 1}, not {action!r:.60}; "
            f"{listing} lists them"
        )
    return number
