"""How the registry finds this family."""

from planmend.envs.family import Family

FAMILY = Family("puzzles", claims=lambda world, options: False, env="")
