"""Random-walk steps a second beside PDDLGym and pymimir: list the actions that apply, take one.

Needs the `pddlgym` and `benchmarks` extras. The exit status is 1 if the target is missed.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pddlgym
import pymimir

import planmend
from planmend.planning.writer import write_domain, write_problem

DOMAINS = ("blocks", "sokoban", "minecraft")
ROUNDS, SECONDS, EPISODE = 7, 0.25, 100
RATIO = 20

Walk = Iterator[None]
"""Yields once for each step."""


def ours(name: str, observation: str, read: Callable[..., object] | None = None) -> Walk:
    env, rng = planmend.make(f"pddlgym:{name}", observation=observation), random.Random(0)
    while True:
        env.reset(options={"problem": 0})
        for _ in range(EPISODE):
            if not (actions := env.applicable_actions()):
                break
            state = env.step(rng.choice(actions))[0]
            if read:
                read(state)
            yield


def in_pddlgym(name: str) -> Walk:
    """Its sampler does not check that an action applies, so this walk does less work."""
    env = pddlgym.make(f"PDDLEnv{name.capitalize()}-v0").unwrapped
    env.fix_problem_index(0)
    env.action_space.seed(0)
    while True:
        state, _ = env.reset()
        for _ in range(EPISODE):
            state = env.step(env.action_space.sample(state))[0]
            yield


def in_pymimir(name: str) -> Walk:
    """It gets the task as we write it, since it cannot read sokoban's own files."""
    env, rng = planmend.make(f"pddlgym:{name}"), random.Random(0)
    env.reset(options={"problem": 0})
    with tempfile.TemporaryDirectory() as folder:
        domain, problem = Path(folder, "domain.pddl"), Path(folder, "problem.pddl")
        domain.write_text(write_domain(env.task.domain))
        problem.write_text(write_problem(env.task))
        task = pymimir.Problem(pymimir.Domain(domain), problem)
    while True:
        state = task.get_initial_state()
        for _ in range(EPISODE):
            if not (actions := state.generate_applicable_actions()):
                break
            state = rng.choice(actions).apply(state)
            yield


def rate(walk: Walk) -> float:
    steps, batch, started = 0, 1, time.process_time()
    while (spent := time.process_time() - started) < SECONDS:
        for _ in range(batch):
            next(walk)
        steps += batch
        batch = min(2 * batch, 256)
    return steps / spent


def compare(name: str) -> bool:
    walks = [
        in_pddlgym(name),
        in_pymimir(name),
        ours(name, "vector"),
        ours(name, "symbolic"),
        ours(name, "symbolic", read=lambda state: state.relation("")),
    ]
    for walk in walks:
        next(walk)
    # Interleaved, and compared round by round, so that a busy spell slows all alike.
    rounds = [list(map(rate, walks)) for _ in range(ROUNDS)]
    rates = list(map(statistics.median, zip(*rounds, strict=True)))
    ratios = [statistics.median(r[i] / r[0] for r in rounds) for i in range(len(walks))]
    cells = [f"{own:,.0f} ({ratio:,.0f}x)" for own, ratio in zip(rates, ratios, strict=True)]
    print(f"| {name} | {rates[0]:,.{int(rates[0] < 100)}f} | {' | '.join(cells[1:])} |", flush=True)
    return min(ratios[2:]) >= RATIO


def main() -> int:
    print("| Domain | PDDLGym | pymimir | `vector` | `symbolic` | `symbolic`, unpacked |")
    print("|---|---|---|---|---|---|")
    met = all([compare(name) for name in DOMAINS])  # noqa: C419
    print(f"Target ({RATIO}x PDDLGym):", "met" if met else "MISSED")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
