"""An agent that mends its model after each surprise, and experiments when it is stuck."""

from itertools import groupby

from planmend.agents.planner import DEFAULT_TIMEOUT, PlannerAgent
from planmend.detectors.experiments import Experiment, experiments
from planmend.detectors.mender import Mender
from planmend.detectors.monitor import Surprise, Transition
from planmend.detectors.report import Repair, repairs_of
from planmend.percept import Percept
from planmend.planning.export import Export
from planmend.planning.model import Action, Model
from planmend.planning.prediction import match

_EXPERIMENTS_AN_EPISODE = 80
_FRUITLESS_SEARCHES_AN_EPISODE = 3
"""How many searches may run out of time before the episode is given up."""
_TARGETS_A_SEARCH = 32
_EXPERIMENT_TIMEOUT_SHARE = 0.1


class RepairAgent(PlannerAgent):
    def __init__(self, model: Model, timeout: float = DEFAULT_TIMEOUT) -> None:
        super().__init__(model, timeout)
        self._mender: Mender | None = None

    def start(self, percept: Percept) -> None:
        self._before_alarm: list[Transition] = []
        self._hopeless_for: Model | None = None
        self._out_of_reach: set[Experiment] = set()
        self._experiments_left = _EXPERIMENTS_AN_EPISODE
        self._timeouts_left = _FRUITLESS_SEARCHES_AN_EPISODE
        super().start(percept)

    def repairs(self) -> list[Repair]:
        return repairs_of(self._mender) if self._mender else []

    def _alarmed_mender(self) -> Mender:
        """Evidence starts with the episode of the first alarm: older steps show the old world."""
        if self._mender is None:
            self._mender = Mender(self.model, self._state)
            for transition in self._before_alarm:
                self._mender.record(transition, was_surprising=False)
        return self._mender

    def _notice_names(self) -> bool:
        if not super()._notice_names():
            return False
        mender = self._alarmed_mender()
        mender.meet(self._state, self._percept.actions)
        self.model = mender.model
        return True

    def _learn(self, transition: Transition, surprise: Surprise | None) -> None:
        if self._mender is None and surprise is None:
            self._before_alarm.append(transition)
            return
        mender = self._alarmed_mender()
        mender.record(transition, was_surprising=surprise is not None)
        if surprise:
            if transition.observed.succeeded:
                # Something new works, so the searches that ran out of time say little now.
                self._timeouts_left = _FRUITLESS_SEARCHES_AN_EPISODE
            mender.revise()
            self.model = mender.model

    def _next_plan(self) -> list[Action]:
        if not self._plans_alike(self._hopeless_for):
            self._out_of_reach.clear()
            if plan := self._plan_to_goal():
                return plan
            self._hopeless_for = self.model
            self._timeouts_left -= self.last_search == "timeout"
        return self._plan_experiment(self._mender) if self._mender else []

    def _plans_alike(self, other: Model | None) -> bool:
        """Whether the models differ only in what planners never see, such as a failure's cost."""
        return other is self.model or (
            other is not None and Export(other).domain == Export(self.model).domain
        )

    def _plan_experiment(self, mender: Mender) -> list[Action]:
        """Plan the way to the most promising experiment in reach, or take one that is at hand."""
        if self._experiments_left == 0:
            return []
        proposed = (e for e in experiments(mender, self._state) if e not in self._out_of_reach)
        for _, equals in groupby(proposed, key=lambda experiment: round(experiment.weight, 1)):
            tier = list(equals)
            for experiment in tier:
                if (binding := match(experiment.setting, self._state, {})) is not None:
                    self._experiments_left -= 1
                    visible = self.model.actions[experiment.action].parameters
                    return [Action(experiment.action, tuple(binding[p.name] for p in visible))]
            for start in range(0, len(tier), _TARGETS_A_SEARCH):
                if self._timeouts_left <= 0:
                    return []
                if plan := self._plan_to_any(tier[start : start + _TARGETS_A_SEARCH]):
                    return plan
        return []

    def _plan_to_any(self, targets: list[Experiment]) -> list[Action] | None:
        settings = list(dict.fromkeys(target.setting for target in targets))
        timeout = self._timeout * _EXPERIMENT_TIMEOUT_SHARE
        plan = self._search_safely(self.model, settings, None, timeout)
        if not plan:
            self._out_of_reach.update(targets)
            self._timeouts_left -= self.last_search == "timeout"
        return plan
