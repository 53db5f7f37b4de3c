"""Ground actions as integers, so that a million of them need no Python object each."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from planmend.planning.model import Action

Keys = NDArray[Any]


class Codec:
    """A key's digits are the action's name and then its objects, so keys sort as actions do."""

    def __init__(self, signatures: Mapping[str, Sized], objects: Iterable[str]) -> None:
        self._arities = {name: len(signature) for name, signature in signatures.items()}
        self._names, self._objects = sorted(signatures), sorted(set(objects))
        self.digits = {name: digit for digit, name in enumerate(self._objects)}
        self._radix = max(len(self._objects), 1)
        self._width = max(self._arities.values(), default=0)
        fits = len(self._names) * self._radix**self._width < 2**63
        self.dtype = np.dtype(np.int64 if fits else object)

    def keys(self, name: str, digits: Sequence[NDArray[np.int64] | int], count: int) -> Keys:
        """Return `count` keys, from a column of digits or a single one for each argument."""
        keys = np.full(count, self._names.index(name), self.dtype)
        for column in (*digits, *[0] * (self._width - len(digits))):
            keys = keys * self._radix + np.asarray(column).astype(self.dtype)
        return keys

    def key(self, action: Action) -> int:
        key = self._names.index(action.name)
        for name in action.args:
            key = key * self._radix + self.digits[name]
        return int(key * self._radix ** (self._width - len(action.args)))

    def action(self, key: int) -> Action:
        digits = []
        for _ in range(self._width):
            key, digit = divmod(key, self._radix)
            digits.append(digit)
        name = self._names[key]
        return Action(name, tuple([self._objects[d] for d in digits[::-1][: self._arities[name]]]))


class Actions(Sequence[Action]):
    """Distinct actions in alphabetical order. Each gets its object when it is first asked for."""

    def __init__(self, codec: Codec, keys: Keys) -> None:
        every = np.sort(keys)
        self.keys = np.concatenate([every[:1], every[1:][every[1:] != every[:-1]]])
        self._codec = codec
        self._named: dict[int, Action] = {}
        self.known_places: dict[Action, int] = {}
        """Those of the actions that were asked for."""

    def __len__(self) -> int:
        return len(self.keys)

    @overload
    def __getitem__(self, index: int) -> Action: ...
    @overload
    def __getitem__(self, index: slice) -> list[Action]: ...
    def __getitem__(self, index: int | slice) -> Action | list[Action]:
        if isinstance(index, slice):
            return list(map(self._codec.action, self.keys[index].tolist()))
        return self._codec.action(int(self.keys[index]))

    def at(self, places: list[int]) -> list[Action]:
        named = self._named
        try:
            return [named[place] for place in places]
        except KeyError:
            for place in set(places).difference(named):
                named[place] = self[place]
                self.known_places[named[place]] = place
            return self.at(places)

    def place_of(self, action: Action) -> int | None:
        return self.place_of_key(self._codec.key(action))

    def place_of_key(self, key: int) -> int | None:
        place = int(self.keys.searchsorted(key))
        return place if place < len(self.keys) and self.keys.item(place) == key else None

    def places_of(self, keys: Keys) -> NDArray[np.int64]:
        """Return each key's place, or -1."""
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, places, -1)
