"""Small random tasks with awkward names and types, and their true optimal costs."""

import heapq
import random
from itertools import count

from planmend.planning import simulation
from planmend.planning.reading import parse_domain, parse_task

_TOO_LARGE = object()
_OBJECTS = ("start", "3d", "a.b")
_TYPES = ("log", "log", "tool", "thing", "object", "(either log tool)")


def random_task(seed, *, numeric):
    """Return a task and its optimal cost, which is None if it has no plan."""
    rng = random.Random(seed)
    while True:
        task = _draw(rng, numeric)
        cost = _optimal_cost(task)
        # Most draws have no plan, or need no step.
        if cost is not _TOO_LARGE and (cost or rng.random() < 0.05):
            return task, cost


def _draw(rng, numeric):
    def atom(terms):
        predicate, arity = rng.choice([("over", 1), ("log", 1), ("near", 2), ("act0", 0)])
        return f"({' '.join([predicate, *rng.choices(terms, k=arity)])})"

    def literal(terms):
        return atom(terms) if rng.random() < 0.6 else f"(not {atom(terms)})"

    def condition(terms):
        inner = [*terms, "?q"]
        choices = [
            literal(terms),
            literal(terms),
            f"(not (= {rng.choice(terms)} {rng.choice(terms)}))",
            f"(or {literal(terms)} {literal(terms)})",
            f"({rng.choice(['exists', 'forall'])} (?q - {rng.choice(_TYPES)}) {literal(inner)})",
        ]
        if numeric:
            choices.append(f"({rng.choice(['<', '>=', '='])} (fuel) {rng.randint(0, 2)})")
        return rng.choice(choices)

    def effect(terms):
        choices = [
            *[literal(terms)] * 3,
            f"(when {condition(terms)} {literal(terms)})",
            f"(forall (?e - {rng.choice(_TYPES)}) {literal([*terms, '?e'])})",
        ]
        return rng.choice(choices)

    def action(number):
        terms = ["?x", "?y", "start"]
        guard, update = "", ""
        if numeric and rng.random() < 0.6:
            guard, update = rng.choice(
                [
                    ("(< (fuel) 3)", "(increase (fuel) 1)"),
                    ("(> (fuel) 0)", "(decrease (fuel) 1)"),
                    ("", "(assign (fuel) 2)"),
                ]
            )
        return f"""(:action act{number}
          :parameters (?x - {rng.choice(_TYPES)} ?y - {rng.choice(_TYPES)})
          :precondition (and {condition(terms)} {guard})
          :effect (and {effect(terms)} {effect(terms)} {effect(terms)} {update}
                       (increase (total-cost) {rng.choice([0, 1, 1, 2.5, 4])})))"""

    second_parent = "tool - log" if rng.random() < 0.2 else ""
    domain = f"""(define (domain random) (:types log tool - thing {second_parent})
      (:constants start - log)
      (:predicates (over ?x - (either log tool)) (log ?x - thing) (near ?x ?y - thing) (act0))
      (:functions (total-cost) {"(fuel)" if numeric else ""})
      {" ".join(map(action, range(3)))})"""
    problem = f"""(define (problem random) (:objects 3d - log a.b - tool)
      (:init {atom(_OBJECTS)} {atom(_OBJECTS)} {"(= (fuel) 0)" if numeric else ""})
      (:goal (and {atom(_OBJECTS)} {literal(_OBJECTS)} {condition(_OBJECTS)}))
      {"(:metric minimize (total-cost))" if rng.random() < 0.7 else ""})"""
    return parse_task(problem, parse_domain(domain))


def _optimal_cost(task):
    """Run Dijkstra's algorithm on the simulator; return None if there is no plan."""
    order, seen = count(), set()
    frontier = [(0, next(order), 0, task.init)]
    while frontier:
        cost, _, length, state = heapq.heappop(frontier)
        key = state.atoms, state.values.get(("fuel",))
        if key in seen:
            continue
        seen.add(key)
        if len(seen) > 60:
            return _TOO_LARGE
        if simulation.is_goal(task, state):
            return cost
        for step in simulation.applicable(task, state):
            after = simulation.successor(task, state, step)
            total = simulation.plan_cost(task, after, length + 1)
            heapq.heappush(frontier, (total, next(order), length + 1, after))
    return None
