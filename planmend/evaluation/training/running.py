"""Trains one stage for one seed, from wherever its checkpoint left off."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from planmend.adapters.stable_baselines.worlds import Worlds
from planmend.agents.learned.policy import Policy
from planmend.agents.learned.storage import read_policy, write_policy
from planmend.errors import InputError, LimitError
from planmend.evaluation.training.learner import Learner
from planmend.evaluation.training.records import Evaluation, Point, Record
from planmend.evaluation.training.setting import Setting

_CHECKPOINT_SECONDS = 30
_LONGEST_EPISODE = 10_000
_CHAINED_STARTS = 500


def checkpoint_of(setting: Setting, out: Path) -> Path:
    return out / f"seed-{setting.seed}" / setting.stage.file_name


def stored_record(setting: Setting, out: Path) -> Record:
    """Return how far the stage has come, refusing a checkpoint of another training."""
    path, identity = checkpoint_of(setting, out), setting.identity
    if not path.exists():
        return Record(identity=identity)
    try:
        record = Record.model_validate(read_policy(path, "none")[0].training)
    except ValidationError:
        raise InputError(f"{path}: is a policy, but not a checkpoint to resume") from None
    for key in sorted(identity.keys() | record.identity.keys()):
        if (was := record.identity.get(key)) != (now := identity.get(key)):
            how = (
                "" if key in ("files", "earlier stage") else f" ({was!r:.80}, and now {now!r:.80})"
            )
            raise InputError(f"{path}: was trained with other {key}{how}; choose another folder")
    return record


def run_stage(
    setting: Setting, record: Record, out: Path, keep: bool, show: Callable[[Record], None]
) -> None:
    stage, path = setting.stage, checkpoint_of(setting, out)
    started = time.process_time() - record.seconds
    if setting.earlier:
        setting.starts = _endings(setting.earlier, out)
    learner = _learner(setting, record, out)
    count = stage.episodes or (100 if setting.is_batched else 20)
    examined = [setting.open(task, count) for task in (stage, *stage.tests)]
    interval = stage.evaluate_every or max(1, stage.steps // 20)
    learner.envs.seconds, saved_at = record.environment_seconds, time.monotonic()

    def save() -> None:
        record.steps, record.seconds = learner.steps, time.process_time() - started
        record.environment_seconds = learner.envs.seconds
        description = setting.description.model_copy(update={"training": record.model_dump()})
        write_policy(path, description, learner.arrays(with_replay=record.steps < stage.steps))

    def examine() -> None:
        results = [_evaluate(learner, worlds, _seed(setting, "test")) for worlds in examined]
        tests = {test.name: result for test, result in zip(stage.tests, results[1:], strict=True)}
        own, steps, recent = results[0].model_dump(), learner.steps, learner.recent_return
        record.curve.append(Point(**own, steps=steps, training_return=recent, tests=tests))
        if keep:
            kept = path.with_suffix("") / f"{learner.steps}.npz"
            write_policy(kept, setting.description, learner.arrays(with_replay=False))

    try:
        if not record.curve:
            examine()
        while learner.steps < stage.steps:
            show(record)
            learner.advance()
            record.steps = learner.steps
            if not all(p.isfinite().all() for p in learner.policy.network.parameters()):
                raise LimitError(f"stage {stage.name}: the network diverged; lower learning_rate")
            is_due = learner.steps // interval > record.curve[-1].steps // interval
            if is_due := is_due or learner.steps >= stage.steps:
                examine()
            if is_due or time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
                save()
                saved_at = time.monotonic()
        show(record)
    except KeyboardInterrupt:
        # At the very end, the last checkpoint leaves a step to take and so an evaluation to make.
        if record.curve and learner.steps < stage.steps:
            save()
        raise
    finally:
        for worlds in (learner.envs.worlds, *examined):
            worlds.envs.close()


def _learner(setting: Setting, record: Record, out: Path) -> Learner:
    learner = Learner(setting, _seed(setting, f"train {record.steps}"))
    source = setting if record.curve else setting.parent if setting.inherits else None
    if source:
        path = checkpoint_of(source, out)
        arrays = read_policy(path)[1]
        try:
            learner.restore(arrays, record.steps)
        except (RuntimeError, ValueError, KeyError):
            raise InputError(f"{path}: damaged: its arrays do not fit its description") from None
    return learner


def _seed(setting: Setting, purpose: str) -> int:
    key = [setting.seed, crc32(f"{setting.stage.name} {purpose}".encode())]
    return int(np.random.SeedSequence(key).generate_state(1)[0] // 2)


def _play(policy: Policy, worlds: Worlds, seed: int) -> Iterator[tuple[Any, Any, Any, float]]:
    """Play one episode in each world.

    Each step yields which worlds still play, their rewards, which have just been solved, and the
    CPU time that the worlds took.
    """
    envs, chance = worlds.envs, np.random.default_rng(seed)
    observations, _ = envs.reset(seed=seed)
    playing: NDArray[np.bool_] = np.ones(envs.num_envs, np.bool_)
    for _ in range(_LONGEST_EPISODE):
        actions = policy.choose(
            observations, worlds.masks() if policy.description.mask else None, chance
        )
        started = time.thread_time()
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        ended, seconds = terminated | truncated, time.thread_time() - started
        solved = playing & ended & worlds.solved(infos, terminated, rewards)
        yield playing, rewards, solved, seconds
        playing = playing & ~ended
        if not playing.any():
            return


def _evaluate(learner: Learner, worlds: Worlds, seed: int) -> Evaluation:
    totals = np.zeros(3)
    for playing, rewards, solved, seconds in _play(learner.policy, worlds, seed):
        totals += solved.sum(), rewards[playing].sum(), playing.sum()
        learner.envs.seconds += seconds
    success, mean_return, length = (totals / worlds.envs.num_envs).tolist()
    return Evaluation(success=success, mean_return=mean_return, length=length)


def _endings(setting: Setting, out: Path) -> list[Any]:
    """Return states in which a stage's final policy has just reached its goal."""
    if setting.earlier and not setting.starts:
        setting.starts = _endings(setting.earlier, out)
    policy = Policy.load(checkpoint_of(setting, out))
    worlds = setting.open(setting.stage, _CHAINED_STARTS, is_single=True)
    snapshots = [
        worlds.singles[index].get_wrapper_attr("snapshot")()
        for _, _, solved, _ in _play(policy, worlds, _seed(setting, "chain"))
        for index in np.flatnonzero(solved)
    ]
    if not snapshots:
        raise LimitError(
            f"stage {setting.stage.name}: its policy solved none of {_CHAINED_STARTS} episodes, so "
            "the next task has no state to start from; give it more steps"
        )
    return snapshots
