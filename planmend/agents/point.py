"""The symbolic agents with a body: each also holds the dynamics that its moves are steered by."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from planmend.agents import AGENTS
from planmend.agents.planner import DEFAULT_TIMEOUT
from planmend.detectors.motion import MotionWatch
from planmend.mechanics.point import Dynamics
from planmend.percept import Percept
from planmend.planning.model import Action, Model


@dataclass(frozen=True)
class BodyModel(Model):
    """A grid's model, and the dynamics of the body that rolls on it."""

    dynamics: Dynamics = field(default_factory=Dynamics)

    @classmethod
    def of(cls, model: Model, dynamics: Dynamics) -> "BodyModel":
        return cls(**_symbolic_fields(model), dynamics=dynamics)

    @property
    def symbolic(self) -> Model:
        return Model(**_symbolic_fields(self))


def _symbolic_fields(model: Model) -> dict[str, Any]:
    return {own.name: getattr(model, own.name) for own in fields(Model)}


class Steered(Action):
    """A move, with what the waypoint controller is to believe. A plain action gets the prior's."""

    dynamics = Dynamics()

    @classmethod
    def of(cls, action: Action, dynamics: Dynamics) -> "Steered":
        steered = cls(*action)
        steered.dynamics = dynamics
        return steered


class PointPlanner:
    """It notices a change of the dynamics, and steers on as before."""

    _mind_name = "planner"

    def __init__(self, prior: BodyModel, timeout: float = DEFAULT_TIMEOUT) -> None:
        self._mind: Any = AGENTS[self._mind_name].build(prior.symbolic, timeout=timeout)
        self._watch = MotionWatch(prior.dynamics)
        self.surprises: list[Any] = []
        self._heard = 0

    def __getattr__(self, name: str) -> Any:
        if name not in ("model", "is_exploring", "last_search"):
            raise AttributeError(name)
        return getattr(self._mind, name)

    def start(self, percept: Percept) -> None:
        self._has_complained = False
        self._mind.start(percept)
        self._listen()

    def act(self) -> Action | None:
        action = self._mind.act()
        return action and Steered.of(action, self._watch.dynamics)

    def observe(self, action: Action, percept: Percept) -> None:
        if alarm := self._watch.check(percept.observation):
            self._react(f"{action}: {alarm}")
        self._mind.observe(Action(*action), percept)
        self._listen()

    def repairs(self) -> list[Any]:
        return list(self._mind.repairs())

    def _react(self, complaint: str) -> None:
        if not self._has_complained:
            self._has_complained = True
            self.surprises.append(complaint)

    def _listen(self) -> None:
        self.surprises += self._mind.surprises[self._heard :]
        self._heard = len(self._mind.surprises)


class PointRepair(PointPlanner):
    _mind_name = "repair"

    def repairs(self) -> list[Any]:
        if self._watch.repair:
            self._watch.mend()  # The steps since the last alarm narrow the intervals.
        fitted = self._watch.repair
        is_news = fitted and (fitted.changes or not fitted.is_explained)
        return [*super().repairs(), *([fitted] if is_news else [])]

    def _react(self, complaint: str) -> None:
        self.surprises.append(complaint)
        self._watch.mend()


class PointOracle(PointPlanner):
    _mind_name = "oracle"

    def tell(self, truth: BodyModel) -> None:
        self._watch = MotionWatch(truth.dynamics)
        if hasattr(self._mind, "tell"):
            self._mind.tell(truth.symbolic)
        else:
            self._mind.model = truth.symbolic


_BUILDS: dict[str, Any] = {"repair": PointRepair, "planner": PointPlanner, "oracle": PointOracle}
POINT_AGENTS = {**AGENTS, **{n: replace(AGENTS[n], build=build) for n, build in _BUILDS.items()}}
