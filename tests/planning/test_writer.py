import json

import pytest

from planmend.planning.reading import parse_domain, read_task
from planmend.planning.writer import write_domain, write_number, write_problem
from tests.planning.random_tasks import random_task, task_of
from tests.support import DATA

READABLE = [
    path.parent
    for path in sorted(DATA.glob("pddl-cases/*/expected.json"))
    if json.loads(path.read_text())["outcome"] != "error"
]


def read_back(task):
    return task_of(write_domain(task.domain), write_problem(task))


def test_random_tasks_read_back_the_same():
    for seed in range(300):
        task = random_task(seed)
        assert read_back(task) == task, seed


@pytest.mark.parametrize("case", READABLE, ids=lambda case: case.name)
def test_the_cases_read_back_the_same(case):
    task = read_task(case / "domain.pddl", case / "problem.pddl")
    assert read_back(task) == task


def test_names_that_other_writers_change_are_kept():
    task = task_of(
        "(define (domain d) (:predicates (a.b ?x) (when ?x)) (:action a.b :effect ()))",
        "(define (problem p) (:objects 3d and) (:init (a.b 3d)) (:goal (when and)))",
    )
    assert "(a.b 3d)" in write_problem(task)
    assert "(:action a.b" in write_domain(task.domain)
    assert read_back(task) == task


def test_the_actions_comment_is_kept():
    domain = parse_domain("(define (domain d) (:predicates (go) (stop))\n;(:ACTIONS go Stop)\n)")
    assert parse_domain(write_domain(domain)).action_predicates == ("go", "stop")


@pytest.mark.parametrize(
    ("value", "text"), [(1e-7, "0.0000001"), (1e21, "1" + "0" * 21), (-0.0, "0"), (100.0, "100")]
)
def test_numbers_have_no_exponent(value, text):
    assert write_number(value) == text
