"""A world's PDDL for outside planners, and their plans run in that world."""

from collections.abc import Sequence
from dataclasses import dataclass

from planmend.domains.lifting import lift, lift_goal
from planmend.envs.grid.env import GridEnv
from planmend.errors import InputError, unknown
from planmend.planning.export import BOOKKEEPING, SEPARATOR, Export
from planmend.planning.formulas import Formula
from planmend.planning.model import Model
from planmend.planning.plans import PlanLine
from planmend.planning.state import Change, State
from planmend.planning.writer import write_domain, write_problem


def pddl_files(model: Model, state: State, goal: Formula) -> tuple[str, str]:
    """Return the domain and the problem that starts an episode in this state."""
    task = Export(model).task(state.after(Change(values=model.hidden)), goal)
    return write_domain(task.domain), write_problem(task)


def export_world(env: GridEnv) -> tuple[str, str]:
    return pddl_files(lift(env.world), env.symbolic_state(), lift_goal(env.world))


def action_ids(env: GridEnv, plan: Sequence[PlanLine]) -> list[tuple[int, PlanLine]]:
    """Return the action behind each step, leaving out the bookkeeping."""
    ids = {name.lower(): index for index, name in enumerate(env.action_names)}
    actions = []
    for line in plan:
        owner = line.step.operator.split(SEPARATOR)[0]
        if owner in ids:
            actions.append((ids[owner], line))
        elif owner != BOOKKEEPING:
            raise InputError(f"{line.place}: {unknown('action', line.step.operator, ids)}")
    return actions


@dataclass
class Execution:
    steps: int = 0
    cost: float = 0.0
    ending: str = "plan ended"
    first_failure: str | None = None

    @property
    def solved(self) -> bool:
        return self.ending == "goal"


def execute(env: GridEnv, plan: Sequence[PlanLine]) -> Execution:
    """Take the plan's actions from the present state, until they or the episode end."""
    result = Execution()
    for action, line in action_ids(env, plan):
        info = env.step(action)[-1]
        result.steps += 1
        result.cost = round(result.cost + info["step_cost"], 6)
        if not info["result"] and result.first_failure is None:
            reason = f": {info['message']}" if info["message"] else ""
            result.first_failure = f"{line.place}: {line.step} failed{reason}"
        if env.ending:
            result.ending = env.ending
            break
    return result
