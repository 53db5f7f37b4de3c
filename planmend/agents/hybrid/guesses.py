"""The prior over what an operator may need first: short sequences of few, relevant actions."""

from collections.abc import Iterator
from heapq import heappop, heappush, merge
from math import log

from planmend.planning.formulas import SetAtom
from planmend.planning.model import Behaviour, Model
from planmend.planning.prediction import outcomes
from planmend.planning.state import State

Word = str
"""A sequence of actions, one character each, so that matching runs at the speed of strings."""

_MOVES, _ACTS_ON_THINGS, _APPLIES, _OTHER = 3.0, 3.0, 1.5, 0.3
_VARIETY = 8.0
"""The strength of a Pólya urn: the lower it is, the likelier an action is to come again."""
_RUN_LENGTHS = (4, 8, 16, 32)
"""A run of one action also tries all shorter ones."""
_RUNS, _OWN_RUNS = 0.2, 2.0
"""The weight of one action many times over, and that of the operator itself."""


class Alphabet:
    """Gives each action a letter, and each word a log-probability."""

    def __init__(self, model: Model, operator: str, state: State) -> None:
        """`state` is where the operator failed."""
        self.names: dict[Word, str] = {}
        self._letters: dict[str, Word] = {}
        weights = {
            self.letter(name): _MOVES if name == operator else _relevance(behaviour, model, state)
            for name, behaviour in model.actions.items()
        }
        self._own = self.letter(operator)
        total = sum(weights.values())
        self._shares = {letter: weight / total for letter, weight in weights.items()}
        self._priors: dict[Word, float] = {}
        self._listed: list[Word] = []
        self._rest = merge(self._mixed(), self._runs())

    def letter(self, action: str) -> Word:
        if action not in self._letters:
            self._letters[action] = letter = chr(ord("A") + len(self.names))
            self.names[letter] = action
        return self._letters[action]

    def spell(self, actions: tuple[str, ...]) -> Word:
        return "".join(map(self.letter, actions))

    def read(self, word: Word) -> tuple[str, ...]:
        return tuple(self.names[letter] for letter in word)

    def word(self, rank: int) -> Word:
        """Return the words from the likeliest on, which is the empty one."""
        while len(self._listed) <= rank:
            self._listed.append(next(self._rest)[1])
        return self._listed[rank]

    def prior(self, word: Word) -> float:
        if word not in self._priors:
            prior = sum(self._growth(word[:i], letter) for i, letter in enumerate(word))
            if len(word) > 2 and len(set(word)) == 1:
                weight = _OWN_RUNS if word[0] == self._own else _RUNS
                prior = max(prior, log(weight * self._share(word[0]) / len(word) ** 2))
            self._priors[word] = prior
        return self._priors[word]

    def _share(self, letter: Word) -> float:
        return self._shares.get(letter) or min(self._shares.values())

    def _growth(self, word: Word, letter: Word) -> float:
        drawn = (_VARIETY * self._share(letter) + word.count(letter)) / (_VARIETY + len(word))
        return log(drawn * (len(word) + 1) / (len(word) + 3))

    def _mixed(self) -> Iterator[tuple[float, Word]]:
        waiting = [(0.0, "")]
        while True:
            surprisal, word = heappop(waiting)
            yield surprisal, word
            for letter in self._shares:
                heappush(waiting, (surprisal - self._growth(word, letter), word + letter))

    def _runs(self) -> list[tuple[float, Word]]:
        runs = (letter * n for letter in self._shares for n in _RUN_LENGTHS)
        return sorted((-self.prior(run), run) for run in runs)


def moves(behaviour: Behaviour, model: Model) -> bool:
    return any(
        isinstance(effect, SetAtom) and effect.atom.predicate in model.vocabulary.pointers
        for case in behaviour.cases
        for effect in case.effects
    )


def _relevance(behaviour: Behaviour, model: Model, state: State) -> float:
    if moves(behaviour, model):
        return _MOVES
    is_situated = behaviour.parameters or any(case.parameters for case in behaviour.cases)
    if is_situated or behaviour.is_inert:
        return _ACTS_ON_THINGS
    return _APPLIES if next(outcomes(behaviour, (), state)).succeeded else _OTHER
