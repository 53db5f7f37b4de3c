"""A trial: one agent through episodes before and after the rules change."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from planmend.agents import AGENTS
from planmend.agents.planner import DEFAULT_TIMEOUT, PlannerAgent
from planmend.detectors.report import Repair
from planmend.domains.lifting import lift
from planmend.domains.novelty_files import NoveltyLike
from planmend.domains.world import World
from planmend.envs.grid.env import GridEnv
from planmend.errors import InputError, unknown, whole_number
from planmend.evaluation import metrics
from planmend.evaluation.episodes import Episode, run_episode
from planmend.planning.model import Model

_JUDGED_EPISODES = 3


@dataclass(frozen=True)
class Trial:
    world: World
    """With its novelties."""
    agent: str
    seed: int
    before: Sequence[Episode]
    after: Sequence[Episode]
    model: Model
    """The agent's, at the end."""
    repairs: Sequence[Repair]
    oracle_endings: Sequence[str]
    """How the oracle fares in each of the last three episodes that the agent did not solve."""

    @property
    def episodes(self) -> list[Episode]:
        return [*self.before, *self.after]

    @property
    def recovered(self) -> bool | None:
        """Whether it solved the last three novel episodes, as far as the oracle can.

        None if there is no novel episode to judge by.
        """
        judged = len(self.after[-_JUDGED_EPISODES:]) if self.world.novelties else 0
        if "goal" in self.oracle_endings:
            return False
        return True if judged > len(self.oracle_endings) else None

    def to_json(self) -> dict[str, Any]:
        return {
            "world": self.world.name,
            "novelties": [str(novelty) for novelty in self.world.novelties],
            "agent": self.agent,
            "seed": self.seed,
            "episodes": [episode.to_json() for episode in self.episodes],
            "surprises": [
                {"episode": number, "step": surprise.step, "what": str(surprise)}
                for number, episode in enumerate(self.episodes, 1)
                for surprise in episode.surprises
            ],
            "repairs": [repair.to_json() for repair in self.repairs],
            "m1": metrics.reaction_performance(self.before, self.after),
            "m2": metrics.steps_to_finish(self.after),
            "m3": metrics.detected(self.after),
            "recovered": self.recovered,
            "oracle_timeouts": list(self.oracle_endings).count("planner timeout"),
        }


def run_trial(
    world: str | PathLike[str],
    novelties: NoveltyLike | Iterable[NoveltyLike] = (),
    *,
    agent: str = "repair",
    before: int = 5,
    after: int = 5,
    seed: int = 0,
    size: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    on_episode: Callable[[int], None] = lambda done: None,
) -> Trial:
    """Run `before` episodes, add the novelties without telling the agent, and run `after` more."""
    if agent not in AGENTS:
        raise InputError(unknown("agent", agent, AGENTS))
    for name, number in (("before", before), ("after", after), ("seed", seed)):
        whole_number(name, number, 0)
    if before + after == 0:
        raise InputError("a trial needs at least one episode, but before and after are both 0")
    usual = GridEnv(world, observation="lidar", size=size)
    changed = GridEnv(world, observation="lidar", size=size, novelties=novelties, novelty_seed=seed)
    kind = AGENTS[agent]
    player = kind.build(lift(usual.world), timeout)

    def play(env: GridEnv, phase: int, count: int) -> list[Episode]:
        episodes = []
        for index in range(count):
            episodes.append(run_episode(env, player, _layout_seed(seed, phase, index)))
            on_episode(phase * before + index + 1)
        return episodes

    first = play(usual, 0, before)
    if kind.is_told_the_rules:
        player.model = lift(changed.world)
    second = play(changed, 1, after)
    missed = [e for e in second[-_JUDGED_EPISODES:] if e.novel and not e.solved]
    if missed and not kind.is_told_the_rules:
        oracle = PlannerAgent(lift(changed.world), timeout)
        missed = [run_episode(changed, oracle, episode.seed) for episode in missed]
    endings = [episode.ending for episode in missed]
    return Trial(changed.world, agent, seed, first, second, player.model, player.repairs(), endings)


def _layout_seed(seed: int, phase: int, index: int) -> int:
    """Each episode has a seed of its own, so every agent meets the same layouts."""
    return int(np.random.SeedSequence([seed, phase, index]).generate_state(1)[0])
