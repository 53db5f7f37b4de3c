"""Steps to recover on Bow-v0 for PPO, `repair` and `hybrid`, on the same novelties.

Parts: `repair`, `hybrid`, `ppo` (on the hidden novelties) and `paper` (PPO on the others); the last
two need the extra `rl`. Results are kept in `--out`, so a run resumes, and the table shows all that
is there. The exit status is 1 if a target is missed.
"""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import replace
from math import inf
from pathlib import Path
from statistics import median

import gymnasium
import numpy as np

import planmend
from planmend.envs.grid.switching import with_world

WORLD = "Bow-v0"
OF_THE_PAPER = {
    "remapped actions": "remapaction:hard",
    "fire wall": "firewall:hard",
    "break increase": "breakincrease:stick",
}
"""By their stages in the experiment `novelgridworlds-rl`."""
HIDDEN = ("combination:hard", "colorcode:hard", "quicksand:hard")
NOVELTIES = (*OF_THE_PAPER.values(), *HIDDEN)
AGENTS = ("repair", "hybrid")
PARTS = (*AGENTS, "ppo", "paper")
NEVER = 2_000_000
"""What PPO's steps count as where it does not recover."""
ACTIONS = ["Break", "Craft_bow", "Extract_string", "Forward", "Left", "Right"]
REMEMBERED = 3


def trial(agent: str, novelty: str, seed: int) -> dict:
    """Count the novel steps to the end of the first success after the last early loss."""
    result = planmend.run_trial(WORLD, [novelty], agent=agent, seed=seed, before=1, record=False)
    steps = None
    if result.recovered:
        lost = [e.number for e in result.after[: -len(result.judged)] if not e.solved]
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


def run_ppo(args: argparse.Namespace) -> None:
    from planmend.rl import train

    stages = [{"name": n, "after": "fair_world", "novelties": [n]} for n in HIDDEN]
    for seed in range(args.ppo_seeds):
        train(
            fair_world, out=args.out / f"ppo-{seed}", steps=args.ppo_before, after=args.ppo_after,
            stages=stages, seed=seed, novelty_seed=args.first_seed + seed, actions=ACTIONS,
            evaluate_every="25k", episodes=50, max_steps=200,
        )  # fmt: skip


def run_paper(args: argparse.Namespace) -> None:
    from planmend.rl import train

    train("novelgridworlds-rl", out=args.out / "ppo-paper")


def read_ppo(out: Path) -> dict[str, list[dict]]:
    runs = defaultdict(list)
    for path in sorted(out.glob("ppo-*/results.json")):
        for stage in json.loads(path.read_text())["stages"]:
            runs[OF_THE_PAPER.get(stage["name"], stage["name"])] += stage["runs"]
    return runs


def run_trials(agents: list[str], args: argparse.Namespace) -> dict[tuple, dict]:
    """Return all that have been run, by agent, novelty and seed."""
    path = args.out / "trials.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    done = {tuple(job): figures for job, figures in map(json.loads, lines)}
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    for job in ((a, n, s) for s in seeds for n in args.novelties for a in agents):
        if job not in done:
            done[job] = trial(*job)
            with path.open("a") as file:
                file.write(json.dumps([job, done[job]]) + "\n")
    return {job: figures for job, figures in done.items() if job[2] in seeds}


def cell(steps: list[float], beyond: str = "never") -> str:
    if not steps:
        return "not run"
    middle = beyond if median(steps) == inf else f"{median(steps):,.0f}"
    return f"{middle} ({sum(own < inf for own in steps)}/{len(steps)})"


def row(novelty: str, trials: dict[tuple, dict], runs: list[dict]) -> tuple[str, bool]:
    """Return a row of the table, and whether it meets the target."""
    repair, hybrid = (
        {
            seed: own["steps"] or inf
            for (who, what, seed), own in trials.items()
            if (who, what) == (agent, novelty) and own["recovered"] is not None
        }
        for agent in AGENTS
    )
    ppo = [inf if run["steps_to_recover"] is None else run["steps_to_recover"] for run in runs]
    trained = min((run["steps"] for run in runs), default=0)
    cells = [cell(ppo, f"over {trained:,}"), cell([*repair.values()]), cell([*hybrid.values()])]
    is_met = True
    if novelty in HIDDEN:
        lost = [hybrid[seed] < inf for seed in hybrid if repair.get(seed) == inf]
        # A run that was stopped early would have needed at least the steps that it had.
        ratio = median(hybrid.values() or [inf]) / max(1, min(median(ppo or [0]), trained, NEVER))
        is_met = bool(lost) and sum(lost) >= 0.8 * len(lost) and ratio <= 0.1
        cells += [f"{sum(lost)}/{len(lost)}", f"{ratio:.2%}" if ppo else "not run"]
    else:
        is_met = all(hybrid[seed] <= repair.get(seed, inf) for seed in hybrid)
        cells += ["", ""]
    return f"| `{novelty}` | {' | '.join(cells)} |", is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all; `table` runs none")
    parser.add_argument("--out", type=Path, default=Path("out/hybrids"))
    parser.add_argument("--novelties", nargs="+", default=NOVELTIES, help="for the trials")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--ppo-seeds", type=int, default=3)
    parser.add_argument("--ppo-before", default="300k")
    parser.add_argument("--ppo-after", default=str(NEVER))
    args = parser.parse_args()
    parts = args.parts or PARTS
    for part in set(parts) - {*PARTS, "table"}:
        parser.error(f"unknown part {part!r}; choose from {', '.join(PARTS)}, table")
    args.out.mkdir(parents=True, exist_ok=True)
    trials = run_trials([agent for agent in AGENTS if agent in parts], args)
    for part, run in (("ppo", run_ppo), ("paper", run_paper)):
        if part in parts:
            run(args)
    runs = read_ppo(args.out)
    rows, met = zip(*(row(novelty, trials, runs[novelty]) for novelty in NOVELTIES), strict=True)
    print("| Novelty | PPO | `repair` | `hybrid` | Where `repair` fails | Of PPO's steps |")
    print("|---" * 6 + "|", *rows, sep="\n")
    print("Targets:", "met" if all(met) else "MISSED")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
