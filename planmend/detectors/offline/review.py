"""Holds a model against a run, mends it at each surprise, and tells old worlds from new."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import comb

from planmend.detectors.edits import total_size
from planmend.detectors.mender import Mender
from planmend.detectors.monitor import Surprise, Transition, check_names, check_transition, describe
from planmend.detectors.report import Repair, repairs_of
from planmend.planning.model import Model
from planmend.planning.prediction import Outcome, predict
from planmend.traces import Entry

_MOST_KEPT = 60
"""For each action: before the first surprise, and after it of each kind."""
_PATIENCE = 8
"""How many surprises of one action are each mended at once. Then the pauses double."""
_COINCIDENCE = 0.05


@dataclass(frozen=True, eq=False)
class Recorded(Transition):
    place: str = ""

    def __str__(self) -> str:
        return f"{self.place}: {self.action} {describe(self.before, self.observed)}"


@dataclass(frozen=True)
class Conclusion:
    model: Model
    repairs: tuple[Repair, ...] = ()
    changed_at: str | None = None
    """The first surprise, if steps before it had to be left out as those of an older world."""

    @property
    def score(self) -> tuple[int, float]:
        unexplained = sum(len(repair.unexplained) for repair in self.repairs)
        return unexplained, sum(total_size(repair.edits) for repair in self.repairs)


class Review:
    """With `minds_objects`, an unknown object of a type that the model names is a surprise."""

    def __init__(self, prior: Model, minds_objects: bool = True) -> None:
        self.prior = self.model = prior
        self.steps = self.surprises = 0
        """Surprises are counted against the prior, however well they are mended."""
        self.first_surprise = ""
        self._minds_objects = minds_objects
        self._mender: Mender | None = None
        self._latest: Entry | None = None
        self._kept: dict[tuple[str, str], deque[Recorded]] = {}
        self._setbacks: Counter[str] = Counter()
        self._is_stale = False
        self._conclusion: Conclusion | None = Conclusion(prior)

    def take(self, entry: Entry) -> list[Surprise]:
        """Return how an episode's start, or a step, departs from the model as mended so far."""
        found = [*self._names(entry)]
        self.surprises += len(found)
        if entry.action is not None and entry.is_evidence:
            self.steps += 1
            found += self._step(entry)
        if found and not self.first_surprise:
            self.first_surprise = _place(entry)
        return found

    def conclude(self) -> Conclusion:
        """Return the repair for the world as it is at the end of the run so far."""
        if self._conclusion is None:
            assert self._mender is not None
            if self._is_stale:
                self._revise()
            self._conclusion = self._with_past(_concluded(self._mender))
        return self._conclusion

    def _names(self, entry: Entry) -> Iterator[Surprise]:
        latest, self._latest = self._latest, entry
        if (
            latest
            and latest.actions is entry.actions
            and latest.after.objects is entry.after.objects
        ):
            return
        if differences := check_names(self.model, entry.after, entry.actions):
            if self._minds_objects or entry.actions.keys() != self.model.actions.keys():
                told = (d for d in differences if self._minds_objects or " action " in d)
                yield Surprise(entry.episode, entry.step, tuple(told))
                self._alarm(entry)
            elif self._mender is not None:
                self._alarm(entry)

    def _alarm(self, entry: Entry) -> Mender:
        self._mender = self._mender or Mender(self.prior, entry.before)
        if check_names(self._mender.model, entry.after, entry.actions):
            self._mender.meet(entry.after, entry.actions)
        self.model, self._conclusion = self._mender.model, None
        return self._mender

    def _step(self, entry: Entry) -> Iterator[Surprise]:
        assert entry.action is not None
        name = entry.action.name
        observed = Outcome(entry.after, entry.succeeded, self._cost(entry), entry.died)
        transition = Recorded(
            entry.before, entry.action, observed, entry.episode, entry.step, place=_place(entry)
        )
        surprise = check_transition(self.model, transition)
        if self.model is self.prior:
            self.surprises += surprise is not None
        elif name in self.prior.actions:
            self.surprises += check_transition(self.prior, transition) is not None
        kind = "odd" if surprise else "usual" if self._mender else "past"
        self._kept.setdefault((kind, name), deque(maxlen=_MOST_KEPT)).append(transition)
        if self._mender is not None:
            self._conclusion = None
        if surprise is None:
            if self._mender is not None:
                self._mender.record(transition, False)
            return
        self._setbacks[name] += 1
        count = self._setbacks[name]
        is_due = count <= _PATIENCE or count.bit_count() == 1
        self._alarm(entry).record(transition, is_due or count <= _MOST_KEPT)
        self._is_stale = True
        if is_due:
            self._revise()
            if check_transition(self.model, transition) is None and count > _PATIENCE:
                self._setbacks[name] = 0
        yield surprise

    def _revise(self) -> None:
        assert self._mender is not None
        self._mender.revise()
        self.model, self._is_stale = self._mender.model, False

    def _cost(self, entry: Entry) -> float:
        """A cost that was not recorded is taken to be the expected one."""
        if entry.cost is not None or entry.action is None:
            return entry.cost or 0.0
        behaviour = self.model.actions[entry.action.name]
        if entry.succeeded and len({case.cost for case in behaviour.cases if case.succeeds}) < 2:
            cases = (*behaviour.cases, *self.prior.cases())
            return next((case.cost for case in cases if case.succeeds), 0.0)
        possible = predict(self.model, entry.before, entry.action)
        costs = [outcome.cost for outcome in possible if outcome.succeeded == entry.succeeded]
        costs += [case.cost for case in behaviour.cases if case.succeeds and entry.succeeded]
        return (*costs, behaviour.failure_cost)[0]

    def _with_past(self, recent: Conclusion) -> Conclusion:
        """Decide whether the steps before the first surprise show the same world as later ones.

        If they do, they narrow the repair. They do not if they would need a larger repair and all
        come before the steps that contradict them, in an order too neat for chance.
        """
        past = [t for t in self._transitions("past") if t.action.name in recent.model.actions]
        refuting = [t for t in past if check_transition(recent.model, t)]
        if not refuting:
            return recent
        later = self._transitions("odd", "usual")
        whole = self._replayed([*past, *later])
        names = {transition.action.name for transition in refuting}
        novel = [
            t
            for t in later
            if t.action.name in names.intersection(self.prior.actions)
            and check_transition(self.prior, t)
        ]
        is_neat = 1 / comb(len(refuting) + len(novel), len(novel)) < _COINCIDENCE
        is_as_certain = _chances(whole.model) <= _chances(recent.model)
        is_small = whole.score[1] <= recent.score[1] or not is_neat
        if whole.score[0] <= recent.score[0] and is_as_certain and is_small:
            return whole
        return replace(recent, changed_at=self.first_surprise)

    def _transitions(self, *kinds: str) -> list[Recorded]:
        kept = (t for (kind, _), own in self._kept.items() if kind in kinds for t in own)
        return sorted(kept, key=lambda transition: (transition.episode, transition.step))

    def _replayed(self, transitions: Iterable[Recorded]) -> Conclusion:
        assert self._latest is not None
        mender = Mender(self.prior, self._latest.after)
        mender.meet(self._latest.after, self._latest.actions)
        for transition in (t for t in transitions if t.action.name in self._latest.actions):
            is_known = transition.action.name in self.prior.actions
            mender.record(
                transition, not is_known or bool(check_transition(self.prior, transition))
            )
        mender.revise()
        return _concluded(mender)


def _concluded(mender: Mender) -> Conclusion:
    return Conclusion(mender.model, tuple(repairs_of(mender)))


def _chances(model: Model) -> int:
    return sum(case.chance < 1 for case in model.cases())


def _place(entry: Entry) -> str:
    return entry.place or f"episode {entry.episode}, step {entry.step}"
