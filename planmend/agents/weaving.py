"""Reorders a plan so that two kinds of action take turns, as far as the model allows."""

from collections.abc import Collection, Sequence
from heapq import nlargest
from typing import NamedTuple

from planmend.planning.model import Action, Model
from planmend.planning.prediction import predict
from planmend.planning.state import State

_BEAM = 32


class _Weave(NamedTuple):
    changes: int
    taken: tuple[int, int]
    """How many actions of each kind it has used."""
    state: State
    actions: tuple[Action, ...]


def woven(
    model: Model, state: State, plan: Sequence[Action], kind: Collection[str]
) -> Sequence[Action]:
    """`kind` names the actions of one kind. The first action and the final state are kept."""
    strands = [[action for action in plan if (action.name in kind) == k] for k in (False, True)]

    def extended(weave: _Weave, strand: int) -> _Weave | None:
        if weave.taken[strand] == len(strands[strand]):
            return None
        action = strands[strand][weave.taken[strand]]
        outcome, *others = predict(model, weave.state, action)
        if others or outcome.died or not outcome.succeeded:
            return None
        changes = weave.changes + any((a.name in kind) != strand for a in weave.actions[-1:])
        taken = (weave.taken[0] + 1 - strand, weave.taken[1] + strand)
        return _Weave(changes, taken, outcome.state, (*weave.actions, action))

    given, beam = _Weave(0, (0, 0), state, ()), list[_Weave]()
    for action in plan:
        if (onward := extended(given, action.name in kind)) is None:
            return plan
        grown = (extended(weave, strand) for weave in beam for strand in (0, 1))
        ranked = sorted([*filter(None, grown), onward], key=lambda weave: weave.changes)
        best = {(weave.taken, weave.actions[-1]): weave for weave in ranked}
        given, beam = onward, nlargest(_BEAM, best.values(), key=lambda weave: weave.changes)
    return next((weave.actions for weave in beam if weave.state == given.state), plan)
