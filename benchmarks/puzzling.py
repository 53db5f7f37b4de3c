"""How the puzzles' repair agent notices a halved or doubled parameter, and what it regains.

Run `make benchmarks`. It imports the PHYRE tasks if need be. The exit status is 1 if a target
is missed. Each trial is three tasks before the change and three after it; a trial without a
change has the same six, so the scores are of the same tasks.
"""

import argparse
import sys
from copy import deepcopy
from statistics import fmean

from planmend.envs.puzzles.phyre import import_tasks
from planmend.evaluation.episodes import Episode, Referee
from planmend.evaluation.player import Player
from planmend.evaluation.trial import Trial, prepare_trial
from planmend.puzzles import auccess, find_puzzles

PARAMETERS = ("gravity", "friction", "bounce", "density:green", "density:red", "density:gray")
CHANGES = [f"{parameter}:{factor}" for parameter in PARAMETERS for factor in (0.5, 2)]
BEFORE, AFTER = 3, 3
DETECTED, FALSE_ALARMS, REGAINED = 0.95, 0.01, 0.9


def play(trial: Trial, player: Player, numbers: range) -> list[Episode]:
    episodes = [trial.blank_episode(number) for number in numbers]
    for episode in episodes:
        Referee(trial.arena, trial.schedule, player).play(episode)
    return episodes


def begin(novelties: list[str], agent: str, seed: int, tasks: list) -> tuple[Trial, Player]:
    trial = prepare_trial("Puzzle", novelties, agent, BEFORE, AFTER, seed, options={"task": tasks})
    player = Player(trial.entrant)
    player.build(trial.arena.prior(), seed=seed)
    return trial, player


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
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--trials", type=int, default=120, help="With a change, and without.")
    parser.add_argument(
        "--planner", action="store_true", help="Also run the agent that never mends."
    )
    arguments = parser.parse_args()
    marked = import_tasks()[0].solve_themselves
    tasks = [puzzle.id for puzzle in find_puzzles("virtual-tools") if puzzle.id not in marked]
    rows: dict[str, list[tuple]] = {change: [] for change in CHANGES}
    false_alarms = 0
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.trials):
        change = CHANGES[seed % len(CHANGES)]
        unchanged, player = begin([], "repair", seed, tasks)
        changed, _ = begin([change], "repair", seed, tasks)
        before, later = (
            play(unchanged, player, unchanged.numbers[:BEFORE]),
            changed.numbers[BEFORE:],
        )
        novel, usual = play(changed, deepcopy(player), later), play(unchanged, player, later)
        false_alarms += any(episode.alarm for episode in before + usual)
        scores = [score(usual), score(novel)]
        if arguments.planner:
            scores.append(score(play(*begin([change], "planner", seed, tasks), later)))
        rows[change].append((delay(novel), *scores))
        print(seed, change, rows[change][-1], false_alarms, file=sys.stderr, flush=True)
    rows["all"] = [row for own in rows.values() for row in own]
    more = " Never mending |" * arguments.planner
    print(f"| Change | Trials affected | Alarm in time | AUCCESS without | With |{more}")
    print("|---" * (5 + arguments.planner) + "|")
    for change, own in filter(lambda entry: entry[1], rows.items()):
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
