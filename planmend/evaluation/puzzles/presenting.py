"""Results as tables and as a plot of the success curves."""

import io
from collections.abc import Iterator, Mapping
from itertools import cycle, groupby
from pathlib import Path
from typing import Any

from planmend.envs.puzzles.puzzle import MOST_ATTEMPTS
from planmend.evaluation.puzzles.results import Results
from planmend.files import write_files

_HEADINGS = {
    False: "Agents that rank a fixed list of actions",
    True: "Agents with a physics prior, which are not comparable with the published ones",
}


def tables(results: Results) -> str:
    """Return Markdown that also reads well as it is."""
    parts = []
    for simulates, group in groupby(results.rows(), lambda row: row["simulates"]):
        cells = [dict(_cells(row)) for row in group]
        keys = max((list(row) for row in cells), key=len)
        rows = [keys, *([row.get(key, "") for key in keys] for row in cells)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = (f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
        parts += [_HEADINGS[simulates], "\n".join(lines)]
    return "\n\n".join([*parts, "Means and standard deviations over folds."]) + "\n"


def _cells(row: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield from {"Setting": row["setting"], "Agent": _name(row)}.items()
    yield from {"Folds": str(len(row["folds"])), "Tasks": str(row["tasks"])}.items()
    for key, label in (("auccess", "AUCCESS"), ("success_at_10", "% at 10")):
        for scores, heading in ((row, label), (row["paper"], f"Paper's {label}")):
            if scores:
                yield heading, f"{scores[key]:.1f} ± {scores[f'{key}_deviation']:.1f}"
    if row["simulates"]:
        yield "Alarms", str(row["alarms"])


def _name(row: Mapping[str, Any]) -> str:
    return f"{row['agent']} ({row['network']})" if row["network"] else str(row["agent"])


def plot(results: Results, file_format: str = "png") -> bytes:
    from matplotlib.figure import Figure

    from planmend.evaluation.report.colors import AGENT_COLORS

    rows = results.rows()
    settings = list(dict.fromkeys(row["setting"] for row in rows))
    colors = dict(zip(dict.fromkeys(map(_name, rows)), cycle(AGENT_COLORS), strict=False))
    figure = Figure((2.2 + 4 * len(settings), 3.6), dpi=130, layout="constrained")
    panels = figure.subplots(1, len(settings), sharey=True, squeeze=False)[0]
    lines = {}
    for row in rows:
        axes, name = panels[settings.index(row["setting"])], _name(row)
        style, label = ("--", f"{name}, physics prior") if row["simulates"] else ("-", name)
        attempts = range(1, MOST_ATTEMPTS + 1)
        (lines[label],) = axes.plot(attempts, row["curve"], style, color=colors[name])
    for setting, axes in zip(settings, panels, strict=True):
        axes.set(title=setting, xlabel="Attempts", xscale="log", xlim=(1, MOST_ATTEMPTS))
        axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="Tasks solved (%)", ylim=(0, 101))
    labels = [label.replace("$", r"\$") for label in lines]
    figure.legend(lines.values(), labels, loc="outside right center", frameon=False)
    file = io.BytesIO()
    undated = {"CreationDate": None} if file_format == "pdf" else None
    figure.savefig(file, format=file_format, metadata=undated)
    return file.getvalue()


def write_report(results: Results, folder: Path) -> list[Path]:
    plots = {f"success-curves.{suffix}": plot(results, suffix) for suffix in ("png", "pdf")}
    return write_files(folder, {"tables.md": tables(results), **plots})
