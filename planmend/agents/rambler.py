"""An agent that acts at random, to keep a shared world busy."""

import random

from planmend.percept import Percept
from planmend.planning.model import Action, Model


class Rambler:
    """It seldom repeats what has just failed, so it gets about and changes things."""

    def __init__(self, model: Model, seed: int = 0) -> None:
        self._draw = random.Random(seed)

    def start(self, percept: Percept) -> None:
        self._weights = dict.fromkeys(percept.actions, 1.0)

    def act(self) -> Action:
        [name] = self._draw.choices(list(self._weights), list(self._weights.values()))
        return Action(name)

    def observe(self, action: Action, percept: Percept) -> None:
        self._weights[action.name] = 1.0 if percept.succeeded else 0.25
        self._weights = {name: self._weights.get(name, 1.0) for name in percept.actions}
