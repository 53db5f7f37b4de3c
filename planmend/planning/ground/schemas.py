"""Flattens a task into lifted rules whose conditions are plain conjunctions of literals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count, product
from math import prod

from planmend.errors import InputError
from planmend.planning.formulas import (
    And,
    Atom,
    Chance,
    Compare,
    Effect,
    Exists,
    ForEach,
    Formula,
    Not,
    Or,
    Parameter,
    SetAtom,
    Update,
    free_variables,
    substitute,
)
from planmend.planning.task import Task

_MOST_ALTERNATIVES = 8
_MOST_GOAL_INSTANCES = 2000

Literal = tuple[Atom | Compare, bool]
"""With whether it must be true."""
Body = tuple[tuple[Parameter, ...], tuple[Literal, ...]]


class Kind(IntEnum):
    ACTION = 0
    GOAL = 1
    EFFECT = 2
    AXIOM = 3


@dataclass
class Schema:
    kind: Kind
    name: str
    parameters: tuple[Parameter, ...]
    """An action's visible ones come first. A conditional effect lists only its own."""
    literals: tuple[Literal, ...]
    changes: list[SetAtom] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    conditional: list["Schema"] = field(default_factory=list)
    stratum: int = 0


class Flattener:
    """What a conjunction cannot say becomes several rules, more parameters, or an axiom."""

    def __init__(self, task: Task) -> None:
        self.schemas: list[Schema] = []
        self._task = task
        self._numbers = count()
        self._axioms: dict[tuple[Formula, tuple[Parameter, ...]], Atom] = {}
        for name, operator in task.domain.operators.items():
            for hidden, literals in self._bodies(operator.conditions, operator.parameters):
                schema = Schema(Kind.ACTION, name, (*operator.parameters, *hidden), literals)
                self._add_effects(schema, schema, operator.effects, operator.parameters)
                self.schemas.append(schema)
        for hidden, literals in self._bodies([self._instantiated(task.goal)], ()):
            self.schemas.append(Schema(Kind.GOAL, "the goal", hidden, literals))
        for rule in task.domain.derived:
            head = Atom(rule.predicate, tuple(parameter.name for parameter in rule.parameters))
            self._add_axiom(head, rule.parameters, rule.conditions)
        self._stratify()

    def _instantiated(self, goal: Formula) -> Formula:
        """Spell out a universal goal, so that heuristics see its parts."""
        match goal:
            case And(parts):
                return And(tuple(map(self._instantiated, parts)))
            case Not(Exists(parameters, parts)):
                pools = [self._task.init.objects.of_type(p.type) for p in parameters]
                if prod(map(len, pools)) <= _MOST_GOAL_INSTANCES:
                    names = [parameter.name for parameter in parameters]
                    bindings = (dict(zip(names, row, strict=True)) for row in product(*pools))
                    return And(tuple(substitute(Not(And(parts)), b) for b in bindings))
        return goal

    def _bodies(
        self, conditions: Iterable[Formula], scope: Sequence[Parameter], may_split: bool = True
    ) -> list[Body]:
        """Return alternatives, one of which holds exactly when all the conditions do."""
        hidden: list[Parameter] = []
        literals: list[Literal] = []
        choices: list[list[Body]] = []
        waiting = [(condition, True) for condition in conditions][::-1]
        while waiting:
            formula, true = waiting.pop()
            known = (*scope, *hidden)
            if isinstance(formula, Atom | Compare):
                literals.append((formula, true))
            elif isinstance(formula, Not):
                waiting.append((formula.part, not true))
            elif isinstance(formula, And if true else Or) or (
                not isinstance(formula, Exists) and len(formula.parts) == 1
            ):
                waiting += [(part, true) for part in reversed(formula.parts)]
            elif isinstance(formula, Exists) and true and may_split:
                names = {p.name: f"{p.name} {next(self._numbers)}" for p in formula.parameters}
                renamed = substitute(formula, names)
                hidden += renamed.parameters
                waiting += [(part, True) for part in reversed(renamed.parts)]
            elif isinstance(formula, Exists):
                literals.append((self._axiom_for(formula, known), true))
            else:
                parts = formula.parts if true else tuple(map(Not, formula.parts))
                if may_split and prod(map(len, choices)) * len(parts) <= _MOST_ALTERNATIVES:
                    choices.append([body for part in parts for body in self._bodies([part], known)])
                else:
                    literals.append((self._axiom_for(Or(parts), known), True))
        return [
            (
                (*hidden, *(parameter for body in chosen for parameter in body[0])),
                (*literals, *(literal for body in chosen for literal in body[1])),
            )
            for chosen in product(*choices)
        ]

    def _axiom_for(self, formula: Exists | Or, scope: Sequence[Parameter]) -> Atom:
        free = free_variables(formula)
        parameters = tuple(parameter for parameter in scope if parameter.name in free)
        if (formula, parameters) not in self._axioms:
            # A space keeps the name apart from any that a file can hold.
            head = Atom(f"axiom {len(self._axioms)}", tuple(p.name for p in parameters))
            self._axioms[formula, parameters] = head
            for part in formula.parts if isinstance(formula, Or) else [formula]:
                self._add_axiom(head, parameters, [part])
        return self._axioms[formula, parameters]

    def _add_axiom(
        self, head: Atom, parameters: tuple[Parameter, ...], conditions: Iterable[Formula]
    ) -> None:
        for hidden, literals in self._bodies(conditions, parameters):
            every = (*parameters, *hidden)
            self.schemas.append(
                Schema(Kind.AXIOM, head.predicate, every, literals, [SetAtom(head)])
            )

    def _add_effects(
        self, action: Schema, target: Schema, effects: Iterable[Effect], scope: Sequence[Parameter]
    ) -> None:
        for effect in effects:
            match effect:
                case SetAtom():
                    target.changes.append(effect)
                case Update():
                    target.updates.append(effect)
                case ForEach(parameters, conditions, inner):
                    inner_scope = (*scope, *parameters)
                    # Splitting would make an increase happen once for each way that it holds.
                    ((_, literals),) = self._bodies(conditions, inner_scope, may_split=False)
                    if target is not action:
                        parameters = (*target.parameters, *parameters)
                        literals = (*target.literals, *literals)
                    nested = Schema(Kind.EFFECT, action.name, parameters, literals)
                    action.conditional.append(nested)
                    self._add_effects(action, nested, inner, inner_scope)
                case Chance():
                    raise InputError(f"{action.name}: determinise a task before grounding it")

    def _stratify(self) -> None:
        axioms = [schema for schema in self.schemas if schema.kind is Kind.AXIOM]
        strata = {schema.name: 0 for schema in axioms}
        uses = [(schema.name, *use) for schema in axioms for use in _predicates(schema.literals)]
        uses = [use for use in uses if use[1] in strata]
        while raised := [u for u in uses if strata[u[0]] < strata[u[1]] + (not u[2])]:
            for name, used, true in raised:
                strata[name] = max(strata[name], strata[used] + (not true))
                if strata[name] > len(strata):
                    raise InputError(
                        f"{self._task.domain.vocabulary.name}: a derived predicate depends on "
                        "itself through 'forall', which cannot be grounded"
                    )
        for schema in axioms:
            schema.stratum = strata[schema.name]


def _predicates(literals: Iterable[Literal]) -> Iterator[tuple[str, bool]]:
    return ((part.predicate, true) for part, true in literals if isinstance(part, Atom))
