"""Meaningless names for what a novelty brings, so that no agent can guess from a name."""

import random
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from planmend.planning.state import alternatives

T = TypeVar("T")

_CONSONANTS, _VOWELS = "bdfgjklmnprstvz", "aeiou"
_SYLLABLES = 3


class Aliases(dict[str, str]):
    """From real names to made-up ones. The seed and the real name fix each."""

    def __init__(self, seed: int, taken: Iterable[str]) -> None:
        super().__init__()
        self._seed = seed
        self._taken = {name.lower() for name in taken}

    def cover(self, names: Iterable[str], style: Callable[[str], str] = str.lower) -> None:
        for name in names:
            draw = random.Random(f"{self._seed} {name}")
            while name not in self:
                pairs = (draw.choice(_CONSONANTS) + draw.choice(_VOWELS) for _ in range(_SYLLABLES))
                word = "".join(pairs)
                if word not in self._taken:
                    self._taken.add(word)
                    self[name] = style(word)

    def shuffled(self, table: Mapping[str, T]) -> dict[str, T]:
        """Order a renamed table: old names as they were, then made-up ones by the alphabet."""
        made_up = set(self.values())
        return dict(sorted(table.items(), key=lambda entry: entry[0] * (entry[0] in made_up)))


def renamed(value: T, names: Mapping[str, str], spared: Collection[object] = ()) -> T:
    """Return nested data with its names replaced, but not in the spared classes and fields.

    A field is given by its name, or by its class and its name.
    """

    def visit(part: Any) -> Any:
        if type(part) in spared:
            return part
        if isinstance(part, str):
            is_union = part.startswith("(either ")
            return (
                f"(either {' '.join(visit(alternatives(part)))})"
                if is_union
                else names.get(part, part)
            )
        if isinstance(part, Mapping):
            return {visit(key): visit(member) for key, member in part.items()}
        if is_dataclass(part) and not isinstance(part, type):
            given = (field.name for field in fields(part) if field.init)
            own = (n for n in given if n not in spared and (type(part), n) not in spared)
            return replace(part, **{name: visit(getattr(part, name)) for name in own})
        if isinstance(part, tuple) and hasattr(part, "_fields"):
            return type(part)(*map(visit, part))
        if isinstance(part, tuple | list | frozenset):
            return type(part)(map(visit, part))
        return part

    result: T = visit(value)
    return result
