"""The known part of an executor's task: where its steps lead, by the mended model."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product

from planmend.agents.hybrid.guesses import ANY, moves
from planmend.planning.formulas import Binding, Parameter
from planmend.planning.model import Action, Model
from planmend.planning.prediction import outcomes, predict
from planmend.planning.state import State

_MOST_STARTS = 120
_MOST_GROUNDINGS = 200

Forms = tuple[Action, ...]
"""Actions whose arguments are the operator's parameters, or stand for any other object."""
Step = tuple[Action, State]
"""An action and the state that it should lead to."""


class Playground:
    """The states near a target, numbered as they are met."""

    def __init__(
        self,
        model: Model,
        offered: Mapping[str, tuple[Parameter, ...]],
        binding: Binding,
        is_at_target: Callable[[State], bool],
        is_stuck: Callable[[State, Action], bool],
    ) -> None:
        """`binding` has the operator's arguments. `is_stuck` tells where the model is wrong."""
        self._model, self._offered, self._binding = model, offered, binding
        self._is_at_target, self._is_stuck = is_at_target, is_stuck
        self._moves = [
            Action(name, (ANY,) * len(own.parameters))
            for name, own in model.actions.items()
            if moves(own, model)
        ]
        self._numbers: dict[State, int] = {}
        self._states: list[State] = []
        self._ways: dict[tuple[int, Forms, Forms, bool], list[Step]] = {}
        self._at_target: dict[int, bool] = {}
        self._edges: dict[tuple[int, Action], tuple[Action, int, bool] | None] = {}

    def way(self, state: State, whole: Forms, rest: Forms, may_spend: bool) -> list[Step]:
        """Return the shortest way to the target that ends with `whole`, or just `rest`."""
        key = self._number(state), whole, rest, may_spend
        if key not in self._ways:
            self._ways[key] = self._find(*key)
        return self._ways[key]

    def _find(self, start: int, whole: Forms, rest: Forms, may_spend: bool) -> list[Step]:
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
            for form in self._moves:
                edge = self._edge(number, form)
                if edge and edge[1] not in seen and (may_spend or not edge[2]):
                    seen.add(edge[1])
                    reached.append((edge[1], (*approach, (edge[0], self._states[edge[1]]))))

    def _ending_at_target(self, number: int, forms: Forms, may_spend: bool) -> list[Step]:
        steps = []
        for form in forms:
            edge = self._edge(number, form)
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

    def _edge(self, number: int, form: Action) -> tuple[Action, int, bool] | None:
        """Return the action, where it leads, and whether it changes a count. None if it kills."""
        if (number, form) not in self._edges:
            self._edges[number, form] = self._explore(number, form)
        return self._edges[number, form]

    def _explore(self, number: int, form: Action) -> tuple[Action, int, bool] | None:
        state = self._states[number]
        if form.name not in self._offered or (action := self._ground(form, state)) is None:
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

    def _ground(self, form: Action, state: State) -> Action | None:
        """Fill in the operator's arguments, and for the rest prefer those with which it applies."""
        behaviour = self._model.actions[form.name]
        visible, own = behaviour.parameters, self._binding
        given = {p.name: own[a] for p, a in zip(visible, form.args, strict=True) if a in own}
        ranges = [
            [thing for thing in state.objects.of_type(p.type) if thing == given[p.name]]
            if p.name in given
            else [thing for thing in state.objects.of_type(p.type) if thing not in own.values()]
            for p in visible
        ]
        actions = [Action(form.name, a) for a in islice(product(*ranges), _MOST_GROUNDINGS)]
        applying = (a for a in actions if next(outcomes(behaviour, (), state, a.args)).succeeded)
        return next(applying, actions[0]) if len(actions) > 1 else next(iter(actions), None)
