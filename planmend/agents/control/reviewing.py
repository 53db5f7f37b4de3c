"""Looks back over whole episodes for a change that one-step predictions hide.

Where something with an unknown start steers something else, the tracker has to be lenient, and
may put a small change down to the state again and again. A replay has only the start to blame.
"""

from collections import deque
from dataclasses import dataclass

from planmend.agents.control.evidence import Channels
from planmend.agents.control.replaying import Log, Replay, Stretch
from planmend.detectors.continuous import Estimate
from planmend.mechanics.anatomy import Anatomy

_SLIGHT = 0.1


@dataclass(frozen=True)
class Hindsight:
    stretches: list[Stretch]
    suspects: set[str]
    estimate: Estimate

    def __str__(self) -> str:
        count = len(self.stretches)
        episodes = f"{count} episodes fit" if count > 1 else "episode fits"
        return f"the last {episodes} far better with another {self.estimate.name}"


class Review:
    def __init__(self, prior: Anatomy, channels: Channels, episodes: int, ticks: int) -> None:
        self._channels, self._ticks, machine = channels, ticks, prior.task.machine
        self._logs: deque[Log] = deque(maxlen=episodes)
        self._parts: set[str] = set()
        unknown = prior.parts_at(machine.spread_slots.tolist())
        # What chance did cannot be replayed.
        for name in machine.objects if unknown and not machine.program.may_draw else ():
            if (causes := prior.causes([name])) & unknown - {name}:
                self._parts |= causes

    def add(self, log: Log) -> None:
        self._logs.append(log)

    def find(self, model: Anatomy, threshold: float) -> Hindsight | None:
        """Return one change that explains all, if its log-likelihood ratio passes the threshold."""
        stretches = [Stretch(log, 0) for log in self._logs if 0 < len(log.ticks) <= self._ticks]
        # The rules may have changed between these episodes, so fall back on fewer.
        for first in range(len(stretches) if self._parts else 0):
            fit = Replay(model, self._channels, stretches[first:], self._parts).fit(most=1)
            if fit.is_explained:
                ratio = fit.readings * (fit.error_before**2 - fit.error_after**2) / 2
                if fit.estimates and ratio > threshold and _is_clear(fit.estimates[0]):
                    return Hindsight(stretches[first:], self._parts, fit.estimates[0])
                break
        return None


def _is_clear(estimate: Estimate) -> bool:
    """A slight or uncertain change may only make up for an episode's start that was missed."""
    least = max(estimate.high - estimate.low, _SLIGHT * abs(estimate.before))
    return abs(estimate.value - estimate.before) > least
