"""Walks an environment beside plado, an independent simulator."""

import random

from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.goal_checker import GoalChecker
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import Task

import planmend


class Plado:
    def __init__(self, domain, problem):
        self.files = domain, problem
        self.task = Task(*parse_and_normalize(str(domain), str(problem)))
        self.applicable = ApplicableActionsGenerator(self.task)
        self.successors = SuccessorGenerator(self.task)
        self.is_goal = GoalChecker(self.task)

    def content(self, state):
        task = self.task
        atoms = {
            (task.predicates[predicate].name, *(task.objects[o] for o in row))
            for predicate, rows in enumerate(state.atoms)
            for row in rows
        }
        values = {
            (task.functions[function].name, *(task.objects[o] for o in row)): float(value)
            for function, rows in enumerate(state.fluents)
            for row, value in rows.items()
        }
        return atoms, values

    def walk(self, steps, seed=0):
        """Assert that both list the same actions and reach the same states; count the steps."""
        domain, problem = self.files
        env = planmend.make(domain, problems=problem, operators_as_actions=True)
        rng, task = random.Random(seed), self.task
        changing = [p.name for p in task.predicates[: task.num_fluent_predicates]]
        env.reset(seed=seed)
        theirs, taken = task.initial_state, 0
        for _ in range(steps):
            offered = {
                (task.actions[action].name, tuple(task.objects[o] for o in args)): (action, args)
                for action, args in self.applicable(theirs)
            }
            assert env.applicable_actions() == sorted(offered)
            if not offered:
                env.reset()
                theirs = task.initial_state
                continue
            action = rng.choice(sorted(offered))
            ours, _, solved, _, _ = env.step((action[0], *action[1]))
            atoms = {(name, *row) for name in changing for row in ours.relation(name)}
            outcomes = [state for state, _ in self.successors(theirs, offered[action])]
            matching = [
                state
                for state, (own, values) in zip(outcomes, map(self.content, outcomes), strict=True)
                if own == atoms and values.items() <= ours.values.items()
            ]
            assert matching, action
            theirs = matching[0]
            assert solved == self.is_goal(theirs)
            taken += 1
        return taken
