"""What was seen of one operator, in memory that does not grow with the length of the traces."""

from collections import Counter
from dataclasses import dataclass, field
from math import nan
from typing import NamedTuple

from planmend.detectors.learning.candidates import Candidates, Mask, Pattern, truths
from planmend.detectors.learning.ranges import Ranges, Values
from planmend.planning.state import Fact
from planmend.planning.task import TOTAL_COST
from planmend.planning.writer import write_fact
from planmend.traces import Entry

_MOST_ALIKE_FAILURES = 64
_COST = (TOTAL_COST.function,)


class Success(NamedTuple):
    pattern: Pattern
    before: Mask
    after: Mask


class Failure(NamedTuple):
    pattern: Pattern
    before: Mask
    values: Values


@dataclass
class Tally:
    """How often something was seen, and where first."""

    first: str
    count: int = 0

    def __str__(self) -> str:
        return self.first + f" (and {self.count - 1} like it)" * (self.count > 1)


@dataclass
class Evidence:
    candidates: Candidates
    ranges: Ranges = field(init=False)
    successes: dict[Success, Tally] = field(default_factory=dict)
    failures: dict[Failure, Tally] = field(default_factory=dict)
    strays: dict[str, Tally] = field(default_factory=dict)
    """Changes that no operator over these parameters can make, by their kind."""
    changed: set[str] = field(default_factory=set)
    """The predicates and functions that it was seen to change."""
    failed: int = 0
    _alike: Counter[tuple[Pattern, Mask]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.ranges = Ranges(len(self.candidates.fluents))

    @property
    def succeeded(self) -> int:
        return sum(tally.count for tally in self.successes.values())

    def add(self, entry: Entry) -> None:
        assert entry.action is not None
        candidates, where = self.candidates, f"{entry.place}: {entry.action}"
        objects = candidates.objects(entry.action.args)
        pattern, atoms = candidates.pattern(objects), candidates.ground_atoms(objects)
        fluents = candidates.ground_fluents(objects)
        before = truths(atoms, entry.before)
        values = tuple(0.0 if f == _COST else entry.before.values.get(f, nan) for f in fluents)
        change = entry.before.change_to(entry.after)
        changed = [*sorted(change.added), *sorted(change.deleted), *change.values]
        self.changed.update(fact[0] for fact in changed)
        if entry.died or not entry.succeeded:
            self._add_failure(Failure(pattern, before, values), where)
            if not entry.died:
                self._add_strays([f for f in changed if f != _COST], f"{where} failed, but changed")
            return
        flipped = {(fact[0], fact[1:]) for fact in change.added | change.deleted}
        after = before ^ sum(1 << index for index, atom in enumerate(atoms) if atom in flipped)
        success = Success(pattern, before, after)
        self.successes.setdefault(success, Tally(where)).count += 1
        if fluents:
            results = (
                _paid(entry) if f == _COST else entry.after.values.get(f, nan) for f in fluents
            )
            self.ranges.add(tuple(map(fluents.index, fluents)), values, tuple(results), where)
        strays = [f for f in changed if (f[0], f[1:]) not in atoms and f not in fluents]
        self._add_strays(strays, f"{where} changed what its arguments do not name:")

    def _add_failure(self, failure: Failure, where: str) -> None:
        self.failed += 1
        if failure in self.failures:
            self.failures[failure].count += 1
        elif self._alike[failure[:2]] < _MOST_ALIKE_FAILURES:
            self._alike[failure[:2]] += 1
            self.failures[failure] = Tally(where, 1)

    def _add_strays(self, facts: list[Fact], complaint: str) -> None:
        for fact in facts[:1]:
            tally = self.strays.setdefault(fact[0], Tally(f"{complaint} {write_fact(fact)}"))
            tally.count += 1


def _paid(entry: Entry) -> float:
    if entry.cost is not None and _COST not in entry.after.values:
        return entry.cost
    return entry.after.values.get(_COST, nan) - entry.before.values.get(_COST, 0.0)
