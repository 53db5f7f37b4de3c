"""Turns bits back into symbolic states, doing as little of that as it can."""

from collections.abc import Iterable, Sequence
from math import isnan
from typing import Any

from planmend.planning.ground.stepping import Bits, Floats
from planmend.planning.state import Fact, Objects, Relation, State

_MOST_REMEMBERED = 256


class _Predicate:
    """Recent relations by their bits. States that share one also share its indexes."""

    def __init__(self, facts: Sequence[Fact | None], fixed: Relation) -> None:
        self.recent = {0: fixed}
        self._facts = facts
        self._last = 0, fixed

    def relation(self, bits: int) -> Relation:
        """Work from the last new one, since a step changes few atoms."""
        before, rows = self._last
        left, flipped = bits ^ before, []
        while left:
            bit = left.bit_length() - 1
            left ^= 1 << bit
            if fact := self._facts[bit]:
                flipped.append(fact[1:])
        if len(self.recent) >= _MOST_REMEMBERED:
            self.recent.clear()
        self.recent[bits] = rows = Relation(rows.symmetric_difference(flipped))
        self._last = bits, rows
        return rows


class Unpacker:
    def __init__(
        self, objects: Objects, facts: Sequence[Fact | None], fluents: Sequence[Fact],
        fixed_atoms: Iterable[Fact], fixed_values: dict[Fact, float],
    ) -> None:  # fmt: skip
        self.objects = objects
        self._fluents, self._fixed_values = fluents, fixed_values
        fixed = State.of({}, fixed_atoms, {})
        masks: dict[str, bytearray] = {}
        for bit, fact in enumerate(facts):
            if fact:
                if fact[0] not in masks:
                    masks[fact[0]] = bytearray(len(facts) // 8 + 1)
                masks[fact[0]][bit // 8] |= 1 << bit % 8
        self._fixed = {name: fixed.relation(name) for name, *_ in fixed.atoms if name not in masks}
        self._changing = [
            (name, int.from_bytes(mask, "little"), _Predicate(facts, fixed.relation(name)))
            for name, mask in masks.items()
        ]

    def relations(self, bits: bytes) -> dict[str, Relation]:
        """Return those that are not empty."""
        number, relations = int.from_bytes(bits, "little"), self._fixed.copy()
        for name, mask, predicate in self._changing:
            rows = predicate.recent.get(number & mask)
            if rows is None:
                rows = predicate.relation(number & mask)
            if rows:
                relations[name] = rows
        return relations

    def values(self, values: list[float]) -> dict[Fact, float]:
        if not values:
            return self._fixed_values
        pairs = zip(self._fluents, values, strict=True)
        return self._fixed_values | {key: value for key, value in pairs if not isnan(value)}


class PackedState(State):
    """A state that is unpacked when it is first read."""

    __slots__ = ("_packed",)

    def __init__(self, unpacker: Unpacker, bits: Bits, values: Floats) -> None:
        self.objects = unpacker.objects
        self._packed = unpacker, bits.tobytes(), values.tolist()

    def __getattr__(self, name: str) -> Any:
        if name == "_relations":
            unpacker, bits, _ = self._packed
            self._relations = unpacker.relations(bits)
            return self._relations
        if name == "values":
            unpacker, _, values = self._packed
            self.values = unpacker.values(values)
            return self.values
        raise AttributeError(f"'State' object has no attribute {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.objects, self._relations, self.values)

    def __deepcopy__(self, memo: dict[int, Any]) -> "PackedState":
        """Gymnasium takes observations of different types to differ, so a copy keeps its type."""
        twin = PackedState.__new__(PackedState)
        State.__init__(twin, self.objects, self._relations, dict(self.values))
        return twin
