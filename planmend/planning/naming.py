"""Fresh names for what a compilation adds to a task."""

from collections.abc import Container
from itertools import count


def unused(name: str, taken: Container[str], joint: str = "-") -> str:
    """Return `name`, numbered from 2 if it is taken."""
    numbered = (f"{name}{joint}{number}" for number in count(2))
    return name if name not in taken else next(n for n in numbered if n not in taken)
