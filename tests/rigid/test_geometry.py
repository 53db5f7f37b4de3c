import numpy as np
import pymunk
import pytest

from planmend.puzzles import ball, bar, box, jar, mirrored, sticks
from planmend.rigid.actions import actions_of, are_valid, balls_of, distances, random_actions
from planmend.rigid.raster import raster
from planmend.rigid.scene import Scene
from tests.puzzling import action, puzzle

ODD_SHAPES = [
    jar("gray", 90, 70, 80, 0.7),
    sticks("gray", 90, 9, 90),
    bar("gray", (9, 9), (80, 70)),
]


def test_actions_snap_to_whole_pixels():
    assert balls_of(np.array([[0.5, 0.999, 0.05], [0.1, 0.2, 0.15]])).tolist() == [
        [[127, 254, 4]],
        [[25, 51, 6]],
    ]


def test_actions_and_balls_convert_both_ways():
    balls = balls_of(random_actions(np.random.default_rng(0), 500, 2))
    assert np.array_equal(balls_of(actions_of(balls)), balls)
    assert np.array_equal(balls_of(actions_of(balls).round(6)), balls)


@pytest.mark.parametrize(
    ("tried", "is_valid"),
    [
        (action((100, 130, 8)), True),
        (action((100, 129, 8)), False),
        (action((70, 100, 2)), False),
        (action((70, 90, 8)), True),
        (action((9, 200, 10)), False),
        (np.array([0.5, 0.8, 1.01]), False),
        (action((50, 200, 10), (71, 200, 10)), True),
        (action((50, 200, 10), (70, 200, 10)), False),
    ],
)
def test_a_ball_may_touch_but_not_overlap(tried, is_valid):
    assert are_valid(puzzle().scene, tried[None]).tolist() == [is_valid]


def test_a_longer_list_of_actions_begins_with_the_shorter_one():
    short, long = (random_actions(np.random.default_rng(0), count, 1) for count in (10, 5000))
    assert np.array_equal(short, long[:10])


@pytest.mark.parametrize("body", [*ODD_SHAPES, *mirrored(ODD_SHAPES)])
def test_mass_agrees_with_pymunk(body):
    peer, space = pymunk.Body(), pymunk.Space()
    shapes = [pymunk.Poly(peer, corners) for corners in body.polygons]
    for shape in shapes:
        shape.density = 1
    space.add(peer, *shapes)
    area, center, moment = body.inertia
    assert (area, *center, moment) == pytest.approx(
        (peer.mass, *peer.center_of_gravity, peer.moment), abs=1e-6
    )


@pytest.mark.parametrize("body", [*ODD_SHAPES, ball("gray", 3, 250.2, 20.5)])
def test_raster_holds_the_pixels_whose_centres_are_inside(body):
    rows, columns = np.mgrid[:256, :256]
    centers = np.stack([columns.ravel(), rows.ravel()], axis=1) + 0.5
    assert np.array_equal(raster(Scene((body,))).ravel(), 5 * (distances(body, centers) == 0))


def test_raster_has_row_0_at_the_bottom_and_later_bodies_on_top():
    outside = ball("gray", -50, -50, 10)
    image = raster(Scene((box("purple", 0, 0, 256, 5), ball("green", 10, 5, 3), outside)))
    assert (image[0, 0], image[4, 10], image[5, 0], image[255].max()) == (4, 2, 0, 0)
