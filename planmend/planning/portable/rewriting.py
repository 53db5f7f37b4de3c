"""Applies one change to every part of a task's actions, rules, goal and metric."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from planmend.planning.task import Task


def rewritten(task: Task, change: Callable[[Any], Any]) -> Task:
    """Call `change` on every node, parameter, operator and rule, innermost first."""

    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        if is_dataclass(value) and not isinstance(value, type):
            return change(type(value)(*(visit(getattr(value, f.name)) for f in fields(value))))
        return value

    operators = {name: visit(operator) for name, operator in task.domain.operators.items()}
    domain = replace(task.domain, operators=operators, derived=visit(task.domain.derived))
    return replace(task, domain=domain, goal=visit(task.goal), metric=visit(task.metric))
