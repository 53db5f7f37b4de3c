import re
from dataclasses import replace

import pytest
from unified_planning import shortcuts as up
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.engines.plan_validator import SequentialPlanValidator

from planmend import InputError
from planmend.adapters.unified_planning import (
    from_plan,
    from_problem,
    register,
    to_plan,
    to_problem,
)
from planmend.planning.engines import solve
from planmend.planning.plans import Step
from planmend.planning.reading import parse_domain, parse_task
from tests.planning.engines.contract import corridor, pigeons, priced, task_of
from tests.planning.engines.contract import leaves_nothing as leaves_nothing
from tests.planning.engines.random_tasks import random_task


@pytest.fixture(autouse=True)
def registered():
    register()


def is_valid(problem, plan):
    return SequentialPlanValidator().validate(problem, plan).status.name == "VALID"


def rover(most_charge=2):
    """A problem with names that PDDL lacks, defaults, a bound, an invariant and action costs."""
    place = up.UserType("Place")
    problem = up.Problem("Rover 1")
    base, crater, hill, lab = (
        problem.add_object(n, place) for n in ("Base", "the crater", "Hill", "hill")
    )
    at = problem.add_fluent("At", up.BoolType(), default_initial_value=False, p=place)
    lit = problem.add_fluent("lit", up.BoolType(), default_initial_value=False)
    toll = problem.add_fluent("toll", up.IntType(), default_initial_value=9, a=place, b=place)
    charge = problem.add_fluent("charge", up.IntType(0, most_charge), default_initial_value=0)
    drive = up.InstantaneousAction("Drive", a=place, b=place)
    drive.add_precondition(at(drive.a))
    drive.add_effect(at(drive.a), False)
    drive.add_effect(at(drive.b), True)
    drive.add_decrease_effect(charge, 1)
    rest = up.InstantaneousAction("Rest", a=place)
    rest.add_precondition(up.And(at(rest.a), up.Equals(rest.a, base)))
    rest.add_increase_effect(charge, 1)
    rest.add_effect(lit, up.Not(lit))
    problem.add_actions([drive, rest])
    problem.set_initial_value(at(base), True)
    for start, end, cost in [(base, crater, 1), (crater, lab, 1), (base, hill, 2), (hill, lab, 2)]:
        problem.set_initial_value(toll(start, end), cost)
    problem.add_state_invariant(up.Not(at(crater)))
    problem.add_goal(at(lab))
    problem.add_quality_metric(up.MinimizeActionCosts({drive: toll(drive.a, drive.b)}, default=1))
    return problem


@pytest.mark.parametrize("engine", ["builtin", "kairos"])
@pytest.mark.parametrize(("most_charge", "cost"), [(2, 6), (1, 10)])
def test_a_problem_keeps_its_names_bounds_invariants_and_costs(engine, most_charge, cost):
    problem = rover(most_charge)
    solution = solve(from_problem(problem), timeout=60, engine=engine, optimal=True)
    assert solution.cost == cost
    assert is_valid(problem, to_plan(solution.steps, problem))


@pytest.mark.parametrize("seed", range(10))
def test_a_task_keeps_its_plans_and_its_optimal_cost_there_and_back(seed):
    task, cost = random_task(seed, numeric=seed % 2 == 1)
    problem = to_problem(task)
    solution = solve(from_problem(problem), timeout=60, optimal=True)
    assert solution.cost == cost
    plan = to_plan(solution.steps, problem)
    assert is_valid(problem, plan) == (cost is not None)
    assert from_plan(plan) == solution.steps


def test_an_action_a_predicate_a_type_and_an_object_may_share_a_name():
    domain = """(define (domain d) (:types saw) (:predicates (saw ?x - saw))
      (:action saw :parameters (?x - saw) :effect (saw ?x)))"""
    text = "(define (problem p) (:objects saw - saw) (:goal (saw saw)))"
    task = parse_task(text, parse_domain(domain))
    problem, steps = to_problem(task), (Step("saw", ("saw",)),)
    assert is_valid(problem, to_plan(steps, problem))
    assert from_plan(to_plan(steps, problem)) == steps
    assert from_problem(problem).domain.operators == task.domain.operators


def test_each_kind_of_metric_crosses_over():
    task = priced(3, 1, "(toll)")
    (costs,) = to_problem(task).quality_metrics
    assert [str(cost) for cost in costs.costs.values()] == ["3", "1", "toll"]
    most = from_problem(to_problem(replace(task, maximizes=True)))
    assert (most.metric, most.maximizes) == (task.metric, True)
    timed = task_of("", "(p)", metric="(:metric minimize (total-time))")
    assert to_problem(timed).quality_metrics[0].is_minimize_sequential_plan_length()


def test_our_planner_is_an_engine():
    with up.OneshotPlanner(name="planmend-opt") as planner:
        result = planner.solve(problem := rover())
    assert (result.status, len(result.plan.actions)) == (Status.SOLVED_OPTIMALLY, 4)
    assert is_valid(problem, result.plan)
    with up.OneshotPlanner(name="planmend") as planner:
        assert planner.solve(problem).status == Status.SOLVED_SATISFICING
        assert planner.solve(to_problem(task_of("", "(p)"))).status == Status.UNSOLVABLE_PROVEN
        assert planner.solve(to_problem(pigeons()), timeout=0.1).status == Status.TIMEOUT


def test_what_the_other_side_lacks_is_named():
    with pytest.raises(InputError, match="no derived predicates, such as 'q'"):
        to_problem(task_of("(:derived (q) (p))", "(q)"))
    with pytest.raises(InputError, match="no probabilistic effects, which 'toss' has"):
        to_problem(task_of("(:action toss :effect (probabilistic 0.5 (p)))", "(p)"))
    problem = rover()
    problem.add_action(wait := up.DurativeAction("wait"))
    wait.set_fixed_duration(1)
    with pytest.raises(InputError, match=r"does not support .*CONTINUOUS_TIME"):
        from_problem(problem)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step("goo", ("c0", "c1")), "step 1, (goo c0 c1): unknown action 'goo'"),
        (Step("go", ("c0",)), "takes 2 arguments"),
        (Step("go", ("c0", "x")), "unknown object 'x'"),
    ],
)
def test_a_wrong_step_is_refused(step, message):
    with pytest.raises(InputError, match=re.escape(message)):
        to_plan([step], to_problem(corridor(1)))


@pytest.mark.usefixtures("leaves_nothing")
def test_any_registered_engine_runs_by_name():
    task, cost = random_task(1, numeric=True)
    assert solve(task, timeout=300, engine="planmend-opt", optimal=True).cost == cost
    assert solve(task, timeout=0.05, engine="planmend").status == "timeout"
    with pytest.raises(InputError, match="unknown engine 'kairoz'; did you mean 'kairos'"):
        solve(task, timeout=60, engine="kairoz")
