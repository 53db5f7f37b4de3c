"""What it takes to put a difference down to chance, on the scale of the edits' sizes."""

from collections import Counter
from collections.abc import Sequence
from math import log

from planmend.detectors.monitor import Transition

_SIZE_OF_THE_FIRST_RATE, _SIZE_OF_ANOTHER = 1.4, 0.6
_SIZE_OF_A_NAT = 0.3
"""A literal weighs about 1 and is one of some dozens, which is 3 or 4 nats."""
_RAREST_STREAK = 1e-3


def size_of_chance(some: int, others: int, is_noisy: bool = False) -> float:
    """Return the size of a rate, and of saying which tries went which way."""
    if not (some and others):
        return 0.0
    total = some + others
    nats = some * log(total / some) + others * log(total / others)
    return (_SIZE_OF_ANOTHER if is_noisy else _SIZE_OF_THE_FIRST_RATE) + _SIZE_OF_A_NAT * nats


def rate(some: int, others: int) -> float:
    return min(max(round(some / (some + others), 2), 0.01), 0.99)


def looks_random(some: Sequence[Transition], others: Sequence[Transition]) -> bool:
    """Whether no situation went one way too often for the rate that the rest show."""
    for own, rest in ((some, others), (others, some)):
        mixed = {(t.before, t.action) for t in rest}
        for situation, streak in Counter((t.before, t.action) for t in own).items():
            share = (len(own) - streak + 1) / (len(own) - streak + len(rest) + 2)
            if situation not in mixed and share ** (streak - 1) < _RAREST_STREAK:
                return False
    return True
