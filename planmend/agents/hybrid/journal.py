"""The percepts since the world changed, so that repair can be run on them again."""

from collections import deque
from typing import NamedTuple

from planmend.agents.hybrid.mind import Mind
from planmend.agents.hybrid.workshop import Verdict
from planmend.percept import Percept
from planmend.planning.model import Action

_MOST_STEPS = 6000


class Entry(NamedTuple):
    percept: Percept
    action: Action | None = None
    """With none, the percept starts an episode or only has other looks."""
    verdict: Verdict | None = None

    def tell(self, mind: Mind) -> None:
        if self.action is None:
            mind.overlook(self.percept, steps=0)
        elif self.verdict and self.verdict.is_beyond_symbols:
            mind.overlook(self.percept)
        else:
            mind.observe(self.action, self.percept)


class Journal:
    def __init__(self) -> None:
        self._episodes: deque[list[Entry]] = deque()
        self.episodes_dropped = 0

    def start_episode(self, percept: Percept, keeps_earlier: bool) -> None:
        kept = self._episodes
        while kept and (not keeps_earlier or sum(map(len, kept)) > _MOST_STEPS):
            kept.popleft()
            self.episodes_dropped += 1
        kept.append([Entry(percept)])

    def add(self, entry: Entry) -> None:
        self._episodes[-1].append(entry)

    def relive(self, mind: Mind) -> None:
        """Tell it every step but those that an engaged executor accounts for."""
        for first, *rest in self._episodes:
            mind.start(first.percept)
            for entry in rest:
                entry.tell(mind)
