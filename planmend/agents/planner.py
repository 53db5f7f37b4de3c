"""An agent that plans on its model, watches for surprises, and replans."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

from planmend.agents.belief import Belief
from planmend.detectors.monitor import (
    Surprise,
    Transition,
    check_goal,
    check_names,
    check_transition,
    known_goal,
)
from planmend.detectors.report import Repair
from planmend.percept import Percept
from planmend.planning.engines import Status
from planmend.planning.export import Export
from planmend.planning.formulas import Formula
from planmend.planning.matching import holds
from planmend.planning.model import Action, Case, Model
from planmend.planning.prediction import Outcome, predict
from planmend.planning.search import search
from planmend.planning.state import State

DEFAULT_TIMEOUT = 10.0
_PATIENCE = 5
"""It gives up once one action has surprised it this often in one state."""


class PlannerAgent:
    """Call `start` with an episode's first percept, then `act` and `observe` in turn."""

    _thorough = False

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
        self._belief = Belief(self.model, percept)
        self._state = self._belief.likeliest
        self._tried_at_goal: set[str] = set()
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
        if percept.interrupted:
            return
        assumed = self._state
        possible = predict(self.model, assumed, action)
        before, observed = self._belief.update(self.model, action, percept)
        transition = Transition(before, action, observed, self._episode, self._step)
        self._state = observed.state
        if (
            percept.actions != previous.actions
            or percept.state.objects is not previous.state.objects
        ):
            self._notice_names()
        surprise = check_transition(self.model, transition)
        if surprise:
            self.surprises.append(surprise)
            self._setbacks[assumed, action] += 1
        self._learn(transition, surprise)
        self._advance_plan(assumed, possible, surprise)

    def repairs(self) -> list[Repair]:
        return []

    def _learn(self, transition: Transition, surprise: Surprise | None) -> None:
        """This agent learns nothing."""

    def _notice_names(self) -> bool:
        differences = check_names(self.model, self._state, self._percept.actions)
        differences += check_goal(self.model, self._percept.goal)
        if differences:
            self.surprises.append(Surprise(self._episode, self._step, differences))
        return bool(differences)

    def _advance_plan(
        self, assumed: State, possible: list[Outcome], surprise: Surprise | None
    ) -> None:
        foreseen = {outcome.state for outcome in possible}
        is_off_course = surprise or self._state not in foreseen
        if is_off_course or len(foreseen - {assumed}) > 1 or not self._plan:
            self._plan.clear()
        elif len(possible) == 1 or self._state != assumed:
            self._plan.popleft()
        # Otherwise it was bad luck that changed nothing, and the same action is tried again.

    def _next_plan(self) -> list[Action]:
        return self._plan_to_goal() or []

    def _plan_to_goal(self) -> list[Action] | None:
        goal = known_goal(self.model, self._percept.goal)
        plan = self._search_safely(self._usable_model(), (), goal, self._timeout)
        # A world checks its goal only after an action, so an empty plan needs one more.
        return self._harmless_action(goal) if plan == [] else plan

    def _usable_model(self) -> Model:
        offered = {
            name: b for name, b in self.model.actions.items() if name in self._percept.actions
        }
        return replace(self.model, actions=offered)

    def _search_safely(
        self, model: Model, targets: Sequence[Case], goal: Formula | None, timeout: float
    ) -> list[Action] | None:
        """Risk death only if nothing else works. A high cost alone would not stop greedy search."""
        safe = Export(model, targets, takes_risks=False)
        plan = self._search(safe, goal, timeout)
        if plan is None and safe.avoids_risks:
            return self._search(Export(model, targets), goal, timeout)
        return plan

    def _search(self, export: Export, goal: Formula | None, timeout: float) -> list[Action] | None:
        solution = search(export.task(self._state, goal), timeout=timeout, thorough=self._thorough)
        self.last_search = solution.status
        if solution.status != "solved":
            return None
        actions = (export.action(step.operator, step.args) for step in solution.steps)
        return [action for action in actions if action]

    def _harmless_action(self, goal: Formula) -> list[Action] | None:
        """Each is tried once: if the episode goes on, the goal asks for more than is known."""
        survival: dict[str, bool] = {}
        for name, behaviour in self._usable_model().actions.items():
            if not behaviour.parameters and name not in self._tried_at_goal:
                possible = predict(self.model, self._state, Action(name))
                alive = [outcome for outcome in possible if not outcome.died]
                if alive and all(holds(goal, outcome.state) for outcome in alive):
                    survival[name] = alive == possible
        if not survival:
            return None
        chosen = max(survival, key=survival.__getitem__)
        self._tried_at_goal.add(chosen)
        return [Action(chosen)]
