"""Trains a network to tell which actions solve a scene. This module needs torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits

from planmend.agents.puzzles.networks import Paper, Small
from planmend.agents.puzzles.rankers import Training
from planmend.errors import InputError
from planmend.rigid.raster import raster
from planmend.rigid.scene import SIDE, Floats, Scene
from planmend.rigid.simulator import NOT_SOLVED, SOLVED

_ONLINE_STEPS = 5
_SCORED_AT_ONCE = 500


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads sum in another order, so a seed would not fix the result."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class Learner:
    def __init__(self, network: str, balls: int, seed: int) -> None:
        self._device = "cuda" if network == "paper" and torch.cuda.is_available() else "cpu"
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.network = (Paper if network == "paper" else Small)(balls).to(self._device)

    @classmethod
    def trained(cls, training: Training, network: str, updates: int | None, seed: int) -> "Learner":
        learner = cls(network, training.balls, seed)
        with _one_thread():
            learner._train(training, updates or learner.network.updates, seed)
        return learner

    def _train(self, training: Training, updates: int, seed: int) -> None:
        network = self.network.train()
        optimiser = torch.optim.Adam(network.parameters(), network.rate)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, updates)
        batches = _batches(training, network, np.random.default_rng(seed))
        for _, batch in zip(range(updates), batches, strict=False):
            self._update(optimiser, *batch)
            schedule.step()
        network.eval()

    @_one_thread()
    def scores(self, scene: Scene, actions: Floats) -> Floats:
        seen = self.network.prepare(raster(scene))[None]
        pieces = np.array_split(actions, -(-len(actions) // _SCORED_AT_ONCE))
        with torch.no_grad():
            scores = [self._logits(seen, piece[None])[0].cpu().numpy() for piece in pieces]
        return np.concatenate(scores)

    @_one_thread()
    def adapt(self, scene: Scene, actions: Floats, solved: NDArray[np.bool_]) -> None:
        weight = None
        # Few attempts succeed, and a small network would only learn to say no to everything.
        if self.network.is_balanced_online:
            if solved.all() or not solved.any():
                return
            weight = torch.tensor((~solved).sum() / solved.sum())
        optimiser = torch.optim.Adam(self.network.parameters(), self.network.online_rate)
        seen = self.network.prepare(raster(scene))[None]
        for _ in range(_ONLINE_STEPS):
            self._update(optimiser, seen, actions[None], solved[None], weight)

    def _logits(self, scenes: Any, actions: Floats) -> Any:
        tensors = (torch.from_numpy(scenes), torch.from_numpy(actions.astype(np.float32)))
        return self.network(*(tensor.to(self._device) for tensor in tensors))

    def _update(
        self, optimiser: Any, scenes: Any, actions: Floats, solved: Any, weight: Any = None
    ) -> None:
        optimiser.zero_grad()
        targets = torch.from_numpy(solved.astype(np.float32)).to(self._device)
        logits = self._logits(scenes, actions)
        binary_cross_entropy_with_logits(logits, targets, pos_weight=weight).backward()
        optimiser.step()


def _batches(
    training: Training, network: Any, rng: np.random.Generator
) -> Iterator[tuple[Any, Floats, NDArray[np.bool_]]]:
    """Yield scenes, some actions for each, and whether those solve it, as half of them do."""
    outcomes = training.outcomes()
    counts = np.stack([(outcomes == code).sum(axis=1) for code in (NOT_SOLVED, SOLVED)])
    if not counts.all(axis=0).any():
        raise InputError("no training task has both a solution and a failure; raise --actions")
    # In each row the failures come first, and the solutions last.
    order = np.argsort(outcomes, axis=1, kind="stable").astype(np.int32)
    scenes = np.stack([network.prepare(raster(scene)) for scene in training.scenes])
    shape = (network.scenes, network.actions)
    labels = (np.arange(np.prod(shape)) % 2).reshape(shape)
    # With one action a scene, pairs are drawn evenly. With several, scenes are, and need both.
    weights = counts if network.actions == 1 else np.stack([counts.all(axis=0)] * 2)
    shares = weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
    while True:
        tasks = (shares[labels[:, 0]] <= rng.random((network.scenes, 1))).sum(axis=1)
        places = rng.integers(counts[labels, tasks[:, None]])
        actions = training.actions[order[tasks[:, None], np.where(labels, -1 - places, places)]]
        seen = scenes[tasks]
        if network.is_mirrored:
            seen[::2] = seen[::2, ..., ::-1]
            actions[::2, :, ::3] = (SIDE + 1) / (SIDE - 1) - actions[::2, :, ::3]
        yield seen, actions, labels == 1
