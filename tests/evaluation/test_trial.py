import json
import os
import pickle
import subprocess
import sys
from statistics import fmean

import pytest

from planmend import InputError
from planmend.evaluation.trial import run_trial


def test_every_agent_meets_the_same_layouts():
    trials = [
        run_trial("Bow-v1", ["fence"], agent=a, before=2, after=2)
        for a in ("repair", "planner", "oracle")
    ]
    starts = [[episode.percepts[0].state for episode in trial.episodes] for trial in trials]
    assert starts[0] == starts[1] == starts[2]
    assert len(set(starts[0])) == 4


def test_the_metrics_follow_the_episodes():
    result = run_trial("Bow-v0", ["breakincrease"], before=2, after=3).to_json()
    before, after = result["episodes"][:2], result["episodes"][2:]
    assert [episode["novel"] for episode in result["episodes"]] == [False] * 2 + [True] * 3
    assert result["m1"] == pytest.approx(
        fmean(e["cost"] for e in after) / fmean(e["cost"] for e in before)
    )
    assert result["m1"] < 1
    assert result["m2"] == fmean(episode["steps"] for episode in after)
    assert result["m3"] is True


def test_without_a_novelty_there_is_no_alarm_and_no_repair():
    result = run_trial("Bow-v1", before=2, after=2).to_json()
    assert (result["m3"], result["repairs"], result["recovered"]) == (False, [], None)


def test_the_oracle_needs_no_surprise():
    trial = run_trial("Bow-v1", ["axetobreak:hard", "remapaction"], agent="oracle", before=1)
    assert [(episode.solved, episode.alarm) for episode in trial.episodes] == [(True, False)] * 6


def test_no_agent_pays_less_than_the_oracle():
    costs = [
        [episode.cost for episode in run_trial("Bow-v0", agent=agent, before=6, after=0).before]
        for agent in ("oracle", "planner")
    ]
    assert all(least <= other for least, other in zip(*costs, strict=True))
    assert costs[0] != costs[1]


def test_percepts_are_the_same_until_the_first_exposure():
    usual, novel = (
        run_trial("Bow-v1", n, before=0, after=1).after[0] for n in ([], ["breakincrease"])
    )
    exposure = novel.surprises[0].step
    assert novel.actions[exposure - 1].name == "Break"
    for ours, theirs in zip(usual.percepts[:exposure], novel.percepts, strict=False):
        assert {**vars(ours), "observation": ours.observation.tolist()} == {
            **vars(theirs),
            "observation": theirs.observation.tolist(),
        }
    assert usual.percepts[exposure].state != novel.percepts[exposure].state


def test_percepts_carry_nothing_of_the_world_but_data():
    episode = run_trial("Bow-v1", ["axetobreak:easy"], before=0, after=1).after[0]
    carried = pickle.dumps(episode.percepts)
    for secret in (b"planmend.envs", b"planmend.domains", b"axetobreak", b"Cannot break"):
        assert secret not in carried


def test_a_seed_fixes_a_trial_across_processes():
    command = [
        sys.executable,
        "-m",
        "planmend",
        "trial",
        "Bow-v1",
        "--json",
        "--before",
        "0",
        "--after",
        "2",
    ]
    command += ["--novelty", "remapaction:medium", "--novelty", "axetobreak:medium"]
    runs = [subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": s}) for s in "12"]
    assert json.loads(runs[0]) == json.loads(runs[1])


def test_an_unknown_agent_is_refused():
    with pytest.raises(InputError, match="did you mean 'repair'"):
        run_trial("Bow-v0", agent="repar")
