"""Ties each ground rule to the action that fires it, and to its share of chance."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from math import inf

import numpy as np

from planmend.envs.pddl import kernel
from planmend.envs.pddl.actions import Controls
from planmend.envs.pddl.numbering import Actions, Codec
from planmend.planning.determinisation import outcomes
from planmend.planning.ground import GroundTask
from planmend.planning.ground.stepping import Floats
from planmend.planning.task import Task

_MOST_RANK = 2**30
"""Past this, ranks are closed up, so that the next digit still fits a float."""


def rules_of(
    grounded: GroundTask, task: Task, origins: Mapping[str, str], controls: Controls, codec: Codec
) -> tuple[Floats, Actions]:
    """Return the kernel's rows, and the actions that they name by place."""
    count, operators = grounded.action_count, task.domain.operators
    rules, keys = np.zeros((count, 4)), np.zeros(count, codec.dtype)
    digits = np.array([codec.digits[name] for name in task.init.objects], np.int64)
    draws = _draws(task, origins)
    literals = {name: controls.literal_of(name) for name in operators}
    hidden = {
        name: [p.name for p in operator.parameters if p.name not in literals[name].args]
        for name, operator in operators.items()
    }
    # Where an action could fire several steps: the first operator, then the first objects.
    order = np.zeros((1 + max(map(len, hidden.values()), default=0), count), np.int32)
    for variant, own, objects in grounded.steps():
        name = origins[variant]
        literal = literals[name]
        args = [digits[objects[t]] if t in objects else codec.digits[t] for t in literal.args]
        keys[own] = codec.keys(literal.predicate, args, own.stop - own.start)
        rules[own, kernel.LOW :] = draws[variant]
        order[0, own] = list(operators).index(name)
        for row, variable in enumerate(hidden[name], 1):
            order[row, own] = objects[variable]
    for places in order:
        ranks = rules[:, kernel.RANK] * (places.max(initial=0) + 1) + places
        if ranks.max(initial=0) > _MOST_RANK:
            ranks = np.unique(ranks, return_inverse=True)[1]
        rules[:, kernel.RANK] = ranks
    actions = Actions(codec, keys)
    rules[:, kernel.ACTION] = actions.keys.searchsorted(keys)
    return rules, actions


def _draws(task: Task, origins: Mapping[str, str]) -> dict[str, tuple[float, float]]:
    """Return, for each determinised operator, the range of uniform draws that pick it."""
    ranges: list[tuple[float, float]] = []
    for name, operator in task.domain.operators.items():
        *shares, _ = outcomes(name, operator, task.init.objects).values()
        ranges += pairwise([0.0, *accumulate(shares), inf])
    return dict(zip(origins, ranges, strict=True))
