"""Runs one agent through one episode, and keeps what happened."""

from dataclasses import dataclass, field, replace
from typing import Any

from planmend.agents.planner import PlannerAgent
from planmend.detectors.monitor import Surprise
from planmend.envs.grid.env import GridEnv
from planmend.envs.grid.scene import Scene
from planmend.evaluation.seal import SealedWorld
from planmend.percept import Percept
from planmend.planning.model import Action


@dataclass
class Episode:
    seed: int
    novel: bool
    percepts: list[Percept] = field(default_factory=list)
    """One more than there are actions, and so are the scenes."""
    actions: list[Action] = field(default_factory=list)
    scenes: list[Scene] = field(default_factory=list)
    surprises: list[Surprise] = field(default_factory=list)
    timed_out: bool = False
    """Whether the agent gave up because its planner ran out of time."""

    @property
    def ending(self) -> str:
        return self.percepts[-1].ending or ("planner timeout" if self.timed_out else "gave up")

    @property
    def solved(self) -> bool:
        return self.ending == "goal"

    @property
    def steps(self) -> int:
        return len(self.actions)

    @property
    def cost(self) -> float:
        return round(sum(percept.cost for percept in self.percepts), 6)

    @property
    def alarm(self) -> bool:
        return bool(self.surprises)

    def to_json(self) -> dict[str, Any]:
        keys = ("novel", "solved", "steps", "cost", "alarm", "ending", "seed")
        return {key: getattr(self, key) for key in keys}


def run_episode(env: GridEnv, agent: PlannerAgent, seed: int) -> Episode:
    world = SealedWorld(env)
    episode = Episode(seed, novel=bool(env.world.novelties))
    known = len(agent.surprises)

    def keep(percept: Percept) -> None:
        fresh = agent.surprises[known + len(episode.surprises) :]
        episode.surprises += fresh
        episode.percepts.append(percept)
        episode.scenes.append(replace(env.scene(), note=str(fresh[-1]) if fresh else ""))

    percept = world.reset(seed)
    agent.start(percept)
    keep(percept)
    while percept.ending is None and (action := agent.act()):
        percept = world.step(action)
        agent.observe(action, percept)
        episode.actions.append(action)
        keep(percept)
    episode.timed_out = percept.ending is None and agent.last_search == "timeout"
    return episode
