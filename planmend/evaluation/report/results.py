"""What a folder's store holds, in the order of its experiment."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planmend.errors import InputError
from planmend.evaluation.report.figures import Scored, score
from planmend.evaluation.sweep.experiment import Experiment, Key, Place
from planmend.evaluation.sweep.store import FILE_NAME, Result, Run, Skip, Store


@dataclass(frozen=True)
class Results:
    runs: Sequence[Run]
    agents: Sequence[str]
    trials: Mapping[Key, Result]
    """By world and novelty as the experiment lists them, then by agent and seed."""
    scored: Sequence[Scored]
    """One for each trial."""
    failures: Sequence[Result]
    skipped: Sequence[Skip]
    pending: int
    """How many trials of the last run have not ended."""

    @property
    def experiment(self) -> Experiment:
        return self.runs[-1].experiment

    @property
    def versions(self) -> list[Mapping[str, str]]:
        return list({json.dumps(run.versions): run.versions for run in self.runs}.values())

    def trial(self, key: Key) -> dict[str, Any]:
        return dict(json.loads(self.trials[key].trial or ""))

    def remarks(self) -> list[str]:
        """Say what a reader of the tables must know."""
        remarks = [
            f"{entry['name']} (published): {entry['source'] or 'no source is given'}"
            for entry in self.experiment.published
        ]
        if self.pending:
            remarks.append(f"The sweep is not finished: {self.pending:,} more to run.")
        if failed := len(self.failures):
            remarks.append(
                f"{failed:,} of {len(self.trials):,} trials failed. "
                "Episodes that they did not finish count as not solved."
            )
        if len(releases := {run.versions["planmend"] for run in self.runs}) > 1:
            remarks.append(f"Several releases of planmend ran: {', '.join(sorted(releases))}.")
        return remarks


def read_results(store: Store) -> Results:
    stored = {result.key: result for result in store.results()}
    runs = list(store.runs().values())
    if not runs:
        raise InputError(f"{FILE_NAME}: holds no results yet")
    last = runs[-1]
    places = {place: index for index, place in enumerate(last.experiment.cells)}
    listed = [agent for run in reversed(runs) for agent in run.experiment.agents]
    agents = list(dict.fromkeys([*last.experiment.listed_agents, *listed]))

    def position(key: Key) -> tuple[Any, ...]:
        return places[key.place], agents.index(key.agent), key.seed

    ordered = [stored[key] for key in sorted(stored, key=position)]
    trials = {result.key: result for result in ordered if result.trial}
    scored = _scored(trials)
    failures = [result for result in ordered if result.status == "failed"]
    skipped = [skip for run in reversed(runs) for skip in run.skipped]
    skipped += store.skips()
    pending = sum(key not in stored for key in last.trials())
    return Results(runs, agents, trials, scored, failures, list(dict.fromkeys(skipped)), pending)


def _scored(trials: Mapping[Key, Result]) -> list[Scored]:
    """Trials that are compared are parsed together and once, and are then let go."""
    peers: dict[tuple[Place, int], list[Key]] = {}
    for key in trials:
        peers.setdefault((key.place, key.seed), []).append(key)
    scored = {}
    for keys in peers.values():
        parsed = {key.agent: json.loads(trials[key].trial or "") for key in keys}
        for key in keys:
            scored[key] = score(key, parsed[key.agent], parsed.get("planner"), parsed.get("oracle"))
    return [scored[key] for key in trials]
