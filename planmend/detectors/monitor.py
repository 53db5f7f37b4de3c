"""Compares what a model predicts with what happened."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import isclose, prod

from planmend.planning.formulas import Binding, Fluent, Formula, all_of, conjuncts, walk
from planmend.planning.model import Action, Behaviour, Case, Model
from planmend.planning.prediction import Outcome, outcomes, predict
from planmend.planning.state import Change, State
from planmend.planning.writer import write_fact, write_number

_RAREST_LUCK = 1e-7
_MOST_REMEMBERED = 64
_WRONG_VERDICTS = {
    True: "expected success, but it failed",
    False: "expected failure, but it succeeded",
}


@dataclass(frozen=True, eq=False)
class Transition:
    before: State
    action: Action
    observed: Outcome
    episode: int = 0
    step: int = 0
    """Both are counted from 1."""
    likelihoods: dict[Hashable, float] = field(default_factory=dict, init=False, repr=False)
    bindings: dict[Hashable, Binding | None] = field(default_factory=dict, init=False, repr=False)
    """Repair asks the same of one transition many times."""

    def __str__(self) -> str:
        observed = describe(self.before, self.observed)
        return f"episode {self.episode}, step {self.step}: {self.action} {observed}"


@dataclass(frozen=True)
class Surprise:
    episode: int
    step: int
    """The number of actions taken in the episode so far."""
    differences: tuple[str, ...]
    transition: Transition | None = None
    """None where the surprise is a name, not an action's outcome."""

    def __str__(self) -> str:
        subject = f"{self.transition.action}: " if self.transition else ""
        # When success itself was mispredicted, the other differences only follow from that.
        is_headline = self.differences[0] in _WRONG_VERDICTS.values()
        return subject + "; ".join(self.differences[: 1 if is_headline else None])


def same_number(left: float, right: float) -> bool:
    return isclose(left, right, rel_tol=1e-9, abs_tol=1e-9)


def agrees(predicted: Outcome, observed: Outcome) -> bool:
    return (
        (predicted.succeeded, predicted.died) == (observed.succeeded, observed.died)
        and same_number(predicted.cost, observed.cost)
        and (predicted.state == observed.state or _differ_by_rounding(predicted, observed))
    )


def _differ_by_rounding(predicted: Outcome, observed: Outcome) -> bool:
    ours, theirs = predicted.state.values, observed.state.values
    return (
        ours is not theirs
        and ours.keys() == theirs.keys()
        and all(
            value == theirs[key] or same_number(value, theirs[key]) for key, value in ours.items()
        )
        and ours != theirs
        and predicted.state.after(Change(values=theirs)) == observed.state
    )


def likelihood(behaviour: Behaviour, after_rules: Sequence[Case], transition: Transition) -> float:
    key = (behaviour.key, *(rule.key for rule in after_rules))
    memo = transition.likelihoods
    if key not in memo:
        if len(memo) > _MOST_REMEMBERED:
            memo.clear()
        possible = outcomes(behaviour, after_rules, transition.before, transition.action.args)
        memo[key] = sum(o.chance for o in possible if agrees(o, transition.observed))
    return memo[key]


def explains(behaviour: Behaviour, after_rules: Sequence[Case], transition: Transition) -> bool:
    return likelihood(behaviour, after_rules, transition) > 0


def applies(behaviour: Behaviour, transition: Transition) -> bool:
    """Whether the behaviour could have succeeded there."""
    possible = outcomes(behaviour, (), transition.before, transition.action.args)
    return any(outcome.succeeded for outcome in possible)


def is_past_luck(
    behaviour: Behaviour, after_rules: Sequence[Case], transitions: Sequence[Transition]
) -> bool:
    """Whether an action's last tries changed nothing for longer than chance accounts for."""
    run = takewhile(lambda t: t.observed.state == t.before, reversed(transitions))
    return 0 < prod(likelihood(behaviour, after_rules, t) for t in run) < _RAREST_LUCK


def check_transition(model: Model, transition: Transition) -> Surprise | None:
    """Return how the transition departs from the nearest outcome that the model allows."""
    possible = predict(model, transition.before, transition.action)
    if any(agrees(outcome, transition.observed) for outcome in possible):
        return None
    differences = min((_differences(outcome, transition.observed) for outcome in possible), key=len)
    return Surprise(transition.episode, transition.step, differences, transition)


def new_objects(model: Model, state: State) -> dict[str, str]:
    """Return the unknown objects that are here to stay. Others come and go freely."""
    vocabulary, objects = model.vocabulary, state.objects
    closed = (name for type_name in vocabulary.closed_types for name in objects.of_type(type_name))
    lasting = (*closed, *objects.constants)
    return {name: objects[name] for name in lasting if name not in vocabulary.constants}


def check_names(model: Model, state: State, actions: Iterable[str]) -> tuple[str, ...]:
    offered, known = dict.fromkeys(actions), model.vocabulary.constants
    return (
        *(f"unknown {kind} {name}" for name, kind in new_objects(model, state).items()),
        *(f"unknown action {name}" for name in offered if name not in model.actions),
        *(
            f"the {kind} {name} is gone"
            for name, kind in known.items()
            if name not in state.objects
        ),
        *(f"the action {name} is gone" for name in model.actions if name not in offered),
    )


def check_goal(model: Model, goal: Formula) -> tuple[str, ...]:
    named = (node.function for node in walk([goal]) if isinstance(node, Fluent))
    unknown = [name for name in dict.fromkeys(named) if name not in model.vocabulary.functions]
    return tuple(f"unknown quantity {name} in the goal" for name in unknown)


def known_goal(model: Model, goal: Formula) -> Formula:
    """Return the parts of a goal that the model has words for."""
    return all_of(part for part in conjuncts(goal) if not check_goal(model, part))


def describe(before: State, outcome: Outcome) -> str:
    change = before.change_to(outcome.state)
    parts = [f"(not {write_fact(atom)})" for atom in sorted(change.deleted)]
    parts += map(write_fact, sorted(change.added))
    for key, value in sorted(change.values.items()):
        parts.append(f"{write_fact(key)} {value - before.values.get(key, 0):+g}")
    verdict = "succeeded" if outcome.succeeded else "failed"
    told = f"{verdict} at cost {write_number(outcome.cost)}" + ", and was fatal" * outcome.died
    return f"{told}: {' '.join(parts)}" if parts else told


def _differences(predicted: Outcome, observed: Outcome) -> tuple[str, ...]:
    found = []
    if predicted.succeeded != observed.succeeded:
        found.append(_WRONG_VERDICTS[predicted.succeeded])
    if predicted.died != observed.died:
        found.append("it was fatal" if observed.died else "expected death, but survived")
    if not same_number(predicted.cost, observed.cost):
        found.append(f"cost {write_number(observed.cost)}, not {write_number(predicted.cost)}")
    change = predicted.state.change_to(observed.state)
    found += [f"unexpected {write_fact(atom)}" for atom in sorted(change.added)]
    found += [f"missing {write_fact(atom)}" for atom in sorted(change.deleted)]
    for key, value in sorted(change.values.items()):
        found.append(f"{write_fact(key)} is {value:g}, not {predicted.state.values.get(key, 0):g}")
    return tuple(found)
