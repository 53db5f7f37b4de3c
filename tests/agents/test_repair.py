import pytest

from planmend.evaluation.artifacts import write_artifacts
from planmend.evaluation.trial import run_trial
from tests.support import EXAMPLES, TASKS, VAULT, WORKSHOP


def edits(trial):
    return {repair.subject: sorted(map(str, repair.edits)) for repair in trial.repairs}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "novelty", ["axetobreak:medium", "fence:hard", "breakincrease", "remapaction:hard"]
)
def test_it_detects_and_recovers(novelty, task):
    """`benchmarks/recovery.py` runs more seeds."""
    for seed in range(100, 103):
        trial = run_trial(task, [novelty], before=1, seed=seed)
        assert not trial.before[0].alarm
        assert trial.after[0].alarm
        assert trial.recovered, seed


def test_the_repair_for_a_new_tool_is_the_true_change():
    found = edits(run_trial("Pogostick-v1", ["axetobreak:medium"], before=0))
    assert found["Break"] == [
        "add precondition (selected wooden_axe)",
        "change number cost 3600 -> 1800",
    ]
    assert set(found) == {"Break", "Select_wooden_axe", "after every action"}


def test_a_larger_yield_is_one_changed_number():
    assert edits(run_trial("Bow-v1", ["breakincrease"], before=0, after=2)) == {
        "Break": [
            "change number (increase (count ?front-item) 1) -> (increase (count ?front-item) 2)"
        ]
    }


@pytest.mark.parametrize(
    ("world", "novelties"),
    [
        ("TinyMaze", ["remapaction"]),
        ("Bow-v1", ["axetobreak:hard:iron"]),
        ("Bow-v0", ["axetobreak:hard:wooden"]),
        ("Bow-v0", ["remapaction:medium", "axetobreak:medium"]),
        ("Bow-v1", ["remapaction:hard", "breakincrease"]),
        (EXAMPLES / "orchard.toml", [EXAMPLES / "drought.toml"]),
        (WORKSHOP, [f"{WORKSHOP.with_name('novelty.toml')}:easy"]),
    ],
)
def test_it_recovers_in_other_worlds_and_from_other_changes(world, novelties):
    assert run_trial(world, novelties, before=0).recovered
    assert not run_trial(world, novelties, agent="planner", before=0).recovered


def test_a_door_and_its_key_in_a_maze(tmp_path):
    (tmp_path / "door.toml").write_text(
        '''
        items = { qq = { symbol = "D" }, zz = { symbol = "k" } }
        after = [{ do = "collect here zz" }]
        changes = [{ action = "Up", when = "north is qq", require = "has zz" }]
        layout.rows = """
            #######
            #k..#F#
            #.#.#D#
            #.#...#
            #@....#
            #######
        """
        '''
    )
    trial = run_trial("TinyMaze", [tmp_path / "door.toml"], before=1)
    assert trial.recovered
    assert not trial.after[-1].alarm


def test_it_gives_up_where_nothing_can_be_done():
    trial = run_trial("Bow-v0", ["replaceitem:hard:string:stone"], before=0, after=1)
    assert (trial.after[0].ending, trial.recovered) == ("gave up", None)


def in_the_vault(tmp_path, novelty, **options):
    (tmp_path / "novelty.toml").write_text(novelty)
    return run_trial(VAULT, [tmp_path / "novelty.toml"], before=0, **options)


def test_a_rebinding_that_only_failures_suggested_is_withdrawn(tmp_path):
    trial = in_the_vault(tmp_path, 'changes = [{ action = "Take", require = "facing is west" }]')
    assert trial.recovered
    kinds = {repair.subject: {edit.kind for edit in repair.edits} for repair in trial.repairs}
    assert kinds == {"Take": {"add precondition"}}


TOLL = 'changes = [{ action = "Open", require = "has 2 coin" }]\n'


def test_it_tries_holding_more(tmp_path):
    trial = in_the_vault(tmp_path, TOLL + "layout.inventory.coin = 1")
    assert trial.recovered
    assert edits(trial) == {"Open": ["add precondition (>= (count coin) 2)"]}


def test_a_guess_does_not_contradict_the_operator(tmp_path):
    trial = in_the_vault(tmp_path, TOLL, after=1)
    (guess,) = edits(trial)["Open"]
    assert "(holds ?front " not in guess


def test_a_wind_is_one_rule_after_every_action(tmp_path):
    trial = in_the_vault(tmp_path, 'after = [{ when = "east is floor", do = "move east" }]')
    assert trial.recovered
    assert edits(trial) == {"after every action": ["add rule after--rule"]}


def test_a_goal_about_an_unknown_quantity_is_a_surprise_and_no_error(tmp_path):
    novelty = """
        goal = ["here is exit", "knocks >= 1"]
        variables.knocks = 0
        actions.Knock.rules = [{ do = "add 1 knocks" }]
    """
    trial = in_the_vault(tmp_path, novelty, after=1)
    assert "unknown quantity knocks in the goal" in str(trial.after[0].surprises[0])
    assert trial.recovered
    write_artifacts(trial, tmp_path)
    assert "knocks" not in (tmp_path / "problem.pddl").read_text()
