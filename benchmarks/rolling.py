"""Puzzle rollouts a second beside a plain pymunk loop: uniform valid actions, scenes built anew.

Run `make benchmarks`. It imports the PHYRE tasks if need be. The exit status is 1 if a target
is missed. The figure for two cores goes by the wall clock, so it needs an idle machine.
"""

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pymunk

from planmend.envs.puzzles.phyre import import_tasks
from planmend.puzzles import find_puzzles
from planmend.rigid.actions import are_valid, balls_of, random_actions
from planmend.rigid.scene import WALLS, Scene
from planmend.rigid.simulator import Simulator

ROUNDS, PLAIN_ACTIONS, OWN_ACTIONS = 5, 4, 100
EVERY = 33
"""A round takes one in so many tasks. With few, one core would idle through the last of them."""
SINGLE_RATIO, DOUBLE_RATIO = 2.3, 1.8


def plain_rollout(scene: Scene) -> bool:
    """What one would write first: a new space, and steps until it is solved or time is up."""
    space, touches = pymunk.Space(), [0]
    space.gravity, space.iterations = (0, -58.8), 15
    for number, given in enumerate((*WALLS, *scene.bodies), -len(WALLS)):
        kind = pymunk.Body.DYNAMIC if given.color.is_dynamic else pymunk.Body.STATIC
        body = pymunk.Body(body_type=kind)
        body.position, body.angle = (given.x, given.y), given.angle
        shapes = [pymunk.Poly(body, corners, radius=0.06) for corners in given.polygons]
        space.add(body)
        for shape in shapes or [pymunk.Circle(body, given.radius)]:
            shape.density, shape.friction, shape.elasticity = 0.25, 0.5**0.5, 0.2**0.5
            shape.collision_type = number in scene.goal
            space.add(shape)
    space.on_collision(
        1,
        1,
        begin=lambda *_: touches.append(touches[-1] + 1),
        separate=lambda *_: touches.append(touches[-1] - 1),
    )
    streak = 0
    for _ in range(1000):
        space.step(1 / 60)
        streak = streak + 1 if touches[-1] else 0
        if streak == 180:
            return True
    return False


def plain_rate(scenes: list[Scene], actions: np.ndarray) -> float:
    attempts = [s.with_balls(b) for s in scenes for b in balls_of(actions[are_valid(s, actions)])]
    started = time.process_time()
    for attempt in attempts:
        plain_rollout(attempt)
    return len(attempts) / (time.process_time() - started)


def own_rates(scenes: list[Scene], actions: np.ndarray, workers: int) -> tuple[float, float]:
    """Return rollouts by the CPU's second and by the wall clock's, as the cache runs them."""
    cpu, wall = time.process_time(), time.perf_counter()
    with ThreadPoolExecutor(workers) as pool:
        count = np.count_nonzero(list(pool.map(lambda s: Simulator(s).outcomes(actions), scenes)))
    return count / (time.process_time() - cpu), count / (time.perf_counter() - wall)


def main() -> int:
    import_tasks()
    puzzles = find_puzzles(["phyre-b", "virtual-tools"])
    Simulator(puzzles[0].scene).outcomes(random_actions(np.random.default_rng(0), 10, 1))
    rounds = []
    # Interleaved, and compared round by round, so that a busy spell slows all alike.
    for number in range(ROUNDS):
        scenes = [puzzle.scene for puzzle in puzzles[number::EVERY]]
        actions = random_actions(np.random.default_rng(number), OWN_ACTIONS, 1)
        plain = plain_rate(scenes, actions[:PLAIN_ACTIONS])
        (own, one), (_, two) = own_rates(scenes, actions, 1), own_rates(scenes, actions, 2)
        rounds.append((plain, own, own / plain, two, two / one))
    plain, own, ratio, two, gain = map(statistics.median, zip(*rounds, strict=True))
    print("| Plain pymunk | One core | Two cores |\n|---|---|---|")
    print(f"| {plain:,.0f} | {own:,.0f} ({ratio:.1f}x) | {two:,.0f} ({gain:.2f}x one) |")
    is_met = ratio >= SINGLE_RATIO and gain >= DOUBLE_RATIO
    print(f"Targets ({SINGLE_RATIO}x, {DOUBLE_RATIO}x):", "met" if is_met else "MISSED")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
