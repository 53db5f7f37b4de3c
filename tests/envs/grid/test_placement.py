from math import ceil

import numpy as np
import pytest

import planmend
from planmend import InputError

LAYOUTS = 300


def layouts(world, **options):
    """Yield grids of item names, each with the agent's cell."""
    envs = planmend.make_vec(world, LAYOUTS, **options)
    observations, _ = envs.reset(seed=0)
    names = np.array(planmend.make(world, **options).item_names)
    yield from zip(
        names[observations["map"]], map(tuple, observations["agent_location"]), strict=True
    )


def beside(grid, row, col):
    return [grid[row - 1, col], grid[row + 1, col], grid[row, col - 1], grid[row, col + 1]]


@pytest.mark.parametrize(
    ("task", "options", "counts"),
    [
        ("Bow-v0", {}, {"stick": 3, "string": 3}),
        ("Bow-v0", {"size": 8}, {"stick": 3, "string": 3}),
        ("Bow-v1", {"size": (8, 40)}, {"tree_log": 3, "wool": 2}),
        ("Pogostick-v1", {"novelties": ["axe:medium"]}, {"tree_log": 5, "wooden_axe": 1}),
        ("Pogostick-v1", {"novelties": ["axe:iron"]}, {"tree_log": 5, "stick": 2, "iron": 3}),
        ("Pogostick-v1", {"overrides": {"layout": {"blocks": {"tree_log": 17}}}}, {"tree_log": 17}),
    ],
)
def test_blocks_stand_apart_and_away_from_the_wall(task, options, counts):
    for grid, agent in layouts(task, **options):
        inner = grid[1:-1, 1:-1]
        assert (grid == "wall").sum() == grid.size - inner.size
        found = dict(zip(*np.unique(inner[inner != "air"], return_counts=True), strict=True))
        assert found == {**counts, "crafting_table": 1}
        assert grid[agent] == "air"
        blocks = np.argwhere(inner != "air") + 1
        for row, col in [*blocks, agent]:
            assert 2 <= row < grid.shape[0] - 2
            assert 2 <= col < grid.shape[1] - 2
        assert all(beside(grid, *block) == ["air"] * 4 for block in blocks)


def test_every_pool_cell_and_facing_is_drawn():
    observations, _ = planmend.make_vec("Bow-v0", 2000).reset(seed=0)
    assert len(np.unique(observations["agent_location"], axis=0)) == 36
    assert np.bincount(observations["agent_facing_id"]).min() > 400


def test_the_tap_stands_beside_a_log_even_in_a_crowded_grid():
    for grid, agent in layouts("Pogostick-v0", novelties=["axe:hard"]):
        ((row, col),) = np.argwhere(grid == "tree_tap")
        assert "tree_log" in beside(grid, row, col)
        assert grid[agent] == "air"


@pytest.mark.parametrize(
    ("novelty", "item", "candidates", "least", "most"),
    [
        ("additem:easy", "spring", 58, 1, 9),
        ("additem:medium", "spring", 58, 10, 19),
        ("additem:hard", "spring", 58, 20, 29),
        ("crate:hard", "crate", 58, 1, 9),
        ("firewall:easy", "fire_wall", 36, 5, 19),
        ("firewall:medium", "fire_wall", 36, 40, 89),
        ("replaceitem:hard", "brick", 36, 99, 99),
    ],
)
def test_shares_span_their_range(novelty, item, candidates, least, most):
    counts = [(grid == item).sum() for grid, _ in layouts("Pogostick-v1", novelties=[novelty])]
    fewest = ceil(candidates * least / 100)
    # The agent's cell is a candidate for litter, but stays empty.
    assert min(counts) in ((fewest, fewest - 1) if candidates == 58 else (fewest,))
    assert max(counts) == ceil(candidates * most / 100)


def test_hard_fences_close_in_every_block_but_spare_the_agent():
    for grid, agent in layouts("Pogostick-v1", novelties=["fence:hard:birch"]):
        near_block = np.zeros(grid.shape, bool)
        for row, col in np.argwhere(np.isin(grid, ["tree_log", "crafting_table"])):
            near_block[row - 1 : row + 2, col - 1 : col + 2] = True
        near_block[agent] = False
        assert (
            (grid == "birch_fence") == (near_block & np.isin(grid, ["air", "birch_fence"]))
        ).all()


def test_an_attachment_with_no_target_is_an_error_not_a_hang():
    then = [{"kind": "attach", "item": "stick", "target": "rubber"}]
    with pytest.raises(InputError, match="attach"):
        planmend.make("Pogostick-v1", overrides={"layout": {"then": then}}).reset()
