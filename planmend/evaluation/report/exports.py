"""The results as rows for other programs: CSV and JSON."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from planmend.evaluation.report.bootstrap import Estimate
from planmend.evaluation.report.figures import EPISODE_KEYS, metrics_of
from planmend.evaluation.report.formats import to_csv
from planmend.evaluation.report.results import Results
from planmend.evaluation.report.summary import Summary
from planmend.evaluation.sweep.experiment import Key

VERSION = 1

_SUMMARY_COLUMNS = (*Key._fields[:4], "metric", *Estimate._fields)

Row = Sequence[Any]


def csv_files(results: Results, summaries: Sequence[Summary]) -> dict[str, str]:
    metrics = list(metrics_of(results.scored))
    series = (name for trial in results.scored for name in trial.curves)
    facts = [name for name in dict.fromkeys(chain(EPISODE_KEYS, series)) if name != "seed"]
    trial_columns = [*Key._fields, "status", "cause", *metrics]
    episode_columns = [*Key._fields, "episode", *facts, "layout_seed"]
    return {
        "summary.csv": to_csv(_SUMMARY_COLUMNS, _summary_rows(summaries)),
        "trials.csv": to_csv(trial_columns, _trial_rows(results, metrics)),
        "episodes.csv": to_csv(episode_columns, _episode_rows(results, [*facts, "seed"])),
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
        "summary": (
            json.dumps(dict(zip(_SUMMARY_COLUMNS, row, strict=True)))
            for row in _summary_rows(summaries)
        ),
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
                yield (summary.block, *where, metric, *estimate)


def _trial_rows(results: Results, metrics: Sequence[str]) -> Iterator[Row]:
    for result, scored in zip(results.trials.values(), results.scored, strict=True):
        figures = {name: top / count for name, (top, count) in scored.figures.items() if count}
        yield (*result.key, result.status, result.cause, *map(figures.get, metrics))


def _episode_rows(results: Results, facts: Sequence[str]) -> Iterator[Row]:
    for key in results.trials:
        for number, episode in enumerate(results.trial(key)["episodes"], 1):
            yield (*key, number, *map(episode.get, facts))
