"""How often `repair` detects a novelty and recovers, and how `planner` does with none.

Run `make benchmarks`, or name other novelties: `python benchmarks/recovery.py firewall axe+fence`.
The exit status is 1 if a target is missed.
"""

import argparse
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product

from planmend.evaluation.trial import run_trial

TASKS = ("Bow-v0", "Bow-v1", "Pogostick-v0", "Pogostick-v1")
NOVELTIES = ("axetobreak:medium", "fence:hard", "breakincrease", "remapaction:hard")
LAYOUTS = 200
MOST_STEPS = dict(zip(TASKS, (33, 16, 36, 30), strict=True))
LEAST_SHARE = 0.9


def plan_without_novelty(task: str) -> tuple[str, bool]:
    episodes = run_trial(task, agent="planner", before=LAYOUTS, after=0).episodes
    solved, alarms = (sum(getattr(e, key) for e in episodes) for key in ("solved", "alarm"))
    steps = statistics.fmean(episode.steps for episode in episodes)
    is_met = (solved, alarms) == (LAYOUTS, 0) and steps <= MOST_STEPS.get(task, steps)
    return f"| {task} | {solved}/{LAYOUTS} | {alarms} | {steps:.1f} |", is_met


def try_once(job: tuple[str, str, int]) -> dict:
    novelty, task, seed = job
    started = time.perf_counter()
    result = run_trial(task, novelty.split("+"), seed=seed).to_json()
    return {**result, "seconds": time.perf_counter() - started}


def cell(trials: list[dict]) -> tuple[str, bool]:
    """Trials in which the oracle solves none of the judged episodes are left out."""
    judged = [trial for trial in trials if trial["recovered"] is not None]
    missed = [trial["seed"] for trial in judged if not (trial["m3"] and trial["recovered"])]
    seconds = statistics.median(trial["seconds"] for trial in trials)
    text = f"{len(judged) - len(missed)}/{len(judged)}, {seconds:.1f} s"
    if missed:
        text += f" (missed seeds {' '.join(map(str, missed))})"
    return text, len(judged) - len(missed) >= LEAST_SHARE * len(judged)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novelties", nargs="*", help="join with + to stack them")
    parser.add_argument("--worlds", nargs="+", default=TASKS)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    met = []
    with ProcessPoolExecutor(args.workers) as pool:
        if not args.novelties:
            print("| Task | Solved | Alarms | Mean steps |\n|---|---|---|---|")
            for line, is_met in pool.map(plan_without_novelty, args.worlds):
                print(line, flush=True)
                met.append(is_met)
        print(f"\n| Novelty | {' | '.join(args.worlds)} |\n{'|---' * (len(args.worlds) + 1)}|")
        for novelty in args.novelties or NOVELTIES:
            trials = list(pool.map(try_once, product([novelty], args.worlds, seeds)))
            cells = [cell(trials[i : i + len(seeds)]) for i in range(0, len(trials), len(seeds))]
            print(f"| `{novelty}` | {' | '.join(text for text, _ in cells)} |", flush=True)
            met += [is_met for _, is_met in cells]
    print("Targets:", "met" if all(met) else "MISSED")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
