import heapq
from collections import Counter
from itertools import count

import pytest

import planmend
from planmend import InputError
from planmend.domains.lifting import lift, lift_goal
from planmend.errors import LimitError
from planmend.planning import simulation
from planmend.planning.export import Export
from planmend.planning.ground import ground
from planmend.planning.reading import parse_domain, parse_task
from planmend.planning.search import search
from planmend.planning.search.abstraction import blind
from planmend.planning.search.best_first import End, Strategy, best_first
from planmend.planning.search.distances import distances_in
from planmend.planning.search.relaxation import relax
from planmend.planning.state import Change
from planmend.planning.strips import to_strips
from tests.planning.small_tasks import small_task

NEVER = float("inf")


def crafting(world, novelties=(), seed=0, **options):
    env = planmend.make(world, novelties=novelties, **options)
    env.reset(seed=seed)
    return Export(lift(env.world)).task(env.symbolic_state(), lift_goal(env.world))


def least_cost(task, most_states=150):
    """Dijkstra's algorithm on the lifted task: a cost, None for no plan, or NEVER if too large."""
    order, seen = count(), set()
    queue = [(0, next(order), 0, task.init)]
    while queue and len(seen) < most_states:
        cost, _, length, state = heapq.heappop(queue)
        key = state.after(Change(values={("total-cost",): 0}))
        if key in seen:
            continue
        seen.add(key)
        if simulation.is_goal(task, state):
            return cost
        for step in simulation.applicable(task, state):
            after = simulation.successor(task, state, step)
            entry = (simulation.plan_cost(task, after, length + 1), next(order), length + 1, after)
            heapq.heappush(queue, entry)
    return NEVER if queue else None


def test_every_mode_agrees_with_exhaustive_search_on_random_tasks():
    kinds = Counter()
    for seed in range(200):
        task = small_task(seed)
        expected = least_cost(task)
        if expected == NEVER:
            continue
        kinds["unsolvable" if expected is None else "solved" if expected else "free"] += 1
        best, quick = (search(task, timeout=60, optimal=optimal) for optimal in (True, False))
        assert best.cost == expected, seed
        assert best.status == quick.status == ("unsolvable" if expected is None else "solved"), seed
        for solution in (best, quick) if expected is not None else ():
            assert simulation.validate(task, solution.steps).cost == solution.cost, seed
        # Small tasks never get as far as the greedy search, so it is run on its own.
        grounded = ground(task, for_search=True)
        distances = distances_in(blind(grounded), len(grounded.bits))
        greedy = Strategy(relaxation=relax(grounded, distances.visibility == 0))
        end = best_first(grounded, distances, greedy, NEVER).end
        assert end is (End.EXHAUSTED if expected is None else End.SOLVED), seed
    assert min(kinds["solved"], kinds["unsolvable"]) > 25


@pytest.mark.parametrize(
    ("world", "novelty"),
    [
        ("Pogostick-v1", None),
        ("Bow-v0", "axe:medium:iron:true"),
        ("Bow-v0", "crate:hard"),
        ("Bow-v1", "addchop"),
        ("Bow-v1", "axetobreak:medium"),
    ],
)
def test_the_abstraction_never_costs_optimality(world, novelty):
    # Only the bare minimum of room, so that search with no heuristic can finish.
    room = {"layout": {"margin": 1, "spaced": False}}
    task = crafting(world, [novelty] if novelty else [], size=6, overrides=room)
    grounded = ground(task, for_search=True)
    nothing = distances_in(blind(grounded), len(grounded.bits))
    best = search(task, timeout=120, optimal=True)
    assert best_first(grounded, nothing, Strategy(), NEVER).cost == pytest.approx(best.cost)
    assert simulation.validate(task, best.steps).cost == pytest.approx(best.cost)


def test_quick_plans_are_within_a_tenth_of_the_optimal_length():
    tasks = [crafting("Pogostick-v1", seed=seed) for seed in range(12)]
    lengths = [
        sum(len(search(t, timeout=60, optimal=o).steps) for t in tasks) for o in (True, False)
    ]
    assert lengths[1] <= 1.1 * lengths[0]


def test_a_shortage_is_proved_without_walking_anywhere():
    task = crafting("Pogostick-v1", size=30, overrides={"layout": {"blocks": {"tree_log": 2}}})
    assert search(task, timeout=60).status == "unsolvable"


def test_numbers_written_as_objects_guide_the_search_too():
    numeric = crafting("Pogostick-v1")
    exact, rounded = (search(t, timeout=20, optimal=True) for t in (numeric, to_strips(numeric, 0)))
    assert rounded.cost == pytest.approx(exact.cost, abs=2)


def test_a_task_whose_abstraction_does_not_fit_is_still_guided():
    for seed in range(8):
        assert search(crafting("Pogostick-v0", ["axe:hard"], seed), timeout=20).status == "solved"


def test_a_gain_that_lies_beyond_the_first_goal_is_not_overlooked():
    domain = parse_domain(
        """(define (domain shop) (:predicates (done) (member) (fresh)) (:functions (spent) (bonus))
          (:action buy :effect (and (done) (increase (spent) 1)))
          (:action join :precondition (not (member))
            :effect (and (member) (increase (spent) 2) (increase (bonus) 10)))
          (:action redeem :precondition (and (member) (fresh))
            :effect (and (not (fresh)) (decrease (spent) (bonus)))))"""
    )
    problem = """(define (problem p) (:init (fresh) (= (spent) 0) (= (bonus) 0)) (:goal (done))
        (:metric minimize (spent)))"""
    with pytest.raises(InputError, match="improves the metric"):
        search(parse_task(problem, domain), timeout=60, optimal=True)


def test_limits_of_time_and_memory_are_told_apart(monkeypatch):
    task = crafting("Bow-v0", ["fencerestriction:hard"])
    assert search(task, timeout=0.05, optimal=True).status == "timeout"
    monkeypatch.setenv("PLANMEND_MAX_SEARCH_MB", "4")
    with pytest.raises(LimitError, match="PLANMEND_MAX_SEARCH_MB"):
        search(task, timeout=60, optimal=True)


@pytest.mark.parametrize(
    ("metric", "cost", "complaint"),
    [("maximize (x)", 2, "improves the metric"), ("minimize (* (x) (x))", 4, "linear")],
)
def test_an_awkward_metric_gets_a_plan_but_no_claim_of_optimality(metric, cost, complaint):
    domain = parse_domain(
        "(define (domain d) (:functions (x)) (:action up :effect (increase (x) 1)))"
    )
    problem = f"(define (problem p) (:init (= (x) 0)) (:goal (= (x) 2)) (:metric {metric}))"
    task = parse_task(problem, domain)
    assert search(task, timeout=60).cost == cost
    with pytest.raises(InputError, match=complaint):
        search(task, timeout=60, optimal=True)
