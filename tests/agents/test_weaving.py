import pytest

from planmend.agents.weaving import woven
from planmend.evaluation.arenas import open_arena
from planmend.planning.model import Action

NAMES = {name[0]: Action(name) for name in ("Up", "Right", "Down", "Left")}


@pytest.mark.parametrize(
    ("rows", "plan", "expected"),
    [
        ("...T .... .... A...", "UUURRR", "URURUR"),
        ("...T ..H. .H.. A...", "UUURRR", "UURURR"),
        ("...T .### .### A###", "UUURRR", "UUURRR"),
        ("...T .... .... A...", "LUURRU", "LUURRU"),
    ],
)
def test_a_plan_winds_as_much_as_is_safe(rows, plan, expected):
    layout = ["#" * 6, *(f"#{row}#" for row in rows.split()), "#" * 6]
    arena = open_arena("HoleyPlane", [], 0, False, {"layout": layout})
    actions = [NAMES[letter] for letter in plan]
    result = woven(arena.prior(), arena.reset(0).state, actions, ("Up", "Down"))
    letters = "".join(action.name[0] for action in result)
    assert letters == expected
