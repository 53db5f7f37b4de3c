import pytest

from planmend.agents import PlannerAgent, RepairAgent
from tests.sharing import staged

READY = {"stick": 3, "string": 3}


def play(env, kinds, script=()):
    """The last agent follows the script and then waits, unless it has a kind too."""
    agents = {name: kind(env.prior()) for name, kind in zip(env.agents, kinds, strict=False)}
    script, endings, taken = iter(script), {}, []
    for name, agent in agents.items():
        agent.start(env.percept(name))
    while playing := [name for name in env.agents if name in agents]:
        actions = {name: agents[name].act() for name in playing}
        if not any(actions.values()):
            break
        infos = env.step({**dict.fromkeys(env.agents, next(script, None)), **actions})[4]
        taken.append(str(actions.get("agent_0")))
        for name in filter(actions.get, playing):
            agents[name].observe(actions[name], env.percept(name))
            endings[name] = infos[name]["ending"]
    assert not any(agent.surprises for agent in agents.values())
    return list(endings.values()), taken


@pytest.mark.parametrize("kind", [PlannerAgent, RepairAgent])
def test_it_takes_another_block_when_its_own_is_gone(kind):
    env = staged([">..s<", ".....", "C...s"], held={"stick": 2, "string": 3})
    endings, taken = play(env, [kind], ["Break"])
    assert endings == ["goal"] and taken.count("Break") == 1


def test_it_walks_round_one_who_stands_in_the_way():
    endings, taken = play(staged([">.^.C", "....."], held=READY), [PlannerAgent])
    assert endings == ["goal"] and len(taken) < 20


def test_it_takes_another_side_of_a_table_if_its_own_stays_taken():
    assert play(staged([">..^C", "....."], held=READY), [PlannerAgent])[0] == ["goal"]


def test_with_nothing_left_it_waits_a_while_but_tries_no_experiment():
    env = staged([">..s<", "C...."], held={"stick": 2, "string": 3})
    endings, taken = play(env, [RepairAgent], ["Break"])
    assert endings == [None] and set(taken[1:]) == {"Wait"}


def test_two_that_meet_head_on_in_a_corridor_both_get_through():
    env = staged(["..###..", "g>...<s", "..###.C"], max_steps=300)
    start = env.snapshot()
    start["agents"]["agent_0"]["inventory"] = {"stick": 2, "string": 3}
    start["agents"]["agent_1"]["inventory"] = {"stick": 3, "string": 2}
    env.reset(options={"initial": start})
    assert play(env, [PlannerAgent] * 2)[0] == ["goal"] * 2
