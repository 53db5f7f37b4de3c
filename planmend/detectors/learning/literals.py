"""An operator's adds and deletes, and the literals that make them safe to rely on.

Repeated arguments make several candidates the same atom, and then a change shows only that one of
them is an effect.
"""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import and_

from planmend.detectors.learning.candidates import Mask, bits
from planmend.detectors.learning.evidence import Evidence, Success, Tally
from planmend.planning.formulas import FALSE, Atom, Formula, Not, SetAtom, all_of, any_of, equals


class Literals:
    def __init__(self, evidence: Evidence) -> None:
        self._candidates = candidates = evidence.candidates
        self._successes = successes = evidence.successes
        patterns = {success.pattern for success in successes}
        self.equal, self.unequal = (
            [(i, j) for i, j in candidates.pairs if all((p[i] == p[j]) == same for p in patterns)]
            for same in (True, False)
        )
        # Of candidates that were the same atom every time, the first stands for all.
        tables = [candidates.aliases(pattern) for pattern in patterns]
        twins = [reduce(and_, groups) for groups in zip(*tables, strict=True)]
        self._distinct = sum(1 << i for i, own in enumerate(twins) if own & -own == 1 << i)
        self.held = reduce(and_, (s.before for s in successes), self._distinct)
        self.absent = reduce(and_, (~s.before for s in successes), self._distinct)
        self._may_add = reduce(and_, (s.after for s in successes), self._distinct)
        self._may_delete = self._distinct & ~self._mask(self._refuted_deletes())
        self.deletes = self._certain(self._deleted(), self._may_delete)
        self.adds = self._certain(self._added(), self._may_add)

    def guess(self) -> None:
        """Add the fewest effects that explain the other changes, if they are mostly right."""
        self.deletes = self._covering(self._deleted(), self.deletes, self._refuted_deletes())
        wrong: Counter[int] = Counter()
        for success, tally in self._successes.items():
            wrong.update(dict.fromkeys(bits(self._distinct & ~success.after), tally.count))
        self.adds = self._covering(self._added(), self.adds, wrong)

    def effects(self) -> list[SetAtom]:
        deletes = [SetAtom(atom, False) for atom in self.atoms(self.deletes)]
        return [*deletes, *map(SetAtom, self.atoms(self.adds))]

    def atoms(self, mask: Mask) -> list[Atom]:
        return [self._candidates.atoms[index] for index in bits(mask)]

    def equality(self, pair: tuple[int, int]) -> Atom:
        return Atom("=", tuple(self._candidates.terms[place] for place in pair))

    def safe_conditions(self) -> Iterator[Formula]:
        """Yield all that could be a precondition, and what bars the effects that are in doubt."""
        doubtful_adds = self._may_add & ~self.adds
        yield from self.atoms(self.held | doubtful_adds)
        yield from map(Not, self.atoms(self.absent))
        yield from map(self.equality, self.equal)
        yield from (Not(self.equality(pair)) for pair in self.unequal)
        for atom in self.atoms(self._may_delete & ~self.deletes & ~self.absent & ~self.adds):
            settled = (self._same(atom, known) for known in self.atoms(self.adds | self.deletes))
            yield any_of((Not(atom), *settled))
        for atom in self.atoms(doubtful_adds):
            for deleted in self.atoms(self.deletes):
                if (same := self._same(atom, deleted)) != FALSE:
                    restored = (self._same(atom, added) for added in self.atoms(self.adds))
                    yield any_of((Not(same), *restored))

    def contradictions(self) -> list[Tally]:
        """Return the successes that no fixed adds and deletes explain together with the others."""
        return [
            Tally(f"{tally.first} had other effects than its other successes", tally.count)
            for success, tally in self._successes.items()
            if self._result(success) != success.after
        ]

    def is_consistent(self) -> bool:
        return all(group & self._may_delete for group in self._deleted()) and all(
            group & self._may_add for group in self._added()
        )

    def _result(self, success: Success) -> Mask:
        aliases, result = self._candidates.aliases(success.pattern), success.before
        for index in bits(self.deletes):
            result &= ~aliases[index]
        for index in bits(self.adds):
            result |= aliases[index]
        return result

    def _same(self, one: Atom, other: Atom) -> Formula:
        """Return when two atoms are the same, among the arguments that the operator allows."""
        if one.predicate != other.predicate:
            return FALSE
        terms, parts = self._candidates.terms, []
        for left, right in zip(one.args, other.args, strict=True):
            pair = tuple(sorted((terms.index(left), terms.index(right))))
            if left != right and (pair in self.unequal or pair not in self._candidates.pairs):
                return FALSE
            parts += [equals(left, right)] * (left != right)
        return all_of(parts)

    def _refuted_deletes(self) -> Counter[int]:
        """Count how often each was true afterwards, with no other that could have added it."""
        refuted: Counter[int] = Counter()
        for success, tally in self._successes.items():
            aliases = self._candidates.aliases(success.pattern)
            for index in bits(success.after & self._distinct):
                if not aliases[index] & self._may_add & ~(1 << index):
                    refuted[index] += tally.count
        return refuted

    def _deleted(self) -> Counter[Mask]:
        """Count the sets of candidates of which one must be a delete."""
        groups: Counter[Mask] = Counter()
        for (pattern, before, after), tally in self._successes.items():
            aliases = self._candidates.aliases(pattern)
            groups.update(dict.fromkeys((aliases[i] for i in bits(before & ~after)), tally.count))
        return groups

    def _added(self) -> Counter[Mask]:
        """The same for adds. An atom that is deleted and stays true has been added too."""
        groups: Counter[Mask] = Counter()
        for (pattern, before, after), tally in self._successes.items():
            aliases, gained = self._candidates.aliases(pattern), after & (~before | self.deletes)
            groups.update(dict.fromkeys((aliases[i] for i in bits(gained)), tally.count))
        return groups

    def _certain(self, groups: Counter[Mask], possible: Mask) -> Mask:
        return sum({group & possible for group in groups if (group & possible).bit_count() == 1})

    def _covering(self, groups: Counter[Mask], chosen: Mask, wrong: Counter[int]) -> Mask:
        while True:
            right: Counter[int] = Counter()
            for group, count in groups.items():
                if not group & chosen:
                    right.update(dict.fromkeys(bits(group & self._distinct), count))
            useful = [index for index in sorted(right) if right[index] > wrong[index]]
            if not useful:
                return chosen
            chosen |= 1 << max(useful, key=lambda i: (not wrong[i], right[i] - wrong[i]))

    @staticmethod
    def _mask(indexes: Counter[int]) -> Mask:
        return sum(1 << index for index in indexes)
