"""Plots how `hybrid` and PPO recover once a maze's flag wants a hidden sequence of moves.

It needs the extra `rl`. Usage: python examples/hybrid_against_ppo.py [FOLDER] [PPO'S STEPS]
"""

import sys
from itertools import accumulate
from pathlib import Path

from gymnasium.wrappers import FrameStackObservation
from matplotlib.figure import Figure

import planmend
from planmend.rl import train

WORLD, NOVELTY = "TinyMaze", str(Path(__file__).resolve().with_name("shibboleth.toml"))


def with_memory(env):
    """PPO sees its last boards, since the present one does not tell what it has just done."""
    return FrameStackObservation(env, 3)


def main(folder: str = "out/hybrid", steps: str = "40k") -> None:
    trial = planmend.run_trial(WORLD, [NOVELTY], agent="hybrid", before=1, after=10)
    for repair in trial.repairs:
        print(f"{repair.subject}: {repair.edits[0]}")
    results = train(
        WORLD, [NOVELTY], out=Path(folder, "ppo"), steps=steps, wrap=with_memory,
        observation="lidar", episodes=10,
    )  # fmt: skip
    curve = [point for point in results["stages"][1]["runs"][0]["curve"] if point["steps"]]

    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    ends = list(accumulate(episode.steps for episode in trial.after))
    axes.plot(ends, [episode.solved for episode in trial.after], "o-", label="hybrid")
    axes.plot([p["steps"] for p in curve], [p["success"] for p in curve], "s-", label="PPO")
    axes.set(xscale="log", xlabel="Steps since the novelty", ylabel="Share of episodes solved")
    axes.set(title=f"{WORLD}, with a hidden sequence at the flag", ylim=(-0.05, 1.05))
    axes.legend()
    figure.savefig(plot := Path(folder, "recovery.png"), dpi=150)
    print(f"The plot is in {plot}")


if __name__ == "__main__":
    main(*sys.argv[1:])
