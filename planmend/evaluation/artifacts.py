"""The files that a trial leaves."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from planmend.detectors.monitor import known_goal
from planmend.detectors.report import Repair
from planmend.envs.grid.animation import animate
from planmend.envs.grid.scene import Scene
from planmend.evaluation.episodes import Episode
from planmend.evaluation.exports import pddl_files
from planmend.evaluation.trial import Trial
from planmend.files import write_files
from planmend.planning.writer import write

TRACE_VERSION = 1
_MOST_EVIDENCE_SHOWN = 5
_MOST_FRAMES = 400


def write_artifacts(trial: Trial, folder: Path) -> list[Path]:
    start = trial.episodes[-1].percepts[0]
    domain, problem = pddl_files(trial.model, start.state, known_goal(trial.model, start.goal))
    return write_files(
        folder,
        {
            "repaired.pddl": domain,
            "problem.pddl": problem,
            "repair.diff": _diff_text(trial.repairs),
            "trace.jsonl": "".join(json.dumps(record) + "\n" for record in _trace(trial)),
            "episode.gif": animate(_story(trial)),
        },
    )


def _diff_text(repairs: Sequence[Repair]) -> str:
    lines = ["--- believed", "+++ repaired"] if repairs else ["; The model was not changed."]
    for repair in repairs:
        lines.append(f"@@ {repair.subject} @@")
        lines += [f" ; edit: {edit}" for edit in repair.edits]
        for label, shown in (("because", repair.evidence), ("unexplained", repair.unexplained)):
            lines += [f" ; {label}: {transition}" for transition in shown[:_MOST_EVIDENCE_SHOWN]]
            if len(shown) > _MOST_EVIDENCE_SHOWN:
                lines.append(f" ; and {len(shown) - _MOST_EVIDENCE_SHOWN} more")
        lines += repair.diff
    return "\n".join(lines) + "\n"


def _trace(trial: Trial) -> Iterator[dict[str, Any]]:
    """Yield what the agent saw: each episode's first state, then only what each step changed."""
    summary = trial.to_json()
    about = {key: summary[key] for key in ("world", "novelties", "agent", "seed")}
    yield {"format": "planmend-trace", "version": TRACE_VERSION, **about}
    for number, episode in enumerate(trial.episodes, 1):
        first = episode.percepts[0]
        yield {
            "episode": number,
            "seed": episode.seed,
            "novel": episode.novel,
            "actions": list(first.actions),
            "goal": write(first.goal),
            "state": first.state.to_json(),
            "surprises": _surprises(episode, 0),
        }
        steps = zip(episode.actions, episode.percepts, episode.percepts[1:], strict=False)
        for step, (action, before, after) in enumerate(steps, 1):
            yield {
                "step": step,
                "action": [action.name, *action.args],
                "succeeded": after.succeeded,
                "cost": after.cost,
                "reward": after.reward,
                "ending": after.ending,
                **before.state.change_to(after.state).to_json(),
                "surprises": _surprises(episode, step),
            }


def _surprises(episode: Episode, step: int) -> list[str]:
    return [str(surprise) for surprise in episode.surprises if surprise.step == step]


def _story(trial: Trial) -> list[Scene]:
    """Show the episode of the first alarm and on to the next success, or else the last episode."""
    episodes = trial.episodes
    first = next((i for i, episode in enumerate(episodes) if episode.alarm), len(episodes) - 1)
    success = next((i for i in range(first, len(episodes)) if episodes[i].solved), first)
    return [
        replace(scene, title=f"{trial.world.name}, episode {index + 1}")
        for index in dict.fromkeys([first, success])
        for scene in episodes[index].scenes[:_MOST_FRAMES]
    ]
