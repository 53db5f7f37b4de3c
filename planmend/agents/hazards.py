"""Chooses the action that is likeliest to reach the goal alive, where a mishap can be fatal.

A plan takes each outcome of chance for a choice, so it cannot see a slip into a fatal place. Where
the states in reach are few, they are all weighed instead.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planmend.planning.formulas import Formula
from planmend.planning.matching import holds
from planmend.planning.model import Action, Model
from planmend.planning.prediction import matches, predict
from planmend.planning.state import State

_MOST_STATES = 1500
_MOST_SWEEPS = 2000
_DEATH = 10_000
"""What it costs, as a multiple of the dearest action."""
_DEAD, _GOAL = range(2)


def is_hazardous(model: Model) -> bool:
    cases = list(model.cases())
    has_mishaps = any(case.chance < 1 and case.effects for case in cases)
    return has_mishaps and any(case.fatal for case in cases)


def safest_policy(model: Model, start: State, goal: Formula) -> dict[State, Action] | None:
    """Return an action for each state from which the goal can be reached; None if too many."""
    numbers, states = {start: 2}, [start]
    moves: list[tuple[int, Action]] = []
    edges: list[tuple[int, int, float, float]] = []
    for state in states:
        for action in _applicable(model, state):
            for outcome in predict(model, state, action):
                if outcome.died or holds(goal, outcome.state):
                    target = _DEAD if outcome.died else _GOAL
                elif (target := numbers.setdefault(outcome.state, len(numbers) + 2)) > len(
                    states
                ) + 1:
                    states.append(outcome.state)
                edges.append((len(moves), target, outcome.chance, outcome.cost))
            moves.append((numbers[state], action))
        if len(states) > _MOST_STATES:
            return None
    if not edges:
        return {}
    owners, targets, chances, costs = map(np.array, zip(*edges, strict=True))
    sources, unit = np.array([source for source, _ in moves]), max(costs.max(), 1.0)
    worst = _DEATH * unit
    values = np.full(len(states) + 2, worst)
    values[_GOAL] = 0
    for _ in range(_MOST_SWEEPS):
        worth = np.bincount(owners, chances * (costs + unit / 1000 + values[targets]))
        before = values.copy()
        np.minimum.at(values, sources, worth)
        if np.allclose(before, values, rtol=0, atol=unit / 1e6):
            break
    best = (int(move) for move in np.argsort(-worth, kind="stable") if worth[move] < worst)
    return {states[moves[move][0] - 2]: moves[move][1] for move in best}


def _applicable(model: Model, state: State) -> Iterator[Action]:
    for name, behaviour in model.actions.items():
        visible = behaviour.parameters
        cases = (
            replace(c, parameters=(*visible, *c.parameters)) if visible else c
            for c in behaviour.cases
            if c.effects
        )
        bindings = (binding for case in cases for binding in matches(case, state, {}))
        yield from dict.fromkeys(Action(name, tuple(b[p.name] for p in visible)) for b in bindings)
