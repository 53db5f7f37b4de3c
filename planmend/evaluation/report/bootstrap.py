"""Percentile bootstrap intervals for many figures at once.

Seeds are resampled, not trials: the trials of one seed share layouts, so they are not independent.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
CONFIDENCE = 0.95

_BATCH = 250

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    """There is no interval from a single seed."""
    trials: int | None = None
    """How many had something to measure."""
    deviation: float | None = None
    """Only a published figure has one."""


def ratios(tops: Floats, bottoms: Floats, seeds: NDArray[np.int64]) -> list[Estimate | None]:
    """Estimate each column's sum of `tops` over its sum of `bottoms`. A row is a trial."""
    distinct, cluster = np.unique(seeds, return_inverse=True)
    sums = np.zeros((2, len(distinct), tops.shape[1]))
    np.add.at(sums[0], cluster, tops)
    np.add.at(sums[1], cluster, bottoms)
    values = _divided(*sums.sum(axis=1))
    drawn = np.concatenate([_divided(*(weights @ sums)) for weights in _weights(len(distinct))])
    lows, highs = _bounds(drawn)
    trials, clusters = (bottoms != 0).sum(axis=0), (sums[1] != 0).sum(axis=0)
    return list(map(_estimate, values, lows, highs, trials, clusters))


def median(values: Floats, seeds: NDArray[np.int64]) -> Estimate | None:
    if not len(values):
        return None
    order = np.argsort(values)
    values = values[order]
    distinct, cluster = np.unique(seeds[order], return_inverse=True)
    drawn = []
    for weights in _weights(len(distinct)):
        ranks = weights[:, cluster].cumsum(axis=1, dtype=np.int32)
        half = ranks[:, -1:] / 2
        lower, upper = (ranks < half).sum(axis=1), (ranks <= half).sum(axis=1)
        drawn.append((values[lower] + values[upper]) / 2)
    (low,), (high,) = _bounds(np.concatenate(drawn)[:, None])
    return _estimate(float(np.median(values)), low, high, len(values), len(distinct))


def _weights(count: int) -> list[NDArray[np.uint8]]:
    """Return batches of resamples, each a row that says how often each seed was drawn."""
    return np.split(_resamples(count), RESAMPLES // _BATCH if count > 100 else 1)


@lru_cache(8)
def _resamples(count: int) -> NDArray[np.uint8]:
    rng = np.random.default_rng(count)
    rows = (np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    return np.array([row.astype(np.uint8) for row in rows])


def _divided(tops: Floats, bottoms: Floats) -> Floats:
    quotients: Floats = np.divide(tops, bottoms, out=np.full(tops.shape, np.nan), where=bottoms > 0)
    return quotients


def _bounds(drawn: Floats) -> tuple[Floats, Floats]:
    """Return each column's percentiles among the resamples in which it is defined."""
    ordered = np.sort(drawn.T)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    tail = np.rint(last * (1 - CONFIDENCE) / 2).astype(int)
    columns = np.arange(len(ordered))
    return ordered[columns, tail], ordered[columns, last - tail]


def _estimate(value: float, low: float, high: float, trials: int, seeds: int) -> Estimate | None:
    if not np.isfinite(value):
        return None
    if seeds < 2 or not np.isfinite([low, high]).all():
        return Estimate(_tidy(value), trials=int(trials))
    return Estimate(_tidy(value), _tidy(low), _tidy(high), int(trials))


def _tidy(number: float) -> float:
    """The last digits depend on the order in which a machine adds."""
    return float(f"{number:.10g}")
