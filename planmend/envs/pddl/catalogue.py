"""An environment's problems, with the one numbering of actions that they share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from planmend.envs.pddl.actions import Controls
from planmend.envs.pddl.features import Features, Layout
from planmend.envs.pddl.numbering import Actions, Codec
from planmend.envs.pddl.problem import Problem
from planmend.errors import InputError
from planmend.files import read_text
from planmend.planning.reading import parse_task, read_domain
from planmend.planning.state import State

_MOST_RULES_KEPT = 4_000_000
"""Past this, the problems that were grounded first are dropped, and grounded again if drawn."""


class Catalogue:
    """Files are read at once, but a problem is grounded only when it is needed.

    Only its caches change, so copies of an environment share it.
    """

    def __init__(self, domain: Path, problems: Sequence[Path], operators_as_actions: bool) -> None:
        self.domain_file, self.problem_files = str(domain), list(map(str, problems))
        model = read_domain(domain)
        self.controls = Controls(model, self.domain_file, operators_as_actions)
        self.tasks = [parse_task(read_text(path), model, str(path)) for path in problems]
        objects = (name for task in self.tasks for name in task.init.objects)
        self._codec = Codec(self.controls.signatures, objects)
        self._problems: dict[int, Problem] = {}
        self._layouts: dict[int, Layout] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Catalogue":
        return self

    def problem(self, index: int) -> Problem:
        kept = self._problems
        if index not in kept:
            task = self.controls.without_literals(self.tasks[index])
            kept[index] = Problem(task, self.controls, self._codec)
            while len(kept) > 1 and sum(len(p.rules) for p in kept.values()) > _MOST_RULES_KEPT:
                del kept[next(iter(kept))]
        return kept[index]

    def restarted(self, index: int, state: State) -> Problem:
        """Ground a problem again, from a state that its own start can never lead to."""
        return Problem(replace(self.problem(index).task, init=state), self.controls, self._codec)

    @cached_property
    def actions(self) -> Actions:
        keys = [self.problem(index).actions.keys for index in range(len(self.tasks))]
        actions = Actions(self._codec, np.concatenate(keys))
        if not actions:
            raise InputError(f"{self.domain_file}: no action can ever be taken in these problems")
        return actions

    @cached_property
    def action_names(self) -> list[str]:
        return list(map(str, self.actions))

    @cached_property
    def features(self) -> Features:
        return Features(map(self.problem, range(len(self.tasks))))

    def layout(self, index: int) -> Layout:
        if index not in self._layouts:
            self._layouts[index] = self.features.layout(self.problem(index))
        return self._layouts[index]
