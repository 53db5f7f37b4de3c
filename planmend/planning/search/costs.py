"""What must be known of a task's costs before a plan can be called cheapest."""

import numpy as np

from planmend.errors import InputError
from planmend.planning.ground import GroundTask
from planmend.planning.ground import stepping as st


def has_plain_costs(task: GroundTask) -> bool:
    """Whether every step costs a fixed amount, and none gains."""
    t = task.tables
    return task.has_true_costs and not t.weights.any() and not (t.costs < 0).any()


def check_costs(task: GroundTask) -> None:
    if not task.has_true_costs:
        raise InputError(
            f"{task.task.name}: an optimal plan needs a metric that is linear, "
            "and whose fluents have values at the start"
        )
    if (task.tables.costs < 0).any():
        raise improving_action(task)


def improving_action(task: GroundTask) -> InputError:
    return InputError(
        f"{task.task.name}: an action improves the metric, so no plan can be proved optimal"
    )


def might_gain(task: GroundTask) -> bool:
    """Whether signs alone leave it open that a cost which depends on the state is negative."""
    t = task.tables
    if not t.weights.any():
        return False
    fluents, amounts, assigns = t.updates.T
    reads = t.opcodes == st.PUSH_FLUENT
    may_be_negative = task.values < 0
    while True:
        is_doubtful = (t.opcodes == st.SUBTRACT) | (t.operands < 0)
        is_doubtful[reads] = may_be_negative[t.operands[reads].astype(np.intp)]
        may_fall = np.logical_or.reduceat(is_doubtful, t.code_starts[:-1])[amounts]
        falling = fluents[may_fall & (fluents != st.UNTRACKED)]
        if may_be_negative[falling].all():
            return bool(((t.weights != 0) & (may_fall | (assigns == 1) | (t.weights < 0))).any())
        may_be_negative[falling] = True
