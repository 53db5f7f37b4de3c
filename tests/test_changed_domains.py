"""The changed domains are sound test cases, whatever an agent makes of them."""

import pytest

from planmend.planning.reading import read_task
from planmend.planning.search import search
from planmend.planning.simulation import validate
from tests.support import DATA

CASES = sorted(path for path in (DATA / "changed-domains").iterdir() if path.is_dir())
PROBLEMS = [*(f"train-{n}.pddl" for n in range(1, 7)), *(f"test-{n}.pddl" for n in range(1, 5))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_problem_is_solvable_and_the_believed_plan_fails_or_costs_more(case):
    for problem in PROBLEMS:
        believed, true = (
            read_task(case / f"{d}.pddl", case / problem) for d in ("believed", "true")
        )
        old, best = (search(task, timeout=60, optimal=True) for task in (believed, true))
        assert old.status == best.status == "solved"
        check = validate(true, old.steps)
        assert not check.valid or check.cost > best.cost
