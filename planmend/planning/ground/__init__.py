"""A deterministic task as arrays, and compiled functions that step through it.

`ground(task)` returns a `GroundTask`. A state is two arrays, `bits` (one for each fact) and
`values`. The functions of `stepping` take `GroundTask.tables`:

    derive(tables, bits, values)                  # sets comparisons and derived facts, in place
    count = applicable(tables, bits, found)       # actions, and from `action_count` on, goals
    cost = apply(tables, rule, bits, values, next_bits, next_values)   # NaN: an undefined update

Several rules may stand for one step, where its precondition has a disjunction or a quantifier.
"""

from planmend.planning.ground.assembly import GroundTask, ground

__all__ = ["GroundTask", "ground"]
