"""Lays summaries out as tables of text, which the terminal and each format then show alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from planmend.evaluation.report.bootstrap import CONFIDENCE, Estimate
from planmend.evaluation.report.figures import Metric
from planmend.evaluation.report.summary import Summary

INTERVALS = f"In brackets: {CONFIDENCE:.0%} bootstrap intervals over seeds."

_DEFAULT_METRICS = ("solved", "m3", "m2", "m1")


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    """How many columns hold names. The others hold figures."""


def headline_metrics(summary: Summary, asked: Sequence[str]) -> list[str]:
    chosen = [name for name in asked or _DEFAULT_METRICS if name in summary.metrics]
    return chosen or list(summary.metrics)[:1]


def tables_of(summary: Summary, asked: Sequence[str], most_rows: int | None) -> Iterator[Table]:
    """Yield all metrics by agent, then the chosen ones by cell, pooled where that is too long."""
    prefix = f"{summary.block}: " if summary.block else ""
    agents = [agent for agent in summary.agents if (None, None, agent) in summary.groups]
    rows = [["Trials", *(str(summary.groups[None, None, agent].trials) for agent in agents)]]
    for name, metric in summary.metrics.items():
        if most_rows and metric.is_minor and name not in asked:
            continue
        figures = (summary.estimate((None, None, agent), name) for agent in agents)
        rows.append(
            [
                metric.label if most_rows else f"{metric.label} ({name})",
                *(shown(figure, metric) for figure in figures),
            ]
        )
    yield Table(f"{prefix}All worlds and novelties", ["Metric", *agents], rows, 1)

    cells: list[tuple[str | None, str | None]] = [*product(summary.worlds, summary.novelties)]
    if len(cells) == 1 and agents == summary.agents:
        return
    header, suffix = ["World", "Novelty"], ""
    if most_rows and len(cells) > most_rows and summary.worlds[1:] and summary.novelties[1:]:
        cells = [(None, novelty) for novelty in summary.novelties]
        header, suffix = ["Novelty"], ", over all worlds"
    for name in headline_metrics(summary, asked):
        metric = summary.metrics[name]
        agents = [a for a in summary.agents if any(summary.estimate((*c, a), name) for c in cells)]
        rows = [
            [
                *filter(None, cell),
                *(shown(summary.estimate((*cell, agent), name), metric) for agent in agents),
            ]
            for cell in cells
            if any((*cell, agent) in summary.groups for agent in agents)
        ]
        yield Table(prefix + metric.label + suffix, [*header, *agents], rows, len(header))


def shown(estimate: Estimate | None, metric: Metric) -> str:
    if estimate is None:
        return "-"
    text = number(estimate.value, metric, estimate.value) + "%" * metric.is_share
    if estimate.deviation is not None:
        return f"{text} ± {number(estimate.deviation, metric, estimate.value)}"
    if estimate.low is None or estimate.high is None:
        return text
    low, high = (number(end, metric, estimate.value) for end in (estimate.low, estimate.high))
    return f"{text} [{low}, {high}]"


def number(value: float, metric: Metric, like: float) -> str:
    """Write a number with as many decimals as suit `like`."""
    if metric.is_share:
        # All but one in a thousand must not read as all.
        return f"{100 * value:.{1 if 0 < min(abs(value), abs(1 - value)) < 0.01 else 0}f}"
    if 0 < abs(like) < 0.01:
        return f"{value:.3g}"
    return f"{value:.{0 if abs(like) >= 1000 else 1 if abs(like) >= 10 else 2}f}"
