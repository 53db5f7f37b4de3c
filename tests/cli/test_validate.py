import json

import pytest
from typer.testing import CliRunner

from planmend.cli import app
from tests.support import DATA

CASE = DATA / "pddl-cases" / "action-costs"


@pytest.fixture
def validate(tmp_path):
    def run(plan, *options):
        (tmp_path / "plan").write_text(plan)
        files = [CASE / "domain.pddl", CASE / "problem.pddl", tmp_path / "plan"]
        result = CliRunner().invoke(app, ["validate", *map(str, files), *options])
        return result.exit_code, json.loads(result.stdout) if options else result.output

    return run


def test_a_valid_plan_gives_its_cost(validate):
    assert validate("(chop)\n(SAW )\n(lash)\n; cost = 4") == (0, "Valid: 3 steps, cost 4\n")
    answer = {"valid": True, "cost": 9, "steps": 1, "failure": None}
    assert validate("(buy-raft)", "--json") == (0, answer)


def test_an_invalid_plan_gives_the_line_step_and_condition(validate):
    status, told = validate("; a raft\n(chop)\n(lash)")
    assert status == 1
    assert told.endswith("plan: line 3: step 2, (lash): the precondition (plank) is false\n")
    status, answer = validate("(chop)", "--json")
    assert (status, answer["valid"], answer["cost"]) == (1, False, None)
    assert (answer["failure"]["step"], answer["failure"]["condition"]) == (None, "(raft)")


def test_a_file_that_is_no_plan_is_bad_input(validate):
    status, answer = validate("(chop", "--json")
    assert status == 2
    assert "line 1" in answer["error"]
