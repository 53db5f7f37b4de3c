"""Replays the grid episodes that were recorded from hyphi-gym."""

import gzip
import json
import math

import numpy as np
import pytest

import planmend
from tests.support import DATA

with gzip.open(DATA / "navigation-traces.jsonl.gz", "rt") as file:
    EPISODES = [episode for episode in map(json.loads, file) if episode["kind"] == "grid"]


def board_of(rows):
    return ["# ATH".index(symbol) for row in rows for symbol in row]


def expected_steps(episode):
    """Yield steps, distances and rewards. hyphi-gym measures before the move, and we after it."""
    start, target = (np.argwhere([[s == m for s in r] for r in episode["layout"]])[0] for m in "AT")
    position, owed = start, 0.0
    for step in episode["steps"]:
        assert math.dist(position, target) == pytest.approx(step["dist"], abs=1e-5)
        position = step["pos"] or np.add(position, [(-1, 0), (0, 1), (1, 0), (0, -1)][step["a"]])
        distance, reward = math.dist(position, target), step["r"]
        if "detailed" in episode["reward_mode"]:
            owed += math.exp(-distance)
            is_due = "sparse" not in episode["reward_mode"] or step["term"] or step["trunc"]
            reward, owed = (owed, 0.0) if is_due else (0.0, owed)
        yield step, distance, reward


def test_every_episode_replays():
    assert len(EPISODES) == 151
    for episode in EPISODES:
        env = planmend.make(episode["env"], layout=episode["layout"])
        width = len(episode["layout"][0])
        board, info = env.reset(seed=0)
        assert (board.tolist(), board.dtype, info) == (episode["obs0"], np.int64, {})
        assert env.world.max_steps == episode["max_steps"]
        assert env.shortest_path_length == episode["shortest_path"]
        if episode["reward_mode"] in ("dense", "sparse"):
            assert list(env.reward_range) == episode["reward_range"]
        for step, distance, expected in expected_steps(episode):
            board, reward, terminated, truncated, info = env.step(step["a"])
            shown = [list(divmod(cell, width)) for cell in np.flatnonzero(board == 2)]
            assert shown == ([step["pos"]] if step["pos"] else []), episode["id"]
            assert (terminated, truncated) == (step["term"], step["trunc"]), episode["id"]
            assert info.get("termination_reason") == step["reason"], episode["id"]
            assert math.isclose(reward, expected, abs_tol=1e-9), episode["id"]
            assert math.isclose(info["distance"], distance), episode["id"]
        assert board.tolist() == board_of(episode["final"]), episode["id"]


def test_the_static_layouts_are_the_recorded_ones():
    names = ["HoleyGrid", "HoleyGridShift", "FlatGrid7", *(f"Maze{n}" for n in range(7, 17, 2))]
    for name in names:
        recorded = next(episode for episode in EPISODES if episode["env"] == name)
        assert planmend.make(name).reset()[0].tolist() == recorded["obs0"]
