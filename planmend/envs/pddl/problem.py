"""One problem in ground form."""

from collections.abc import Callable
from functools import cached_property, partial
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planmend.envs.pddl import kernel
from planmend.envs.pddl.actions import Controls
from planmend.envs.pddl.numbering import Actions, Codec
from planmend.envs.pddl.rules import rules_of
from planmend.envs.pddl.unpacking import Unpacker
from planmend.planning.determinisation import determinise
from planmend.planning.ground import ground
from planmend.planning.ground.stepping import Bits, Floats
from planmend.planning.simulation import derive
from planmend.planning.state import Fact, State
from planmend.planning.task import Task


class Problem:
    """Only its caches change, so copies of an environment share it."""

    def __init__(self, task: Task, controls: Controls, codec: Codec) -> None:
        self.task = task
        certain, origins = determinise(task)
        self.has_chance = certain is not task
        grounded = ground(certain)
        self.tables, self.bits, self.values = grounded.tables, grounded.bits, grounded.values
        self._most_found = grounded.action_count + grounded.goal_count
        self.fluents = grounded.fluents
        predicates = task.domain.vocabulary.predicates
        self.facts = [fact if fact and fact[0] in predicates else None for fact in grounded.facts]
        """What each bit stands for; None for the grounder's own."""

        self.rules, self.actions = rules_of(grounded, task, origins, controls, codec)
        self._ids: NDArray[np.int64] | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Problem":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "advance"}

    def workspace(self, bits: Bits, values: Floats) -> kernel.Workspace:
        found, listed = np.zeros((2, self._most_found), np.int32)
        is_listed = np.zeros(len(self.actions), np.bool_)
        return kernel.Workspace(
            bits.copy(), values.copy(), bits.copy(), values.copy(),
            found, listed, is_listed, np.zeros(3, np.int32),
        )  # fmt: skip

    @cached_property
    def advance(self) -> Callable[..., float]:
        """`kernel.advance` on these tables; it takes a workspace's arrays, an action and a draw."""
        example = (self.tables, self.rules, *self.workspace(self.bits, self.values), 0, 0.0)
        return partial(kernel.specialised(kernel.advance, example), self.tables, self.rules)

    @cached_property
    def unpacker(self) -> Unpacker:
        objects = self.task.init.objects
        return Unpacker(objects, self.facts, self.fluents, self.fixed_atoms, self.fixed_values)

    def ids_among(self, every: Actions) -> NDArray[np.int64]:
        """Return each own action's place among all the environment's, or -1."""
        if self._ids is None:
            self._ids = every.places_of(self.actions.keys)
        return self._ids

    @cached_property
    def fixed_atoms(self) -> frozenset[Fact]:
        """The atoms that hold in every state, derived ones too."""
        return derive(self.task.domain, self.task.init).atoms.difference(self.facts)

    @cached_property
    def fixed_values(self) -> dict[Fact, float]:
        changing = set(self.fluents)
        return {key: value for key, value in self.task.init.values.items() if key not in changing}

    @cached_property
    def _bit_of(self) -> dict[Fact, int]:
        return {fact: bit for bit, fact in enumerate(self.facts) if fact}

    def pack(self, state: State) -> tuple[Bits, Floats] | None:
        """Return a state's bits and values; None if this grounding does not cover it."""
        derived = {rule.predicate for rule in self.task.domain.derived}
        atoms = {atom for atom in state.atoms if atom[0] not in derived}
        fixed = {atom for atom in self.fixed_atoms if atom[0] not in derived}
        values = dict(state.values)
        changing = np.array([values.pop(key, nan) for key in self.fluents], np.float64)
        if atoms - self._bit_of.keys() != fixed or values != self.fixed_values:
            return None
        flags = np.zeros(64 * len(self.bits), np.bool_)
        flags[[self._bit_of[atom] for atom in atoms - fixed]] = True
        return np.packbits(flags, bitorder="little").view(np.uint64), changing
