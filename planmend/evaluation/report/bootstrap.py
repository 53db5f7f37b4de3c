"""Percentile bootstrap intervals for many figures at once.

Seeds are resampled, not trials: the trials of one seed share layouts, so they are not independent.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from math import isfinite
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
CONFIDENCE = 0.95

_BATCH = 100
_MOST_SEEDS_REMEMBERED = 100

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
    # Most columns are the same for every seed, and so in every resample.
    varies = (sums != sums[:, :1]).any(axis=(0, 1))
    lows, highs = values.copy(), values.copy()
    if varies.any():
        top, bottom = sums[0][:, varies], sums[1][:, varies]
        drawn = [_divided(w @ top, w @ bottom) for w in _weights(len(distinct))]
        lows[varies], highs[varies] = _bounds(np.concatenate(drawn))
    trials, clusters = (bottoms != 0).sum(axis=0), (sums[1] != 0).sum(axis=0)
    return list(map(_estimate, *(a.tolist() for a in (values, lows, highs, trials, clusters))))


def median(values: Floats, seeds: NDArray[np.int64]) -> Estimate | None:
    if not len(values):
        return None
    order = np.argsort(values)
    values, (distinct, cluster) = values[order], np.unique(seeds[order], return_inverse=True)
    if values[0] == values[-1]:
        return _estimate(values[0], values[0], values[0], len(values), len(distinct))
    drawn = []
    for weights in _weights(len(distinct)):
        ranks = _ranks(weights.astype(np.float32), cluster)
        half = ranks[:, -1:] / 2
        lower, upper = (ranks >= half).argmax(axis=1), (ranks > half).argmax(axis=1)
        drawn.append((values[lower] + values[upper]) / 2)
    (low,), (high,) = _bounds(np.concatenate(drawn)[:, None])
    middle = (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2
    return _estimate(middle, low, high, len(values), len(distinct))


def _ranks(weights: NDArray[np.float32], cluster: NDArray[np.intp]) -> NDArray[np.float32]:
    """Count, for each resample and trial, the draws of that trial and of those before it."""
    if (seeds := weights.shape[1]) > _MOST_SEEDS_REMEMBERED:
        return weights[:, cluster].cumsum(axis=1)
    so_far: NDArray[np.float32] = np.cumsum(cluster == np.arange(seeds)[:, None], 1, np.float32)
    return weights @ so_far


def _weights(count: int) -> Iterable[Floats]:
    """Return batches of resamples, each a row that says how often each seed was drawn."""
    return _remembered(count) if count <= _MOST_SEEDS_REMEMBERED else _drawn(count)


@cache
def _remembered(count: int) -> list[Floats]:
    return [np.concatenate(list(_drawn(count)))]


def _drawn(count: int) -> Iterator[Floats]:
    rng = np.random.default_rng(count)
    for _ in range(RESAMPLES // _BATCH):
        places = rng.integers(count, size=(_BATCH, count)) + count * np.arange(_BATCH)[:, None]
        yield np.bincount(places.ravel(), minlength=places.size).reshape(places.shape).astype(float)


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


@lru_cache(4096)
def _estimate(value: float, low: float, high: float, trials: int, seeds: int) -> Estimate | None:
    if not isfinite(value):
        return None
    if seeds < 2 or not isfinite(low + high):
        return Estimate(_tidy(value), trials=int(trials))
    return Estimate(_tidy(value), _tidy(low), _tidy(high), int(trials))


def _tidy(number: float) -> float:
    """The last digits depend on the order in which a machine adds."""
    return float(f"{number:.10g}")
