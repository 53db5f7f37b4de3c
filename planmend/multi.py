"""Several agents in one grid world, for PettingZoo. docs/multi.md has the rules."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from planmend.adapters.pettingzoo import ParallelGridEnv

__all__ = ["env", "parallel_env"]


def parallel_env(
    world: str | PathLike[str],
    agents: int | Sequence[str] = 2,
    *,
    inventory: Literal["own", "shared"] = "own",
    rewards: Literal["own", "shared"] = "own",
    until: Literal["all", "first"] = "all",
    supply: int | None = None,
    **options: Any,
) -> "ParallelGridEnv":
    """Make a PettingZoo parallel environment from a grid world's name or file.

    Args:
        agents: How many, or their names.
        inventory: Whether each has its own, or all have one.
        rewards: Whether each gets its own, or the sum of all.
        until: Whether the episode goes on until `all` have ended, or ends at the `first` goal.
        supply: How many times over the world's blocks are scattered. Default: once an inventory.
        options: As in `planmend.make`, but for `chain`.

    Raises:
        InputError: An argument or a file is wrong, or the extra `multi` is missing.
    """
    from planmend.adapters.pettingzoo import ParallelGridEnv
    from planmend.envs.grid.company.terms import is_shared, read_terms

    terms = read_terms(agents, inventory, until, supply)
    return ParallelGridEnv(world, terms, is_shared("rewards", rewards), options)


def env(world: str | PathLike[str], agents: int | Sequence[str] = 2, **options: Any) -> Any:
    """Make the same as `parallel_env`, with PettingZoo's interface for one agent at a time."""
    from planmend.adapters.pettingzoo import parallel_to_aec

    return parallel_to_aec(parallel_env(world, agents, **options))
