"""The results as rows for other programs: CSV and JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from planmend.evaluation.report.bootstrap import Estimate
from planmend.evaluation.report.figures import metrics_of
from planmend.evaluation.report.formats import to_csv
from planmend.evaluation.report.results import Results
from planmend.evaluation.report.summary import Summary
from planmend.evaluation.sweep.experiment import Key

VERSION = 1

_SUMMARY_COLUMNS = (*Key._fields[:4], "metric", *Estimate._fields)

Row = dict[str, Any]


def csv_files(results: Results, summaries: Sequence[Summary]) -> dict[str, str]:
    trial_columns = [*Key._fields, "status", "cause", *metrics_of(results.scored)]
    episode_columns = dict.fromkeys([*Key._fields, "episode"])
    for row in _episode_rows(results):
        episode_columns |= dict.fromkeys(row)
    return {
        "summary.csv": to_csv(_SUMMARY_COLUMNS, _summary_rows(summaries)),
        "trials.csv": to_csv(trial_columns, _trial_rows(results)),
        "episodes.csv": to_csv(list(episode_columns), _episode_rows(results)),
    }


def json_text(results: Results, summaries: Sequence[Summary], **more: Any) -> str:
    """The trials are copied as they are stored, one a line, and are not parsed again."""
    head = {
        "format": "planmend-report",
        "version": VERSION,
        "name": results.experiment.name,
        "versions": results.versions,
        "pending": results.pending,
        "skipped": [skip._asdict() for skip in results.skipped],
        "failures": [
            {**result.key._asdict(), "cause": result.cause, "output": result.output}
            for result in results.failures
        ],
        **more,
    }
    lists = {
        "summary": map(json.dumps, _summary_rows(summaries)),
        "labels": (json.dumps(key._asdict()) for key in results.trials),
        "trials": (result.trial or "" for result in results.trials.values()),
    }
    members = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in head.items()]
    members += [f'"{name}": [\n' + ",\n".join(lines) + "\n]" for name, lines in lists.items()]
    return "{\n" + ",\n".join(members) + "\n}\n"


def _summary_rows(summaries: Sequence[Summary]) -> Iterator[Row]:
    for summary in summaries:
        for where, group in summary.groups.items():
            for metric, estimate in group.estimates.items():
                values = (summary.block, *where, metric, *estimate)
                yield dict(zip(_SUMMARY_COLUMNS, values, strict=True))


def _trial_rows(results: Results) -> Iterator[Row]:
    for result, scored in zip(results.trials.values(), results.scored, strict=True):
        figures = {name: top / count for name, (top, count) in scored.figures.items() if count}
        yield {**figures, **result.key._asdict(), "status": result.status, "cause": result.cause}


def _episode_rows(results: Results) -> Iterator[Row]:
    for key in results.trials:
        for number, episode in enumerate(results.trial(key)["episodes"], 1):
            yield {**episode, "layout_seed": episode["seed"], **key._asdict(), "episode": number}
