import pytest

import planmend
from planmend.agents.planner import PlannerAgent
from planmend.domains.lifting import lift
from planmend.evaluation.episodes import run_episode
from planmend.evaluation.trial import run_trial
from tests.support import EXAMPLES, TASKS, WORKSHOP


@pytest.mark.parametrize("task", TASKS)
def test_it_solves_200_layouts_and_never_raises_an_alarm(task):
    episodes = run_trial(task, agent="planner", before=200, after=0).episodes
    assert [(episode.solved, episode.alarm) for episode in episodes] == [(True, False)] * 200


@pytest.mark.parametrize("world", ["TinyMaze", EXAMPLES / "orchard.toml", WORKSHOP])
def test_it_solves_other_worlds_with_chance_and_hidden_variables_too(world):
    episodes = run_trial(world, agent="planner", before=8, after=0).episodes
    assert [(episode.solved, episode.alarm) for episode in episodes] == [(True, False)] * 8


def test_it_notices_but_never_mends_and_gives_up_in_good_time():
    trial = run_trial("Bow-v0", ["axetobreak:easy"], agent="planner", before=1, after=2)
    assert [(episode.ending, episode.alarm) for episode in trial.after] == [("gave up", True)] * 2
    assert all(episode.steps < 30 for episode in trial.after)
    assert (trial.repairs, trial.recovered) == ([], False)


def test_it_ends_an_episode_that_starts_at_the_goal():
    env = planmend.make("Bow-v0", overrides={"layout": {"inventory": {"bow": 1}}})
    episode = run_episode(env, PlannerAgent(lift(env.world)), seed=0)
    assert (episode.solved, episode.steps) == (True, 1)
