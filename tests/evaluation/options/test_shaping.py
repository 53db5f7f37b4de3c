import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import planmend
from planmend.evaluation.options.env import Options
from planmend.evaluation.options.shaping import ShapeRewards, ShapeVectorRewards
from tests.support import EXAMPLES, WORKSHOP, staged, take

BOW = [*["break--stick"] * 3, *["(break string)"] * 3, "approach--crafting_table", "craft_bow"]


def shaping(env, *names):
    """Take actions or options by name, and return what shaping added to each reward."""
    ids = env.get_wrapper_attr("action_names")
    return [env.step(ids.index(name))[-1]["shaping"] for name in names]


@pytest.mark.parametrize("world", ["HoleyGrid", "TinyMaze", WORKSHOP])
def test_shaping_adds_the_same_to_every_ended_episodes_discounted_return(world):
    """That is what keeps the best policy the best."""
    env, plain = ShapeRewards(planmend.make(world), gamma=0.9), planmend.make(world)
    random, totals = np.random.default_rng(0), []
    while len(totals) < 5:
        env.reset(seed=1)
        plain.reset(seed=1)
        total, weight, terminated, truncated = 0.0, 1.0, False, False
        while not (terminated or truncated):
            action = random.integers(env.action_space.n)
            _, reward, terminated, truncated, info = env.step(action)
            assert reward == plain.step(action)[1] + info["shaping"]
            total, weight = total + weight * info["shaping"], weight * 0.9
        totals += [total] * terminated
    assert totals[0] > 0 and totals == pytest.approx([totals[0]] * 5)


@pytest.mark.parametrize(
    ("world", "novelty"),
    [
        ("Bow-v0", None),
        ("Pogostick-v1", None),
        ("Pogostick-v0", "fence"),
        ("Bow-v1", "axetobreak:medium"),
        ("Mazes9", None),
        (EXAMPLES / "orchard.toml", None),
    ],
)
def test_taking_whatever_shaping_pays_most_for_solves_the_task(world, novelty):
    base = planmend.make(world, novelties=novelty, observation="lidar")
    env = ShapeRewards(base, gamma=1, rules="true")
    env.reset(seed=0)
    for _ in range(120):
        here, gains = {"initial": base.snapshot()}, []
        for action in range(env.action_space.n):
            gains.append(env.step(action)[-1]["shaping"])
            base.reset(options=here)
        # The wrapper knows nothing of these resets, so each gain is from the last one tried.
        if env.step(int(np.cumsum(gains).argmax()))[2]:
            break
    assert base.ending == "goal"


def test_placing_a_tap_over_and_over_earns_nothing():
    env = ShapeRewards(staged(".L.C ..L. .@..", inventory={"tree_tap": 1}), gamma=1)
    extras = shaping(env, *["Place_tree_tap", "Break"] * 3)
    assert extras[0] > 0 and sum(extras) == 0


@pytest.mark.parametrize("source", ["list", "file"])
def test_a_users_plan_pays_for_its_steps_in_any_order_and_for_no_other(source, tmp_path):
    path = tmp_path / "plan"
    path.write_text("\n".join(BOW))
    base = planmend.make("Bow-v0", overrides={"layout": {"blocks": {"stick": 4}}})
    env = ShapeRewards(Options(base), iter(BOW) if source == "list" else path, mode="bonus")
    env.reset(seed=0)
    steps = [*["break--string"] * 3, *["break--stick"] * 4, "craft_bow"]
    assert shaping(env, *steps) == [10] * 6 + [0, 10]


def test_a_bonus_is_paid_once():
    held = {"tree_tap": 1, "stick": 4, "plank": 2}
    env = ShapeRewards(staged(".L.C ..L. .@..", inventory=held), mode="bonus", scale=2)
    assert shaping(env, *["Place_tree_tap", "Break"] * 2) == [7, 0, 0, 0]


def test_an_episode_with_no_plan_is_left_alone():
    env = ShapeRewards(staged(".L.. ..L. .@.."))
    assert shaping(env, "Forward", "Break", "Craft_plank") == [0, 0, 0]


def test_by_default_shaping_knows_nothing_of_a_novelty():
    rows = "..s.. ..... ...!. ..... ..@.."
    held = {"stick": 2, "string": 3}
    paid = {}
    for rules in ("original", "true"):
        base = staged(f"{rows} C....", "Bow-v0", inventory=held, novelties="firewall")
        take(base, "Forward")
        paid[rules] = shaping(ShapeRewards(base, gamma=1, rules=rules), "Left")[0]
    assert paid["original"] < 0 < paid["true"]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_batch_is_shaped_as_its_worlds_are_alone(mode):
    options = {"novelties": "firewall:hard", "max_steps": 8, "observation": "lidar"}
    envs = ShapeVectorRewards(planmend.make_vec("Bow-v0", 3, autoreset_mode=mode, **options))
    first = ShapeRewards(planmend.make("Bow-v0", **options))
    singles = [copy.deepcopy(first) for _ in range(3)]
    envs.reset(seed=5)
    for index, env in enumerate(singles):
        env.reset(seed=5 + index)
    ended, endings = np.zeros(3, bool), set()
    for step, actions in enumerate(np.random.default_rng(0).choice([0, 0, 0, 1, 3], (60, 3))):
        envs = pickle.loads(pickle.dumps(envs)) if step == 40 else envs
        if mode == "Disabled" and ended.any():
            envs.reset(options={"reset_mask": ended})
        _, rewards, terminated, truncated, infos = envs.step(actions)
        for index, env in enumerate(singles):
            if ended[index]:
                env.reset()
            if ended[index] and mode == "NextStep":
                assert rewards[index] == 0 and not infos["_shaping"][index]
                continue
            _, reward, *flags, info = env.step(actions[index])
            told = infos["final_info"] if mode == "SameStep" and any(flags) else infos
            assert (rewards[index], told["shaping"][index]) == (reward, info["shaping"])
            endings.add(env.unwrapped.ending)
        ended = terminated | truncated
    assert endings == {None, "death", "time"}


def test_copies_go_on_alike_also_after_an_injection():
    env = ShapeRewards(planmend.make("Bow-v0"))
    env.reset(seed=0)
    env.step(0)
    env.unwrapped.inject("addjump")
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    steps = [env.step(action) for action in (1, 0, 2, 0)]
    assert len({step[-1]["shaping"] for step in steps}) > 1
    for twin in twins:
        assert data_equivalence([twin.step(action) for action in (1, 0, 2, 0)], steps)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"plan": ["craft_bow", "craft_bwo"]}, "line 2: .*did you mean 'craft_bow'"),
        ({"plan": ["(forward c1_1 north c0_1)"]}, "--level abstract"),
        ({"plan": []}, "has no steps"),
        ({"plan": 3}, "a list of steps"),
        ({"plan": "nowhere.plan"}, "nowhere.plan"),
        ({"scale": float("nan")}, "scale must be"),
        ({"gamma": 0}, "gamma must be"),
        ({"mode": "bonuses"}, "did you mean 'bonus'"),
    ],
)
def test_bad_input_is_refused(arguments, complaint):
    with pytest.raises(planmend.InputError, match=complaint):
        ShapeRewards(planmend.make("Bow-v0"), **arguments)
