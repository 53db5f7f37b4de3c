"""How an episode ended, in a percept's words, whichever family's environment played it."""

from typing import Any

Outcome = tuple[Any, Any, bool, bool, dict[str, Any]]
"""What an environment's `step` returns."""

_REASONS = {"forbidden": "death"}


def ending_of(env: Any, outcome: Outcome) -> Any:
    """Where the agent may explore, a goal or a death is told although the episode goes on."""
    *_, terminated, truncated, info = outcome
    reason = info.get("termination_reason") or ("goal" if terminated else "time")
    told = _REASONS.get(reason, reason) if terminated or truncated else None
    return getattr(env, "ending", told)
