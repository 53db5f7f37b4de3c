"""Marks in the trace of a shared world which changes were the agent's own."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from planmend.percept import Percept

if TYPE_CHECKING:
    from planmend.evaluation.trial import Trial

Line = dict[str, Any]


def with_turns(lines: Iterable[Line], trial: "Trial") -> Iterator[Line]:
    company = getattr(trial.arena, "company", None)
    steps = (pair for episode in trial.episodes for pair in pairwise(episode.percepts))
    for line in lines:
        if company and "format" in line:
            line = {**line, "company": company}
        elif company and "step" in line:
            line = {**line, **_own_turn(*next(steps))}
        yield line


def _own_turn(earlier: Percept, later: Percept) -> Line:
    """Where the others changed anything, return the changes up to the turn's start and its end."""
    start, company = earlier.state, later.company
    if company is None or (company.before, company.after) == (start, later.state):
        return {}
    moments = {"before": company.before, "after": company.after}
    return {"own_turn": {key: start.change_to(state).to_json() for key, state in moments.items()}}
