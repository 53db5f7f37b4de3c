import copy
import pickle

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

import planmend
from planmend.domains.lifting import lift
from planmend.planning.model import Action
from planmend.planning.prediction import predict
from planmend.rl import make_vec_env


@pytest.mark.parametrize(
    ("world", "options"),
    [
        ("Bow-v0", {"observation": "lidar", "novelties": ["firewall"]}),
        ("HoleyGrids9", {}),
        ("PointMaze7", {}),
        ("DragRace", {}),
    ],
)
def test_it_steps_as_the_library_s_own_over_single_worlds(world, options):
    ours = make_vec_env(world, 3, max_steps=12, **options)
    theirs = DummyVecEnv([lambda: Monitor(planmend.make(world, max_steps=12, **options))] * 3)
    ours.seed(5), theirs.seed(5), ours.action_space.seed(0)
    assert np.allclose(ours.reset(), theirs.reset())
    endings = set()
    for _ in range(40):
        actions = np.array([ours.action_space.sample() for _ in range(3)])
        (*own, infos), (*other, wanted) = ours.step(actions), theirs.step(actions)
        assert all(map(np.allclose, own, other))
        for info, expected in zip(infos, wanted, strict=True):
            assert info.keys() - {"is_success"} == expected.keys() - {"is_success"}
            assert info["TimeLimit.truncated"] == expected["TimeLimit.truncated"]
            if "episode" in expected:
                endings.add(info["TimeLimit.truncated"])
                assert np.allclose(info["terminal_observation"], expected["terminal_observation"])
                assert info["episode"]["l"] == expected["episode"]["l"]
                assert info["episode"]["r"] == pytest.approx(expected["episode"]["r"], abs=1e-5)
    assert endings == {True, False} if world == "HoleyGrids9" else True in endings


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_library_learns_from_the_nested_observation():
    envs = make_vec_env("Bow-v0", 4, max_steps=5)
    model = PPO("MultiInputPolicy", envs, n_steps=8, batch_size=32, n_epochs=1, device="cpu")
    model.learn(32)
    assert [episode["l"] for episode in model.ep_info_buffer] == [5] * 4
    assert evaluate_policy(model, envs, 4, return_episode_rewards=True)[1] == [5] * 4


@pytest.mark.parametrize("novelty", ["axetobreak:easy", "remapaction", "fence:hard", "colorcode"])
def test_masks_are_what_the_prior_predicts_whatever_the_novelty(novelty):
    spares = {"spare_items": 4, "spare_actions": 4, "observation": "lidar"}
    envs = make_vec_env("Bow-v1", 4, novelties=[novelty], **spares)
    prior, chance = lift(planmend.make("Bow-v1").world), np.random.default_rng(0)
    envs.seed(0), envs.reset()
    for _ in range(25):
        masks = envs.action_masks()
        for mask, state in zip(masks, envs.env_method("symbolic_state"), strict=True):
            assert mask.tolist() == [
                any(outcome.succeeded for outcome in predict(prior, state, Action(name)))
                if name in prior.actions
                else not name.startswith("Spare_")
                for name in envs.action_names
            ]
        envs.step((masks * chance.random(masks.shape)).argmax(1))


def test_the_offered_mask_hides_only_unused_slots():
    envs = make_vec_env("Bow-v0", 2, novelties=["addchop"], spare_actions=2, mask="offered")
    envs.reset()
    assert envs.action_masks().tolist() == [[True] * 16 + [False]] * 2


@pytest.mark.parametrize("wrap", [None, gymnasium.Wrapper])
def test_masks_and_names_follow_a_novelty_that_is_injected(wrap):
    spares = {"spare_items": 1, "spare_actions": 1, "observation": "lidar"}
    envs = make_vec_env("Bow-v0", 3, wrap=wrap, actions=["Forward", "Left", "Spare_1"], **spares)
    envs.seed(0), envs.reset()
    assert not envs.action_masks()[:, 2].any()
    before = envs.env_method("snapshot")
    assert len(envs.env_method("inject", "addchop")) == 3
    assert envs.env_method("snapshot") == before
    assert envs.action_names == ["Forward", "Left", "Chop"]
    for own in (copy.deepcopy(envs), pickle.loads(pickle.dumps(envs)), envs):
        for _ in range(9):
            own.step(np.zeros(3, int))
        assert own.action_masks().tolist() == [[False, True, True]] * 3


def test_a_batch_answers_for_each_of_its_worlds():
    envs = make_vec_env("Bow-v0", 3, observation="lidar")
    envs.reset()
    assert envs.env_method("get_wrapper_attr", "action_space", indices=1) == [envs.action_space]
    assert envs.env_method("snapshot", indices=[2]) == envs.env_method("snapshot")[2:]
    with pytest.raises(planmend.InputError, match="acts on all the worlds"):
        envs.env_method("inject", "remapaction", indices=[0])
