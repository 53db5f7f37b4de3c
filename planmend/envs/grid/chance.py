"""Random numbers inside the kernels: a SplitMix64 stream for each world of a batch."""

import numpy as np
from numpy.typing import NDArray

from planmend.jit import inlined

Streams = NDArray[np.uint64]


@inlined
def uniform(streams: Streams, world: int) -> float:
    streams[world] += np.uint64(0x9E3779B97F4A7C15)
    bits = streams[world]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) / 2.0**53


@inlined
def below(streams: Streams, world: int, bound: int) -> int:
    return int(uniform(streams, world) * bound)


def start_of_stream(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))
