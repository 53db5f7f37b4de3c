"""The numbers around an operator's successes: their extremes, and enough of them to fit effects."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = tuple[float, ...]
"""One number for each candidate fluent; NaN where it has none."""
Floats = NDArray[np.float64]

_FIRST_KEPT = 40
_MOST_MULTIPLIED = 12
"""With more fluents than this, effects that multiply two of them are not looked for."""


class Sample(NamedTuple):
    aliases: tuple[int, ...]
    """For each fluent, the first one that is the same under the step's arguments."""
    before: Values
    after: Values
    where: str


class Ranges:
    """A sample is kept if it is no linear mix of kept ones, so what fits those fits all."""

    def __init__(self, count: int) -> None:
        self.samples: list[Sample] = []
        self.multiplies = count <= _MOST_MULTIPLIED
        size = 2 * count + 1
        self.least: Floats = np.full((size, size), np.inf)
        """The least difference between any two of: the values before, those after, and zero."""
        self._bases: dict[object, Floats] = {}

    def add(self, aliases: tuple[int, ...], before: Values, after: Values, where: str) -> None:
        point = np.array([*before, *after, 0.0])
        np.minimum(self.least, point[:, None] - point, out=self.least)
        is_telling = self._widens((aliases, np.isnan(point).tobytes()), np.nan_to_num(point))
        if is_telling or (
            len(self.samples) < _FIRST_KEPT and all(before != s.before for s in self.samples)
        ):
            self.samples.append(Sample(aliases, before, after, where))

    def _widens(self, kind: object, point: Floats) -> bool:
        count = len(point) // 2
        before, steps = point[:count], point[count:-1] - point[:count]
        products = np.outer(before, before).ravel() if self.multiplies else before[:0]
        vector = np.concatenate([[1.0], before, steps, products])
        # Each column keeps the scale that it first had, so that small numbers still count.
        known = self._bases.setdefault(kind, np.maximum(abs(vector), 1)[None])
        scale, basis = known[0], known[1:]
        rest = vector / scale
        size = np.linalg.norm(rest)
        for _ in range(2):  # The second pass removes what rounding left of the first.
            rest = rest - basis.T @ (basis @ rest)
        if np.linalg.norm(rest) <= 1e-10 * size:
            return False
        self._bases[kind] = np.vstack([known, rest / np.linalg.norm(rest)])
        return True
