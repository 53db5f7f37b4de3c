"""Needs the `pddlgym` extra."""

import random

import pddlgym
import pytest

import planmend
from planmend.adapters.pddlgym import from_goal, from_literal, from_state, to_literal, to_state
from planmend.envs.pddl.sources import bundled_problem_sets
from planmend.planning.formulas import conjuncts
from planmend.planning.reading import read_task
from planmend.planning.simulation import applicable
from planmend.planning.writer import write_domain, write_problem
from tests.envs.pddl.peers import Plado
from tests.planning.random_tasks import task_of

SETS = bundled_problem_sets()
DOMAINS = [name for name in SETS if not name.endswith("_test")]
PLADO_CANNOT_READ = {
    "derivedblocks", "easygripper", "spannerlearning", *(f"navigation{n}" for n in range(2, 11)),
}  # fmt: skip
# It allows (goto-gym home gym0 shoe1 shoe1) despite (not (shoeseq shoe1 shoe1)).
PLADO_IS_WRONG = {"footwear"}


def smallest(name):
    domain, folder = SETS[name]
    return domain, min(sorted(folder.glob("*.pddl")), key=lambda path: path.stat().st_size)


def test_there_are_82_domains():
    assert len(DOMAINS) == 82


@pytest.mark.parametrize("name", DOMAINS)
def test_it_loads_steps_and_writes_back(name):
    env = planmend.make(f"pddlgym:{name}")
    env.reset(options={"problem": env.problem_files.index(str(smallest(name)[1]))})
    assert env.step(env.applicable_actions()[0])[4]["result"]
    assert task_of(write_domain(env.task.domain), write_problem(env.task)) == env.task


@pytest.mark.parametrize("name", sorted(set(DOMAINS) - PLADO_CANNOT_READ - PLADO_IS_WRONG))
def test_successors_equal_plados(name):
    assert Plado(*smallest(name)).walk(30) >= 15


@pytest.mark.parametrize("name", sorted(PLADO_CANNOT_READ | PLADO_IS_WRONG))
def test_the_rest_agree_with_the_lifted_semantics(name):
    domain, problem = smallest(name)
    env = planmend.make(domain, problems=problem, operators_as_actions=True)
    task, rng = read_task(domain, problem), random.Random(0)
    state, _ = env.reset(seed=0)
    for _ in range(30):
        actions = env.applicable_actions()
        assert actions == sorted((step.operator, step.args) for step in applicable(task, state))
        state = env.step(rng.choice(actions))[0] if actions else env.reset()[0]


@pytest.mark.parametrize(
    "name", ["blocks", "minecraft", "sokoban", "hanoi", "gripper", "depot", "doors", "travel"]
)
def test_converted_states_and_actions_equal_pddlgyms(name):
    gym_id = f"PDDLEnv{name.capitalize()}-v0"
    ours, theirs = planmend.make(f"pddlgym:{gym_id}"), pddlgym.make(gym_id).unwrapped
    theirs.fix_problem_index(0)
    (state, _), (expected, _) = ours.reset(options={"problem": 0}), theirs.reset()
    domain, rng = ours.task.domain, random.Random(0)
    assert conjuncts(from_goal(expected.goal)) == conjuncts(ours.goal)
    for _ in range(3 if name == "sokoban" else 25):
        converted = to_state(state, ours.goal, domain)
        assert (converted.literals, converted.objects) == (expected.literals, expected.objects)
        assert from_state(expected) == state
        literal = to_literal(rng.choice(ours.applicable_actions()), domain, state.objects)
        state, *outcome = ours.step(from_literal(literal))
        expected, *their_outcome = theirs.step(literal)
        assert outcome[:3] == their_outcome[:3]
    assert ours.reset(options={"initial": from_state(expected)})[0] == state


def test_goals_of_every_form_convert_both_ways():
    task = task_of(
        "(define (domain d) (:types t) (:predicates (p ?x - t) (q ?x - t)))",
        """(define (problem p) (:objects a - t)
           (:goal (or (not (p a)) (forall (?x - t) (exists (?y - t) (and (p ?x) (q ?y)))))))""",
    )
    assert from_goal(to_state(task.init, task.goal, task.domain).goal) == task.goal


def test_test_sets_and_near_names():
    assert "blocks_test" in planmend.make("pddlgym:PDDLEnvBlocksTest-v0").problem_files[0]
    with pytest.raises(planmend.InputError, match="did you mean 'sokoban'"):
        planmend.make("pddlgym:sokobahn")
