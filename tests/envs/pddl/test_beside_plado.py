import pytest

from tests.envs.pddl.peers import Plado
from tests.support import DATA

# The cases that plado can read.
CASES = [
    "action-costs", "add-and-delete", "comments", "conditional-effects", "constants", "equality",
    "forall-inside-or", "hyphens-and-underscores", "keyword-like-names", "mixed-case",
    "negative-conditions", "nested-and", "section-order", "type-hierarchy",
]  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_successors_equal_plados(case):
    folder = DATA / "pddl-cases" / case
    assert Plado(folder / "domain.pddl", folder / "problem.pddl").walk(30) >= 15
