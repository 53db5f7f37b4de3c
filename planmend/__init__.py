"""Agents that plan with PDDL, notice when the world changes, and mend their model."""

from planmend.envs.registry import make, make_vec, register_worlds
from planmend.errors import InputError

__all__ = ["InputError", "make", "make_vec"]
__version__ = "0.1.0"

register_worlds()
