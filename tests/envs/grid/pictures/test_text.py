from dataclasses import replace

import pytest

from planmend.envs.grid.pictures import draw_text


def test_whole_text(scene):
    scene = replace(scene, selected="plank", succeeded=False, reward=-1.0, cost=2.5)
    assert draw_text(replace(scene, message="Blocked", note="Odd", ending="time")).splitlines() == [
        "#####",
        "#.>T#",
        "#w..#",
        "#####",
        "Workshop: step 3, facing east",
        "action: forward (failed), reward -1, cost 2.5",
        "message: Blocked",
        "note: Odd",
        "ending: Out of time",
        "inventory: plank 4 (selected)",
        "legend: > agent, # wall, T tree_log, w widget",
    ]


def test_a_fresh_episode_has_no_outcome(scene):
    lines = draw_text(replace(scene, action=None, steps=0, facing=None, inventory={})).splitlines()
    assert lines[4:6] == ["Workshop: step 0", "inventory: empty"]


@pytest.mark.parametrize(
    ("facing", "symbol"), [("north", "^"), ("south", "v"), ("west", "<"), (None, "@")]
)
def test_agent_symbol(scene, facing, symbol):
    assert draw_text(replace(scene, facing=facing)).splitlines()[1] == f"#.{symbol}T#"


def test_escape_codes_do_not_get_through(scene):
    assert "\x1b" not in draw_text(replace(scene, message="\x1b[31mred"))
