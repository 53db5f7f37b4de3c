"""The known part of an executor's task: where its steps lead, by the mended model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, product

from planmend.agents.hybrid.guesses import moves
from planmend.planning.formulas import Parameter
from planmend.planning.model import Action, Model
from planmend.planning.prediction import matches, predict
from planmend.planning.state import State

_MOST_STARTS = 120
_MOST_GROUNDINGS = 200

Names = tuple[str, ...]
Step = tuple[Action, State]
"""An action and the state that it should lead to."""


class Playground:
    """The states near a target, numbered as they are met."""

    def __init__(
        self,
        model: Model,
        offered: Mapping[str, tuple[Parameter, ...]],
        operator: Action,
        is_at_target: Callable[[State], bool],
        is_stuck: Callable[[State, Action], bool],
    ) -> None:
        """`is_stuck` tells where an action does nothing, whatever the model says."""
        self._model, self._offered, self._operator = model, offered, operator
        self._is_at_target, self._is_stuck = is_at_target, is_stuck
        self._moves = [name for name, own in model.actions.items() if moves(own, model)]
        self._numbers: dict[State, int] = {}
        self._states: list[State] = []
        self._ways: dict[tuple[int, Names, Names, bool], list[Step]] = {}
        self._at_target: dict[int, bool] = {}
        self._edges: dict[tuple[int, str], tuple[Action, int, bool] | None] = {}

    def way(self, state: State, whole: Names, rest: Names, may_spend: bool) -> list[Step]:
        """Return the shortest way to the target that ends with `whole`, or just `rest`."""
        key = self._number(state), whole, rest, may_spend
        if key not in self._ways:
            self._ways[key] = self._find(*key)
        return self._ways[key]

    def _find(self, start: int, whole: Names, rest: Names, may_spend: bool) -> list[Step]:
        if found := self._ending_at_target(start, rest, may_spend):
            return found
        for number, approach in islice(self._starts(start, may_spend), _MOST_STARTS):
            if found := self._ending_at_target(number, whole, may_spend):
                return [*approach, *found]
        return []

    def _starts(self, start: int, may_spend: bool) -> Iterator[tuple[int, tuple[Step, ...]]]:
        reached: list[tuple[int, tuple[Step, ...]]] = [(start, ())]
        seen = {start}
        for number, approach in reached:
            yield number, approach
            for name in self._moves:
                edge = self._edge(number, name)
                if edge and edge[1] not in seen and (may_spend or not edge[2]):
                    seen.add(edge[1])
                    reached.append((edge[1], (*approach, (edge[0], self._states[edge[1]]))))

    def _ending_at_target(self, number: int, names: Names, may_spend: bool) -> list[Step]:
        steps = []
        for name in names:
            edge = self._edge(number, name)
            if edge is None or (edge[2] and not may_spend):
                return []
            number = edge[1]
            steps.append((edge[0], self._states[number]))
        if number not in self._at_target:
            self._at_target[number] = self._is_at_target(self._states[number])
        return steps if self._at_target[number] else []

    def _number(self, state: State) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
        return number

    def _edge(self, number: int, name: str) -> tuple[Action, int, bool] | None:
        """Return the action, where it leads, and whether it changes a count. None if it kills."""
        if (number, name) not in self._edges:
            self._edges[number, name] = self._explore(number, name)
        return self._edges[number, name]

    def _explore(self, number: int, name: str) -> tuple[Action, int, bool] | None:
        state = self._states[number]
        if name not in self._offered or (action := self._ground(name, state)) is None:
            return None
        if self._is_stuck(state, action):
            return action, number, False
        possible = predict(self._model, state, action)
        if any(outcome.died for outcome in possible):
            return None
        after = max(possible, key=lambda outcome: outcome.chance).state
        counts = (key for key in after.values if key not in self._model.hidden)
        spends = any(after.values[key] != state.values.get(key) for key in counts)
        return action, self._number(after), spends

    def _ground(self, name: str, state: State) -> Action | None:
        """Prefer arguments with which it applies, and among them the operator's own."""
        behaviour, own = self._model.actions[name], self._operator.args
        visible = behaviour.parameters
        if not visible or name == self._operator.name:
            return Action(name, own if visible else ())
        cases = (replace(c, parameters=(*visible, *c.parameters)) for c in behaviour.cases)
        bindings = (found for case in cases if case.succeeds for found in matches(case, state, {}))
        choices = [tuple(b[p.name] for p in visible) for b in islice(bindings, _MOST_GROUNDINGS)]
        if not choices:
            fitting = (state.objects.of_type(parameter.type) for parameter in visible)
            ranges = ([arg for arg in own if arg in objects] or objects for objects in fitting)
            choices = list(islice(product(*ranges), _MOST_GROUNDINGS))
        best = max(choices, key=lambda args: len(set(args) & set(own)), default=None)
        return None if best is None else Action(name, best)
