"""Trained policies: what they see, how they are stored, and how they play in a trial."""

from importlib.util import find_spec

from planmend.errors import InputError

SUFFIX = ".npz"


def require_extra(what: str) -> None:
    if not all(map(find_spec, ("torch", "stable_baselines3", "sb3_contrib"))):
        raise InputError(f"{what} needs an extra: pip install '.[rl]'")
