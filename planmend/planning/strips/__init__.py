"""Compiles a numeric task to typed STRIPS with whole costs, which any classical planner takes.

What comes out has only positive atoms as conditions, and only adds and deletes as effects. Every
plan for it is a plan for the task, once its own bookkeeping steps are left out. An operator's name
starts with that of the operator it came from.
"""

from planmend.planning.strips.complements import make_conditions_positive
from planmend.planning.strips.conditions import flatten_conditions
from planmend.planning.strips.counters import count_with_objects
from planmend.planning.strips.draft import Draft
from planmend.planning.strips.effects import flatten_effects
from planmend.planning.strips.pruning import drop_impossible_operators
from planmend.planning.task import Task


def to_strips(task: Task, least_cap: int = 0) -> Task:
    """`least_cap` raises the caps of the counts that are both gained and spent."""
    draft = Draft(task)
    flatten_effects(draft)
    flatten_conditions(draft)
    drop_impossible_operators(draft)
    count_with_objects(draft, least_cap)
    make_conditions_positive(draft)
    return draft.finished()
