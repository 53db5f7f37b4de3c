"""Turns observations into a network's inputs. It keeps no statistics, so a novelty shifts none."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Annotated, Any, Literal

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from planmend.errors import InputError

_MOST_CODES = 1024
_LEAST_PICTURE_SIDE = 36
"""What the convolutional network needs."""

Size = Annotated[int, Field(ge=0, le=2**20)]


def flat(value: Any, prefix: str = "") -> dict[str, Any]:
    """Return a nested observation, or its space, with keys such as `inventory/plank`."""
    if not isinstance(value, Mapping | spaces.Dict):
        return {prefix: value}
    nested = (flat(part, f"{prefix}/{key}" if prefix else key) for key, part in value.items())
    return {key: leaf for leaves in nested for key, leaf in leaves.items()}


class Part(BaseModel):
    """One array of an observation."""

    key: str
    kind: Literal["codes", "ranges", "numbers", "pixels"]
    shape: list[Size]
    count: Size = 0
    """Of codes: how many there are. Of ranges: how many entries are; the rest are numbers."""
    first: int = 0
    """The lowest code."""

    @classmethod
    def of(cls, key: str, space: Space[Any]) -> "Part":
        own: dict[str, Any] = {"key": key, "shape": list(space.shape or ())}
        if isinstance(space, spaces.Discrete):
            return cls(kind="codes", count=int(space.n), first=int(space.start), **own)
        if isinstance(space, spaces.MultiDiscrete):
            first, ends = int(space.start.min()), space.start.astype(int) + space.nvec
            return cls(kind="codes", count=int(ends.max()) - first, first=first, **own)
        if isinstance(space, spaces.MultiBinary):
            return cls(kind="numbers", **own)
        if not isinstance(space, spaces.Box):
            raise InputError(
                f"a network cannot take observations from {space}; choose one made of numbers"
            )
        if space.dtype == np.uint8 and len(space.shape) == 3 and space.high.max() == 255:
            return cls(kind="pixels", **own)
        if np.issubdtype(space.dtype, np.integer) and not space.low.any():
            is_small = space.high.ravel() < _MOST_CODES
            if not key and len(space.shape) == 1:
                return cls(kind="ranges", count=int(is_small.cumprod().sum()), **own)
            if is_small.all():
                return cls(kind="codes", count=int(space.high.max()) + 1, **own)
        return cls(kind="numbers", **own)

    @property
    def width(self) -> int:
        return prod(self.shape) * (self.count if self.kind == "codes" else 1)

    def encode(self, batch: NDArray[Any]) -> NDArray[np.float32]:
        rows = batch.reshape(len(batch), -1)
        if self.kind == "codes":
            # A code that the network was not made for lights no input.
            inputs = np.zeros((len(rows), self.width), np.float32)
            codes = rows.ravel().astype(np.intp) - self.first
            known = np.flatnonzero((codes >= 0) & (codes < self.count))
            inputs.ravel()[known * self.count + codes[known]] = 1
            return inputs
        inputs = rows.astype(np.float32)
        if self.kind == "pixels":
            return inputs / np.float32(255)
        ranges, numbers = inputs[:, : self.count], inputs[:, self.count :]
        np.divide(np.minimum(ranges, 1), np.maximum(ranges, 1), out=ranges)
        np.copysign(np.log1p(np.abs(numbers)), numbers, out=numbers)
        return inputs


class Encoder:
    """Codes become one-hot, a range d becomes 1/d, and any other number its signed logarithm."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = list(parts)
        first = self.parts[0]
        is_picture = len(self.parts) == 1 and first.kind == "pixels" and len(first.shape) == 3
        self.is_picture = is_picture and min(first.shape[:2]) >= _LEAST_PICTURE_SIDE

    @classmethod
    def of(cls, space: Space[Any]) -> "Encoder":
        return cls([Part.of(key, leaf) for key, leaf in flat(space).items()])

    @property
    def space(self) -> spaces.Box:
        if self.is_picture:
            height, width, channels = self.parts[0].shape
            return spaces.Box(0, 255, (channels, height, width), np.uint8)
        return spaces.Box(-np.inf, np.inf, (sum(part.width for part in self.parts),), np.float32)

    def __call__(self, batch: Any) -> NDArray[Any]:
        arrays = flat(batch)
        if self.is_picture:
            return np.ascontiguousarray(np.moveaxis(arrays[self.parts[0].key], -1, 1))
        inputs = [part.encode(np.asarray(arrays[part.key])) for part in self.parts]
        return np.hstack(inputs) if inputs[1:] else inputs[0]

    def misfit(self, observation: Any) -> str | None:
        """Say how one observation differs from what the network takes."""
        arrays = flat(observation)
        for part in self.parts:
            what = part.key or "an array"
            if arrays.get(part.key) is None:
                return f"it takes {what}, which this world's observation is not or does not have"
            shape = np.shape(arrays[part.key])
            if prod(shape) != prod(part.shape) or (shape[1:] and list(shape) != part.shape):
                return f"it takes {what} of shape {tuple(part.shape)}, but gets {shape}"
        return None
