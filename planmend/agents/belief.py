"""Keeps track of the hidden values that chance leaves possible."""

from collections import defaultdict
from dataclasses import replace

from planmend.detectors.monitor import agrees
from planmend.percept import Percept
from planmend.planning.matching import holds
from planmend.planning.model import Action, Model
from planmend.planning.prediction import Outcome, predict
from planmend.planning.state import Change, State

_MOST_STATES = 256


class Belief:
    """The whole states that fit an episode's percepts, with their probabilities."""

    def __init__(self, model: Model, first: Percept) -> None:
        self._weights = {first.state.after(Change(values=model.hidden)): 1.0}

    @property
    def likeliest(self) -> State:
        return next(iter(self._weights))

    def update(self, model: Model, action: Action, percept: Percept) -> tuple[State, Outcome]:
        """Take in a step. Return the state before it, and its outcome, that explain it best."""
        seen = Outcome(percept.state, percept.succeeded, percept.cost, percept.ending == "death")
        if not model.hidden:
            before, self._weights = self.likeliest, {seen.state: 1.0}
            return before, seen

        def completed(source: State) -> Outcome:
            values = {key: source.values[key] for key in model.hidden}
            return replace(seen, state=seen.state.after(Change(values=values)))

        alike = [
            (before, outcome, weight * outcome.chance)
            for before, weight in self._weights.items()
            for outcome in predict(model, before, action)
            if outcome.succeeded == seen.succeeded
            and outcome.state == completed(outcome.state).state
        ]
        exact = [path for path in alike if agrees(path[1], replace(seen, state=path[1].state))]
        # That the episode goes on shows that the goal does not hold yet.
        ongoing = [path for path in exact if not holds(percept.goal, path[1].state)]
        # After a surprise, the hidden values are taken to stay as they were.
        kept = [(before, completed(before), weight) for before, weight in self._weights.items()]
        paths = ongoing or exact or alike or kept
        totals: dict[State, float] = defaultdict(float)
        for _, outcome, weight in paths:
            totals[outcome.state] += weight
        ranked = sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_STATES]
        self._weights = {state: totals[state] / (totals[ranked[0]] or 1) for state in ranked}
        before = next(path[0] for path in paths if path[1].state == ranked[0])
        return before, replace(seen, state=ranked[0])
