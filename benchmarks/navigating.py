"""Navigation grids beside Minigrid's DoorKey-8x8: one core, random actions, with resets.

Run `make benchmarks`. The exit status is 1 if a target is missed.
"""

import statistics
import sys
import time

import gymnasium
from stepping import BATCH, batch_rate, single_rate

import planmend

ROUNDS = 9
SINGLE_RATIO, BATCH_RATIO = 40, 1000


def reset_microseconds(name: str, resets: int = 20_000) -> float:
    env = planmend.make(name)
    env.reset(seed=0)
    started = time.process_time()
    for _ in range(resets):
        env.reset()
    return (time.process_time() - started) / resets * 1e6


def main() -> int:
    peer = gymnasium.make("minigrid:MiniGrid-DoorKey-8x8-v0")
    single = gymnasium.make("planmend/Maze9")
    mazes, holey = (planmend.make_vec(name, BATCH) for name in ("Mazes15", "HoleyGrids15"))
    runs = {
        "Minigrid DoorKey-8x8": (lambda: single_rate(peer, 1500), 1),
        "One Maze9": (lambda: single_rate(single, 50_000), SINGLE_RATIO),
        f"{BATCH:,} Mazes15": (lambda: batch_rate(mazes, 2010), BATCH_RATIO),
        f"{BATCH:,} HoleyGrids15": (lambda: batch_rate(holey, 1000), 0),
    }
    # Interleaved, and compared round by round, so that a busy spell slows all alike.
    rounds = [[run() for run, _ in runs.values()] for _ in range(ROUNDS)]
    print("| World | Steps a second | Ratio | Target |\n|---|---|---|---|")
    met = []
    for index, (name, (_, target)) in enumerate(runs.items()):
        rate = statistics.median(rates[index] for rates in rounds)
        ratio = statistics.median(rates[index] / rates[0] for rates in rounds)
        print(f"| {name} | {rate:,.0f} | {ratio:,.0f}x | {f'{target:,}x' if target > 1 else ''} |")
        met.append(ratio >= target)
    print(f"One reset of Mazes15: {reset_microseconds('Mazes15'):.0f} microseconds")
    print("Targets:", "met" if all(met) else "MISSED")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
