import kairos

import planmend
from planmend.domains.lifting import lift, lift_goal
from planmend.planning.engines import solve
from planmend.planning.export import Export, Probe
from planmend.planning.formulas import Atom
from planmend.planning.model import Action, Case
from planmend.planning.writer import write_domain, write_problem
from tests.support import staged

STOCK = {"stick": 4, "plank": 2, "rubber": 1}


def planned(env, probes=()):
    export = Export(lift(env.world), probes)
    pddl = export.task(env.symbolic_state(), None if probes else lift_goal(env.world))
    solution = solve(pddl, timeout=20, optimal=True)
    actions = filter(None, (export.action(step.operator, step.args) for step in solution.steps))
    return (
        solution,
        [action.name for action in actions],
        (write_domain(pddl.domain), write_problem(pddl)),
    )


def test_plans_keep_clear_of_death_even_on_their_last_step():
    env = staged("..C.. .!@.. .....", facing="EAST", inventory=STOCK, novelties=["firewall"])
    solution, _, _ = planned(env)
    assert solution.status == "solved"
    assert solution.cost > 8400
    assert (
        planned(staged("#C# !@# ###", inventory=STOCK, novelties=["firewall"]))[0].status
        == "unsolvable"
    )


def test_plans_may_count_on_after_step_rules_and_kairos_accepts_them():
    env = staged("A.. .@. ...", novelties=["axetobreak:medium"])
    probe = Probe("Left", Case(conditions=(Atom("selected", ("wooden_axe",)),)))
    solution, actions, (domain, problem) = planned(env, [probe])
    assert actions[1:] == ["Select_wooden_axe", "Left"]
    task = kairos.parse_problem(problem, kairos.parse_domain(domain))
    assert kairos.validate(task, kairos.parse_plan("\n".join(map(str, solution.steps)))).valid


def test_a_remapped_operator_is_named_after_the_action_to_issue():
    remap = {"name": "remapaction", "remap": {"Left": "Break", "Break": "Left"}}
    export = Export(lift(staged("... .@. ...", novelties=[remap]).world))
    assert "(:action left--as-break\n" in write_domain(export.domain)
    assert export.action("LEFT--as-break", ("c1_1", "north")) == Action("Left")


def test_the_cheapest_plan_goes_round_a_risk_of_death():
    slip = {"when": "east is ice", "chance": 0.001, "fatal": True}
    right = {"rules": [slip, {"when": "east is not wall", "do": "move east"}]}
    overrides = {
        "items": {"ice": {"symbol": "i"}},
        "actions": {"Right": right},
        "layout": {"rows": ["@iF", ".#.", "..."]},
    }
    env = planmend.make("TinyMaze", overrides=overrides)
    env.reset(seed=0)
    solution, actions, (domain, _) = planned(env)
    assert (solution.cost, len(actions)) == (6, 6)
    assert "--risky\n" in domain
