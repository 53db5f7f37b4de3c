"""Runs Fast Downward on our PDDL text."""

import sys
import time

from planmend.errors import InputError, LimitError
from planmend.planning.engines.packages import package_folder
from planmend.planning.engines.processes import workspace
from planmend.planning.engines.solution import Solution
from planmend.planning.plans import read_plan
from planmend.planning.portable.classical import classical
from planmend.planning.portable.names import Renaming
from planmend.planning.portable.type_tree import with_type_tree
from planmend.planning.task import Task

# The driver's exit statuses.
_UNSOLVABLE = (10, 11)
_OUT_OF_MEMORY = (20, 22, 24)
_UNSUPPORTED = 34

# Of its optimal searches, the strongest that takes the task is used. LM-cut refuses conditional
# effects and the axioms that quantifiers become; h-max is not admissible with axioms.
_OPTIMAL_SEARCHES = ("astar(lmcut())", "astar(blind())")


def solve(task: Task, *, timeout: float, optimal: bool) -> Solution:
    deadline = time.monotonic() + timeout
    names = Renaming(with_type_tree(classical(task, "Fast Downward", exact=optimal)))
    script = package_folder("up_fast_downward") / "downward" / "fast-downward.py"
    with workspace(names.task, deadline) as space:
        driver = (sys.executable, script, "--plan-file", space.plan, "--keep-sas-file")
        if optimal:
            strong, general = _OPTIMAL_SEARCHES
            ended = space.run((*driver, space.domain, space.problem, "--search", strong))
            if ended is not None and ended.code == _UNSUPPORTED:
                ended = space.run((*driver, "output.sas", "--search", general))
        else:
            ended = space.run((*driver, "--alias", "lama-first", space.domain, space.problem))
        if ended is None:
            return Solution("timeout")
        if ended.code == 0:
            steps = names.restored(line.step for line in read_plan(space.plan))
            return Solution("solved", steps=steps)
    if ended.code in _UNSOLVABLE:
        return Solution("unsolvable")
    if ended.code in _OUT_OF_MEMORY:
        raise LimitError(f"{task.name}: Fast Downward ran out of memory")
    raise InputError(f"{task.name}: Fast Downward failed with {ended.summary}")
