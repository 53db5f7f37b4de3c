"""planmend with unified-planning: problems and plans both ways, and our planner as an engine.

register()
with OneshotPlanner(name="planmend") as planner:   # or "planmend-opt"
    result = planner.solve(problem)
"""

import warnings
from typing import Any

from unified_planning.engines import (
    Engine,
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
)
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.engines.mixins import OneshotPlannerMixin
from unified_planning.environment import get_environment
from unified_planning.model import ProblemKind
from unified_planning.model.problem_kind_versioning import LATEST_PROBLEM_KIND_VERSION

from planmend.errors import InputError, LimitError
from planmend.planning.engines import solve
from planmend.planning.exchange.from_problem import FEATURES, from_problem
from planmend.planning.exchange.plans import from_plan, to_plan
from planmend.planning.exchange.to_problem import to_problem

__all__ = ["from_plan", "from_problem", "register", "to_plan", "to_problem"]

_NO_TIMEOUT = 1e8


def register(environment: Any = None) -> None:
    """Add the one-shot planners `planmend` and `planmend-opt` to unified-planning."""
    factory = get_environment(environment).factory
    for name, kind in (("planmend", _Planner), ("planmend-opt", _OptimalPlanner)):
        if name not in factory.engines:
            factory.add_engine(name, __name__, kind.__name__)


class _Planner(Engine, OneshotPlannerMixin):  # type: ignore[misc]
    _optimal = False

    def __init__(self) -> None:
        Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)

    @property
    def name(self) -> str:
        return "planmend-opt" if self._optimal else "planmend"

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(FEATURES, version=LATEST_PROBLEM_KIND_VERSION)

    @classmethod
    def supports(cls, problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= cls.supported_kind())

    @classmethod
    def satisfies(cls, optimality_guarantee: OptimalityGuarantee) -> bool:
        return cls._optimal or optimality_guarantee == OptimalityGuarantee.SATISFICING

    def _solve(
        self,
        problem: Any,
        heuristic: Any = None,
        timeout: float | None = None,
        output_stream: Any = None,
    ) -> PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("planmend ignores the heuristic that it was given", stacklevel=3)
        seconds = _NO_TIMEOUT if timeout is None else timeout
        try:
            task = from_problem(problem)
            solution = solve(task, timeout=seconds, engine="builtin", optimal=self._optimal)
        except (InputError, LimitError) as error:
            status = Status.MEMOUT if isinstance(error, LimitError) else Status.UNSUPPORTED_PROBLEM
            logs = [LogMessage(LogLevel.ERROR, str(error))]
            return PlanGenerationResult(status, None, self.name, log_messages=logs)
        status = {
            "solved": Status.SOLVED_OPTIMALLY if self._optimal else Status.SOLVED_SATISFICING,
            "unsolvable": Status.UNSOLVABLE_PROVEN,
            "timeout": Status.TIMEOUT,
        }[solution.status]
        plan = to_plan(solution.steps, problem) if solution.status == "solved" else None
        metrics = {"engine_internal_time": str(solution.seconds)}
        return PlanGenerationResult(status, plan, self.name, metrics)


class _OptimalPlanner(_Planner):
    _optimal = True
