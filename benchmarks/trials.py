"""What a trial adds to each step, and whether time or memory grow with its length.

The agent does no work, so the figures are the harness's. The exit status is 1 if either grows.
"""

import sys
import time
import tracemalloc
from functools import partial
from itertools import cycle, pairwise
from statistics import median

import planmend
from planmend.evaluation.trial import run_trial

WORLD, NOVELTY = "Pogostick-v1", "breakincrease"
ACTIONS = ("Forward", "Left", "Forward", "Right", "Right")
STEPS, WINDOW = 15_000, 500
MOST_GROWTH = 1.25


class Pacer:
    def __init__(self, prior):
        self.act = cycle(ACTIONS).__next__

    def start(self, percept):
        pass

    def observe(self, action, percept):
        pass


def bare(visit) -> None:
    env = planmend.make(WORLD, observation="lidar", max_steps=STEPS)
    env.reset(seed=0)
    ids = cycle([env.action_names.index(name) for name in ACTIONS])
    for step in range(1, STEPS + 1):
        env.step(next(ids))
        env.symbolic_state()
        visit(step)


def trial(novelties: list[str], visit) -> None:
    def on_step(arena, agent, episode):
        visit(episode.steps)

    options = {"before": 0, "after": 1, "record": False, "max_steps": STEPS}
    run_trial(WORLD, novelties, agent=Pacer, on_step=on_step, **options)


def by_window(run, gauge) -> list[float]:
    """Return how much a gauge rises in each window of steps."""
    readings = []
    run(lambda step: step and step % WINDOW == 0 and readings.append(gauge()))
    return [later - earlier for earlier, later in pairwise(readings)]


def main() -> int:
    print("| Loop | µs a step: first third | last third | Bytes kept a step |\n|---|---|---|---|")
    is_flat = True
    for name, run in (
        ("The environment and its symbolic state", bare),
        ("A trial", partial(trial, [])),
        ("A trial that waits for the first exposure", partial(trial, [NOVELTY])),
    ):
        times = [seconds / WINDOW * 1e6 for seconds in by_window(run, time.process_time)]
        early, late = min(times[: len(times) // 3]), min(times[-len(times) // 3 :])
        tracemalloc.start()
        kept = median(by_window(run, lambda: tracemalloc.get_traced_memory()[0])) / WINDOW
        tracemalloc.stop()
        print(f"| {name} | {early:.0f} | {late:.0f} | {kept:.1f} |", flush=True)
        is_flat &= late <= MOST_GROWTH * early and kept < 1
    print("Targets:", "met" if is_flat else "MISSED")
    return 0 if is_flat else 1


if __name__ == "__main__":
    sys.exit(main())
