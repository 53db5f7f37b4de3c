"""What an environment accepts as an action: an operator, or one of PDDLGym's action literals.

After `; (:actions stack ...)`, the precondition `(stack ?x ?y)` does not test the state. It says
which action fires the operator, and the state binds the operator's other parameters.
"""

from dataclasses import replace

from planmend.errors import InputError, unknown
from planmend.planning.formulas import Atom
from planmend.planning.model import Action
from planmend.planning.plans import Step
from planmend.planning.state import Change, Fact, Objects
from planmend.planning.task import Domain, Task
from planmend.planning.writer import write_fact


class Controls:
    def __init__(self, domain: Domain, file: str, operators_as_actions: bool) -> None:
        self._predicates = () if operators_as_actions else domain.action_predicates
        declared = domain.vocabulary.predicates
        for name in self._predicates:
            if name not in declared:
                raise InputError(f"{file}: (:actions ...): {unknown('predicate', name, declared)}")
        self.signatures = {name: declared[name] for name in self._predicates} or {
            name: operator.parameters for name, operator in domain.operators.items()
        }
        self._literals: dict[str, Atom] = {}
        operators = dict(domain.operators)
        for name, operator in domain.operators.items() if self._predicates else ():
            atoms = [part for part in operator.conditions if isinstance(part, Atom)]
            found = {atom for atom in atoms if atom.predicate in self._predicates}
            if len(found) != 1:
                raise InputError(
                    f"{file}: the precondition of {name!r} must have one literal from "
                    f"(:actions ...), but has {len(found)}; operators_as_actions=True ignores them"
                )
            self._literals[name] = literal = found.pop()
            rest = tuple(part for part in operator.conditions if part != literal)
            operators[name] = replace(operator, conditions=rest)
        self._domain = replace(domain, operators=operators)

    def without_literals(self, task: Task) -> Task:
        listed = ((name, *row) for name in self._predicates for row in task.init.relation(name))
        init = task.init.after(Change(deleted=frozenset(listed)))
        return replace(task, domain=self._domain, init=init)

    def literal_of(self, operator: str) -> Atom:
        """Return the action that fires an operator, in terms of the operator's parameters."""
        parameters = self._domain.operators[operator].parameters
        return self._literals.get(operator) or Atom(operator, tuple(p.name for p in parameters))

    def _action_of(self, step: Step) -> Action:
        literal = self.literal_of(step.operator)
        parameters = self._domain.operators[step.operator].parameters
        binding = {p.name: name for p, name in zip(parameters, step.args, strict=True)}
        return Action(literal.predicate, tuple([binding.get(t, t) for t in literal.args]))

    def named(self, given: str | Action | Fact | Step, objects: Objects) -> Action:
        """Return the action that a name stands for. A plan's step stands for what fires it."""
        if type(given) is tuple:
            given = write_fact(tuple(map(str, given)))
        words = str(given).lower().replace("(", " ").replace(")", " ").split() or [""]
        name, args = words[0], tuple(words[1:])
        signature, operator = self.signatures.get(name), self._domain.operators.get(name)
        is_action = signature is not None and len(signature) == len(args)
        is_step = operator is not None and len(operator.parameters) == len(args)
        if not (is_action or is_step):
            if signature is None:
                raise InputError(unknown("action", name, self.signatures))
            raise InputError(f"{given}: {name!r} takes {len(signature)} arguments, not {len(args)}")
        for argument in args:
            if argument not in objects:
                raise InputError(f"{given}: {unknown('object', argument, objects)}")
        if is_step and (isinstance(given, Step) or not is_action):
            return self._action_of(Step(name, args))
        return Action(name, args)
