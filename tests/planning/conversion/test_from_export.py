import random

import pytest

import planmend
from planmend import InputError
from planmend.domains.lifting import lift
from planmend.planning.conversion import model_of
from planmend.planning.conversion.from_export import model_from_export, stated_domain
from planmend.planning.model import Action
from planmend.planning.prediction import predict
from planmend.planning.reading import parse_domain, read_task
from planmend.planning.writer import write_domain
from tests.support import EXAMPLES


def text_of(model):
    return write_domain(stated_domain(model))


@pytest.mark.parametrize("world", ["Pogostick-v1", "TinyMaze"])
def test_a_domain_that_was_not_edited_loses_nothing(world):
    prior = lift(planmend.make(world).world)
    assert model_from_export(parse_domain(text_of(prior)), prior, {}) == prior


@pytest.mark.parametrize(
    "novelty",
    ["breakincrease", "axetobreak:medium", "firewall:hard", "addchop", "remapaction:hard"],
)
def test_the_true_export_predicts_as_the_true_model_does(novelty):
    prior, env = lift(planmend.make("Bow-v1").world), planmend.make("Bow-v1", novelties=[novelty])
    truth, draw = lift(env.world), random.Random(0)
    mended = model_from_export(
        parse_domain(text_of(truth)), prior, dict.fromkeys(truth.actions, ())
    )
    env.reset(seed=0)
    for _ in range(60):
        for name in truth.actions:
            ours, true = (
                predict(m, env.symbolic_state(), Action(name))[0] for m in (mended, truth)
            )
            assert (ours.state, ours.succeeded, ours.died) == (
                true.state,
                true.succeeded,
                true.died,
            )
            assert ours.cost == true.cost or not true.succeeded
        env.step(draw.choice([0, 0, 0, 1, 2, 3]))


def test_odds_are_stated_and_read_back_under_other_parameter_names():
    task = read_task(EXAMPLES / "courier/domain.pddl", EXAMPLES / "courier/winter.pddl")
    prior = model_of(task.domain)
    text = text_of(prior).replace("0.7", "0.9").replace("0.3", "0.1").replace("?to", "?end")
    mended = model_from_export(parse_domain(text), prior, {})
    assert [case.chance for case in mended.actions["drive"].cases] == [0.9, 1]
    for args in task.init.relation("road"):
        ours, usual = (predict(m, task.init, Action("drive", args)) for m in (mended, prior))
        assert [outcome.state for outcome in ours] == [outcome.state for outcome in usual]


def test_an_operator_of_no_action_is_refused():
    prior = lift(planmend.make("TinyMaze").world)
    domain = parse_domain(text_of(prior).replace("(:action left", "(:action lefts"))
    with pytest.raises(InputError, match="did you mean 'left'"):
        model_from_export(domain, prior, {})
