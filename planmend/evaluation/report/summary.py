"""Sums trials up by world, novelty and agent, and over all worlds or all novelties."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planmend.evaluation.report import bootstrap
from planmend.evaluation.report.bootstrap import Estimate
from planmend.evaluation.report.figures import Metric, Scored, metrics_of
from planmend.evaluation.report.results import Results

Where = tuple[str | None, str | None, str]
"""A world, a novelty and an agent. None stands for all."""


@dataclass(frozen=True)
class Group:
    trials: int
    estimates: Mapping[str, Estimate]
    curves: Mapping[str, Sequence[Estimate | None]] = field(default_factory=dict)
    """Each episode's mean of `solved`, `steps`, `cost` and the like."""


@dataclass(frozen=True)
class Summary:
    """Of all blocks of one name."""

    block: str
    worlds: Sequence[str]
    novelties: Sequence[str]
    agents: Sequence[str]
    """Those that published figures stand for come last."""
    metrics: Mapping[str, Metric]
    series: Sequence[str]
    """The curves to draw. The curve `novel` is their background."""
    groups: Mapping[Where, Group]

    def estimate(self, where: Where, metric: str) -> Estimate | None:
        return self.groups[where].estimates.get(metric) if where in self.groups else None


def summarise(results: Results) -> list[Summary]:
    by_block = defaultdict(list)
    for trial in results.scored:
        by_block[trial.key.block].append(trial)
    return [_summary(block, trials, results) for block, trials in by_block.items()]


def _summary(block: str, trials: Sequence[Scored], results: Results) -> Summary:
    members = defaultdict(list)
    for index, trial in enumerate(trials):
        _, world, novelty, agent, _ = trial.key
        for where in product((world, None), (novelty, None), [agent]):
            members[where].append(index)
    sheet = _Sheet(trials)
    known: dict[tuple[int, ...], Group] = {}
    for rows in map(tuple, members.values()):
        known[rows] = known.get(rows) or sheet.group(np.array(rows))
    groups = {where: known[tuple(rows)] for where, rows in members.items()}
    published = _published(p for p in results.experiment.published if p["block"] == block)
    places = [place for place in results.experiment.cells if place.block == block]
    worlds = [p.world for p in places if any((p.world, None, a) in groups for a in results.agents)]
    novelties = [
        p.novelty for p in places if any((None, p.novelty, a) in groups for a in results.agents)
    ]
    agents = [agent for agent in results.agents if (None, None, agent) in groups]
    measured = {name for group in groups.values() for name in group.estimates}
    return Summary(
        block,
        list(dict.fromkeys(worlds)),
        list(dict.fromkeys(novelties)),
        list(dict.fromkeys([*agents, *(where[2] for where in published)])),
        {name: metric for name, metric in sheet.metrics.items() if name in measured},
        [name for name in sheet.series if name != "novel"],
        {**published, **groups},
    )


def _published(entries: Iterable[Mapping[str, Any]]) -> dict[Where, Group]:
    return {
        (world, novelty, f"{entry['name']} (published)"): Group(
            0,
            {
                metric: Estimate(value, deviation=next(iter(deviation), None))
                for metric, (value, *deviation) in figures.items()
            },
        )
        for entry in entries
        for world, by_novelty in entry["figures"].items()
        for novelty, figures in by_novelty.items()
    }


class _Sheet:
    """A row for each trial; a column for each metric, then for each episode of each curve."""

    def __init__(self, trials: Sequence[Scored]) -> None:
        self.metrics = metrics_of(trials)
        self._seeds = np.array([trial.key.seed for trial in trials])
        self._episodes = max((len(c) for trial in trials for c in trial.curves.values()), default=0)
        self.series = series = dict.fromkeys(name for trial in trials for name in trial.curves)
        self._starts = {
            name: len(self.metrics) + index * self._episodes for index, name in enumerate(series)
        }
        self._columns = {name: index for index, name in enumerate(self.metrics)}
        padding = [nan] * self._episodes
        figures = np.array([[t.figures.get(name, (0, 0)) for name in self.metrics] for t in trials])
        curves = np.array(
            [
                [[*t.curves.get(name, ()), *padding][: len(padding)] for name in series]
                for t in trials
            ]
        ).reshape(len(trials), -1)
        self._tops = np.hstack([figures[..., 0], np.nan_to_num(curves)])
        self._bottoms = np.hstack([figures[..., 1], np.isfinite(curves)])

    def group(self, rows: NDArray[np.int64]) -> Group:
        tops, bottoms, seeds = self._tops[rows], self._bottoms[rows], self._seeds[rows]
        found = bootstrap.ratios(tops, bottoms, seeds)
        for name, column in self._columns.items():
            if self.metrics[name].is_median:
                has = bottoms[:, column] > 0
                values = tops[has, column] / bottoms[has, column]
                found[column] = bootstrap.median(values, seeds[has])
        return Group(
            len(rows),
            {name: e for name, column in self._columns.items() if (e := found[column])},
            {name: found[start : start + self._episodes] for name, start in self._starts.items()},
        )
