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
    """Every action that can apply in some problem, in alphabetical order. Its place is its id."""

    def __init__(self, codec: Codec, keys: Sequence[Keys]) -> None:
        self._codec = codec
        every = np.sort(np.concatenate(keys))
        self._keys = np.concatenate([every[:1], every[1:][every[1:] != every[:-1]]])

    def __len__(self) -> int:
        return len(self._keys)

    @overload
    def __getitem__(self, index: int) -> Action: ...
    @overload
    def __getitem__(self, index: slice) -> list[Action]: ...
    def __getitem__(self, index: int | slice) -> Action | list[Action]:
        if isinstance(index, slice):
            return list(map(self._codec.action, self._keys[index].tolist()))
        return self._codec.action(int(self._keys[index]))

    def id_of(self, action: Action) -> int | None:
        key = self._codec.key(action)
        place = int(self._keys.searchsorted(key))
        return place if place < len(self._keys) and self._keys[place] == key else None

    def ids_of(self, keys: Keys) -> NDArray[np.int64]:
        """Return each key's id, or -1."""
        places = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[places] == keys, places, -1)
