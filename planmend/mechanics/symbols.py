"""A control task in symbols: which goals are met, what the sensors read, and what was spent."""

from collections.abc import Iterable

from planmend.mechanics.task import Task
from planmend.planning.formulas import Atom, all_of
from planmend.planning.state import Fact, Objects, Relation, State

MET = "met"
ELAPSED, ENERGY = ("elapsed",), ("energy",)


class Symbols:
    def __init__(self, task: Task) -> None:
        machine = task.machine
        types = dict.fromkeys(machine.sensors, "sensor") | dict.fromkeys(machine.goals, "goal")
        self._objects = Objects(types)
        self._readings: list[Fact] = [("reading", sensor) for sensor in machine.sensors]
        self.goal = all_of(Atom(MET, (name,)) for name in task.required)

    def state(
        self, met: Iterable[str], readings: Iterable[float], time: float, energy: float
    ) -> State:
        values = dict(zip(self._readings, readings, strict=True)) | {ELAPSED: time, ENERGY: energy}
        return State(self._objects, {MET: Relation((name,) for name in met)}, values)


def met_in(state: State) -> frozenset[str]:
    return frozenset(name for (name,) in state.relation(MET))
