"""These need torch, and pip to fetch the phyre wheel.

data/puzzle-outcomes.jsonl.gz has task ids and actions, each with its outcome in phyre 0.2.2.
"""

import gzip
import json

import numpy as np
import pytest

import planmend
from planmend.agents.puzzles.belief import Belief, rough_physics
from planmend.agents.puzzles.evidence import Evidence
from planmend.agents.puzzles.mending import learn
from planmend.agents.puzzles.networks import Paper
from planmend.agents.puzzles.rankers import Training
from planmend.agents.puzzles.scoring import Dqn, OnlineDqn
from planmend.envs.puzzles import phyre
from planmend.evaluation.puzzles.outcomes import action_list
from planmend.puzzles import evaluate, find_puzzles, split
from planmend.rigid.physics import Physics
from planmend.rigid.sighting import sighting_of
from planmend.rigid.simulator import INVALID, SOLVED, Simulator
from tests.puzzling import puzzle
from tests.support import DATA

_UNCHANGED = [
    # The paths part by chaos.
    ("01001:070", (236, 193, 5), Belief(rough_physics(72), rough_physics(72))),
    # The fit is stuck, and a far lighter ball would explain more frames.
    (
        "01010:078",
        (105, 205, 10),
        Belief(
            Physics(
                58.80012313997392,
                0.0,
                0.5096201168827436,
                0.1999687035485934,
                0.23073593510166263,
                0.23077595289613106,
                0.25430183928983674,
                0.27697247600336017,
            ),
            rough_physics(56),
        ),
    ),
]


@pytest.fixture(scope="module", autouse=True)
def cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLANMEND_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def test_the_imported_tasks_behave_like_the_original():
    """One test, since each worker would import them again."""
    index, is_new = phyre.import_tasks()
    assert (len(index.tasks), is_new, phyre.import_tasks()) == (6200, True, (index, False))
    assert all(each.solves_itself for each in find_puzzles(index.solve_themselves))
    assert 0 < len(index.solve_themselves) < 62

    _, dev, test = split("within-template", 0, [each.id for each in find_puzzles("phyre-b")])
    assert test[:3] == ["00000:000", "00000:015", "00000:021"]
    assert dev[:3] == ["00000:013", "00000:016", "00000:034"]
    assert planmend.make("Puzzle", task="phyre-2b").action_space.shape == (6,)
    assert len(find_puzzles("virtual-tools")) == 1200

    theirs, ours = [], []
    with gzip.open(DATA / "puzzle-outcomes.jsonl.gz") as lines:
        for scene in map(json.loads, lines):
            actions, outcomes = zip(*scene["trials"], strict=True)
            theirs += outcomes
            ours += list(
                Simulator(find_puzzles(scene["task"])[0].scene).outcomes(np.array(actions))
            )
    theirs, ours = np.array(theirs), np.array(ours)
    assert np.array_equal(theirs == "invalid", ours == INVALID)
    agree = (np.isin(theirs, ["solved", "stable"]) == (ours == SOLVED))[ours != INVALID].mean()
    stable = (ours[theirs == "stable"] == SOLVED).mean()
    print(f"Outcomes agree for {agree:.1%}, and {stable:.1%} of stable solutions carry over")
    assert agree >= 0.87
    assert stable >= 0.92
    assert [_alarm_on(*case) for case in _UNCHANGED] == [None] * len(_UNCHANGED)


def _alarm_on(task, ball, prior):
    scene, balls = find_puzzles(task)[0].scene, np.array([ball], float)
    paths = sighting_of(scene, 1, Simulator(scene).rollout(balls))["paths"]
    return learn(prior, Evidence(scene, balls, paths)).alarm


def test_dqn_beats_random_and_a_seed_fixes_it():
    def scores(*agents):
        options = {"tasks": ["stilts", "lever"], "actions": 200, "updates": 150, "folds": [0]}
        return [row["auccess"] for row in evaluate("within-template", agents, **options).rows()]

    random, learned = scores("rand", "dqn")
    assert learned > random + 20
    assert scores("dqn") == [learned]


def test_online_dqn_learns_from_attempts_and_leaves_dqn_as_it_was():
    actions, scene = action_list(1, 0), puzzle().scene
    is_small = actions[:200, 2] < 0.2
    known = np.where(is_small, -1, 1).astype(np.int8)[None]
    training = Training(actions, [scene], ["a"], lambda: known, False)
    fixed, online = Dqn(training, updates=10), OnlineDqn(training, updates=10)
    for _ in range(15):
        online.learn(scene, np.arange(100), is_small[:100])
    shares = [is_small[agent.rank(scene, "b")[:20]].mean() for agent in (fixed, online)]
    assert shares[0] < is_small.mean() < 0.5 < shares[1]


def test_two_balls_are_ranked():
    tasks = find_puzzles("rendezvous")[:5]
    results = evaluate("within-template", "dqn-o", tasks=tasks, folds=[0], actions=300, updates=60)
    assert results.rows()[0]["auccess"] > 0


def test_the_papers_network_is_a_resnet_18_and_trains(monkeypatch):
    trunk = [*Paper(1).early.parameters(), *Paper(1).late.parameters()]
    # torchvision's has 11,176,512 before its classifier, and sees three channels in place of seven.
    assert sum(weights.numel() for weights in trunk) == 11_176_512 + 4 * 64 * 49
    monkeypatch.setattr(Paper, "scenes", 2)
    tasks = [puzzle(task="a:0"), puzzle(task="b:0")]
    options = {"tasks": tasks, "actions": 100, "network": "paper", "updates": 1, "folds": [0]}
    (row,) = evaluate("within-dataset", "dqn", **options).rows()
    assert (row["network"], row["tasks"]) == ("paper", 1)
