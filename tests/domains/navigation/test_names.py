from itertools import permutations

import pytest

from planmend.domains.navigation.names import motion_of, parse_name, usual_names
from planmend.errors import InputError


def test_step_limits_are_hyphi_gyms():
    def limits(stem):
        return [parse_name(f"{stem}{size}").max_steps for size in (7, 9, 11, 13, 15)]

    assert limits("Maze") == limits("Mazes") == [100, 100, 100, 100, 200]
    assert limits("PointMaze") == [200, 400, 600, 900, 1200]
    assert limits("HoleyGrids") == limits("FlatGrid") == [100] * 5
    assert limits("HoleyPlane") == [400] * 5
    assert [parse_name(name).max_steps for name in usual_names("arm")] == [100, 200, 400]


def test_past_hyphi_gyms_sizes_the_point_has_time_for_the_longest_path():
    assert parse_name("PointMazes17").max_steps >= 19 * 126
    assert parse_name("HoleyPlanes25").max_steps >= 19 * 44


def test_suffixes_come_in_any_order():
    for words in permutations(["Sparse", "Detailed", "Agent", "Targets"]):
        name = parse_name("PointMazes11" + "".join(words))
        assert (name.motion, name.size, name.layouts) == ("point", 11, "reset")
        assert (name.modes, name.agent, name.target) == (("sparse", "detailed"), "once", "reset")


def test_what_is_left_out_has_a_default():
    assert parse_name("HoleyPlanes").size == 9
    assert parse_name("FetchAgents").task == "reach"
    assert (parse_name("HoleyGrid").layouts, parse_name("HoleyGrid9").layouts) == ("never", "once")


def test_only_names_of_the_grammar_have_a_motion():
    worlds = ["Maze8", "HoleyPlaneShift", "FetchPush", "Maze9.toml", "TinyMaze", 7]
    assert [motion_of(world) for world in worlds] == ["grid", "point", "arm", None, None, None]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Maze8", "odd and at least 7, as in Maze9"),
        ("Mazes5", "as in Mazes7"),
        ("Maze1025", "PLANMEND_MAX_GRID_SIDE"),
        ("Maze9Sprase", "did you mean 'Sparse'"),
        ("Maze9sparse", "did you mean 'Sparse'"),
        ("MazeSparse9", "straight after Maze"),
        ("Maze9SparseSparse", "twice"),
        ("HoleyGrid9Shift", "with no size"),
        ("FetchPush", "choose from Reach, Slide, Place"),
        ("FetchReach7", "no size"),
        ("maze9", "did you mean 'Maze9'"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        parse_name(name)
