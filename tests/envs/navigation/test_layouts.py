from collections import Counter

import networkx as nx
import numpy as np
import pytest

import planmend
from planmend import InputError
from tests.envs.navigation.walks import (
    AGENT,
    HOLE,
    TARGET,
    WALL,
    boards,
    cell_of,
    graph_of,
    path_on,
)

ROOM = ["#####", "#A H#", "#  T#", "#####"]


def lengths(many):
    """Flood all the boards at once, with numpy."""
    is_open, reached = ~np.isin(many, (WALL, HOLE)), many == AGENT
    found = np.full(len(many), -1)
    for step in range(1, many[0].size):
        wider = reached.copy()
        for axis in (1, 2):
            wider |= np.roll(reached, 1, axis) | np.roll(reached, -1, axis)
        if np.array_equal(wider & is_open, reached):
            break
        reached = wider & is_open
        found[(found < 0) & (reached & (many == TARGET)).any(axis=(1, 2))] = step
    return found


@pytest.mark.parametrize("size", [7, 9, 15, 21])
def test_a_thousand_mazes_are_perfect_and_none_is_the_static_one(size):
    many = boards(f"Mazes{size}", 1000)
    is_open = many != WALL
    cells = 2 * (size // 2) ** 2 - 1
    sides = (is_open[:, 1:] & is_open[:, :-1]).sum((1, 2))
    sides += (is_open[:, :, 1:] & is_open[:, :, :-1]).sum((1, 2))
    assert (set(is_open.sum((1, 2))), set(sides)) == ({cells}, {cells - 1})
    assert is_open[:, 1::2, 1::2].all()
    assert all(nx.is_tree(graph_of(board)) for board in many[:10])
    found = lengths(many)
    assert 2 * size - 6 <= found.min() <= found.max() <= (size - 1) ** 2 // 2 - 2
    assert not (many == boards(f"Maze{size}", 1)).all(axis=(1, 2)).any()
    kinds = len(np.unique(many, axis=0))
    assert kinds == 13 if size == 7 else kinds > 200


@pytest.mark.parametrize("size", [7, 9, 15])
def test_a_thousand_holey_grids_need_no_detour(size):
    many = boards(f"HoleyGrids{size}", 1000)
    assert set((many == HOLE).sum((1, 2))) == {size}
    assert set(lengths(many)) == {2 * size - 6}
    assert (many == HOLE).any(axis=0).sum() == (size - 2) ** 2 - 2


@pytest.mark.parametrize("stem", ["HoleyGrid", "HoleyGrid9", "HoleyGrids7", "Mazes9", "FlatGrid9"])
@pytest.mark.parametrize(
    "suffix", ["Agents", "Targets", "AgentsTargets", "AgentTargets", "AgentsTarget", "AgentTarget"]
)
def test_a_thousand_placements_keep_their_path(stem, suffix):
    many, usual = boards(stem + suffix, 1000, seed=1), boards(stem, 1)[0]
    found = lengths(many)
    assert found.min() >= 1
    assert "Maze" in stem or found.max() <= sum(usual.shape) - 6
    for word, code in (("Agent", AGENT), ("Target", TARGET)):
        cells = (many == code).any(axis=0)
        assert cells.sum() > 10 if f"{word}s" in suffix else cells.sum() == 1
        assert cells[cell_of(usual, code)] == (word not in suffix)


def test_placements_are_uniform():
    counts = Counter(cell_of(board, TARGET) for board in boards("Maze7Targets", 3000))
    assert len(counts) == 15
    assert 150 < min(counts.values()) <= max(counts.values()) < 250


@pytest.mark.parametrize("name", ["HoleyGrid11", "Maze9Agent", "FlatGrid15Target"])
def test_what_is_drawn_once_follows_the_constructors_seed_alone(name):
    def first(seed, reset_seed):
        return planmend.make(name, seed=seed).reset(seed=reset_seed)[0].tobytes()

    assert first(1, 0) == first(1, 5)
    assert len({first(seed, 0) for seed in range(5)}) > 2


def test_a_large_static_maze_is_the_same_for_every_seed():
    one, other = (planmend.make("Maze101", seed=seed) for seed in (0, 1))
    board = one.reset(seed=0)[0]
    assert np.array_equal(board, other.reset(seed=1)[0])
    assert len(path_on(board.reshape(101, 101))) - 1 == one.shortest_path_length
    assert one.shortest_path_length < one.world.max_steps


def test_a_users_layout_may_be_rows_a_string_or_a_file(tmp_path):
    file = tmp_path / "room.txt"
    file.write_bytes(b"\xef\xbb\xbf" + "\r\n".join(ROOM).encode() + b"\r\n")
    indented = "".join(f"\n    {row}" for row in ROOM) + "\n  "
    dotted = tuple(row.replace(" ", ".") for row in ROOM)
    for layout in (ROOM, indented, dotted, file):
        board = planmend.make("Maze9", layout=layout).reset()[0]
        assert board.tolist() == ["# ATH".index(symbol) for symbol in "".join(ROOM)]


def test_a_layout_needs_no_outer_wall():
    env = planmend.make("FlatGrid", layout=" A\n T")
    env.reset()
    assert [env.step(action)[-1]["result"] for action in (0, 1, 3, 3)] == [0, 0, 1, 0]
    assert sorted(env.graph().nodes(data="item"))[-1] == ((1, 1), "target")


def test_a_mark_that_is_left_out_is_drawn_where_a_path_leads():
    rows = ["########", "#A  H  #", "########"]
    many = boards("Maze9Targets", 50, layout=rows)
    assert {cell_of(board, TARGET) for board in many} == {(1, 2), (1, 3)}


def test_a_long_layout_gets_the_steps_that_it_needs():
    assert planmend.make("Maze7", layout=["A" + " " * 199 + "T"]).world.max_steps == 300


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        (["#####", "#A T", "#####"], "row 2 has 4 cells, but row 1 has 5"),
        (["#  T#"], "has no start; mark it with 'A'"),
        (["#A  #"], "has no target"),
        (
            ["A#T"],
            "no path leads from the start at row 1, column 1 to the target at row 1, column 3",
        ),
        (["AHT"], "no path"),
        (["ATA"], "row 1, column 3: a second start"),
        (["A T", "#x#"], "row 2, column 2: unknown symbol 'x'"),
        ([], "is empty"),
        ("", "is empty"),
        ([[0, 1]], "must be rows of text"),
        (["AT" + " " * 1023], "PLANMEND_MAX_GRID_SIDE"),
    ],
)
def test_a_bad_layout_is_explained(layout, message):
    with pytest.raises(InputError, match=message):
        planmend.make("Maze9", layout=layout)
