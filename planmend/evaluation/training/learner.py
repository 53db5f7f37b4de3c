"""A Stable-Baselines3 algorithm on a stage's worlds, with all of its state as plain arrays."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from planmend.adapters.stable_baselines.vec_env import WorldsVecEnv
from planmend.agents.learned.encoding import Encoder
from planmend.agents.learned.policy import (
    ALGORITHMS,
    WEIGHTS,
    Policy,
    network_kind,
    network_shape,
    weights_in,
)
from planmend.agents.learned.storage import Arrays
from planmend.errors import InputError, LimitError, unknown
from planmend.evaluation.training.plan import Stage
from planmend.evaluation.training.setting import Setting

# With less entropy a policy grows so sure of itself that it never recovers from a remapping.
_PPO = {"learning_rate": 2e-3, "n_epochs": 3, "ent_coef": 0.05, "gae_lambda": 0.9}
_OFF_POLICY = {"learning_rate": 1e-3, "batch_size": 256, "train_freq": 1, "learning_starts": 2000}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": _PPO,
    "maskable-ppo": _PPO,
    "a2c": {"learning_rate": 2e-3, "ent_coef": 0.01, "normalize_advantage": True},
    "dqn": {**_OFF_POLICY, "target_update_interval": 500, "exploration_fraction": 0.3},
    "sac": _OFF_POLICY,
}
_NOT_OFFERED = ("policy", "env", "seed", "device", "verbose", "tensorboard_log", "action_noise")
_NOT_STORED = ("use_sde", "sde_sample_freq", "use_sde_at_warmup", "optimize_memory_usage")
_SHARES = ("gamma", "gae_lambda", "tau", "exploration_initial_eps", "exploration_final_eps")
_LOWEST = {"target_entropy": -1e9, "exploration_fraction": 1e-9}
_REPLAY = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")
_REPLAY_BYTES = 2**29


class Learner:
    def __init__(self, setting: Setting, seed: int) -> None:
        stage, self._stage = setting.stage, setting.stage
        encoder = Encoder(setting.description.inputs)
        self._is_on_policy = stage.algorithm not in ("dqn", "sac")
        is_wide = setting.is_batched and not encoder.is_picture and "ppo" in stage.algorithm
        # A short stage needs short rollouts, or it would have few updates.
        count = stage.num_envs or ((500 if stage.steps >= 200_000 else 100) if is_wide else 20)
        self.envs = WorldsVecEnv(setting.open_for_training(count), step_infos=False)
        given = _DEFAULTS[stage.algorithm] | _sizes(setting, encoder, count) | stage.hyperparameters
        build = ALGORITHMS[stage.algorithm]
        self.steps = 0
        envs: Any = _Encoded(self.envs, encoder)
        if self._is_on_policy:
            envs = VecNormalize(envs, norm_obs=False, gamma=given.get("gamma", 0.99))
        network = network_shape(setting.description)
        if stage.algorithm != "a2c":
            network["optimizer_kwargs"] = {"fused": True, "eps": 1e-5}
        own = {"policy_kwargs": network, "seed": seed, "device": "cpu"}
        try:
            self.model = build(network_kind(encoder), envs, **own, **given)
        except AssertionError as error:
            raise InputError(f"{build.__name__} refuses its hyperparameters: {error}") from None
        except MemoryError:
            size = "n_steps or num_envs" if self._is_on_policy else "buffer_size"
            raise LimitError(f"the learner's buffer does not fit in memory; lower {size}") from None
        self.model.set_logger(Logger(None, []))
        if stage.algorithm == "dqn":
            # Its own schedule would start again at each call of `learn`.
            schedule = self.model.exploration_schedule
            self.model.exploration_schedule = lambda _: schedule(1 - self.steps / stage.steps)
        self.policy = Policy(setting.description, self.model.policy)
        self._stride = count * (self.model.n_steps if self._is_on_policy else ceil(500 / count))

    def advance(self) -> None:
        """Collect one rollout, and learn from it."""
        self.model.num_timesteps = self.steps
        self.model.learn(self._stride, log_interval=None, reset_num_timesteps=False)
        self.steps = self.model.num_timesteps

    @property
    def recent_return(self) -> float | None:
        episodes = self.model.ep_info_buffer
        return float(np.mean([episode["r"] for episode in episodes])) if episodes else None

    def _optimisers(self) -> dict[str, Any]:
        model = self.model
        if self._stage.algorithm != "sac":
            return {"policy": model.policy.optimizer}
        own = {"actor": model.actor.optimizer, "critic": model.critic.optimizer}
        return own | ({"entropy": model.ent_coef_optimizer} if model.ent_coef_optimizer else {})

    def arrays(self, with_replay: bool) -> Arrays:
        model = self.model
        arrays = {WEIGHTS + name: t.numpy() for name, t in model.policy.state_dict().items()}
        for name, optimiser in self._optimisers().items():
            for index, state in optimiser.state_dict()["state"].items():
                arrays |= {f"optimiser/{name}/{index}/{key}": t.numpy() for key, t in state.items()}
        if getattr(model, "log_ent_coef", None) is not None:
            arrays["entropy"] = model.log_ent_coef.detach().numpy()
        if self._is_on_policy:
            spread = model.env.ret_rms
            arrays["returns"] = np.array([spread.mean, spread.var, spread.count])
        elif with_replay:
            buffer = model.replay_buffer
            arrays |= {f"replay/{key}": getattr(buffer, key)[: buffer.size()] for key in _REPLAY}
            arrays["replay/place"] = np.array([buffer.pos, buffer.full])
        return arrays

    def restore(self, arrays: Arrays, steps: int) -> None:
        """At step 0 it takes over from an earlier stage, whose experience is out of date."""
        model, self.steps = self.model, steps
        model.policy.load_state_dict(weights_in(arrays))
        for name, optimiser in self._optimisers().items():
            state: dict[int, dict[str, Any]] = {}
            for key in (key for key in arrays if key.startswith(f"optimiser/{name}/")):
                index, part = key.split("/")[2:]
                state.setdefault(int(index), {})[part] = torch.tensor(arrays[key])
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        if "entropy" in arrays and model.log_ent_coef is not None:
            model.log_ent_coef.data[:] = torch.tensor(arrays["entropy"])
        if "returns" in arrays and steps:
            spread = model.env.ret_rms
            spread.mean, spread.var, spread.count = arrays["returns"]
        if "replay/place" in arrays and steps:
            buffer = model.replay_buffer
            for key in _REPLAY:
                getattr(buffer, key)[: len(arrays[f"replay/{key}"])] = arrays[f"replay/{key}"]
            buffer.pos, buffer.full = arrays["replay/place"].tolist()


class _Encoded(VecEnvWrapper):  # type: ignore[misc]
    def __init__(self, envs: WorldsVecEnv, encoder: Encoder) -> None:
        super().__init__(envs, encoder.space)
        self._encode = encoder

    def reset(self) -> Any:
        return self._encode(self.venv.reset())

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        if ended := [infos[index] for index in np.flatnonzero(dones).tolist()]:
            last = [info["terminal_observation"] for info in ended]
            batch: Any = last
            if isinstance(last[0], dict):
                batch = {key: [one[key] for one in last] for key in last[0]}
            for info, inputs in zip(ended, self._encode(batch), strict=True):
                info["terminal_observation"] = inputs
        return self._encode(observations), rewards, dones, infos


def _sizes(setting: Setting, encoder: Encoder, count: int) -> dict[str, Any]:
    """A step of the optimiser costs about as much for several hundred samples as for 64."""
    algorithm = setting.stage.algorithm
    if "ppo" in algorithm:
        length = setting.stage.hyperparameters.get("n_steps", max(20, 2000 // count))
        rollout = count * length
        parts = next(n for n in range(max(4, rollout // 1000), 0, -1) if rollout % n == 0)
        slower = {"learning_rate": 5e-4} if encoder.is_picture else {}
        # A bonus for entropy would widen a Gaussian without end.
        plain = {"ent_coef": 0.0} if setting.description.bounds else {}
        return {"n_steps": length, "batch_size": rollout // parts, **slower, **plain}
    if algorithm == "a2c":
        return {}
    room = _REPLAY_BYTES // (2 * encoder.space.low.nbytes)
    return {"buffer_size": min(200_000, room), "gradient_steps": ceil(count / 10)}


def check_hyperparameters(stage: Stage) -> None:
    build = ALGORITHMS[stage.algorithm]
    offered = {
        name: parameter.default
        for name, parameter in inspect.signature(build).parameters.items()
        if name not in (*_NOT_OFFERED, *_NOT_STORED)
        and not name.endswith(("_class", "_kwargs", "_model"))
    }
    for name, value in stage.hyperparameters.items():
        if name not in offered:
            raise InputError(unknown(f"hyperparameter of {build.__name__}", name, offered))
        if need := _unmet_need(name, value, offered[name]):
            raise InputError(f"hyperparameter {name} must be {need}, not {value!r:.80}")


def _unmet_need(name: str, value: object, usual: object) -> str | None:
    if isinstance(usual, bool):
        return None if isinstance(value, bool) else "true or false"
    if isinstance(usual, int):
        least = int(name != "learning_starts")
        return None if type(value) is int and value >= least else f"a whole number from {least}"
    if isinstance(usual, str) and value == usual:
        return None
    lowest, most = _LOWEST.get(name, 0), 1 if name in _SHARES else 1e9
    is_number = isinstance(value, int | float) and lowest <= value <= most
    return None if is_number else f"a number from {lowest:g} to {most:g}"


@contextmanager
def lean_torch(threads: int) -> Iterator[None]:
    """Small networks run best on one thread, and with no checks of each distribution."""
    kind = torch.distributions.Distribution
    before = torch.get_num_threads(), kind._validate_args
    torch.set_num_threads(threads)
    kind.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(before[0])
        kind.set_default_validate_args(before[1])
