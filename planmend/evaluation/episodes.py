"""Runs one agent through one episode, and keeps what happened."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from planmend.errors import InputError
from planmend.evaluation.arenas.base import Active, Arena
from planmend.evaluation.arenas.symbolic import as_action
from planmend.evaluation.player import Player
from planmend.percept import Percept

FAILED = "agent failed"
TIMED_OUT = "planner timeout"

StepHook = Callable[[Arena, Any, "Episode"], None]
"""It gets the arena, the agent and the episode after each `start` and each `observe`."""

_JSON_KEYS = (
    "novel", "solved", "steps", "cost", "alarm", "ending", "seed",
    "exposed_at", "alarm_at", "exploring_steps", "oracle_ending",
)  # fmt: skip


@dataclass(frozen=True)
class Alarm:
    """One of an agent's surprises."""

    episode: int
    step: int
    """The number of actions taken in the episode so far."""
    what: str
    surprise: Any = None
    """This and the next are kept only in a recorded trial."""
    model: Any = None
    """What the agent believed when it chose the action."""

    def __str__(self) -> str:
        return self.what


@dataclass
class Episode:
    number: int
    seed: int
    novel: bool = False
    ending: str = FAILED
    """The world's, or `gave up`, `planner timeout` or `agent failed`."""
    steps: int = 0
    cost: float = 0.0
    exploring_steps: int = 0
    exposed_at: int | None = None
    """The step of the first percept that the unchanged world could not have produced."""
    oracle_ending: str | None = None
    """How the same episode ends for the oracle, where it was run."""
    surprises: list[Alarm] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)
    percepts: list[Percept] = field(default_factory=list)
    """One more than there are actions, as are the scenes. The lists from here on are empty
    unless the trial is recorded."""
    scenes: list[Any] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    explored: list[bool] = field(default_factory=list)

    @property
    def solved(self) -> bool:
        return self.ending == "goal"

    @property
    def alarm(self) -> bool:
        return bool(self.surprises)

    @property
    def alarm_at(self) -> int | None:
        return self.surprises[0].step if self.surprises else None

    def to_json(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in _JSON_KEYS}
        return {**own, "cost": round(float(self.cost), 6), **self.measures}


def play_episode(
    arena: Arena,
    player: Player,
    episode: Episode,
    changes: Iterator[tuple[Active, Active]],
    record: bool = False,
    on_step: StepHook | None = None,
) -> None:
    """Fill the episode in, which keeps what happened so far if the agent fails.

    `changes` gives for each step the novelties that are about, and those in force.
    """

    def keep(percept: Percept) -> None:
        if episode.novel and episode.exposed_at is None and arena.exposed():
            episode.exposed_at = episode.steps
        if record:
            episode.percepts.append(percept)
            episode.scenes.append(arena.scene())

    def listen(model: Any) -> None:
        for surprise, what in player.fresh_surprises():
            alarm = Alarm(episode.number, episode.steps, what, surprise if record else None, model)
            episode.surprises.append(alarm)
        if on_step:
            on_step(arena, player.agent, episode)

    present, active = next(changes)
    arena.switch(present)
    percept, in_force = arena.begin(episode.number, episode.seed), present
    episode.novel = bool(present)
    try:
        keep(percept)
        player.tell(arena.truth)
        player.start(percept)
        listen(None)
        while percept.ending is None:
            if active != in_force:
                arena.switch(in_force := active)
                player.tell(arena.truth)
            if (action := player.act()) is None:
                break
            model, is_exploring = player.model if record else None, player.is_exploring
            try:
                percept = arena.step(action)
            except InputError as error:
                raise player.refusal(error) from None
            episode.novel |= bool(present)
            episode.steps += 1
            episode.cost += percept.cost
            episode.exploring_steps += is_exploring
            if record:
                episode.actions.append(as_action(action) or copy(action))
                episode.explored.append(is_exploring)
            keep(percept)
            player.observe(action, percept)
            listen(model)
            earlier, (present, active) = present, next(changes)
            if present != earlier and percept.ending is None:
                # A novelty's names come with it, even if chance keeps its rules idle at first.
                arena.switch(in_force := present)
                player.tell(arena.truth)
        episode.ending = percept.ending or (TIMED_OUT if player.is_out_of_time else "gave up")
    finally:
        episode.measures = arena.measures()
