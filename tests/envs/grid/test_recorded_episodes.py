"""Replays episodes recorded from NovelGridworlds."""

import gzip
import json
from pathlib import Path

import pytest

import planmend

with gzip.open(Path(__file__).parents[2] / "data" / "crafting-traces.jsonl.gz", "rt") as lines:
    EPISODES = [json.loads(line) for line in lines]


def cells(snapshot):
    return {
        (row, col): snapshot["legend"][symbol]
        for row, line in enumerate(snapshot["grid"])
        for col, symbol in enumerate(line)
    }


def make_for(episode, observation):
    pins = {key: episode[key] for key in ("remap", "crate_contents") if episode.get(key)}
    return planmend.make(
        episode["task"],
        novelties=[{**episode["novelty"], **pins}] if episode["novelty"] else [],
        size=len(episode["initial"]["grid"]),
        observation=observation,
        beams=(episode.get("lidar") or {}).get("beams", 8),
    )


def replay(episode):
    env, local_env = make_for(episode, "lidar"), make_for(episode, "local")
    assert env.action_names == episode["actions"]
    assert env.item_names == episode["items"]
    lidar, _ = env.reset(options={"initial": episode["initial"]})
    local_env.reset(options={"initial": episode["initial"]})
    if "lidar" in episode["initial"]:
        assert lidar.tolist() == episode["initial"]["lidar"]
    grid = cells(episode["initial"])
    for number, step in enumerate(episode["steps"]):
        action = env.action_names.index(step["action"])
        lidar, reward, terminated, _, info = env.step(action)
        snapshot = env.snapshot()
        found = {
            **snapshot,
            **info,
            "step_cost": pytest.approx(info["step_cost"], abs=1e-6),
            "reward": reward,
            "done": terminated,
            "lidar": lidar.tolist(),
            "agent_map": local_env.step(action)[0]["agent_map"].tolist(),
        }
        skipped = {"action", "cells", "upstream_reward", "reward" if step["reward"] is None else ""}
        expected = {key: value for key, value in step.items() if key not in skipped}
        grid |= {(row, col): item for row, col, item in step["cells"]}
        where = f"episode {episode['id']}, step {number}"
        assert {key: found[key] for key in expected} == expected, where
        assert cells(snapshot) == grid, where


def test_the_recording_is_whole():
    assert len(EPISODES) == 555
    assert sum(len(episode["steps"]) for episode in EPISODES) == 25_422


@pytest.mark.parametrize("task", sorted({episode["task"] for episode in EPISODES}))
def test_every_episode_replays_exactly(task):
    for episode in EPISODES:
        if episode["task"] == task:
            replay(episode)
