"""What the registry knows of a family of worlds. A family's own module imports no simulator."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

WorldLike = str | PathLike[str]
Listing = list[dict[str, Any]]
"""Entries for `planmend list`, each with at least `name` and `about`."""


@dataclass(frozen=True)
class Family:
    name: str
    claims: Callable[[WorldLike, Mapping[str, Any]], bool]
    """Whether a world, with `make`'s other arguments, is for this family to make or to refuse."""
    env: str
    """The entry point, `module:Class`. It takes the world and `make`'s other arguments."""
    vector_env: str | None = None
    """It takes `num_envs` too. With none, copies of one environment step in turn."""
    names: Callable[[], Iterable[str]] = tuple
    """The worlds to register with Gymnasium."""
    worlds: Callable[[], Listing] = list
    novelties: Callable[[], Listing] = list
