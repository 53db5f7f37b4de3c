"""Likely preconditions: from successes, from failures, and from chances that were not taken."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import islice

from planmend.detectors.learning.candidates import bits, truths
from planmend.detectors.learning.evidence import Evidence, Failure, Tally
from planmend.detectors.learning.literals import Literals
from planmend.detectors.learning.numbers import Numbers
from planmend.planning.formulas import And, Atom, Compare, Formula, Not, Or, free_variables
from planmend.planning.matching import compile_query, holds
from planmend.planning.state import State

_MOST_GLIMPSES = 48
_MOST_BINDINGS = 12
_SIGNIFICANCE = 0.01


class Glimpses:
    """A sample of the states in the traces, each as likely as any other."""

    def __init__(self) -> None:
        self.states: list[State] = []
        self._seen = 0
        self._random = random.Random(0)

    def add(self, state: State) -> None:
        self._seen += 1
        if len(self.states) < _MOST_GLIMPSES:
            self.states.append(state)
        elif (place := self._random.randrange(self._seen)) < _MOST_GLIMPSES:
            self.states[place] = state


def usual_conditions(literals: Literals, numbers: Numbers, changing: Set[str]) -> list[Formula]:
    """Return what held in every success. What names no parameter and never changes is scenery."""
    held = literals.atoms(literals.held)
    telling = [atom for atom in held if atom.predicate in changing or free_variables(atom)]
    return [*telling, *numbers.natural_conditions()]


def guards(
    conditions: Sequence[Formula], evidence: Evidence, literals: Literals, numbers: Numbers
) -> tuple[list[Formula], list[Tally]]:
    """Add the fewest conditions that bar the failures. Also return those that none can bar."""
    terms = evidence.candidates.terms
    places = {atom: index for index, atom in enumerate(evidence.candidates.atoms)}
    states = {failure: numbers.state(failure.values) for failure in evidence.failures}

    def is_met(condition: Formula, failure: Failure) -> bool:
        match condition:
            case Atom("=", args):
                return len({failure.pattern[terms.index(term)] for term in args}) == 1
            case Atom():
                return bool(failure.before >> places[condition] & 1)
            case Not(part):
                return not is_met(part, failure)
            case And(parts) | Or(parts):
                join = all if isinstance(condition, And) else any
                return join(is_met(part, failure) for part in parts)
        return holds(condition, states[failure])

    chosen = list(conditions)
    left = {f for f in evidence.failures if all(is_met(c, f) for c in conditions)}
    options = list(_options(literals, numbers)) if left else []
    barred = {option: {f for f in left if not is_met(option, f)} for option in options}
    while left and options:
        best = max(options, key=lambda option: len(barred[option] & left))
        if not barred[best] & left:
            break
        left -= barred[best]
        chosen = [*(old for old in chosen if not _is_looser(old, best)), best]
    return chosen, [
        Tally(f"{tally.first} failed, though all that its successes share held", tally.count)
        for failure, tally in evidence.failures.items()
        if failure in left
    ]


def _options(literals: Literals, numbers: Numbers) -> Iterator[Formula]:
    """Yield conditions that every success met, the likeliest first."""
    yield from literals.atoms(literals.held)
    yield from map(Not, literals.atoms(literals.absent))
    yield from (Not(literals.equality(pair)) for pair in literals.unequal)
    yield from map(literals.equality, literals.equal)
    comparisons = [compare for compare, _ in numbers.comparisons()]
    yield from numbers.bounds()
    yield from comparisons


def _is_looser(old: Formula, new: Formula) -> bool:
    return (
        isinstance(old, Compare)
        and isinstance(new, Compare)
        and (old.left, old.comparator) == (new.left, new.comparator)
        and isinstance(old.right, float)
        and isinstance(new.right, float)
    )


def avoided(
    conditions: Sequence[Formula], evidence: Evidence, literals: Literals, glimpses: Glimpses
) -> list[Atom]:
    """Return the atoms that so often hold where the action seems possible that it shuns them.

    If an atom holds in a share of its chances, then n successes without it are (1 - share)^n
    likely. It is a negative precondition, or else the action's effect on it is unknown.
    """
    candidates = evidence.candidates
    suspects = literals.absent
    query = compile_query(candidates.parameters, tuple(conditions))
    chances: Counter[int] = Counter()
    for state in glimpses.states if suspects else ():
        for binding in islice(query(state, {}), _MOST_BINDINGS):
            objects = candidates.objects([binding[p.name] for p in candidates.parameters])
            if len(set(objects)) == len(objects):
                chances[truths(candidates.ground_atoms(objects), state) & suspects] += 1
    found = []
    while suspects:
        met: Counter[int] = Counter()
        for mask, count in chances.items():
            met.update(dict.fromkeys(bits(mask), count))
        index, count = max(sorted(met.items()), key=lambda entry: entry[1], default=(0, 0))
        # One more chance than was counted keeps a few glimpses from proving anything.
        share = count / (chances.total() + 1)
        if (1 - share) ** evidence.succeeded > _SIGNIFICANCE:
            break
        found.append(candidates.atoms[index])
        chances = Counter({mask: n for mask, n in chances.items() if not mask >> index & 1})
    return found
