"""numba's decorator with our settings, in a form that keeps functions typed."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)
"""Widen a whole number, so that a function which gets it is compiled for one type only."""


def compiled(function: FunctionT) -> FunctionT:
    """Compile a function that allocates nothing.

    Without numba's runtime, arrays are passed with no atomic reference counting, which would
    otherwise take most of a step's time.
    """
    try:
        return cast(FunctionT, njit(cache=True, _nrt=False)(function))
    except RuntimeError:  # No folder can be written to, so each process compiles for itself.
        return cast(FunctionT, njit(_nrt=False)(function))


def inlined(function: FunctionT) -> FunctionT:
    return cast(FunctionT, njit(_nrt=False, forceinline=True)(function))
