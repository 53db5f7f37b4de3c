"""What the point's and the arm's environments share: checks, and showing a picture."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planmend.errors import InputError, unknown
from planmend.percept import Ending

ENDINGS: dict[str | None, Ending] = {"GOAL": "goal", "FAIL": "death", "TIME": "time"}


def check_arguments(settings: Any, options: Mapping[str, Any], modes: tuple[str, ...]) -> None:
    """Refuse arguments of `make` that are no fields of a dataclass, and an unknown render mode."""
    known = [field.name for field in fields(settings)][1:]
    for name in options:
        if name not in known:
            raise InputError(unknown("argument", name, known))
    if options.get("render_mode") not in (None, *modes):
        raise InputError(unknown("render_mode", options["render_mode"], modes))


def numbers(what: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return an array of this shape with no NaN in it, or refuse the value."""
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.empty(0)
    if array.shape != shape or array.dtype.kind not in "fiu" or np.isnan(array).any():
        wanted = " x ".join(map(str, shape))
        raise InputError(f"{what} must be {wanted} numbers, not {value!r:.80}")
    return array.astype(np.float64)


def demo_move(number: object, moves: tuple[tuple[int, ...], ...]) -> NDArray[np.float32]:
    if not isinstance(number, int | np.integer) or not 0 <= number < len(moves):
        raise InputError(f"an action's number must be from 0 to {len(moves) - 1}, not {number!r}")
    return np.array(moves[number], np.float32)


class Screen:
    """Turns a picture into what a render mode returns."""

    def __init__(self, mode: str | None, frames_a_second: int) -> None:
        self._mode, self._seconds = mode, 1 / frames_a_second
        self._window: Any = None

    def show(self, picture: Any) -> Any:
        if self._mode != "human":
            return picture
        from planmend.envs.grid.pictures import Window

        self._window = self._window or Window()
        self._window.show(picture, self._seconds)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
