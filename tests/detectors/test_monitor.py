from dataclasses import replace

import pytest

from planmend.detectors.monitor import Transition, check_names, check_transition
from planmend.domains.lifting import lift
from planmend.planning.model import Action
from planmend.planning.prediction import predict
from planmend.planning.state import Change
from tests.support import staged

ROWS = "..L. ..@. ...."


@pytest.mark.parametrize(
    ("fields", "change", "told"),
    [
        ({}, Change(), None),
        ({"cost": 3600.0000000001}, Change(), None),
        ({"cost": 1800}, Change(), "cost 1800, not 3600"),
        ({"died": True}, Change(), "it was fatal"),
        ({"succeeded": False}, Change(), "expected success, but it failed"),
        ({}, Change(values={("count", "tree_log"): 2}), "(count tree_log) is 2, not 1"),
        ({}, Change(added=frozenset({("selected", "plank")})), "unexpected (selected plank)"),
        ({}, Change(deleted=frozenset({("at", "c1_2")})), "missing (at c1_2)"),
    ],
)
def test_each_kind_of_difference_is_a_surprise(fields, change, told):
    env = staged(ROWS)
    model, state = lift(env.world), env.symbolic_state()
    (expected,) = predict(model, state, Action("Break"))
    observed = replace(expected, state=expected.state.after(change), **fields)
    surprise = check_transition(model, Transition(state, Action("Break"), observed))
    assert (surprise and str(surprise)) == (told and f"Break: {told}")


def test_unknown_and_lost_names_are_reported_but_new_cells_are_not():
    model = lift(staged(ROWS).world)
    larger = staged("..... ..@.. ..... .....")
    assert check_names(model, larger.symbolic_state(), larger.action_names) == ()
    novel = staged(ROWS, novelties=["fence"])
    assert check_names(model, novel.symbolic_state(), novel.action_names[1:]) == (
        "unknown item oak_fence",
        "unknown action Select_oak_fence",
        "the action Forward is gone",
    )
