"""An agent that plans on its model, watches for surprises, and replans."""

from collections import Counter, deque
from dataclasses import replace

from planmend.detectors.monitor import Surprise, Transition, check_names, check_transition
from planmend.detectors.report import Repair
from planmend.percept import Percept
from planmend.planning.engines import Status, solve
from planmend.planning.export import Export
from planmend.planning.formulas import Formula
from planmend.planning.matching import holds
from planmend.planning.model import Action, Model
from planmend.planning.prediction import Outcome, predict
from planmend.planning.state import Change, State

DEFAULT_TIMEOUT = 10.0
_PATIENCE = 5
"""It gives up once one action has surprised it this often in one state."""


class PlannerAgent:
    """Call `start` with an episode's first percept, then `act` and `observe` in turn."""

    def __init__(self, model: Model, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.model = model
        self.surprises: list[Surprise] = []
        self.last_search: Status | None = None
        self._timeout = timeout
        self._episode = 0

    def start(self, percept: Percept) -> None:
        self._episode += 1
        self._step = 0
        self._percept = percept
        self._state = percept.state.after(Change(values=self.model.hidden))
        self._plan: deque[Action] = deque()
        self._setbacks: Counter[tuple[State, Action]] = Counter()
        self._notice_names()

    def act(self) -> Action | None:
        """Return the next action, or None to give the episode up."""
        if not self._plan:
            self._plan.extend(self._next_plan())
        if not self._plan or self._setbacks[self._state, self._plan[0]] >= _PATIENCE:
            return None
        return self._plan[0]

    def observe(self, action: Action, percept: Percept) -> None:
        previous, self._percept = self._percept, percept
        self._step += 1
        possible = predict(self.model, self._state, action)
        observed = Outcome(
            self._with_hidden(percept, possible),
            percept.succeeded,
            percept.cost,
            died=percept.ending == "death",
        )
        transition = Transition(self._state, action, observed, self._episode, self._step)
        self._state = observed.state
        if (
            percept.actions != previous.actions
            or percept.state.objects is not previous.state.objects
        ):
            self._notice_names()
        surprise = check_transition(self.model, transition)
        if surprise:
            self.surprises.append(surprise)
            self._setbacks[transition.before, action] += 1
        self._learn(transition, surprise)
        self._advance_plan(transition, possible, surprise)

    def repairs(self) -> list[Repair]:
        return []

    def _learn(self, transition: Transition, surprise: Surprise | None) -> None:
        """This agent learns nothing."""

    def _notice_names(self) -> bool:
        differences = check_names(self.model, self._state, self._percept.actions)
        if differences:
            self.surprises.append(Surprise(self._episode, self._step, differences))
        return bool(differences)

    def _with_hidden(self, percept: Percept, possible: list[Outcome]) -> State:
        """Complete an observed state with the hidden values that the model expects."""
        hidden = self.model.hidden
        candidates = [
            percept.state.after(Change(values={key: state.values[key] for key in hidden}))
            for state in (outcome.state for outcome in possible)
        ]
        for candidate, outcome in zip(candidates, possible, strict=True):
            if outcome.succeeded == percept.succeeded and outcome.state == candidate:
                return candidate
        return percept.state.after(Change(values={key: self._state.values[key] for key in hidden}))

    def _advance_plan(
        self, transition: Transition, possible: list[Outcome], surprise: Surprise | None
    ) -> None:
        progress = {outcome.state for outcome in possible} - {transition.before}
        if surprise or len(progress) > 1 or not self._plan:
            self._plan.clear()
        elif len(possible) == 1 or self._state != transition.before:
            self._plan.popleft()
        # Otherwise it was bad luck that changed nothing, and the same action is tried again.

    def _next_plan(self) -> list[Action]:
        return self._plan_to_goal() or []

    def _plan_to_goal(self) -> list[Action] | None:
        goal = self._percept.goal
        plan = self._search(Export(self._usable_model()), goal, self._timeout)
        # A world checks its goal only after an action, so an empty plan needs one more.
        return self._harmless_action(goal) if plan == [] else plan

    def _usable_model(self) -> Model:
        offered = {
            name: b for name, b in self.model.actions.items() if name in self._percept.actions
        }
        return replace(self.model, actions=offered)

    def _search(self, export: Export, goal: Formula | None, timeout: float) -> list[Action] | None:
        solution = solve(export.task(self._state, goal), timeout=timeout)
        self.last_search = solution.status
        if solution.status != "solved":
            return None
        actions = (export.action(step.operator, step.args) for step in solution.steps)
        return [action for action in actions if action]

    def _harmless_action(self, goal: Formula) -> list[Action] | None:
        for name, behaviour in self._usable_model().actions.items():
            if not behaviour.parameters and all(
                holds(goal, outcome.state) and not outcome.died
                for outcome in predict(self.model, self._state, Action(name))
            ):
                return [Action(name)]
        return None
