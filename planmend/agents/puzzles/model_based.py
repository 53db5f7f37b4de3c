"""Agents that rebuild the scene from what they see, and try actions there before the real one."""

from typing import Any

import numpy as np

from planmend.agents.puzzles.belief import Belief
from planmend.agents.puzzles.evidence import Evidence
from planmend.agents.puzzles.mending import learn
from planmend.agents.puzzles.search import Search
from planmend.detectors.continuous import ParameterRepair
from planmend.percept import Percept
from planmend.rigid.actions import balls_of
from planmend.rigid.physics import Physics
from planmend.rigid.scene import Floats
from planmend.rigid.sighting import scene_in
from planmend.rigid.simulator import Simulator

_ROLLOUTS_AN_ATTEMPT = 2000
_ROLLOUTS_A_PUZZLE = 8000
"""After so many under one physics, it only goes through the nearest misses."""


class SimulatingAgent:
    def __init__(self, prior: Physics, seed: int = 0) -> None:
        self._belief = Belief(prior, prior)
        self._rng = np.random.default_rng(seed)
        self._last: tuple[Simulator, Floats] | None = None

    @property
    def model(self) -> Physics:
        return self._belief.physics

    @property
    def prediction(self) -> str | None:
        """What it expected of its last attempt, under the physics that it believed then."""
        if self._last is None:
            return None
        simulator, action = self._last
        rollout = simulator.rollout(balls_of(action[None])[0])
        green = rollout.scene.goal[0]
        x, y = rollout.at(-1).bodies[green].center
        return f"{rollout.verdict}, with {rollout.scene.names[green]} at x {x:.1f}, y {y:.1f}"

    def start(self, percept: Percept) -> None:
        self._scene = scene_in(percept.observation)
        self._search = Search(self._scene, percept.observation["balls"], self.model, self._rng)

    def act(self) -> Floats | None:
        budget = min(_ROLLOUTS_AN_ATTEMPT, _ROLLOUTS_A_PUZZLE - self._search.rollouts)
        action = self._search.choose(budget, self._variants())
        self._last = None if action is None else (Simulator(self._scene, self.model), action)
        return action

    def observe(self, action: Any, percept: Percept) -> None:
        """An action is never tried twice, and that is all that it learns."""

    def _variants(self) -> list[Physics]:
        return list(self._belief.variants(self._belief.doubt, 2))


class OracleAgent(SimulatingAgent):
    def tell(self, model: Physics) -> None:
        self._belief = Belief(model, model)
        if hasattr(self, "_search"):
            self._search.believe(model)
            self._search.rollouts = 0

    def _variants(self) -> list[Physics]:
        return []


class MendingAgent(SimulatingAgent):
    def __init__(self, prior: Physics, seed: int = 0) -> None:
        super().__init__(prior, seed)
        self.surprises: list[str] = []
        self._repairs: list[ParameterRepair] = []

    def observe(self, action: Any, percept: Percept) -> None:
        if (paths := percept.observation["paths"]) is None:
            return
        evidence = Evidence(self._scene, balls_of(np.asarray(action)[None])[0], paths)
        before, lesson = self.model, learn(self._belief, evidence)
        self._belief = lesson.belief
        self.surprises += [lesson.alarm] if lesson.alarm else []
        self._repairs += lesson.repairs
        if self.model != before and not percept.ending:
            self._search.believe(self.model)
        if lesson.repairs:
            self._search.rollouts = 0

    def repairs(self) -> list[ParameterRepair]:
        return list(self._repairs)
