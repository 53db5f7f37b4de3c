"""One problem in ground form, and its states to and from bits."""

from functools import cached_property
from math import isnan, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planmend.envs.pddl.actions import Controls
from planmend.envs.pddl.numbering import Actions, Codec
from planmend.envs.pddl.rules import ListedTask, rules_of
from planmend.planning.determinisation import determinise
from planmend.planning.ground.stepping import Bits, Floats
from planmend.planning.simulation import derive
from planmend.planning.state import EMPTY, Fact, Relation, Row, State
from planmend.planning.task import Task


class Problem:
    """Only its caches change, so copies of an environment share it."""

    def __init__(self, task: Task, controls: Controls, codec: Codec) -> None:
        self.task = task
        certain, origins = determinise(task)
        self.has_chance = certain is not task
        grounded = ListedTask(certain, for_search=False)
        self.tables, self.bits, self.values = grounded.tables, grounded.bits, grounded.values
        self.most_found = grounded.action_count + grounded.goal_count
        self.fluents = grounded.fluents
        predicates = task.domain.vocabulary.predicates
        self.facts = [fact if fact and fact[0] in predicates else None for fact in grounded.facts]
        """What each bit stands for; None for the grounder's own."""

        self.rules, self.actions = rules_of(grounded, task, origins, controls, codec)
        self._ids: NDArray[np.int64] | None = None
        self._last: tuple[int, dict[str, Relation]] | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Problem":
        return self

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

    def relations_of(self, bits: bytes) -> dict[str, Relation]:
        """Work from the state that was last unpacked, since a step changes few atoms."""
        before, relations = self._last or (0, self._fixed_relations())
        number = int.from_bytes(bits, "little")
        flipped: dict[str, list[Row]] = {}
        left = number ^ before
        while left:
            bit = left.bit_length() - 1
            left ^= 1 << bit
            if fact := self.facts[bit]:
                flipped.setdefault(fact[0], []).append(fact[1:])
        relations = relations.copy()
        for name, rows in flipped.items():
            relations[name] = Relation(relations.get(name, EMPTY).symmetric_difference(rows))
        self._last = number, relations
        return relations

    def values_of(self, values: list[float]) -> dict[Fact, float]:
        if not values:
            return self.fixed_values
        pairs = zip(self.fluents, values, strict=True)
        return self.fixed_values | {key: value for key, value in pairs if not isnan(value)}

    def _fixed_relations(self) -> dict[str, Relation]:
        state = State.of({}, self.fixed_atoms, {})
        return {name: state.relation(name) for name in self.task.domain.vocabulary.predicates}


class PackedState(State):
    """A state that is unpacked when it is first read, which costs more than a step does."""

    __slots__ = ("_packed",)

    def __init__(self, problem: Problem, bits: Bits, values: Floats) -> None:
        self._packed = problem, bits.tobytes(), values.tolist()

    def __getattr__(self, name: str) -> Any:
        if name in State.__slots__:
            State.__init__(self, *self._unpacked())
        return object.__getattribute__(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return State, self._unpacked()

    def _unpacked(self) -> tuple[Any, dict[str, Relation], dict[Fact, float]]:
        problem, bits, values = self._packed
        return problem.task.init.objects, problem.relations_of(bits), problem.values_of(values)
