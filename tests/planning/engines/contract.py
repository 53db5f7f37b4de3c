"""What every engine promises. A subclass names the engine."""

import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from typer.testing import CliRunner

from planmend.cli import app
from planmend.planning.engines import solve
from planmend.planning.plans import Step
from planmend.planning.reading import parse_domain, parse_task
from tests.planning.engines.random_tasks import random_task
from tests.support import DATA

CASES = sorted((DATA / "pddl-cases").iterdir())


def task_of(actions, goal, init="", metric="", functions=""):
    domain = f"""(define (domain d) (:predicates (p) (q) (r)) (:functions {functions})
      {actions})"""
    problem = f"(define (problem small) (:init {init}) (:goal {goal}) {metric})"
    return parse_task(problem, parse_domain(domain))


def corridor(length):
    domain = """(define (domain corridor) (:predicates (at ?c) (next ?a ?b))
      (:action go :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
       :effect (and (not (at ?a)) (at ?b))))"""
    cells = " ".join(f"c{n}" for n in range(length + 1))
    links = " ".join(f"(next c{n} c{n + 1})" for n in range(length))
    problem = f"""(define (problem corridor) (:objects {cells})
      (:init (at c0) {links}) (:goal (at c{length})))"""
    return parse_task(problem, parse_domain(domain))


def pigeons(holes=20):
    """No plan exists, but no planner here can prove that."""
    domain = """(define (domain pigeons) (:types bird hole)
      (:predicates (out ?b - bird) (home ?b - bird) (free ?h - hole) (likes ?b - bird ?h - hole))
      (:action put :parameters (?b - bird ?h - hole)
       :precondition (and (out ?b) (free ?h) (likes ?b ?h))
       :effect (and (home ?b) (not (out ?b)) (not (free ?h)))))"""
    birds, spots = [f"b{n}" for n in range(holes + 1)], [f"h{n}" for n in range(holes)]
    likes = [f"(likes {b} {h})" for b in birds for h in spots if b[1:] != h[1:]]
    init = [*(f"(out {b})" for b in birds), *(f"(free {h})" for h in spots), *likes]
    problem = f"""(define (problem pigeons)
      (:objects {" ".join(birds)} - bird {" ".join(spots)} - hole)
      (:init {" ".join(init)}) (:goal (and {" ".join(f"(home {b})" for b in birds)})))"""
    return parse_task(problem, parse_domain(domain))


def priced(direct, first, second, toll=1):
    """Reach (r) at once, or in two steps."""
    actions = f"""(:action direct :effect (and (r) (increase (total-cost) {direct})))
      (:action first :effect (and (p) (increase (total-cost) {first})))
      (:action second :precondition (p) :effect (and (r) (increase (total-cost) {second})))"""
    metric = "(:metric minimize (total-cost))"
    return task_of(actions, "(r)", f"(= (toll) {toll})", metric, "(total-cost) (toll)")


def unset(condition, init=""):
    """One step reaches the goal, if the condition holds. (n) changes only afterwards."""
    actions = f"""(:action a :precondition {condition} :effect (r))
      (:action b :precondition (r) :effect (assign (n) 1))"""
    return task_of(actions, "(r)", init, "", "(n)")


@pytest.fixture
def leaves_nothing(tmp_path, monkeypatch):
    """Fail the test if it leaves a file in the current or the temporary folder, or a process."""
    folder = tmp_path / "watched"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    before = set(psutil.Process().children(recursive=True))
    yield
    assert os.listdir(folder) == []
    assert set(psutil.Process().children(recursive=True)) <= before


class EngineContract:
    engine: str
    has_numbers = True

    @pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
    def test_each_case_gives_its_expected_result(self, case):
        expected = json.loads((case / "expected.json").read_text())
        files = [str(case / "domain.pddl"), str(case / "problem.pddl")]
        options = ["--optimal", "--json", "--engine", self.engine]
        result = CliRunner().invoke(app, ["plan", *files, *options], catch_exceptions=False)
        answer = json.loads(result.stdout)
        assert result.exit_code == ["solved", "unsolvable", "error"].index(expected["outcome"])
        if expected["outcome"] == "error":
            assert expected["mentions"] in answer["error"]
        else:
            assert answer["status"] == expected["outcome"]
            assert answer["cost"] == expected["optimal_cost"]

    @pytest.mark.parametrize("seed", range(12))
    def test_it_agrees_with_exhaustive_search(self, seed):
        task, cost = random_task(seed, numeric=self.has_numbers and seed % 2 == 1)
        assert solve(task, timeout=60, engine=self.engine, optimal=True).cost == cost
        first = solve(task, timeout=60, engine=self.engine)
        assert first.status == ("unsolvable" if cost is None else "solved")

    def test_costs_may_be_fractions_and_fluents(self):
        solution = solve(
            priced(0.4, 0.125, "(toll)", toll=0.25), timeout=60, engine=self.engine, optimal=True
        )
        assert (solution.cost, len(solution.steps)) == (0.375, 2)

    def test_every_increase_of_the_metric_counts(self):
        task = priced("2) (increase (total-cost) 2", 3, 0)
        assert solve(task, timeout=60, engine=self.engine, optimal=True).cost == 3

    def test_with_no_metric_the_shortest_plan_is_optimal(self):
        task = replace(priced(9, 1, 1), metric=None)
        solution = solve(task, timeout=60, engine=self.engine, optimal=True)
        assert (solution.cost, solution.steps) == (1, (Step("direct", ()),))

    def test_a_probabilistic_task_is_planned_under_its_own_names(self):
        actions = """(:action toss :effect (probabilistic 0.9 (p) 0.1 (q)))
          (:action cash :precondition (q) :effect (r))"""
        solution = solve(task_of(actions, "(r)"), timeout=60, engine=self.engine, optimal=True)
        assert solution.steps == (Step("toss", ()), Step("cash", ()))

    @pytest.mark.usefixtures("leaves_nothing")
    def test_parallel_calls_keep_apart(self):
        def cost(length):
            return solve(corridor(length), timeout=120, engine=self.engine).cost

        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(cost, range(1, 9))) == list(range(1, 9))

    @pytest.mark.usefixtures("leaves_nothing")
    def test_running_out_of_time_is_not_called_unsolvable(self):
        solution = solve(pigeons(), timeout=0.5, engine=self.engine)
        assert (solution.status, solution.steps, solution.cost) == ("timeout", (), None)
