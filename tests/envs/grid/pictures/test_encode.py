import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from planmend.envs.grid.pictures import draw_scene, encode_gif, encode_png

BLACK = np.zeros((4, 6, 3), np.uint8)


def decode(data):
    with Image.open(io.BytesIO(data)) as gif:
        assert gif.info["loop"] == 0
        pairs = [
            (np.array(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]
    return [frame for frame, _ in pairs], [duration for _, duration in pairs]


def test_png_is_lossless(scene):
    frame = draw_scene(scene)
    assert np.array_equal(Image.open(io.BytesIO(encode_png(frame))), frame)


def test_gif_is_close_to_its_frames_and_does_not_flicker(scene):
    scenes = [scene, replace(scene, position=(2, 3)), replace(scene, ending="goal"), scene]
    frames = [draw_scene(each) for each in scenes]
    decoded, durations = decode(encode_gif(iter(frames), [100, 204, 0, 1500]))
    assert durations == [100, 200, 20, 1500]
    for original, frame in zip(frames, decoded, strict=True):
        assert np.abs(frame.astype(int) - original).mean() < 0.3
        unchanged = original == frames[0]
        assert (frame == decoded[0])[unchanged.all(axis=2)].all()


def test_gif_of_few_colours_is_exact_even_from_one_reused_array():
    def frames():
        frame = BLACK.copy()
        for step in range(4):
            frame[step, step + 1] = (step, 255, 7)
            yield frame

    decoded, _ = decode(encode_gif(frames(), [50] * 4))
    assert np.array_equal(decoded, [frame.copy() for frame in frames()])


def test_repeated_frames_take_almost_no_space(scene):
    frame = draw_scene(scene)
    repeated = encode_gif([frame] * 5, [50] * 5)
    assert len(repeated) < len(encode_gif([frame], [50])) + 200
    assert decode(repeated)[1] == [50] * 5


@pytest.mark.parametrize(
    ("frames", "durations", "complaint"),
    [
        ([], [], "at least one frame"),
        ([BLACK], [50, 50], "1 frames and 2 durations"),
        ([BLACK, BLACK[:2]], [50, 50], r"frame 1 has shape \(2, 6, 3\)"),
        ([BLACK / 255], [50], "frame 0 must be uint8"),
    ],
)
def test_bad_input_is_explained(frames, durations, complaint):
    with pytest.raises(ValueError, match=complaint):
        encode_gif(frames, durations)
