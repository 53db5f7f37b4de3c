"""Looks for balls that solve a scene under believed physics."""

from collections.abc import Sequence
from heapq import nsmallest

import numpy as np

from planmend.rigid.actions import (
    LARGEST,
    SMALLEST,
    actions_of,
    are_valid,
    balls_of,
    distances,
    random_actions,
)
from planmend.rigid.physics import TOUCH_STEPS, Physics
from planmend.rigid.scene import SIDE, Floats, Scene
from planmend.rigid.simulator import Rollout, Simulator

Choice = tuple[float, ...]
"""x, y and radius of each ball in turn."""

_BATCH = 48
_ELITE = 12
_ENOUGH_SOLUTIONS = 6
_SOLVED = -1.0
_SAMPLED_STEPS = 12
_MOST_ROLLOUTS, _MOST_UNSTABLE = 10_000, 20


class Search:
    """Draws balls near the paths of what moves, and varies those that came closest."""

    def __init__(self, scene: Scene, balls: int, physics: Physics, rng: np.random.Generator):
        self._scene, self._balls, self._rng = scene, balls, rng
        self._misses: dict[Choice, float] = {}
        self._spent: set[Choice] = set()
        self.rollouts = 0
        self.believe(physics)

    def believe(self, physics: Physics) -> None:
        """Change the physics. Only the best choices so far are simulated again."""
        self._simulator = Simulator(self._scene, physics)
        alone = self._simulator.rollout()
        self._paths = alone.poses[: alone.rest + 1, :, :2]
        best, self._misses = self._best(2 * _ELITE), {}
        for choice in best:
            self._try(choice)

    def choose(self, budget: int, variants: Sequence[Physics]) -> Floats | None:
        """Return the untried action that works under most variants, or else the nearest miss."""
        rivals = [Simulator(self._scene, physics) for physics in variants]
        votes: dict[Choice, int] = {}
        waiting, last = self._best(_ENOUGH_SOLUTIONS), self.rollouts + budget
        while len(votes) < _ENOUGH_SOLUTIONS and len(rivals) not in votes.values():
            if not waiting and (self.rollouts < last or not self._misses):
                waiting = self._draw()
            if not waiting:
                break
            if self._try(choice := waiting.pop(0)) == _SOLVED:
                votes[choice] = sum(rival.solves(_as_balls(choice)) for rival in rivals)
        if not (best := sorted(votes, key=lambda choice: -votes[choice]) or self._best(1)):
            return None
        self._spent.add(best[0])
        del self._misses[best[0]]
        action: Floats = actions_of(_as_balls(best[0])[None])[0]
        return action

    def _best(self, count: int) -> list[Choice]:
        return nsmallest(count, self._misses, key=self._misses.__getitem__)

    def _try(self, choice: Choice) -> float:
        if choice not in self._misses:
            self.rollouts += 1
            rollout = self._simulator.rollout(_as_balls(choice))
            self._misses[choice] = _SOLVED if rollout.solved else self._miss(rollout)
        return self._misses[choice]

    def _miss(self, rollout: Rollout) -> float:
        """Return how far the goal's bodies stay apart: at their nearest, and at the end."""
        scene, poses = self._scene, rollout.poses[::_SAMPLED_STEPS, :, :2]
        green, other = scene.goal
        path = poses[:, scene.moving.index(green)]
        if other in scene.moving:
            gaps = np.linalg.norm(path - poses[:, scene.moving.index(other)], axis=1)
        else:
            gaps = distances(scene.bodies[other], path)
        return float(gaps.min() + gaps[-TOUCH_STEPS // _SAMPLED_STEPS :].mean())

    def _draw(self) -> list[Choice]:
        """Return fresh valid choices; none if the scene seems to have room for no more."""
        for _ in range(200):
            drawn = [self._near_paths(), balls_of(random_actions(self._rng, 12, self._balls))]
            actions = actions_of(np.concatenate([*drawn, *self._varied()]).round())
            valid = balls_of(actions[are_valid(self._scene, actions)])
            choices = dict.fromkeys(tuple(balls.ravel().tolist()) for balls in valid)
            if fresh := [c for c in choices if c not in self._misses and c not in self._spent]:
                return fresh
        return []

    def _near_paths(self) -> Floats:
        """Draw balls over or under a place that some body passes, mostly an early one."""
        rng, shape = self._rng, (_BATCH, self._balls)
        widths = np.array([self._scene.bodies[number].diameter for number in self._scene.moving])
        bodies = rng.integers(len(widths), size=shape)
        steps = (rng.random(shape) ** 3 * len(self._paths)).astype(int)
        radii = rng.uniform(SMALLEST, LARGEST, shape)
        x = self._paths[steps, bodies, 0] + rng.uniform(-1, 1, shape) * (radii + widths[bodies] / 2)
        return np.stack([x, rng.uniform(radii, SIDE - radii), radii], axis=-1)

    def _varied(self) -> list[Floats]:
        rng, elite = self._rng, [_as_balls(choice) for choice in self._best(_ELITE)]
        if len(self._misses) < _BATCH:
            return []
        parents = np.array(elite)[rng.integers(len(elite), size=_BATCH // 2)]
        reach = np.exp(rng.uniform(0, 2.5, (*parents.shape[:2], 1))) * (1, 2, 0.5)
        return [parents + reach * rng.standard_normal(parents.shape)]


def best_action(scene: Scene, balls: int, physics: Physics, seed: int) -> Floats | None:
    """Return a stable solution if one turns up, or else any solution, or else the nearest miss."""
    search = Search(scene, balls, physics, np.random.default_rng(seed))
    simulator, first = Simulator(scene, physics), None
    for _ in range(_MOST_UNSTABLE):
        action = search.choose(_MOST_ROLLOUTS - search.rollouts, [])
        first = action if first is None else first
        if action is None or not simulator.solves(added := balls_of(action[None])[0]):
            break
        if simulator.is_stable(added):
            return action
    return first


def _as_balls(choice: Choice) -> Floats:
    return np.array(choice).reshape(-1, 3)
