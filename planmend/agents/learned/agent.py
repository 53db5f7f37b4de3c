"""A trained policy in a trial. It learns nothing there, and raises no alarm."""

from typing import TYPE_CHECKING, Any

import numpy as np

from planmend.mechanics.point import Stretch
from planmend.percept import Percept
from planmend.planning.formulas import conjuncts
from planmend.planning.model import Action, Model
from planmend.planning.prediction import predict
from planmend.planning.writer import write, write_fact

if TYPE_CHECKING:
    from planmend.agents.learned.policy import Policy


class PolicyAgent:
    """Its masks come from the percept's actions and from the prior, never from the world."""

    def __init__(self, policy: "Policy", prior: Any, seed: int = 0) -> None:
        self._policy, self._prior = policy, prior
        self._description = policy.description
        is_lifted = isinstance(prior, Model) and not prior.hidden
        self._trusts_prior = self._description.mask == "prior" and is_lifted
        policy.seed(seed)

    def start(self, percept: Percept) -> None:
        self._percept = percept

    def observe(self, action: Any, percept: Percept) -> None:
        self._percept = percept

    def act(self) -> Any:
        observation = self.observation()
        if self._description.bounds:
            return self._policy.act(observation)
        actions = self.actions()
        offered = [action is not None for action in actions]
        hopeful = [action is not None and self._may_work(action) for action in actions]
        if not any(offered):
            return None
        return actions[self._policy.act(observation, hopeful if any(hopeful) else offered)]

    def observation(self) -> Any:
        """Return the percept as the environment that the policy was trained in would show it."""
        percept = self._percept
        if features := self._description.features:
            values = {write_fact(key): value for key, value in percept.state.values.items()}
            values |= dict.fromkeys(map(write_fact, percept.state.atoms), 1.0)
            values |= {f"goal {write(part)}": 1.0 for part in conjuncts(percept.goal)}
            return np.array([values.get(name, 0.0) for name in features], np.float32)
        seen = percept.observation
        return seen.observations[-1] if isinstance(seen, Stretch) else seen

    def actions(self) -> list[Action | None]:
        """Return what each output stands for now, or None where the world does not offer it."""
        percept, actions = self._percept, list[Action | None]()
        new = [name for name in percept.actions if name not in self._prior.actions]
        spares = {f"Spare_{number}": name for number, name in enumerate(new, 1)}
        for text in self._description.actions:
            name, *args = spares.get(text, text).strip("()").split() or [""]
            fits = name in percept.actions and len(percept.actions[name]) == len(args)
            is_offered = fits and all(arg in percept.state.objects for arg in args)
            actions.append(Action(name, tuple(args)) if is_offered else None)
        return actions

    def _may_work(self, action: Action) -> bool:
        if not (self._trusts_prior and action.name in self._prior.actions):
            return True
        outcomes = predict(self._prior, self._percept.state, action)
        return any(outcome.succeeded for outcome in outcomes)
