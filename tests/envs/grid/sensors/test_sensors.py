import numpy as np
import pytest

import planmend
from planmend.planning.state import State
from tests.support import WORKSHOP, staged, take

SPARES = {"spare_items": 2, "spare_actions": 2}


@pytest.mark.parametrize("observation", ["dict", "lidar", "local", "raster"])
def test_spare_slots_keep_the_spaces_fixed(observation):
    usual = planmend.make("Bow-v0", observation=observation, **SPARES)
    for novelty in ("axetobreak:hard:iron", "firewall", "addjump"):
        env = planmend.make("Bow-v0", observation=observation, novelties=[novelty], **SPARES)
        assert env.observation_space == usual.observation_space
        assert env.action_space == usual.action_space
        assert env.reset(seed=0)[0] in usual.observation_space


def test_a_new_item_takes_a_spare_channel_and_moves_no_other():
    options = {"observation": "lidar", "beams": 4, "inventory": {"plank": 2}, **SPARES}
    usual = staged("..L.. ..@.. .....", **options)
    novel = staged("..L.. ..@.f .....", novelties=["fence"], **options)
    before, after = (env.step(env.action_names.index("Break") + 2)[0] for env in (usual, novel))
    assert len(before) == 4 * 9 + 9
    assert np.flatnonzero(before != after).tolist() == [1 * 9 + 7]
    assert after[1 * 9 + 7] == 2


def test_an_unused_spare_action_fails_and_changes_nothing():
    env = staged("... .@. ...", **SPARES)
    before = env.snapshot()
    assert not take(env, "Spare_2")[1]["result"]
    assert env.snapshot() == before


@pytest.mark.parametrize("beams", [3, 8, 12, 36])
def test_kept_beams_equal_fresh_ones(beams):
    env, fresh = (planmend.make(WORKSHOP, observation="lidar", beams=beams) for _ in range(2))
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=1500):
        reading = env.step(action)[0]
        assert (reading == fresh.reset(options={"initial": env.snapshot()})[0]).all()
        if env.ending:
            env.reset()


def test_the_raster_tells_apart_all_that_the_state_does():
    env = planmend.make("Pogostick-v1", observation="raster", novelties=["additem"])
    env.reset(seed=0)
    pictures = {}
    for action in np.random.default_rng(0).integers(env.action_space.n, size=1500):
        picture = env.step(action)[0].tobytes()
        assert pictures.setdefault(picture, env.snapshot()) == env.snapshot()
    assert len(pictures) > 200


def test_the_dict_has_the_originals_keys():
    env = staged("..L. ..@. ....", facing="NORTH")
    observation = env.step(env.action_names.index("Break"))[0]
    assert not observation["map"].any()
    assert observation["agent_location"].tolist() == [1, 2]
    assert observation["agent_facing_id"] == 0
    assert observation["inventory_items_quantity"] == dict.fromkeys(env.item_names, 0) | {
        "tree_log": 1
    }


def test_the_symbolic_state_holds_the_whole_vocabulary():
    state = staged(
        "#L.. .@.. ....", facing="EAST", inventory={"plank": 3}, selected="plank"
    ).symbolic_state()
    assert state.atoms >= {
        ("at", "c1_1"),
        ("facing", "east"),
        ("selected", "plank"),
        ("holds", "c0_0", "wall"),
        ("holds", "c1_1", "air"),
        ("adjacent", "c1_1", "north", "c0_1"),
        ("around", "c1_1", "c0_0"),
        ("clockwise", "north", "east"),
    }
    assert (state.values["count", "plank"], state.values["count", "rubber"]) == (3, 0)
    assert (state.objects["c2_3"], state.objects["plank"]) == ("cell", "item")
    assert State.from_json(state.to_json()) == state
