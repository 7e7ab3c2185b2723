"""MoveNet's outputs are made here as its model cards describe them: the network itself is not run."""

import numpy as np
import pytest
from scene import people

from skelwatch.frames import FrameBuilder


def read(output, **settings):
    frame = FrameBuilder(**settings).build(output)
    return np.array([person.joints for person in frame.detections]).reshape(-1, 17, 3)


@pytest.mark.parametrize(
    ("settings", "input_size", "scale", "margin"),
    [
        # 1280x720 padded to 192x192 is 192x108, with 42 rows above.
        ({"resolution": (1280, 720)}, (192, 192), (0.15, 0.15), (0, 42)),
        ({"resolution": (720, 1280)}, (192, 192), (0.15, 0.15), (42, 0)),
        ({"resolution": (1280, 720), "letterbox": (256, 160)}, (256, 160), (0.2, 0.2), (0, 8)),
        ({"resolution": (1280, 720), "letterbox": None}, (192, 192), (0.15, 192 / 720), (0, 0)),
    ],
)
def test_outputs_come_back_to_the_images_pixels(settings, input_size, scale, margin):
    want = people(0)
    rows = want.copy()
    rows[..., 1::-1] = (want[..., :2] * scale + margin) / input_size

    single = rows[None, :1]
    for output in (single, {"output_0": single}):
        np.testing.assert_allclose(read(output, **settings), want[:1], atol=1e-3)

    multi = np.full((1, 6, 56), 0.02, np.float32)
    multi[0, [0, 2], :51] = rows.reshape(2, 51)
    multi[0, [0, 2], 55] = 0.6
    untouched = multi.copy()
    np.testing.assert_allclose(read({"output_0": multi}, **settings), want, atol=1e-3)
    np.testing.assert_array_equal(multi, untouched)


def test_an_empty_scene_has_nobody():
    assert len(read(np.full((1, 1, 17, 3), 0.1), resolution=(640, 480))) == 0


def test_the_resolution_is_asked_for():
    with pytest.raises(ValueError, match="resolution="):
        read(np.ones((1, 1, 17, 3)))
