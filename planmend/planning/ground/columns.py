"""The packed tables as flat columns again, for analyses that are written with numpy."""

import numpy as np

from planmend.planning.ground.joins import Column
from planmend.planning.ground.stepping import Bits, Flags, Floats, Ints, Tables


def owners(starts: Ints) -> Column:
    """Return whose each entry is, given where each owner's entries start."""
    return np.arange(len(starts) - 1).repeat(np.diff(starts))


def literals_of(t: Tables) -> tuple[Column, Column, Column]:
    """Return each literal's rule, role and fact."""
    slots = owners(t.starts)
    return slots >> 2, slots & 3, t.facts.astype(np.int64)


def single(t: Tables, expressions: Column | Ints, opcode: int) -> tuple[Flags, Floats]:
    """Say which expressions are just one number, or just one fluent, and give that operand."""
    first = t.code_starts[expressions]
    is_single = (t.code_starts[expressions + 1] == first + 1) & (t.opcodes[first] == opcode)
    return is_single & ~np.isnan(t.operands[first]), t.operands[first]


def unpacked(bits: Bits, count: int) -> Flags:
    return np.unpackbits(bits.view(np.uint8), count=count, bitorder="little").view(np.bool_)
