"""Follows a run that is told as plain data, and checks it against a domain's signatures."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from planmend.errors import unknown
from planmend.planning.formulas import Parameter
from planmend.planning.model import Action, Vocabulary
from planmend.planning.state import Change, Fact, State
from planmend.planning.writer import write_fact
from planmend.traces.census import Census
from planmend.traces.facts import Misfit, fact_of, listed, number_of, shown, state_of, values_of

Signatures = Mapping[str, tuple[Parameter, ...]]


@dataclass
class Entry:
    """A step, or with no action the start of an episode."""

    episode: int
    step: int
    actions: Signatures
    before: State
    after: State
    action: Action | None = None
    succeeded: bool = True
    cost: float | None = None
    died: bool = False
    is_evidence: bool = True
    """Not if it was cut short, or came with other objects, whose facts are no effect of it."""
    place: str = ""


class Tracker:
    """`background` has the objects, and the facts that never change and that states leave out."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        actions: Signatures,
        takes_any_action: bool = False,
        background: State | None = None,
    ) -> None:
        self._vocabulary = vocabulary
        self._actions = dict(actions)
        self._spelling = {name.lower(): name for name in actions}
        self._has_capitals = any(name != name.lower() for name in vocabulary.constants)
        self.takes_any_action = takes_any_action
        self._background = background
        self._constant = set() if background is None else set(background.atoms)
        self._census = Census(vocabulary)
        self._offered: Signatures = dict(actions)
        self._announced: set[str] = set()
        self._episode = 0
        self.forget()

    @property
    def knows_objects(self) -> bool:
        """Whether the running episode's objects were declared."""
        return self._census.is_closed

    def forget(self) -> None:
        """End the running episode."""
        self.state: State | None = None
        self._atoms: set[Fact] = set()
        self._step = 0

    def add_types(self, types: Any) -> None:
        """Take in types that the domain may lack, each with its parents."""
        self._census.add_types(types)

    def offer(self, names: Any, signatures: Any, is_complete: bool) -> None:
        """Take in new actions. Unless the list is complete, the known ones stay on offer."""
        names = list(listed(names, "actions"))
        if is_complete:
            self._spelling = {str(name).lower(): str(name) for name in names} | self._spelling
        listed_names = [self._action_name(fact_of([name])[0]) for name in names]
        if not isinstance(signatures, Mapping | None):
            raise Misfit(f"signatures must map names to parameters, not {shown(signatures)}")
        given = {self._action_name(str(key).lower()): v for key, v in (signatures or {}).items()}
        for name in [*listed_names, *given]:
            self._announced.add(name)
            if name not in self._actions and (name in given or is_complete):
                self._actions[name] = self._parameters(given.get(name, ()))
        kept = listed_names if is_complete else self._actions
        self._offered = {name: self._actions[name] for name in kept}

    def start(self, told: Mapping[str, Any]) -> Entry:
        """Start an episode that is told by the keys of a trace's line."""
        own, atoms, values = state_of(told["state"], self._vocabulary.functions)
        values |= values_of(told.get("values") or ())
        background = self._background
        given = (own, told.get("objects"), None if background is None else background.objects)
        objects = next((entry for entry in given if entry is not None), None)
        self._census.declare(objects, told.get("constants"))
        self.forget()
        self._episode += 1
        self.state = State(self._census.objects, {}, background.values if background else {})
        try:
            self._move(atoms | self._constant, set(), values)
        except Misfit:
            self.forget()
            raise
        return Entry(self._episode, 0, self._offered, self.state, self.state)

    def is_in(self, state: Any) -> bool:
        _, atoms, values = state_of(state, self._vocabulary.functions)
        return (
            self.state is not None
            and atoms | self._constant == self._atoms
            and all(self.state.values.get(self._spelled(f)) == v for f, v in values.items())
        )

    def step(self, action: Any, told: Mapping[str, Any]) -> Entry:
        """Take a step that is told by the keys of a trace's line. A misfit changes nothing."""
        if self.state is None:
            raise Misfit("an action comes before any state; give the first state on its own")
        succeeded, cost = told.get("succeeded", True), told.get("cost")
        if succeeded not in (True, False):
            raise Misfit(f"succeeded must be true or false, not {shown(succeeded)}")
        cost = None if cost is None else number_of(cost, "the cost")
        before, objects = self.state, told.get("objects")
        values = values_of(told.get("values") or ())
        if told.get("state") is None:
            added, deleted = self._listed_change(told)
        else:
            own, atoms, numbers = state_of(told["state"], self._vocabulary.functions)
            added, deleted = atoms - self._atoms, self._atoms - atoms - self._constant
            objects, values = objects or own, numbers | values
        if objects is not None and (objects != before.objects or "constants" in told):
            self._census.declare(objects, told.get("constants"))
        taken = self.check_action(action)
        turn = self._own_turn(told.get("own_turn"))
        self._move(added, deleted, values)
        self._step += 1
        start, end = [before.after(change) for change in turn] or (before, self.state)
        return Entry(
            self._episode,
            self._step,
            self._offered,
            self._with_objects(start),
            self._with_objects(end),
            taken,
            bool(succeeded),
            cost,
            told.get("ending") == "death",
            not told.get("interrupted")
            and (objects is None or before.objects == self.state.objects),
        )

    def _listed_change(self, told: Mapping[str, Any]) -> tuple[set[Fact], set[Fact]]:
        added, deleted = (
            set(map(fact_of, listed(told.get(key) or (), key))) for key in ("added", "deleted")
        )
        for atom in sorted(deleted - self._atoms - added):
            self._check([atom], "predicate")
            raise Misfit(f"{write_fact(atom)} is deleted, but it did not hold; is a line missing?")
        return added, deleted - added

    def _own_turn(self, turn: Any) -> list[Change]:
        """Among others, only what lies between these two changes is the action's doing."""
        if turn is None:
            return []
        parts = [turn.get(key) for key in ("before", "after")] if isinstance(turn, Mapping) else []
        changes = [part for part in parts if isinstance(part, Mapping)]
        if len(changes) != 2:
            raise Misfit(f'own_turn must have the changes "before" and "after", not {shown(turn)}')
        return [
            self._change(*self._listed_change(told), values_of(told.get("values") or ()))
            for told in changes
        ]

    def _change(self, added: set[Fact], deleted: set[Fact], values: dict[Fact, float]) -> Change:
        new = self._check(sorted(added), "predicate")
        numbers = dict(zip(self._check(values, "function"), values.values(), strict=True))
        return Change(frozenset(new), frozenset(map(self._spelled, deleted)), numbers)

    def _move(self, added: set[Fact], deleted: set[Fact], values: dict[Fact, float]) -> None:
        assert self.state is not None
        change = self._change(added, deleted, values)
        self._atoms -= deleted
        self._atoms |= added
        self.state = self._with_objects(self.state.after(change))

    def _check(self, facts: Collection[Fact], kind: str) -> list[Fact]:
        known = self._vocabulary.predicates if kind == "predicate" else self._vocabulary.functions
        spelled = list(map(self._spelled, facts))
        for fact in spelled:
            if fact[0] not in known:
                if fact[0] in self._vocabulary.functions:
                    raise Misfit(f"{write_fact(fact)} is a number, so it needs a value")
                if fact[0] in self._vocabulary.predicates:
                    raise Misfit(f"{write_fact(fact)} is true or false, so it takes no value")
                raise Misfit(unknown(kind, fact[0], known))
            self._census.admit(fact, known[fact[0]])
        return spelled

    def check_action(self, action: Any) -> Action:
        fact = fact_of(action)
        name, args = self._action_name(fact[0]), self._spelled(fact)[1:]
        parameters = self._actions.get(name)
        if parameters is None:
            if not (self.takes_any_action or name in self._announced):
                raise Misfit(
                    f"{unknown('action', name, self._actions)} "
                    '(list a new one under "actions", or give repair --new-actions)'
                )
            parameters = self._parameters(list(map(self._census.root_type, args)))
        self._census.admit((name, *args), parameters)
        if name not in self._offered:
            self._actions[name] = parameters
            self._offered = {**self._offered, name: parameters}
        return Action(name, args)

    def _parameters(self, data: Any) -> tuple[Parameter, ...]:
        """Read types, or pairs of a variable and a type."""
        parameters: dict[str, Parameter] = {}
        for number, entry in enumerate(listed(data, "an action's parameters"), 1):
            is_pair = isinstance(entry, list | tuple) and len(entry) == 2
            kind = self._census.type_named(entry[1] if is_pair else entry)
            stem = fact_of([str(entry[0]).lstrip("?")])[0] if is_pair else kind.strip("(")[0]
            name = f"?{stem}{number}" if f"?{stem}" in parameters else f"?{stem}"
            parameters[name] = Parameter(name, kind)
        return tuple(parameters.values())

    def _action_name(self, name: str) -> str:
        return self._spelling.get(name, name)

    def _spelled(self, fact: Fact) -> Fact:
        return (fact[0], *map(self._census.spelled, fact[1:])) if self._has_capitals else fact

    def _with_objects(self, state: State) -> State:
        if state.objects is self._census.objects:
            return state
        relations = {name: state.relation(name) for name in self._vocabulary.predicates}
        return State(self._census.objects, relations, state.values)
