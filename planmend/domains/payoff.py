"""Reward modes, and the rewards that are shares of the step limit. It imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp
from numbers import Real

from planmend.errors import InputError, unknown

DEFAULT_SHARES = {"goal": 0.5, "fail": -0.5, "step": -1.0}


@dataclass(frozen=True)
class Payoff:
    """What steps pay. `goal` and `fail` are the whole rewards of the steps that end so."""

    max_steps: int
    step: float
    goal: float
    fail: float
    sparse: bool = False
    """The sum is paid when the episode ends."""
    detailed: bool = False
    """Each step pays exp(-distance to the target), and nothing else."""
    explore: bool = False
    """Nothing is paid, and only time ends an episode."""

    @classmethod
    def of(cls, modes: tuple[str, ...], max_steps: int, reward_shares: object = None) -> "Payoff":
        """Check `make`'s argument, in which `goal` and `fail` are shares of the step limit."""
        shares = checked_shares(reward_shares)
        step = shares["step"]
        goal, fail = (step + shares[key] * max_steps for key in ("goal", "fail"))
        flags = (mode in modes for mode in ("sparse", "detailed", "explore"))
        return cls(max_steps, step, goal, fail, *flags)

    def earned(self, distance: float, reason: str | None) -> float:
        """Return what a step earns, which `sparse` holds back. Reasons are GOAL, FAIL and TIME."""
        if self.explore:
            return 0.0
        if self.detailed:
            return exp(-distance)
        return self.goal if reason == "GOAL" else self.fail if reason == "FAIL" else self.step

    def reward_range(self, can_fail: bool) -> tuple[float, float]:
        """Return bounds on an episode's return. They bound each step's reward too."""
        if self.explore or self.detailed:
            return 0.0, 0.0 if self.explore else float(self.max_steps)
        bonuses = [0.0, self.goal - self.step, (self.fail - self.step) * can_fail]
        walks = [0.0, self.step * self.max_steps]
        return min(bonuses) + min(walks), max(bonuses) + max(walks)

    def threshold(self, steps: float) -> float | None:
        """Return the return of reaching the goal in so many steps; None where that is no aim."""
        if self.explore or self.detailed:
            return None
        return self.goal + self.step * (min(steps, self.max_steps) - 1)


def checked_shares(given: object) -> dict[str, float]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"reward_shares must be a dict such as {DEFAULT_SHARES}, not {given!r}")
    shares = dict(DEFAULT_SHARES)
    for key, share in (given or {}).items():
        if str(key).lower() not in shares:
            raise InputError(f"reward_shares: {unknown('key', key, shares)}")
        is_number = isinstance(share, Real) and not isinstance(share, bool)
        if not (is_number and abs(share) < 1e12):
            raise InputError(
                f"reward_shares: {key} must be a number between -1e12 and 1e12, not {share!r}"
            )
        shares[key.lower()] = float(share)
    return shares
