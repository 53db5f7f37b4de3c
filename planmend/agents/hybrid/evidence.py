"""The learnt part of an executor's task: after which recent actions its goal is reached."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from heapq import heapify, heappop, heappush
from math import exp, inf, lgamma, log
from typing import NamedTuple

from planmend.agents.hybrid.guesses import Alphabet, Word

_MOST_STRETCHES = 16
_LONGEST_COPIED = 48
"""The actions before a success are guesses too, up to this many."""
_INDEXED = 6
_FLUKE = log(0.003)
"""Of a success that a routine does not account for."""
_UNRELIABLE = 0.1
"""The prior that the right routine fails now and then."""
_FAR_BEHIND = log(20)
_FAILED_FOR_KIN = log(0.01)
_HINT = log(0.3)
_FIRST_GUESSES, _GUESSES_A_SETBACK = 2500, 4


class Memory(Enum):
    """How long the world remembers a routine's first actions, with the prior for that."""

    NONE = 0.6
    """They must come in a row, just before the last."""
    UNTIL_USED = 0.25
    """They may come at any time since the last success."""
    EPISODE = 0.15


class Routine(NamedTuple):
    lead: Word
    last: Word
    """The action at which the goal is reached."""
    memory: Memory = Memory.NONE

    def left_after(self, history: Word, since: int) -> Word:
        """Return the part of the lead that is still to be taken, were the rest to follow now."""
        if self.memory is Memory.NONE:
            done = max(n for n in range(len(self.lead) + 1) if history.endswith(self.lead[:n]))
            return self.lead[done:]
        position = since if self.memory is Memory.UNTIL_USED else 0
        for done, letter in enumerate(self.lead):
            if not (position := history.find(letter, position) + 1):
                return self.lead[done:]
        return ""


_Entry = tuple[float, Word, float, Routine]
"""A routine behind what ranks it."""


@dataclass
class _Stretch:
    """The tries of one episode up to a success. Positions count the episode's actions."""

    since: int
    history: Word = ""
    misses: dict[Word, list[int]] = field(default_factory=lambda: defaultdict(list))
    endings: Counter[Word] = field(default_factory=Counter)
    """How the history ended at each miss, at each length that is indexed."""
    has_worked: bool = False

    def tally(self, routine: Routine) -> tuple[int, int, int]:
        """Return its successes, its failures, and the successes that came without it."""
        lead, last, memory = routine
        history, misses = self.history, self.misses.get(last, [])
        if memory is Memory.NONE:
            is_met = history.endswith(lead + last)
            missed = self.endings[(lead + last)[-_INDEXED:]]
            if missed and len(lead) >= _INDEXED:
                missed = sum(history.endswith(lead, 0, position) for position in misses)
        else:
            position = self.since if memory is Memory.UNTIL_USED else 0
            for letter in lead:
                if not (position := history.find(letter, position, -1) + 1):
                    return 0, 0, self.has_worked
            is_met = history.endswith(last)
            missed = len(misses) - bisect_left(misses, position)
        return self.has_worked and is_met, missed, self.has_worked and not is_met


