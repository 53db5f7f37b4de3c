from itertools import pairwise

import planmend
from planmend.evaluation.playing.keys import arrows_for, assign_keys


def test_the_keys_are_those_of_novelgridworlds():
    keys = assign_keys(planmend.make("Pogostick-v1").action_names)
    assert "".join(keys) == "wadezx1234bcfghij"
    assert (keys["1"], keys["2"], keys["c"]) == ("Craft_plank", "Craft_pogo_stick", "Select_plank")
    more = assign_keys(planmend.make("Bow-v1", novelties=["addchop", "addjump"]).action_names)
    assert (more["q"], more[" "], more["x"]) == ("Chop", "Jump", "Extract_string")


def test_any_number_of_actions_get_keys_that_cannot_be_confused():
    names = [f"{kind}_{n}" for kind in ("Craft", "Select", "Extract", "Sing") for n in range(300)]
    keys = assign_keys(["Up", "Forward", *names])
    assert sorted(keys.values()) == sorted(["Up", "Forward", *names])
    assert not any(later.startswith(key) for key, later in pairwise(sorted(keys)))
    assert arrows_for(keys) == {"up": "w"}
