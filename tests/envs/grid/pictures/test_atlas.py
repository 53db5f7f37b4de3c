import numpy as np
import pytest

from planmend.domains.looks import SHAPES, Look
from planmend.envs.grid.pictures import tile_atlas
from planmend.envs.grid.pictures.colors import BLUE, FLOOR
from planmend.envs.grid.pictures.icons import ICONS

AIR = {"air": Look(".")}


def tiles_of(name, look, size=32):
    return tile_atlas({**AIR, name: look}, size)[1]


def test_every_shape_has_an_icon():
    assert sorted(ICONS) == sorted(SHAPES)


def test_all_tiles_differ_even_when_looks_do_not():
    looks = {
        **AIR,
        **{shape: Look("?", shape=shape) for shape in SHAPES},
        **{f"twin_{index}": Look("?", "#804020", "ball") for index in range(10)},
        **{f"novel_{index}": Look("?") for index in range(30)},
    }
    atlas = tile_atlas(looks, 8)
    assert (atlas.shape, atlas.dtype) == ((len(looks), 6, 8, 8, 3), np.uint8)
    assert len({tile.tobytes() for tiles in atlas for tile in tiles}) == 6 * len(looks)
    assert np.array_equal(tile_atlas(dict(list(looks.items())[:33]), 8), atlas[:33])


@pytest.mark.parametrize("shape", [*SHAPES, None])
def test_given_colour_is_used(shape):
    bare = tiles_of("thing", Look("?", "#c000c0", shape), 64)[0]
    assert (bare == (192, 0, 192)).all(axis=2).any()


@pytest.mark.parametrize("shape", ["floor", "block", "bricks", "hole"])
def test_terrain_fills_its_cell(shape):
    bare = tiles_of("thing", Look("?", "#0000c0", shape))[0]
    assert bare[..., 0].max() < 128


def test_empty_cell_is_floor_unless_it_has_a_shape():
    assert (tile_atlas(AIR, 8)[0, 0] == FLOOR).all()
    assert (tile_atlas({"grass": Look(".", "#00ff00")}, 8)[0, 0] == (0, 255, 0)).all()
    assert (tile_atlas({"grass": Look(".", shape="plant")}, 8)[0, 0] != FLOOR).any()


@pytest.mark.parametrize(
    ("first", "second", "shape"),
    [("oak_fence", "jungle_fence", "fence"), ("wall", "barrier", "bricks"), ("ore", "orb", None)],
)
def test_name_sets_what_the_look_leaves_open(first, second, shape):
    look = Look("?", shape=shape)
    assert not np.array_equal(tiles_of(first, look), tiles_of(second, look))


@pytest.mark.parametrize(("index", "axis", "sign"), [(1, 0, 1), (2, 0, -1), (3, 1, 1), (4, 1, -1)])
def test_arrowhead_is_widest_behind_the_centre(index, axis, sign):
    agent = (tile_atlas(AIR, 32)[0, index] == BLUE).all(axis=2)
    assert sign * (agent.sum(axis=1 - axis).argmax() - 15.5) > 2


def test_size_must_be_positive():
    with pytest.raises(ValueError, match="size is 0"):
        tile_atlas(AIR, 0)
