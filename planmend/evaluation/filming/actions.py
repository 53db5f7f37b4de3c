"""Reads actions as people type them, and plays them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from planmend.domains.source import Fault, Source
from planmend.errors import InputError, unknown

_MOST_REPEATS = 100_000


def read_actions(text: str, env: gymnasium.Env[Any, Any]) -> list[Any]:
    """Read words such as `2`, `Up` or the vector `0.5:-1`. After one, `*3` repeats it."""
    actions: list[Any] = []
    for number, word in enumerate(filter(None, re.split(r"[\s,]+", text)), 1):
        action, star, count = word.partition("*")
        with Source("--actions", f"word {number}").blamed():
            if star and not (re.fullmatch("[0-9]{1,6}", count) and int(count) <= _MOST_REPEATS):
                raise Fault(f"after * give a count of at most {_MOST_REPEATS}, not {count!r}")
            actions += _meant_by(action, env) * int(count or 1)
    return actions


def _meant_by(word: str, env: gymnasium.Env[Any, Any]) -> list[Any]:
    space = env.action_space
    is_number = bool(re.fullmatch("[0-9]{1,9}", word))
    if isinstance(space, Discrete):
        names = [name.lower() for name in getattr(env, "action_names", ())]
        if is_number and int(word) >= space.n:
            raise Fault(f"the ids go from 0 to {space.n - 1}, not to {word}")
        if not is_number and word.lower() not in names:
            raise Fault(unknown("action", word, getattr(env, "action_names", ())))
        return [int(word) if is_number else names.index(word.lower())]
    if is_number and hasattr(env, "demo_actions"):
        try:
            return list(env.demo_actions(int(word)))
        except InputError as error:
            raise Fault(str(error)) from None
    if not isinstance(space, Box):
        raise Fault(f"actions of the space {space} cannot be typed")
    try:
        vector = np.array(word.split(":"), float).reshape(space.shape)
    except ValueError:
        vector = None
    if vector is None or not np.isfinite(vector).all():
        size = int(np.prod(space.shape))
        raise Fault(
            f"an action is {size} finite numbers, as in {':'.join('0' * size)}, not {word!r}"
        )
    return [vector]


def play(env: gymnasium.Env[Any, Any], actions: Sequence[Any]) -> Iterator[int]:
    """Yield the steps taken, at the start and after each, until the episode ends."""
    yield 0
    for steps, action in enumerate(actions, 1):
        _, _, terminated, truncated, _ = env.step(action)
        yield steps
        if terminated or truncated:
            return
