"""The repair agent inside the hybrid, which can sit out the steps of an executor."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from planmend.agents.repair import RepairAgent
from planmend.percept import Percept
from planmend.planning.model import Action, Behaviour, Model
from planmend.planning.state import Change, State


class Mind(RepairAgent):
    def __init__(
        self,
        prior: Model,
        timeout: float,
        lift: Callable[[Model], Model],
        has_a_better_idea: Callable[[], bool],
        episodes_before: int = 0,
    ) -> None:
        """`lift` adds the executors' operators. With a better idea, it does not explore in need."""
        super().__init__(prior, timeout)
        self._lift, self._has_a_better_idea = lift, has_a_better_idea
        self._episode = episodes_before
        self._held: tuple[State, deque[Action], int] | None = None

    @property
    def state(self) -> State:
        return self._state

    @property
    def moment(self) -> tuple[int, int]:
        """The episode, and the actions taken in it."""
        return self._episode, self._step

    def hold_plan(self) -> None:
        self._held = self._state, self._plan, len(self.surprises)
        self._plan = deque()

    def resume_plan(self) -> None:
        """Take the plan up again, if all is as it was."""
        if self._held and (self._held[0], self._held[2]) == (self._state, len(self.surprises)):
            self._plan = self._held[1]
        self._held = None

    def overlook(self, percept: Percept, steps: int = 1) -> None:
        """Take in a state, and learn nothing from how it came about."""
        earlier, self._percept = self._percept, percept
        self._step += steps
        if (percept.state, percept.actions) == (earlier.state, earlier.actions):
            return
        self._belief.shift(
            self.model, percept.company.without if percept.company else percept.state
        )
        self._state = self._belief.likeliest
        change = earlier.state.change_to(percept.state)
        if steps or change != Change(deleted=change.deleted):
            self._reconsider()
        self._notice_names()

    def could_plan_with(self, behaviours: dict[str, Behaviour]) -> bool:
        return bool(self._route(replace(self.model, actions={**self.model.actions, **behaviours})))

    def _usable_model(self) -> Model:
        return self._lift(super()._usable_model())

    def _out_of_need(self) -> Sequence[Action]:
        return () if self._has_a_better_idea() else super()._out_of_need()
