"""Steps to recover on Bow-v0 for PPO, `repair` and `hybrid`, on the same novelties.

Parts: `hybrid`, `repair` and `ppo`, which needs the extra `rl`. All results are kept in `--out`,
so a run resumes, and the table shows all that is there. The exit status is 1 if a target is missed.
"""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median

import gymnasium
import numpy as np

import planmend
from planmend.envs.grid.switching import with_world

WORLD = "Bow-v0"
OF_THE_PAPER = ("remapaction:hard", "firewall:hard", "breakincrease:stick")
HIDDEN = ("combination:hard", "colorcode:hard", "quicksand:hard")
NEVER = 2_000_000
"""What PPO's steps count as where it does not recover."""
ACTIONS = ["Break", "Craft_bow", "Extract_string", "Forward", "Left", "Right"]
REMEMBERED = 3


def trial(agent: str, novelty: str, seed: int) -> dict:
    """Count the novel steps up to the first success from which it loses no solvable episode."""
    result = planmend.run_trial(WORLD, [novelty], agent=agent, seed=seed, before=1, record=False)
    steps = None
    if result.recovered:
        lost = [e.number for e in result.after if not e.solved and e not in result.judged]
        first = next(e.number for e in result.after if e.solved and e.number > max(lost, default=0))
        steps = sum(episode.steps for episode in result.after if episode.number <= first)
    return {"recovered": result.recovered, "steps": steps}


class Remembering(gymnasium.Wrapper):
    """Adds the last actions to the LIDAR, so that a policy with no memory can learn a sequence."""

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self._recent = np.zeros((REMEMBERED, env.action_space.n), np.int32)
        high = np.concatenate([env.observation_space.high, self._recent.ravel() + 1])
        self.observation_space = gymnasium.spaces.Box(0, high, dtype=np.int32)

    def reset(self, **options):
        self._recent[:] = 0
        observation, info = self.env.reset(**options)
        return np.concatenate([observation, self._recent.ravel()]), info

    def step(self, action):
        self._recent[1:] = self._recent[:-1]
        self._recent[0] = 0
        self._recent[0, action] = 1
        observation, *rest = self.env.step(action)
        return np.concatenate([observation, self._recent.ravel()]), *rest


def fair_world(novelties=(), **options) -> gymnasium.Env:
    """PPO is told more than the other agents: each variety has LIDAR channels of its own."""
    env = planmend.make(WORLD, novelties=novelties, observation="lidar", spare_items=2, **options)
    return Remembering(with_world(env, replace(env.world, varieties={})))


def ppo(args: argparse.Namespace) -> dict:
    from planmend.rl import train

    found = {}
    for seed in range(args.ppo_seeds):
        hidden = [
            {"name": novelty, "after": "usual", "novelties": [novelty], "steps": args.ppo_steps}
            for novelty in HIDDEN
        ]
        results = train(
            fair_world, out=args.out / f"ppo-{seed}", steps=args.ppo_before, stages=hidden, seed=seed,
            actions=ACTIONS, evaluate_every="25k", max_steps=200, novelty_seed=args.first_seed + seed,
        )  # fmt: skip
    return found
