"""The report as one HTML file that needs nothing else. Its scripts draw it from the data in it."""

import base64
import hashlib
import html
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from planmend.evaluation.plain_text import plain_text
from planmend.evaluation.report.bootstrap import Estimate
from planmend.evaluation.report.colors import AGENT_COLORS, shade
from planmend.evaluation.report.figures import series_metric
from planmend.evaluation.report.results import Results
from planmend.evaluation.report.summary import Group, Summary
from planmend.evaluation.report.tables import INTERVALS, headline_metrics, shown

_HERE = Path(__file__).parent
_SCRIPTS = ("elements.js", "results.js", "replay.js")
_SHADES = 41
_MOST_LINES = 200


def build_page(
    results: Results,
    summaries: Sequence[Summary],
    metrics: Sequence[str],
    replays: Sequence[Mapping[str, Any]],
) -> str:
    data = {
        "about": results.experiment.about,
        "remarks": [f"{len(results.trials):,} trials.", *results.remarks()],
        "intervals": INTERVALS,
        "colors": AGENT_COLORS,
        "shades": [shade(level / (_SHADES - 1)) for level in range(_SHADES)],
        "blocks": [_block(summary, metrics) for summary in summaries],
        "replays": replays,
        "appendix": _appendix(results),
    }
    script = "".join(map(_asset, _SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(_asset("page.html")).substitute(
        title=html.escape(plain_text(results.experiment.name)),
        style=_asset("page.css"),
        script=script,
        script_hash=f"sha256-{digest}",
        # With no angle bracket in the data, no name can end its element.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
    )


def _asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _block(summary: Summary, asked: Sequence[str]) -> dict[str, Any]:
    def index(labels: Sequence[str], label: str | None) -> int:
        return -1 if label is None else labels.index(label)

    axes = (summary.worlds, summary.novelties, summary.agents)
    groups = {
        ",".join(str(index(*pair)) for pair in zip(axes, where, strict=True)): _group(g, summary)
        for where, g in summary.groups.items()
        if all(label is None or label in axis for axis, label in zip(axes, where, strict=True))
    }
    metrics = {name: summary.metrics[name] for name in headline_metrics(summary, asked)}
    published = {world for (world, _, _), group in summary.groups.items() if not group.trials}
    return {
        "name": summary.block,
        "worlds": summary.worlds,
        "novelties": summary.novelties,
        "agents": summary.agents,
        "first_published_world": next(
            (i for i, w in enumerate(summary.worlds) if w in published), -1
        ),
        "metrics": [
            {"name": n, "label": m.label, "share": m.is_share, "lower_is_better": m.lower_is_better}
            for n, m in {**metrics, **summary.metrics}.items()
        ],
        "series": [
            {
                "name": name,
                "label": series_metric(name).label,
                "share": series_metric(name).is_share,
            }
            for name in summary.series
        ],
        "groups": groups,
    }


def _group(group: Group, summary: Summary) -> dict[str, Any]:
    figures = {
        name: [estimate.value, shown(estimate, summary.metrics[name]), estimate.trials]
        for name, estimate in group.estimates.items()
        if name in summary.metrics
    }
    curves = {name: list(map(_point, curve)) for name, curve in group.curves.items()}
    return {"figures": figures, "curves": curves}


def _point(estimate: Estimate | None) -> list[float] | None:
    if estimate is None:
        return None
    ends = () if estimate.low == estimate.high else (estimate.low, estimate.high)
    return [float(f"{number:.4g}") for number in (estimate.value, *ends)]


def _appendix(results: Results) -> list[dict[str, Any]]:
    cells = results.experiment.cells.values()
    parts = {
        "Failed trials": [f"{result.key}: {result.cause}" for result in results.failures],
        "Skipped, as they do not apply": list(map(str, results.skipped)),
        "Settings": list(dict.fromkeys(f"{c.world}: {json.dumps(c.settings)}" for c in cells)),
        "Versions": [", ".join(map(" ".join, versions.items())) for versions in results.versions],
    }
    return [
        {
            "title": f"{title} ({len(lines):,})",
            "lines": lines[:_MOST_LINES] + ["and more"] * (len(lines) > _MOST_LINES),
        }
        for title, lines in parts.items()
    ]
