"""What someone who holds a PDDL domain can be shown of a world that follows another."""

from collections.abc import Sequence
from functools import cached_property

from planmend.planning.conversion import cost_fluent, inlined, model_of
from planmend.planning.formulas import Expression, Formula, walk
from planmend.planning.model import Model
from planmend.planning.state import State
from planmend.planning.task import TOTAL_COST, Domain


class View:
    def __init__(self, domain: Domain, metric: Expression | None, starts: Sequence[State]) -> None:
        self.domain, self._metric, self._starts = domain, metric, starts
        self._paid = cost_fluent(domain, metric)
        self._is_free = metric == TOTAL_COST and TOTAL_COST in walk(domain.nodes)

    def fresh_model(self) -> Model:
        return model_of(self.domain, self._metric, self._starts)

    @cached_property
    def model(self) -> Model:
        return self.fresh_model()

    def state(self, whole: State) -> State:
        """Keep the objects, and the facts that the model has words for."""
        known = self.model.vocabulary
        relations = {name: whole.relation(name) for name in known.predicates}
        values = {fact: value for fact, value in whole.values.items() if fact[0] in known.functions}
        return State(whole.objects, relations, values)

    def goal(self, goal: Formula) -> Formula:
        return inlined(self.domain, goal)

    def cost(self, before: State, after: State) -> float:
        """Return a success's cost as the model counts it."""
        if self._paid is None:
            return 0.0 if self._is_free else 1.0
        fact = (self._paid.function,)
        return round(after.values.get(fact, 0.0) - before.values.get(fact, 0.0), 9)