class Evidence:
    """Keeps a posterior over routines. Trying the likeliest both explores and exploits."""

    def __init__(self, alphabet: Alphabet, operator: Word) -> None:
        self._alphabet = alphabet
        self.plain = Routine("", operator)
        self.kin: list[Evidence] = []
        """That for targets which look the same, and so probably need the same."""
        self._stretches: deque[_Stretch] = deque(maxlen=_MOST_STRETCHES)
        self._hints: set[Routine] = set()
        self._setbacks: dict[Routine, float] = {}
        self._is_open = False
        self._rank_afresh()

    @property
    def successes(self) -> int:
        return sum(stretch.has_worked for stretch in self._stretches)

    def record(self, history: Word, since: int, has_worked: bool) -> None:
        """Take in a try, which is the history's last action."""
        if not self._is_open:
            self._stretches.append(_Stretch(since))
        stretch, self._is_open = self._stretches[-1], not has_worked
        stretch.history, stretch.has_worked = history, has_worked
        if has_worked:
            self._rank_afresh()
        else:
            stretch.misses[history[-1]].append(len(history) - 1)
            stretch.endings.update({history[-n:] for n in range(1, _INDEXED + 1)})

    def end_stretch(self) -> None:
        self._is_open = False

    def forget_all_but_the_last(self) -> None:
        while len(self._stretches) > 1:
            self._stretches.popleft()
        self._rank_afresh()

    def suggest(self, routines: Iterable[Routine]) -> None:
        """What worked elsewhere, or earlier, is likely here."""
        for routine in set(routines) - self._hints:
            self._hints.add(routine)
            self._push(routine)

    def set_back(self, routine: Routine, factor: float) -> None:
        """Make a routine less likely to be chosen, until the next success."""
        self._setbacks[routine] = self._setbacks.get(routine, 0.0) + log(factor)

    def leaders(self, count: int) -> list[Routine]:
        """Return the likeliest routines, down to those that are far behind the first."""
        taken: list[_Entry] = []
        while len(taken) < count:
            self.likeliest()
            taken.append(heappop(self._ranking))
            if taken[-1][0] > taken[0][0] + _FAR_BEHIND:
                break
        for entry in taken:
            heappush(self._ranking, entry)
        return [entry[-1] for entry in taken]

    def promise(self, routine: Routine, history: Word) -> float:
        """Return the log-odds, up to a constant, that a try after this history works."""
        endings = (history[len(history) - n :] for n in range(min(len(history), _INDEXED)))
        tested = {routine, *(Routine(lead, routine.last) for lead in endings)}
        scores = sorted(self.score(own) + self._setbacks.get(own, 0.0) for own in tested)
        return scores[-1] + log(sum(exp(score - scores[-1]) for score in scores))

    def likeliest(self) -> Routine:
        """Scores only ever fall, so an old one bounds the present one."""
        most = _FIRST_GUESSES + _GUESSES_A_SETBACK * len(self._setbacks)
        while True:
            bound, *_, routine = self._ranking[0] if self._ranking else (inf, self.plain)
            word = self._alphabet.word(self._guessed)
            if bound == inf or (self._guessed < most and self._alphabet.prior(word) > -bound):
                self._guessed += 1
                for last in self._lasts:
                    for memory in Memory if word else (Memory.NONE,):
                        self._push(Routine(word, last, memory))
                continue
            score = self.score(routine) + self._setbacks.get(routine, 0.0)
            if score >= -bound:
                return routine
            heappop(self._ranking)
            heappush(self._ranking, _entry(routine, score))

    def tally(self, routine: Routine) -> tuple[int, int, int]:
        hits = misses = flukes = 0
        for stretch in self._stretches:
            hit, missed, fluke = stretch.tally(routine)
            hits, misses, flukes = hits + hit, misses + missed, flukes + fluke
        return hits, misses, flukes

    def score(self, routine: Routine) -> float:
        """Return the log-posterior, up to a constant."""
        hits, misses, flukes = self.tally(routine)
        at_any_rate = lgamma(hits + 1) + lgamma(misses + 1) - lgamma(hits + misses + 2)
        fit = log(_UNRELIABLE) + at_any_rate
        if not misses:
            fit = log(1 - _UNRELIABLE + exp(fit))
        if not (hits or routine in self._hints or routine == self.plain):
            fit += _FAILED_FOR_KIN * any(other.tally(routine)[1] for other in self.kin)
        return self._prior(routine) + fit + flukes * _FLUKE

    def _prior(self, routine: Routine) -> float:
        if routine in self._hints:
            return _HINT
        return self._alphabet.prior(routine.lead) + log(routine.memory.value)

    def _push(self, routine: Routine) -> None:
        heappush(self._ranking, _entry(routine, self._prior(routine)))

    def _rank_afresh(self) -> None:
        wins = [stretch.history for stretch in self._stretches if stretch.has_worked]
        self._lasts = sorted({self.plain.last, *(history[-1] for history in wins)})
        copied = {
            Routine(history[-1 - n : -1], history[-1])
            for history in wins[-3:]
            for n in range(_LONGEST_COPIED)
        }
        self._ranking = [_entry(r, self._prior(r)) for r in {self.plain, *self._hints, *copied}]
        heapify(self._ranking)
        self._guessed = 0
        self._setbacks.clear()


def _entry(routine: Routine, score: float) -> _Entry:
    return -score, routine.lead + routine.last, -routine.memory.value, routine
