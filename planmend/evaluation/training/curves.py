"""Learning curves, split where each stage begins."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.report.colors import AGENT_COLORS
from planmend.evaluation.report.formats import to_csv

StageResult = Mapping[str, Any]

_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 9}
_FIGURES = ("success", "mean_return", "length", "training_return")


def curve_table(results: Mapping[str, Any]) -> str:
    rows = (
        (stage["name"], run["seed"], test, point["steps"], *map(figures.get, _FIGURES))
        for stage in results["stages"]
        for run in stage["runs"]
        for point in run["curve"]
        for test, figures in {"": point, **point["tests"]}.items()
    )
    return to_csv(("stage", "seed", "test", "steps", *_FIGURES), rows)


def curve_picture(results: Mapping[str, Any]) -> bytes:
    """Stages that go on from each other share a row. A band spans the seeds."""
    rows: list[list[StageResult]] = []
    starts: dict[str | None, int] = {}
    ends: dict[str | None, int] = {None: 0}
    for stage in results["stages"]:
        starts[stage["name"]] = ends[stage["after"]]
        ends[stage["name"]] = ends[stage["after"]] + stage["runs"][0]["steps"]
        own = [row for row in rows if any(other["name"] == stage["after"] for other in row)]
        if own:
            own[0].append(stage)
        else:
            rows.append([stage])
    with matplotlib.rc_context(_STYLE):
        figure = Figure((11, 0.4 + 2.9 * len(rows)), dpi=110, layout="constrained")
        figure.suptitle(plain_text(results["name"]))
        for panels, row in zip(figure.subplots(len(rows), 2, squeeze=False), rows, strict=True):
            for axes, key in zip(panels, ("mean_return", "success"), strict=True):
                _draw(axes, row, starts, key)
            panels[0].set_ylabel("mean return")
            panels[1].set(ylabel="episodes solved", ylim=(-0.03, 1.03))
            panels[1].yaxis.set_major_formatter(PercentFormatter(1))
            lines = panels[1].lines[: -len({starts[stage["name"]] for stage in row})]
            labels = [plain_text(line.get_label()[1:60]) for line in lines]
            panels[1].legend(
                lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
            )
        file = io.BytesIO()
        figure.savefig(file, format="png")
    return file.getvalue()


def _draw(axes: Axes, row: Sequence[StageResult], starts: Mapping[Any, int], key: str) -> None:
    curves = [(stage, test) for stage in row for test in ("", *stage["tests"])]
    for index, (stage, test) in enumerate(curves):
        steps = [point["steps"] for point in stage["runs"][0]["curve"]]
        values = np.array([_at(steps, run["curve"], test, key) for run in stage["runs"]])
        places, color = (
            np.add(steps, starts[stage["name"]]),
            AGENT_COLORS[index % len(AGENT_COLORS)],
        )
        axes.fill_between(
            places, values.min(0), values.max(0), color=color, alpha=0.16, linewidth=0
        )
        name = f" tested on {test}" if test else f" {stage['name']}"
        axes.plot(places, values.mean(0), "--" if test else "-", color=color, label=name)
    for start in {starts[stage["name"]] for stage in row}:
        axes.axvline(start, color="#555555", linestyle=":", linewidth=1, visible=start > 0)
    axes.set_xlabel("training steps")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(x=0)


def _at(steps: Sequence[int], curve: Sequence[Any], test: str, key: str) -> Any:
    values = [(point["tests"][test] if test else point)[key] for point in curve]
    return np.interp(steps, [point["steps"] for point in curve], values)
