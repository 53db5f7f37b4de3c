"""How the puzzles' repair agent notices a halved or doubled parameter, and what it regains.

Run `make benchmarks`. It imports the PHYRE tasks if need be. The exit status is 1 if a target
is missed. Each trial is three tasks before the change and three after it; a trial without a
change has the same six, so the scores are of the same tasks.
"""

import argparse
import sys
from statistics import fmean

from planmend.envs.puzzles.phyre import import_tasks
from planmend.evaluation.episodes import Episode
from planmend.evaluation.trial import _play_with as play_with
from planmend.evaluation.trial import prepare_trial
from planmend.puzzles import auccess, find_puzzles

PARAMETERS = ("gravity", "friction", "bounce", "density:green", "density:red", "density:gray")
CHANGES = [f"{parameter}:{factor}" for parameter in PARAMETERS for factor in (0.5, 2)]
BEFORE, AFTER = 3, 3
DETECTED, FALSE_ALARMS, REGAINED = 0.95, 0.01, 0.9


def play(novelties: list[str], agent: str, seed: int, tasks: list, first: int = 1) -> list[Episode]:
    trial = prepare_trial("Puzzle", novelties, agent, BEFORE, AFTER, seed, options={"task": tasks})
    return play_with(trial, trial.entrant, trial.numbers[first - 1 :])


def delay(episodes: list[Episode]) -> float | None:
    """Count attempts from the first that the change affects to the alarm; None if none is."""
    exposed = alarmed = None
    passed = 0
    for episode in episodes:
        if exposed is None and episode.exposed_at is not None:
            exposed = passed + episode.exposed_at
        if exposed is not None and alarmed is None and episode.alarm:
            alarmed = passed + episode.surprises[0].step
        passed += episode.steps
    return None if exposed is None else float("inf") if alarmed is None else alarmed - exposed


def score(episodes: list[Episode]) -> float:
    return auccess(episode.steps if episode.solved else None for episode in episodes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--trials", type=int, default=120, help="With a change, and without.")
    parser.add_argument(
        "--planner", action="store_true", help="Also run the agent that never mends."
    )
    arguments = parser.parse_args()
    import_tasks()
    tasks = [puzzle for puzzle in find_puzzles("virtual-tools") if not puzzle.solves_itself]
    rows: dict[str, list[tuple]] = {change: [] for change in CHANGES}
    false_alarms = 0
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.trials):
        change = CHANGES[seed % len(CHANGES)]
        usual, novel = play([], "repair", seed, tasks), play([change], "repair", seed, tasks)
        false_alarms += any(episode.alarm for episode in usual)
        scores = [score(episodes[BEFORE:]) for episodes in (usual, novel)]
        if arguments.planner:
            scores.append(score(play([change], "planner", seed, tasks, BEFORE + 1)))
        rows[change].append((delay(novel), *scores))
        print(seed, change, rows[change][-1], false_alarms, file=sys.stderr, flush=True)
    rows["all"] = [row for own in rows.values() for row in own]
    more = " Never mending |" * arguments.planner
    print(f"| Change | Trials affected | Alarm in time | AUCCESS without | With |{more}")
    print("|---" * (5 + arguments.planner) + "|")
    for change, own in rows.items():
        timely = [row[0] <= 2 for row in own if row[0] is not None]
        means = [fmean(column) for column in list(zip(*own, strict=True))[1:]]
        figures = " | ".join(f"{mean:.1f}" for mean in means)
        print(f"| {change} | {len(timely)} | {sum(timely)} | {figures} |")
    print(f"Trials with an alarm but no change: {false_alarms} of {arguments.trials}")
    is_met = fmean(timely) >= DETECTED and means[1] >= REGAINED * means[0]
    is_met &= false_alarms <= FALSE_ALARMS * arguments.trials
    print(f"Targets ({DETECTED:.0%}, {FALSE_ALARMS:.0%}, {REGAINED:.0%}):", end=" ")
    print("met" if is_met else "MISSED")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
