"""A family's model as text for a client, and a client's mended one as a model again."""

from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass, replace
from functools import cached_property
from typing import Any

from planmend.detectors.monitor import known_goal
from planmend.errors import InputError, unknown
from planmend.evaluation.serving.requests import Reply, is_number
from planmend.mechanics.task import Task as ControlTask
from planmend.planning.conversion.from_export import model_from_export, stated_domain
from planmend.planning.export import Export
from planmend.planning.formulas import Formula, Parameter
from planmend.planning.model import Model
from planmend.planning.reading import parse_domain
from planmend.planning.state import Change, State
from planmend.planning.writer import write_domain, write_problem
from planmend.rigid.physics import BOUNDS, Physics


class Prior:
    """A lifted model is a PDDL domain. A control task's or the physics is a table of numbers."""

    def __init__(self, model: Model | ControlTask | Physics) -> None:
        self.model = model

    @cached_property
    def reply(self) -> Reply:
        model = self.model
        if isinstance(model, Model):
            return {"domain": write_domain(stated_domain(model))}
        if isinstance(model, Physics):
            return {"parameters": asdict(model)}
        machine = model.machine
        # The other slots are working values, such as a force or a reading.
        given = {f"{at}{part.name}.{own.name}" for at, part in model.placed for own in fields(part)}
        slots = {name: slot for name, slot in machine.slots.items() if name in given}
        parameters = {name: machine.initial.item(slot) for name, slot in slots.items()}
        return {"domain": self._goal_order[0], "parameters": parameters, "task": _described(model)}

    def problem(self, state: State, goal: Formula) -> Reply:
        """Return the task of reaching the goal from this state, in the prior's words."""
        model = self.model
        if isinstance(model, Physics):
            raise InputError("a puzzle has no PDDL; ask for the state")
        if isinstance(model, ControlTask):
            return {"problem": self._goal_order[1]}
        start = state.after(Change(values=model.hidden))
        return {"problem": write_problem(self._export.task(start, known_goal(model, goal)))}

    def with_domain(self, text: str, offered: Mapping[str, tuple[Parameter, ...]]) -> Model:
        if not isinstance(self.model, Model):
            raise InputError("domain: this world's model is mended through its parameters")
        domain = parse_domain("\n".join(text.removeprefix("\ufeff").splitlines()))
        return model_from_export(domain, self.model, offered)

    def with_parameters(self, values: Mapping[str, Any]) -> ControlTask | Physics:
        model = self.model
        if isinstance(model, Model):
            raise InputError("parameters: this world's model has none; send its domain")
        usual = self.reply["parameters"]
        for name, value in values.items():
            if name not in usual:
                raise InputError(unknown("parameter", name, usual))
            # What is unbounded was sent as null, and may come back so.
            if not is_number(value) and (value is not None or is_number(usual[name])):
                raise InputError(f"parameters: {name} must be a number")
        changed = {n: float(v) for n, v in values.items() if v is not None and v != usual[n]}
        if isinstance(model, ControlTask):
            return model.changed(changed)
        for name, value in changed.items():
            if not BOUNDS[name][0] <= value <= BOUNDS[name][1]:
                raise InputError("parameters: {} must be from {} to {}".format(name, *BOUNDS[name]))
        return replace(model, **changed)

    @cached_property
    def _export(self) -> Export:
        assert isinstance(self.model, Model)
        return Export(self.model)

    @cached_property
    def _goal_order(self) -> tuple[str, str]:
        from planmend.evaluation.control.export import pddl_files

        assert isinstance(self.model, ControlTask)
        return pddl_files(self.model, self.model.machine.initial)


def _described(value: Any) -> Any:
    """Return a control task, or any piece of one, as data that names each piece's kind."""
    if is_dataclass(value):
        own = {field.name: _described(getattr(value, field.name)) for field in fields(value)}
        return {"kind": type(value).__name__, **own}
    if isinstance(value, Mapping):
        return {key: _described(part) for key, part in value.items()}
    return list(map(_described, value)) if isinstance(value, list | tuple) else value
