import random

import pytest

from planmend.errors import InputError
from planmend.planning.determinisation import determinise, has_chance
from planmend.planning.simulation import applicable, successor
from planmend.planning.writer import write_domain, write_problem
from tests.planning.random_tasks import random_task, task_of

DICE = """(define (domain dice) (:predicates (six ?d))
  (:action roll :effect (forall (?d) (probabilistic 1/6 (six ?d))))
  (:action roll_outcome1 :effect (and)))"""


def dice(count):
    names = " ".join(f"d{n}" for n in range(count))
    return task_of(DICE, f"(define (problem p) (:objects {names}) (:goal (six d0)))")


def possible(task, origins, step):
    found = (s for s in applicable(task, task.init) if s.args == step.args)
    return {successor(task, task.init, s) for s in found if origins[s.operator] == step.operator}


def test_a_task_without_chance_is_returned_as_it_is():
    task = random_task(0, chance=False)
    certain, origins = determinise(task)
    assert certain is task
    assert origins == {name: name for name in task.domain.operators}


def test_whatever_chance_draws_is_an_outcome():
    rng, varied = random.Random(0), 0
    for seed in range(40):
        task = random_task(seed, numeric=False)
        certain, origins = determinise(task)
        assert not any(has_chance(o.effects) for o in certain.domain.operators.values())
        for step in applicable(task, task.init)[:4]:
            drawn = {successor(task, task.init, step, rng) for _ in range(10)}
            assert drawn <= possible(certain, origins, step), seed
            varied += len(drawn) > 1
    assert varied > 10


def test_chance_falls_anew_for_each_object_and_names_do_not_clash():
    certain, origins = determinise(dice(3))
    roll = applicable(dice(3), certain.init)[0]
    assert len(possible(certain, origins, roll)) == 8
    assert origins["roll_outcome1"] == "roll_outcome1"
    assert task_of(write_domain(certain.domain), write_problem(certain)) == certain


def test_too_many_outcomes_are_refused_with_the_option():
    with pytest.raises(InputError, match=r"'roll' has over 4096 .* PLANMEND_MAX_OUTCOMES"):
        determinise(dice(30))
