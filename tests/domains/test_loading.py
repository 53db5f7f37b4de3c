import re

import pytest

import planmend
from planmend import InputError
from planmend.domains.loading import load_world
from tests.support import EXAMPLES, WORKSHOP

ORCHARD = (EXAMPLES / "orchard.toml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("apple = 4", "aple = 4", "recipes.pie.uses: unknown item 'aple'; did you mean 'apple'?"),
        ("margin =", "margn =", "layout: unknown key 'margn'; did you mean 'margin'?"),
        ("cost = 10", 'cost = "10"', "recipes.pie.cost: must be a valid number; found '10'"),
        ("cost = 10", "cost = -1", "recipes.pie.cost: must be greater than or equal to 0"),
        ("cost = 10", "cost = nan", "recipes.pie.cost: must be a finite number"),
        ("front is well", "front is wel", "actions.Gather.rules[1].when[1]: unknown item 'wel'"),
        ("front is well", "frnt is well", "unknown cell 'frnt'; did you mean 'front'?"),
        ("front is well", "beside is well", "starts with 'any', 'no' or 'all'"),
        ("front is well", "front.back is well", "could double back"),
        ("front is well", "well ahead", "cannot read the condition 'well ahead'"),
        ("gain 1 water", "gian 1 water", "unknown effect 'gian'; did you mean 'gain'?"),
        ("gain 1 water", "gain some water", "expected a whole number"),
        ('"turn left"', '["turn left", "turn right"]', "cannot turn twice"),
        ('"progress"', '"progres"', "reward: unknown reward 'progres'"),
        ("{front}", "{frnt}", "actions.Gather.failure: unknown cell 'frnt'"),
        ("sapling = 2,", "sapling = 20,", "layout.blocks: 24 blocks cannot fit"),
        ("size = 9", "size = 4", "has no cell for the agent"),
        ("size = 9", "", "give a 'size' or 'rows'"),
        ("size = 9", 'rows = ["###", "#@"]', "layout.rows[2]: this row has 2 cells"),
        ("size = 9", 'rows = ["#?#", "#@#"]', "layout.rows[1]: column 2: unknown symbol '?'"),
        ("well = 1, ", "", "goal: no chain of recipes and actions reaches it"),
        ("well = 1, ", "", "it needs pie held, which Craft_pie gives, but that needs apple held"),
        ("well = 1, ", "", "needs well on the grid, and no rule or layout provides that"),
        ("apple = 4", "pie = 1", "needs pie held, which closes a circle"),
        ('goal = "has pie"', "", "goal: this key is missing"),
        ("version = 1", "version = 2", "version: this planmend reads version 1, not 2"),
        ("[layout]", "[layout", "line 27"),
        ("\nwater = {", "\nWater = {", "items.Water: 'Water' cannot name an item"),
        ("\nwater = {", "\nfront = {", "items.front: 'front' is a reserved word"),
        ('"drop"', '"drip"', "did you mean 'drop'?"),
        ('"#4f7048"', '"green"', 'items.hedge.color: must look like "#rrggbb"'),
        ('symbol = "W"', 'symbol = "O"', "items.oven.symbol: 'O' already stands for well"),
        ("actions.Water", "actions.gather", "would be one action in PDDL"),
        ('name = "Orchard"', 'extends = "Bow-v3"', "extends: unknown world 'Bow-v3'"),
        ('name = "Orchard"', 'extends = "mine.toml"', "extends: mine.toml leads back to this file"),
    ],
)  # fmt: skip
def test_a_wrong_file_is_refused_with_the_place_and_the_cause(tmp_path, old, new, message):
    assert old in ORCHARD
    path = tmp_path / "mine.toml"
    path.write_text(ORCHARD.replace(old, new))
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{re.escape(message)}"):
        load_world(path)


@pytest.mark.parametrize(
    "saved",
    [
        ORCHARD.replace("\n", "\r\n").encode("utf-8-sig"),
        ORCHARD.encode("utf-16"),
        ("# яблоко 苹果\n" + ORCHARD.replace(" = ", "\t=\t")).encode(),
        ("# café\n" + ORCHARD).encode("cp1252"),
        ORCHARD.replace("version = 1", "").replace("front is well", "Front  IS Well").encode(),
    ],
)
def test_files_read_the_same_however_they_were_saved(tmp_path, saved):
    (tmp_path / "orchard.toml").write_bytes(saved)
    assert load_world(tmp_path / "orchard.toml") == load_world(EXAMPLES / "orchard.toml")


def test_an_unknown_world_gets_near_names():
    with pytest.raises(InputError, match="did you mean 'Pogostick-v1'"):
        load_world("pogostick-v1")
    with pytest.raises(InputError, match=r"nowhere\.toml: no such world file"):
        load_world("nowhere.toml")


def test_a_file_adds_a_recipe_and_an_action_to_a_built_in_world(tmp_path):
    (tmp_path / "ladder.toml").write_text(
        """
        extends = "Pogostick-v1"
        goal = "has ladder"
        items.ladder = {}
        recipes.ladder = { uses = { stick = 7 } }
        recipes.stick = { makes = 8 }
        actions.About = { rules = [{ do = "turn back" }] }
        layout.inventory = { plank = 2 }
        """
    )
    env = planmend.make(tmp_path / "ladder.toml")
    env.reset(seed=0)
    for name in ("About", "Craft_stick", "Craft_ladder"):
        *_, terminated, _, info = env.step(env.action_names.index(name))
        assert info["result"]
    assert terminated
    assert env.snapshot()["inventory"] == {"ladder": 1, "stick": 1}


def test_rewards_and_the_unbreakable_set_can_be_overridden():
    overrides = {"rewards": {"goal": 1000}, "groups": {"unbreakable": ["crafting_table"]}}
    env = planmend.make("Bow-v0", observation="lidar", overrides=overrides, novelties=["firewall"])
    assert env.observation_space.shape == (8 * 8 + 6,)
    assert (env.world.payoff.goal, env.world.after_rules[0].reward) == (1000, -500)


def test_version_1_files_load():
    world = load_world(WORKSHOP, [f"{WORKSHOP.with_name('novelty.toml')}:easy:pliers"])
    assert world.items == ("floor", "box", "coin", "gem", "rock", "trap", "pliers")
    assert list(world.actions)[-4:] == ["Craft_box", "Select_box", "Select_coin", "Select_pliers"]
    assert str(world.novelties[0]) == "rust:easy:pliers"


def test_a_wall_looks_like_bricks_unless_it_has_a_shape(tmp_path):
    path = tmp_path / "room.toml"
    path.write_text(
        'goal = "facing is west"\nitems.wall = {}\nlayout.size = 3\n'
        'actions.Turn.rules = [{ do = "turn left" }]'
    )
    assert load_world(path).looks["wall"].shape == "bricks"
    fenced = {"items": {"wall": {"shape": "fence"}}}
    assert load_world(path, overrides=fenced).looks["wall"].shape == "fence"
