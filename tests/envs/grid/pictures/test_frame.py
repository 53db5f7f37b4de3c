import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from planmend.domains.looks import Look
from planmend.envs.grid.pictures import draw_scene
from planmend.envs.grid.pictures.colors import BLUE
from planmend.envs.grid.pictures.lettering import elide, measure, wrap
from planmend.envs.grid.pictures.panel import PANEL_WIDTH

PANEL = np.s_[:, -PANEL_WIDTH - 18 :]
BOARD = np.s_[:, : -PANEL_WIDTH - 18]


def crowded(scene):
    names = [f"{index}_a_long_name_for_an_item_émeraude" for index in range(30)]
    return replace(
        scene,
        title="A long title " * 20,
        looks={**scene.looks, **{name: Look("?") for name in names}},
        grid=(np.arange(scene.grid.size) % 35).astype(np.int16).reshape(scene.grid.shape),
        inventory=dict.fromkeys(names, 10**12),
        selected=names[-1],
        action="craft_" * 30,
        succeeded=False,
        reward=-1e30,
        message="many words\n" * 100,
        note="W" * 1000,
        ending="death",
    )


@pytest.mark.parametrize(
    "shape", [(3, 3), (10, 10), (7, 41), (29, 3), (149, 201), (3, 1024), (1024, 3), (1024, 1024)]
)
def test_size_is_even_moderate_and_set_by_the_grid_alone(scene, shape):
    scene = replace(scene, grid=np.zeros(shape, np.int16), position=(shape[0] - 1, shape[1] - 1))
    frame = draw_scene(scene)
    assert frame.dtype == np.uint8
    assert all(side % 2 == 0 and 500 <= side <= 1100 for side in frame.shape[:2])
    assert (frame[BOARD] == BLUE).all(axis=2).sum() > 30, "the agent must stay visible"
    assert draw_scene(crowded(scene)).shape == frame.shape


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Maze"},
        {"steps": 4},
        {"action": "left"},
        {"succeeded": False},
        {"reward": 1.0},
        {"cost": 2.5},
        {"message": "Blocked"},
        {"inventory": {"plank": 5}},
        {"inventory": {"not_in_the_looks": 4}},
        {"selected": "plank"},
        {"note": "Surprise"},
    ],
    ids=str,
)
def test_each_fact_shows_in_the_panel_only(scene, change):
    before, after = draw_scene(scene), draw_scene(replace(scene, **change))
    assert not np.array_equal(before[PANEL], after[PANEL])
    assert np.array_equal(before[BOARD], after[BOARD])


def test_agent_is_drawn_in_its_cell(scene):
    rows, columns = np.nonzero((draw_scene(scene)[BOARD] == BLUE).all(axis=2))
    assert set((rows - 18) // 140) == {1}
    assert set((columns - 18) // 140) == {2}


def test_endings_differ_and_leave_the_grid_visible(scene):
    frames = [draw_scene(replace(scene, ending=end)) for end in (None, "goal", "death", "time")]
    assert len({frame[PANEL].tobytes() for frame in frames}) == 4
    assert len({frame[18:578, 18:718].tobytes() for frame in frames}) == 1


def test_selected_item_is_listed_even_when_others_are_left_out(scene):
    scene = crowded(scene)
    assert not np.array_equal(draw_scene(scene), draw_scene(replace(scene, selected=None)))


def test_long_text_is_shortened_to_fit():
    assert elide("short", 13, 100) == "short"
    lines = wrap("a few words " * 50, 13, 100, 3)
    assert len(lines) == 3
    assert lines[-1].endswith("...")
    assert all(measure(line, 13) <= 100 for line in lines)


def test_drawing_on_a_frame_does_not_spoil_the_next(scene):
    frame = draw_scene(scene)
    expected = frame.copy()
    frame[:] = 0
    assert np.array_equal(draw_scene(scene), expected)


def test_another_process_draws_the_same_without_matplotlib(scene):
    program = (
        "import pickle, sys; from planmend.envs.grid.pictures import draw_scene\n"
        "sys.stdout.buffer.write(draw_scene(pickle.load(sys.stdin.buffer)).tobytes())\n"
        "assert 'matplotlib' not in sys.modules"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program],
        input=pickle.dumps(scene),
        env={**os.environ, "PYTHONHASHSEED": "1"},
    )
    assert output == draw_scene(scene).tobytes()
