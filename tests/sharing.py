"""Shared worlds for tests that run without PettingZoo."""

from planmend.envs.grid.company.env import SharedEnv
from planmend.envs.grid.company.terms import read_terms

LEGEND = {".": "air", "#": "wall", "s": "stick", "g": "string", "C": "crafting_table"}
FACINGS = {"^": "NORTH", "v": "SOUTH", "<": "WEST", ">": "EAST"}


def shared_env(
    world, agents=2, inventory="own", rewards="own", until="all", supply=None, **options
):
    return SharedEnv(
        world, read_terms(agents, inventory, until, supply), rewards == "shared", options
    )


def staged(rows, seed=0, held=None, **options):
    """Return Bow-v0 in a walled drawing. Arrows are the agents, in reading order."""
    rows = ["#" * (len(rows[0]) + 2), *(f"#{row}#" for row in rows), "#" * (len(rows[0]) + 2)]
    poses = [
        {"pos": [r, c], "facing": FACINGS[sign], "inventory": held or {}}
        for r, row in enumerate(rows)
        for c, sign in enumerate(row)
        if sign in FACINGS
    ]
    bare = {"layout": {"margin": 1, "blocks": dict.fromkeys(list(LEGEND.values())[2:], 0)}}
    bare["layout"] |= {"inventory": {"stick": 3, "string": 3}, "spaced": False}
    bare["layout"]["blocks"]["crafting_table"] = 1
    size = (len(rows), len(rows[0]))
    env = shared_env("Bow-v0", len(poses), supply=1, size=size, overrides=bare, **options)
    grid = ["".join("." if sign in FACINGS else sign for sign in row) for row in rows]
    agents = dict(zip(env.possible_agents, poses, strict=True))
    env.reset(seed, {"initial": {"grid": grid, "legend": LEGEND, "agents": agents}})
    return env


def both(env, action):
    return env.step(dict.fromkeys(env.agents, action))
