"""An environment's problems, with the one numbering of actions that they share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from planmend.envs.pddl.actions import Controls
from planmend.envs.pddl.features import Features, Layout
from planmend.envs.pddl.numbering import Actions, Codec
from planmend.envs.pddl.problem import Problem
from planmend.errors import InputError
from planmend.files import read_text
from planmend.planning.reading import parse_task, read_domain
from planmend.planning.state import State


class Catalogue:
    """It never changes, so copies of an environment share it."""

    def __init__(self, domain: Path, problems: Sequence[Path], operators_as_actions: bool) -> None:
        self.domain_file, self.problem_files = str(domain), list(map(str, problems))
        model = read_domain(domain)
        self.controls = Controls(model, self.domain_file, operators_as_actions)
        self.tasks = [parse_task(read_text(path), model, str(path)) for path in problems]
        objects = (name for task in self.tasks for name in task.init.objects)
        self._codec = Codec(self.controls.signatures, objects)
        playable = map(self.controls.without_literals, self.tasks)
        self.problems = [Problem(task, self.controls, self._codec) for task in playable]
        self.actions = Actions(self._codec, [problem.keys for problem in self.problems])
        if not self.actions:
            raise InputError(f"{domain}: no action can ever be taken in these problems")
        for problem in self.problems:
            problem.number_actions(self.actions)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Catalogue":
        return self

    @cached_property
    def action_names(self) -> list[str]:
        return list(map(str, self.actions))

    @cached_property
    def features(self) -> Features:
        return Features(self.problems)

    @cached_property
    def layouts(self) -> list[Layout]:
        return list(map(self.features.layout, self.problems))

    def restarted(self, index: int, state: State) -> Problem:
        """Ground a problem again, from a state that its own start can never lead to."""
        problem = Problem(
            replace(self.problems[index].task, init=state), self.controls, self._codec
        )
        new = problem.keys[self.actions.ids_of(problem.keys) < 0]
        if len(new):
            action = self._codec.action(int(new[0]))
            raise InputError(
                f"initial: this state may allow {action}, which has no id because none of the "
                "environment's problems allows it; make this state one of them"
            )
        problem.number_actions(self.actions)
        return problem
