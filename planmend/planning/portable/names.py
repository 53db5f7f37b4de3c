"""Gives everything a name that other planners can read, and their plans our names back."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from planmend.planning.formulas import Atom, Fluent, Parameter, is_variable
from planmend.planning.model import Vocabulary
from planmend.planning.plans import Step
from planmend.planning.portable.rewriting import rewritten
from planmend.planning.state import Objects, Relation, State, alternatives
from planmend.planning.task import TOTAL_COST, TOTAL_TIME, Derived, Domain, Task

_PLAIN = re.compile(r"\??[a-z][a-z0-9_-]*")
_KEYWORD = re.compile(
    "abs|acos|all|always|always-within|and|asin|assign|at|at-most-once|atan|atan2|cos|decrease"
    "|define|domain|either|end|exists|forall|hold-after|hold-during|imply|increase|is-violated"
    "|log|maximize|minimize|not|number|object|oneof|or|over|preference|problem|scale-down|scale-up"
    r"|sin|sometime|sometime-after|sometime-before|start|tan|unknown|when|within|\?duration"
)
_BUILT_IN = {
    ("type", "object"),
    ("predicate", "="),
    ("function", TOTAL_COST.function),
    ("function", TOTAL_TIME.function),
}


class Renaming:
    """`task` has lower-case PDDL names throughout.

    With `strict`, none is a keyword of any PDDL version, and no two things of any kind share one.
    """

    def __init__(self, task: Task, *, strict: bool = True) -> None:
        self._strict = strict
        self._new = {key: key[1] for key in _BUILT_IN}
        self._taken = {self._key(*key) for key in _BUILT_IN}
        # The names that plans show get the first pick.
        objects = {name: self._name("object", name) for name in task.init.objects}
        operators = {name: self._name("action", name) for name in task.domain.operators}
        self._objects = {new: old for old, new in objects.items()}
        self._operators = {new: old for old, new in operators.items()}
        inner = rewritten(task, self._node)
        vocabulary = self._vocabulary(task.domain.vocabulary)
        renamed = {operators[name]: operator for name, operator in inner.domain.operators.items()}
        self.task = replace(
            inner,
            domain=Domain(vocabulary, renamed, inner.domain.derived),
            name=self._name("problem", task.name),
            init=self._state(task, vocabulary, objects),
        )

    def restored(self, steps: Iterable[Step]) -> tuple[Step, ...]:
        """Return a plan of the renamed task with the original's names."""
        return tuple(
            Step(
                self._operators.get(step.operator, step.operator),
                tuple(self._objects.get(name, name) for name in step.args),
            )
            for step in steps
        )

    def _key(self, kind: str, name: str) -> tuple[str, str]:
        return "" if self._strict else kind, name

    def _name(self, kind: str, name: str) -> str:
        new = self._new.get((kind, name))
        if new is None:
            new, number = name, len(self._new)
            while not self._is_free(kind, new):
                number += 1
                stem = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
                new = f"{'?' if kind == 'variable' else ''}n{number}-{stem}"
            self._new[kind, name] = new
            self._taken.add(self._key(kind, new))
        return new

    def _is_free(self, kind: str, name: str) -> bool:
        is_keyword = self._strict and _KEYWORD.fullmatch(name)
        is_taken = self._key(kind, name) in self._taken
        return bool(_PLAIN.fullmatch(name)) and not is_keyword and not is_taken

    def _type(self, name: str) -> str:
        names = [self._name("type", own) for own in alternatives(name)]
        return names[0] if len(names) == 1 else f"(either {' '.join(names)})"

    def _terms(self, terms: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._name("variable" if is_variable(t) else "object", t) for t in terms)

    def _node(self, node: Any) -> Any:
        match node:
            case Atom(predicate, args):
                return Atom(self._name("predicate", predicate), self._terms(args))
            case Fluent(function, args):
                return Fluent(self._name("function", function), self._terms(args))
            case Parameter(name, type_name):
                return Parameter(self._name("variable", name), self._type(type_name))
            case Derived():
                return replace(node, predicate=self._name("predicate", node.predicate))
        return node

    def _vocabulary(self, old: Vocabulary) -> Vocabulary:
        def signatures(kind: str, own: Mapping[str, tuple[Parameter, ...]]) -> dict[str, Any]:
            return {self._name(kind, n): tuple(map(self._node, ps)) for n, ps in own.items()}

        return Vocabulary(
            self._name("domain", old.name),
            {self._type(name): tuple(map(self._type, own)) for name, own in old.types.items()},
            {self._name("object", name): self._type(own) for name, own in old.constants.items()},
            signatures("predicate", old.predicates),
            signatures("function", old.functions),
        )

    def _state(self, task: Task, vocabulary: Vocabulary, objects: Mapping[str, str]) -> State:
        state = task.init
        keeps_objects = all(old == new for old, new in objects.items())
        relations = {}
        for predicate in task.domain.vocabulary.predicates:
            rows = state.relation(predicate)
            if not keeps_objects:
                rows = Relation(tuple([objects[name] for name in row]) for row in rows)
            relations[self._name("predicate", predicate)] = rows
        values = {
            (self._name("function", function), *self._terms(args)): value
            for (function, *args), value in state.values.items()
        }
        types = {objects[name]: self._type(own) for name, own in state.objects.items()}
        return State(Objects(types, vocabulary.types), relations, values)
