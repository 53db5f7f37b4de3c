"""What an evaluation runs, and the named experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

FOLDS = 10


class Job(NamedTuple):
    setting: str
    agent: str
    fold: int
    sample: int | None
    """How many of the fold's test tasks are drawn; None for all."""


@dataclass(frozen=True)
class Entry:
    agent: str
    folds: Sequence[int] = range(FOLDS)
    sample: int | None = None


@dataclass(frozen=True)
class Design:
    settings: Sequence[str]
    entries: Sequence[Entry]

    def narrowed(
        self, agents: Sequence[str], folds: Sequence[int] | None, sample: int | None
    ) -> "Design":
        """Put what is given in place of the design's own."""
        own = {entry.agent: entry for entry in self.entries}
        chosen = [own.get(agent, Entry(agent)) for agent in dict.fromkeys(agents or own)]
        entries = [replace(e, folds=folds or e.folds, sample=sample or e.sample) for e in chosen]
        return Design(self.settings, entries)

    def jobs(self) -> list[Job]:
        """Fold by fold, so that agents can share what they were trained on."""
        folds = sorted({fold for entry in self.entries for fold in entry.folds})
        return [
            Job(setting, entry.agent, fold, entry.sample)
            for fold in folds
            for setting in self.settings
            for entry in self.entries
            if fold in entry.folds
        ]


BASELINES = [Entry(agent) for agent in ("rand", "oorand", "mem", "mem-o")]
EXPERIMENTS = {
    "ogre": Design(
        ("within-dataset", "cross-dataset"),
        [*BASELINES, Entry("dqn", range(3)), Entry("dqn-o", range(3)), Entry("repair", sample=24)],
    )
}

PUBLISHED = {
    # AUCCESS and its deviation over 10 folds, then the same for success within 10 attempts.
    ("within-dataset", "rand"): (13.0, 5.0, 6.8, 5.0),
    ("within-dataset", "oorand"): (25.3, 9.0, 24.5, 11.4),
    ("within-dataset", "mem"): (18.5, 5.1, 15.2, 5.9),
    ("within-dataset", "mem-o"): (22.8, 5.0, 20.1, 5.6),
    ("within-dataset", "dqn"): (36.8, 9.7, 34.5, 10.2),
    ("within-dataset", "dqn-o"): (56.2, 10.5, 58.2, 10.9),
    ("cross-dataset", "rand"): (17.6, 2.3, 9.7, 3.1),
    ("cross-dataset", "oorand"): (27.5, 4.3, 25.3, 5.9),
    ("cross-dataset", "mem"): (24.5, 4.9, 23.9, 5.8),
    ("cross-dataset", "mem-o"): (29.0, 4.5, 27.4, 5.1),
    ("cross-dataset", "dqn"): (26.5, 6.9, 23.8, 7.6),
    ("cross-dataset", "dqn-o"): (48.6, 7.1, 51.1, 7.8),
}
"""From Allen, Bakhtin, Smith, Tenenbaum and van der Maaten, "OGRE" (2020)."""
