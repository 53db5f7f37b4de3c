"""Any PDDL domain with its problems."""

from planmend.envs.family import Family
from planmend.envs.pddl.sources import is_pddl

FAMILY = Family(
    "pddl",
    claims=lambda world, options: is_pddl(world) or "problems" in options,
    env="planmend.envs.pddl.env:PddlEnv",
)
