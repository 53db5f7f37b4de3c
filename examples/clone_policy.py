"""Clones a policy from the planner's demonstrations, and tries it on layouts that it never saw.

    pip install ".[data,rl]"
    python examples/clone_policy.py
    planmend trial Bow-v0 --novelty remapaction --agent examples/clone_policy.py:Clone

The planner knows the whole map and the rules. The clone gets only the LIDAR's reading.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import minari
import numpy as np
import torch
from torch import nn

import planmend

BATCH, WIDTH, LEARNING_RATE = 256, 128, 3e-3
FOLDER = Path("out/clone")


def demonstrations(world, episodes, seed, folder):
    """Record and export, as on the command line. What an earlier run left is used again."""
    name = f"{Path(world).stem}-{episodes}-seed{seed}".replace(".", "-")
    trace, command = folder / f"{name}.jsonl.gz", [sys.executable, "-m", "planmend"]
    if not (folder / f"{name}-v0").exists():
        record = ["record", world, f"--episodes={episodes}", f"--seed={seed}", f"--out={trace}"]
        export = ["dataset", trace, "--observation=lidar", "--solved", f"--id={name}-v0"]
        subprocess.run([*command, *record], check=True)
        subprocess.run([*command, *export, f"--out={folder}"], check=True)
    return minari.MinariDataset(folder / f"{name}-v0" / "data")


def features(readings):
    """Whether a beam meets a thing, how near it is, and which small counts are reached."""
    x = torch.as_tensor(np.asarray(readings), dtype=torch.float32)
    return torch.cat([x > 0, x == 1, x > 2, (x > 0) / x.clamp(min=1)], dim=-1)


def blank_network(inputs, actions):
    return nn.Sequential(
        nn.Linear(inputs, WIDTH),
        nn.ReLU(),
        nn.Dropout(0.3),
        nn.Linear(WIDTH, WIDTH),
        nn.ReLU(),
        nn.Linear(WIDTH, actions),
    )


def clone(data, updates):
    episodes = list(data)
    seen = features(np.concatenate([episode.observations[:-1] for episode in episodes]))
    taken = torch.as_tensor(np.concatenate([episode.actions for episode in episodes]))
    network = blank_network(seen.shape[1], int(data.action_space.n))
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.1)
    for _ in range(updates):
        batch = torch.randint(len(seen), (BATCH,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(seen[batch]), taken[batch]).backward()
        optimiser.step()
    return network.eval()


@torch.no_grad()
def choose(network, readings):
    """Draw the actions. With no memory, taking the likeliest would repeat a mistake for ever."""
    return torch.multinomial(network(features(readings)).softmax(-1), 1)[:, 0].numpy()


class Clone:
    """The saved clone as an agent for `planmend trial`, whose percepts hold the LIDAR's reading."""

    def __init__(self, prior, seed):
        weights = {name: torch.tensor(w) for name, w in np.load(FOLDER / "clone.npz").items()}
        self.names = list(prior.actions)
        self.network = blank_network(weights["0.weight"].shape[1], len(self.names)).eval()
        self.network.load_state_dict(weights)
        torch.manual_seed(seed)

    def start(self, percept):
        self.reading = percept.observation

    def act(self):
        return self.names[choose(self.network, [self.reading])[0]]

    def observe(self, action, percept):
        self.reading = percept.observation


def success(policy, world, layouts, max_steps, seed):
    """Return the share of the layouts that are solved, and the median steps of those."""
    envs = planmend.make_vec(world, layouts, observation="lidar", max_steps=max_steps)
    # The demonstrations' seeds are all below 2**32.
    readings, _ = envs.reset(seed=2**32 + seed * layouts)
    is_running, solved_at = np.ones(layouts, bool), np.zeros(layouts, int)
    for step in range(1, max_steps + 1):
        readings, rewards, terminated, truncated, _ = envs.step(policy(readings))
        solved_at[is_running & terminated & (rewards > 0)] = step
        is_running &= ~(terminated | truncated)
    steps = solved_at[solved_at > 0]
    return len(steps) / layouts, np.median(steps) if len(steps) else np.nan


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--world", default="Bow-v0", help="a crafting world")
    parser.add_argument("--episodes", type=int, default=1000, help="demonstrations")
    parser.add_argument("--updates", type=int, default=3000, help="steps of gradient descent")
    parser.add_argument("--layouts", type=int, default=1000, help="fresh ones to try")
    parser.add_argument("--max-steps", type=int, default=100, help="allowed on each")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(arguments)

    torch.manual_seed(given.seed)
    data = demonstrations(given.world, given.episodes, given.seed, FOLDER)
    print(f"The planner takes {data.total_steps / data.total_episodes:.0f} steps on average.")
    network = clone(data, given.updates)
    np.savez(FOLDER / "clone.npz", **network.state_dict())
    draw = np.random.default_rng(given.seed).integers
    policies = {
        "clone": lambda readings: choose(network, readings),
        "random": lambda readings: draw(data.action_space.n, size=len(readings)),
    }
    shares = {}
    for name, policy in policies.items():
        shares[name], steps = success(
            policy, given.world, given.layouts, given.max_steps, given.seed
        )
        print(
            f"{name}: solves {shares[name]:.1%} of {given.layouts} fresh layouts within "
            f"{given.max_steps} steps" + f" (median {steps:.0f})" * (shares[name] > 0)
        )
    return shares


if __name__ == "__main__":
    main()
