"""Names what a picture shows and the state does not: things that are alike but look different."""

from collections import Counter, defaultdict
from dataclasses import replace
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planmend.percept import Percept
from planmend.planning.formulas import Parameter
from planmend.planning.model import Model
from planmend.planning.naming import unused
from planmend.planning.state import Change, Fact, Objects, State

_EPISODES_REMEMBERED = 3
"""A look that is missing for this many episodes is gone."""

Pixels = NDArray[np.uint8]
Description = frozenset[Fact]


class _Tiling(NamedTuple):
    """The objects of one type lie in a picture as square tiles, in reading order."""

    type: str
    side: int

    def cut(self, picture: Pixels, count: int) -> Pixels:
        height, _, channels = picture.shape
        tiles = picture.reshape(height // self.side, self.side, -1, self.side, channels)
        return tiles.swapaxes(1, 2).reshape(-1, self.side**2, channels)[:count]


class Sight:
    """The first look of each kind of thing is its usual one. Every other becomes an atom."""

    def __init__(self, prior: Model) -> None:
        self._vocabulary = known = prior.vocabulary
        self.predicate = unused("looks", {*known.predicates, *known.functions})
        self._type = unused("look", known.types)
        self.facts: frozenset[Fact] = frozenset()
        self._tiling: _Tiling | None = None
        self._usual: dict[Description, bytes] = {}
        self._names: dict[bytes, str] = {}
        self._last_seen: dict[str, int] = {}
        self._looks: dict[str, str] = {}
        self._tiles: Pixels | None = None
        self._objects: tuple[Objects, tuple[str, ...], Objects] | None = None
        self._episode = 0

    @property
    def has_seen_a_cue(self) -> bool:
        return bool(self._names)

    def with_looks(self, model: Model) -> Model:
        """Give a model the words for looks, once there are any."""
        if not (self._tiling and self._names):
            return model
        known = model.vocabulary
        signature = (Parameter("?thing", self._tiling.type), Parameter("?look", self._type))
        vocabulary = replace(
            known,
            types={**known.types, self._type: ()},
            predicates={**known.predicates, self.predicate: signature},
            closed_types=(*known.closed_types, self._type),
        )
        return replace(model, vocabulary=vocabulary)

    def start(self, percept: Percept) -> None:
        self._episode += 1
        self._looks, self._tiles = {}, None
        recent = self._episode - _EPISODES_REMEMBERED
        self._last_seen = {name: last for name, last in self._last_seen.items() if last >= recent}
        if self._tiling is None and (picture := _picture(percept)) is not None:
            self._tiling = self._find_tiling(picture, percept.state)
        self.look(percept)

    def look(self, percept: Percept) -> None:
        """Bring `facts` up to date."""
        if self._tiling is None or (picture := _picture(percept)) is None:
            return
        state = percept.state
        things = list(state.objects.of_type(self._tiling.type))
        tiles, earlier = self._tiling.cut(picture, len(things)), self._tiles
        is_new = earlier is None or earlier.shape != tiles.shape
        changed = range(len(tiles)) if is_new else np.flatnonzero((tiles != earlier).any((1, 2)))
        self._tiles = tiles
        seen = self._described(state, self._tiling.type, {things[i]: tiles[i] for i in changed})
        for (description, tile), _ in Counter(seen.values()).most_common():
            self._usual.setdefault(description, tile)
        for thing, (description, tile) in seen.items():
            self._looks.pop(thing, None)
            if tile != (usual := self._usual[description]):
                name = self._looks[thing] = self._name(tile, usual, picture.shape[2])
                self._last_seen[name] = self._episode
        self.facts = frozenset((self.predicate, *pair) for pair in self._looks.items())

    def enriched(self, percept: Percept) -> Percept:
        """Return the percept with the looks in its state, and without its picture."""
        state = percept.state
        if looks := tuple(self._last_seen):
            own = state.objects
            if not (self._objects and self._objects[0] is own and self._objects[1] == looks):
                types = {**own, **dict.fromkeys(looks, self._type)}
                self._objects = own, looks, Objects(types, own.parents, own.constants)
            state = state.with_objects(self._objects[2]).after(Change(self.facts))
        return replace(percept, state=state, observation=None)

    def _name(self, tile: bytes, usual: bytes, channels: int) -> str:
        """Name a look after the colour of the pixel that sets it apart most."""
        if tile not in self._names:
            own, other = (np.frombuffer(t, np.uint8).reshape(-1, channels) for t in (tile, usual))
            color = own[np.abs(own.astype(int) - other).sum(axis=1).argmax()].tobytes()
            taken = {*self._names.values(), *self._vocabulary.constants}
            self._names[tile] = unused(f"look-{color.hex()}", taken)
        return self._names[tile]

    def _described(
        self, state: State, type_name: str, tiles: dict[str, Pixels]
    ) -> dict[str, tuple[Description, bytes]]:
        """Return what the state says of each thing alone. The agent hides what it points at."""
        places = [
            (predicate, types.index(type_name))
            for predicate, parameters in self._vocabulary.predicates.items()
            if (types := [parameter.type for parameter in parameters]).count(type_name) == 1
        ]
        covered = {row[0] for name in self._vocabulary.pointers for row in state.relation(name)}
        return {
            thing: (
                frozenset(
                    (predicate, *row[:at], *row[at + 1 :])
                    for predicate, at in places
                    for row in state.relation(predicate).lookup((at,), (thing,))
                ),
                tile.tobytes(),
            )
            for thing, tile in tiles.items()
            if thing not in covered
        }

    def _find_tiling(self, picture: Pixels, state: State) -> _Tiling | None:
        """A tiling is right if tiles repeat, and each tells what the state says of its thing."""
        height, width, _ = picture.shape
        for side in range(whole := gcd(height, width), 0, -1):
            for type_name in self._vocabulary.types if whole % side == 0 else ():
                things, tiling = state.objects.of_type(type_name), _Tiling(type_name, side)
                rows, rest = divmod(len(things), width // side)
                if rest or not 0 < rows * side <= height:
                    continue
                tiles = dict(zip(things, tiling.cut(picture, len(things)), strict=True))
                meanings: dict[bytes, set[Description]] = defaultdict(set)
                for description, tile in self._described(state, type_name, tiles).values():
                    meanings[tile].add(description)
                is_plain = all(len(own) == 1 for own in meanings.values())
                kinds = set().union(*meanings.values())
                if is_plain and len(kinds) > 1 and len(meanings) <= len(things) / 2:
                    return tiling
        return None


def _picture(percept: Percept) -> Pixels | None:
    seen = percept.observation
    is_picture = isinstance(seen, np.ndarray) and seen.ndim == 3 and seen.dtype == np.uint8
    return seen if is_picture and not percept.company else None
