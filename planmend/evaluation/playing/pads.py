"""What each family offers to a keyboard: names, and the environment's actions behind each."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from planmend.evaluation.playing.keys import assign_keys

_POINT_MOVES = ("Up", "Right", "Down", "Left")
_ARM_MOVES = {
    "open": "o", "+z": "e", "+y": "a", "+x": "w", "shut": "c", "-z": "q", "-y": "d", "-x": "s",
}  # fmt: skip
"""In the order of `demo_actions`."""


class Button(NamedTuple):
    name: str
    actions: Sequence[Any]


def buttons_of(env: Any, family: str) -> dict[str, Button]:
    """Return what each key does now."""
    moves: Mapping[str, Sequence[Any]]
    if family == "pddl":
        moves = {str(action): [action] for action in env.applicable_actions()}
    elif family == "arm":
        moves = {name: env.demo_actions(number) for number, name in enumerate(_ARM_MOVES)}
        return {key: Button(name, moves[name]) for name, key in _ARM_MOVES.items()}
    elif family == "point":
        pushes = {name: env.demo_actions(number) for number, name in enumerate(_POINT_MOVES)}
        coast = Button("Coast", [np.zeros(2, np.float32)] * len(pushes["Up"]))
        return {**_keyed(pushes), " ": coast}
    else:
        moves = {name: [number] for number, name in enumerate(env.action_names)}
    return _keyed(moves)


def _keyed(moves: Mapping[str, Sequence[Any]]) -> dict[str, Button]:
    return {key: Button(name, moves[name]) for key, name in assign_keys(list(moves)).items()}
