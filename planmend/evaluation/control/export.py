"""The order of a control task's goals as PDDL, with the estimated cost of each leg.

A leg is left out where it would end after its goal has closed. Budgets, exact timing and goals to
avoid are the controller's matter.
"""

import re
from collections.abc import Iterator
from math import isfinite

from planmend.errors import InputError
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy
from planmend.mechanics.itinerary import Legs, usual_price
from planmend.mechanics.task import Task

_DOMAIN = """\
(define (domain goal-order)
  (:requirements :strips :typing :action-costs)
  (:types goal level)
  (:constants {constants})
  (:predicates (last ?g - goal) (met ?g - goal) (unmet ?g - goal) (leg ?from ?to - goal)
    (uncounted ?g ?count - goal) (tally ?count - goal ?n - level)
    (next ?n ?m - level) (enough ?count - goal ?n - level))
  (:functions (effort ?from ?to - goal) (total-cost))
{actions})
"""
_VISIT = """\
  (:action achieve-{name}
    :parameters (?from - goal)
    :precondition (and (last ?from) (leg ?from {name}) (unmet {name}){after})
    :effect (and (not (last ?from)) (last {name}) (not (unmet {name})){met}
      (increase (total-cost) (effort ?from {name}))))
"""
_COUNTING = """\
  (:action count
    :parameters (?g ?count - goal ?n ?m - level)
    :precondition (and (met ?g) (uncounted ?g ?count) (tally ?count ?n) (next ?n ?m))
    :effect (and (not (uncounted ?g ?count)) (not (tally ?count ?n)) (tally ?count ?m)))
  (:action complete
    :parameters (?count - goal ?n - level)
    :precondition (and (tally ?count ?n) (enough ?count ?n))
    :effect (met ?count))
"""
_PROBLEM = """\
(define (problem {name})
  (:domain goal-order)
  (:objects {levels} - level)
  (:init
    {facts})
  (:goal (and {goals}))
  (:metric minimize (total-cost)))
"""
_START = "at-start"
_MOST_VISITS = 1000


def pddl_files(task: Task, world: s.Floats) -> tuple[str, str]:
    """Return a domain and a problem. A cost is joules, plus the seconds at their usual price."""
    anatomy = Anatomy(task)
    if len(anatomy.wanted) > _MOST_VISITS:
        raise InputError(f"{task}: PDDL is written for at most {_MOST_VISITS} goals")
    names = pddl_names(task)
    actions = [
        _VISIT.format(
            name=names[visit.name],
            after="".join(f" (met {names[name]})" for name in sorted(visit.after)),
            met="".join(
                f" (met {names[name]})"
                for name in visit.goals
                if name == visit.name or not anatomy.visits[name].hold
            ),
        )
        for visit in anatomy.wanted
    ]
    domain = _DOMAIN.format(
        constants=f"{' '.join([_START, *names.values()])} - goal",
        actions="".join(actions) + _COUNTING * bool(anatomy.counts),
    )
    most = max((count.count for count in anatomy.counts), default=0)
    facts = [f"(last {_START})", "(= (total-cost) 0)", *_legs(anatomy, world, names)]
    facts += [f"(next level-{n} level-{n + 1})" for n in range(most)]
    for count in anatomy.counts:
        own = names[count.name]
        facts += [f"(tally {own} level-0)", f"(enough {own} level-{count.count})"]
        facts += [f"(uncounted {names[member]} {own})" for member in count.of]
    problem = _PROBLEM.format(
        name=re.sub(r"[^a-z0-9]+", "-", f"task {task.name}".lower()),
        levels=" ".join(f"level-{n}" for n in range(most + 1)),
        facts="\n    ".join(facts),
        goals=" ".join(f"(met {names[name]})" for name in task.required),
    )
    return domain, problem


def _legs(anatomy: Anatomy, world: s.Floats, names: dict[str, str]) -> Iterator[str]:
    legs = Legs(anatomy, world, usual_price(anatomy))
    origins = {names[visit.name]: legs.places_after({}, visit) for visit in anatomy.wanted}
    opening = {names[visit.name]: visit.opens for visit in anatomy.wanted}
    for visit in anatomy.wanted:
        goal = names[visit.name]
        yield f"(unmet {goal})"
        for origin, places in {_START: {}, **origins}.items():
            travel, work, energy = legs.leg(places, visit)
            cost = energy + legs.price * (travel + work)
            if (
                origin != goal
                and isfinite(cost)
                and opening.get(origin, 0) + travel + work < visit.closes
            ):
                yield f"(leg {origin} {goal}) (= (effort {origin} {goal}) {max(round(cost), 1)})"


def pddl_names(task: Task) -> dict[str, str]:
    """PDDL has no dots and ignores case."""
    names: dict[str, str] = {}
    taken = {_START}
    for goal in task.sorted_goals:
        name = goal.lower().replace(".", "-")
        while name in taken:
            name += "-again"
        names[goal] = name
        taken.add(name)
    return names
