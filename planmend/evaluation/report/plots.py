"""The heat map and the curves as pictures for a paper."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from math import ceil, radians, sin
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator, PercentFormatter

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.report.bootstrap import Estimate
from planmend.evaluation.report.colors import AGENT_COLORS, HEAT, shade
from planmend.evaluation.report.figures import series_metric
from planmend.evaluation.report.summary import Summary
from planmend.evaluation.report.tables import headline_metrics, number

_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 9, "pdf.fonttype": 42}
_CELL_TEXT: Any = {"ha": "center", "va": "center", "in_layout": False}
_LINE_STYLES = ("-", "--", ":", "-.")
_LONGEST_LABEL = 40
_LETTER_INCHES = 0.09
_SLANT = 25
_MOST_LABELLED_ROWS = 80


def plot_files(summaries: Sequence[Summary], metrics: Sequence[str]) -> dict[str, bytes]:
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for index, summary in enumerate(summaries, 1):
            words = re.findall(r"[a-z0-9]+", summary.block.lower()[:_LONGEST_LABEL])
            suffix = "-".join(["", str(index), *words]) if summaries[1:] else ""
            for name, figure in _figures(summary, headline_metrics(summary, metrics)[0]):
                # Laid out now, or saving would draw it once more to do so.
                ConstrainedLayoutEngine().execute(figure)
                figure.set_layout_engine(None)
                file = io.BytesIO()
                figure.savefig(file, format="pdf", metadata={"CreationDate": None})
                files[f"{name}{suffix}.pdf"] = file.getvalue()
    return files


def _figures(summary: Summary, metric: str) -> Iterator[tuple[str, Figure]]:
    agents = [agent for agent in summary.agents if (None, None, agent) in summary.groups]
    yield "heatmap", _heat_map(summary, agents, metric)
    if summary.series:
        yield "curves", _curves(summary, agents)


def _heat_map(summary: Summary, agents: Sequence[str], name: str) -> Figure:
    metric, novelties = summary.metrics[name], summary.novelties
    estimates = [[summary.estimate((None, n, a), name) for a in agents] for n in novelties]
    values = np.array([[e.value if e else np.nan for e in row] for row in estimates])
    scale = Normalize(0, 1, clip=True) if metric.is_share else Normalize()
    below, beside = _inches(agents), _inches(novelties)
    width = 1.7 + max(below, beside, 1.8) + 0.8 * len(agents)
    height = 1.2 + below * sin(radians(_SLANT)) + 0.22 * min(len(novelties), _MOST_LABELLED_ROWS)
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    mesh = axes.pcolormesh(values, cmap=HEAT, norm=scale)
    axes.invert_yaxis()
    axes.set_xticks(np.arange(len(agents)) + 0.5, map(_label, agents), rotation=_SLANT, ha="right")
    rows = range(0, len(novelties), -(-len(novelties) // _MOST_LABELLED_ROWS))
    axes.set_yticks([row + 0.5 for row in rows], [_label(novelties[row]) for row in rows])
    for (row, column), value in np.ndenumerate(values):
        if len(rows) == len(novelties) and np.isfinite(value):
            text, color = number(value, metric, value), shade(scale(value))[1]
            axes.text(column + 0.5, row + 0.5, text, color=color, **_CELL_TEXT)
    figure.colorbar(mesh, format=PercentFormatter(1) if metric.is_share else None)
    figure.suptitle(plain_text(metric.label))
    return figure


def _curves(summary: Summary, agents: Sequence[str]) -> Figure:
    entry = _inches(agents) + 0.7
    width = max(3.2 * len(summary.series), entry)
    columns = min(int(width / entry), 4)
    figure = Figure((width, 2.8 + 0.2 * ceil(len(agents) / columns)), layout="constrained")
    curves = [summary.groups[None, None, agent].curves for agent in agents]
    panels = figure.subplots(1, len(summary.series), squeeze=False)[0]
    for axes, name in zip(panels, summary.series, strict=True):
        for episode, novel in enumerate(curves[0]["novel"], 1):
            alpha = novel.value if novel else 0
            axes.axvspan(episode - 0.5, episode + 0.5, color="#fdeedd", alpha=alpha, linewidth=0)
        for index, by_name in enumerate(curves):
            _draw_curve(axes, by_name[name], index)
        axes.set(title=plain_text(series_metric(name).label), xlabel="episode")
        axes.margins(x=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if series_metric(name).is_share:
            axes.set_ylim(-0.03, 1.03)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    labels = list(map(_label, agents))
    figure.legend(panels[0].lines, labels, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def _draw_curve(axes: Axes, curve: Sequence[Estimate | None], index: int) -> None:
    means, lows, highs = np.array([e[:3] if e else [None] * 3 for e in curve], float).T
    episodes, color = np.arange(len(curve)) + 1, AGENT_COLORS[index % len(AGENT_COLORS)]
    axes.fill_between(episodes, lows, highs, color=color, alpha=0.16, linewidth=0)
    style = _LINE_STYLES[index % len(_LINE_STYLES)]
    axes.plot(episodes, means, color=color, linestyle=style, marker=".")


def _inches(names: Sequence[str]) -> float:
    """Return about how wide the longest of their labels is."""
    return _LETTER_INCHES * max((len(_label(name)) for name in names), default=0)


def _label(name: str) -> str:
    return plain_text(name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}")
